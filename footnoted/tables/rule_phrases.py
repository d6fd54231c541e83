"""What a table says of the rows that were found, and of cells that no model read."""

from functools import cache
from importlib.resources import files

import yaml


def said(name: str, language: str, **values: object) -> str:
    wordings = _phrases()[name]
    return wordings.get(language, wordings["en"]).format(**values)


@cache
def _phrases() -> dict[str, dict[str, str]]:
    text = files("footnoted.tables").joinpath("rule_phrases.yaml").read_text(encoding="utf-8")
    phrases: dict[str, dict[str, str]] = yaml.safe_load(text)
    return phrases

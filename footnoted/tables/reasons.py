"""What code says of a cell, in the run's language."""

from functools import cache
from importlib.resources import files

import yaml


def said(name: str, language: str, /, **values: object) -> str:
    """Word a reason, in English if there is no wording in the language."""
    wordings = _reasons()[name]
    return wordings.get(language, wordings["en"]).format(**values)


@cache
def _reasons() -> dict[str, dict[str, str]]:
    text = files("footnoted.tables").joinpath("reasons.yaml").read_text(encoding="utf-8")
    reasons: dict[str, dict[str, str]] = yaml.safe_load(text)
    return reasons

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
    reasons: dict[str, dict[str, str]] = {}
    for name in ("rule_phrases.yaml", "reasons.yaml"):
        reasons |= yaml.safe_load(files(__package__).joinpath(name).read_text(encoding="utf-8"))
    return reasons

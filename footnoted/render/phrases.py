"""The report's fixed wording, in its own language."""

from functools import cache
from importlib.resources import files

import yaml


@cache
def read_book(package: str, file: str) -> dict[str, dict[str, str]]:
    """Return a package's phrases by language, and then by name."""
    text = files(package).joinpath(file).read_text(encoding="utf-8")
    book: dict[str, dict[str, str]] = yaml.safe_load(text)
    return book


def phrasebook() -> dict[str, dict[str, str]]:
    return read_book("footnoted.render", "phrases.yaml")


def phrase(name: str, language: str, **values: object) -> str:
    """Return a phrase in the language, or in English if the phrasebook lacks that language."""
    book = phrasebook()
    return book.get(language, book["en"])[name].format(**values)

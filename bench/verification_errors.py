"""Plant one error in a sentence. None of this uses the judges' own reading of it."""

import random
import re
from collections.abc import Callable, Sequence

MONTHS = """January February March April May June July August September October November
    December""".split()  # noqa: SIM905
_YEAR = re.compile(r"(?<![\d,.])(?:1[5-9]|20)\d\d(?![\d,.]\d|\d)")
_MONTH = re.compile(rf"\b(?:{'|'.join(MONTHS)})(?= \d)")
_NUMBER = re.compile(r"(?<![\d\[])\d+(?:[,.]\d+)*")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{3,}(?: [A-Z][a-z]{2,})*")
_TITLED = re.compile(
    r"(?<=《)[\u4e00-\u9fff]{2,8}(?=》)|(?<=[于在由])[\u4e00-\u9fff]{2,3}(?=[省市县国])"
)
_NEGATION = re.compile(r" not\b(?! only)| never\b|没有|不(?=[是会能再])")
_VERB = re.compile(
    r"\b(?:is|are|was|were|has|have|had|can|will)\b(?= )|(?<![不于但还或])[是有会]|位于"
)


def _replace(text: str, found: re.Match[str], new: str) -> str:
    return text[: found.start()] + new + text[found.end() :]


def change_number(text: str, rng: random.Random, others: Sequence[str]) -> str | None:
    """One digit, anywhere in the number, so that many changes are slight."""
    numbers = [found for found in _NUMBER.finditer(text) if not _YEAR.fullmatch(found[0])]
    if not numbers:
        return None
    found = rng.choice(numbers)
    at = rng.choice([at for at, digit in enumerate(found[0]) if digit.isdigit()])
    digit = rng.choice([digit for digit in "123456789" if digit != found[0][at]])
    return _replace(text, found, found[0][:at] + digit + found[0][at + 1 :])


def change_date(text: str, rng: random.Random, others: Sequence[str]) -> str | None:
    if not (dates := [*_YEAR.finditer(text), *_MONTH.finditer(text)]):
        return None
    found = rng.choice(dates)
    if found[0].isdigit():
        return _replace(text, found, str(int(found[0]) + rng.choice([-7, -3, -2, -1, 1, 2, 3, 7])))
    return _replace(text, found, rng.choice([month for month in MONTHS if month != found[0]]))


def swap_name(text: str, rng: random.Random, others: Sequence[str]) -> str | None:
    """For a name from the `others`: from the same page if it has one, which is the harder case."""
    if not (own := _names(text)):
        return None
    found = rng.choice(own)
    for other in others:
        if names := [
            n[0]
            for n in _names(other)
            if n[0].isascii() == found[0].isascii()
            and not any(word in text for word in n[0].split())
        ]:
            return _replace(text, found, rng.choice(names))
    return None


def _names(text: str) -> list[re.Match[str]]:
    return [n for n in (*_NAME.finditer(text), *_TITLED.finditer(text)) if n[0] not in MONTHS]


def negate(text: str, rng: random.Random, others: Sequence[str]) -> str | None:
    if found := _NEGATION.search(text):
        return _replace(text, found, "有" if found[0] == "没有" else "")
    if not (found := _VERB.search(text)):
        return None
    verb = found[0]
    return _replace(
        text, found, f"{verb} not" if verb.isascii() else "没有" if verb == "有" else f"不{verb}"
    )


ERRORS: dict[str, Callable[[str, random.Random, Sequence[str]], str | None]] = {
    "number": change_number,
    "date": change_date,
    "name": swap_name,
    "negation": negate,
}

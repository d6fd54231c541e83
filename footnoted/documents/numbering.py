"""Count the items of multi-level lists, and write their numbers as they are printed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_LATIN = "abcdefghijklmnopqrstuvwxyz"
_ALPHABETS = {
    "lowerLetter": _LATIN,
    "upperLetter": _LATIN.upper(),
    "russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "russianUpper": "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
}
_LONGEST_PATTERN, _LARGEST_SPELLED = 100, 1000


@dataclass(frozen=True)
class Level:
    """How one level of a list is numbered. The forms have the names that OOXML gives them."""

    form: str = "bullet"
    pattern: str = ""  # as in "%1.%2", or a bullet that is a tick or a box
    start: int = 1
    restarted_by: int = 9  # an item of any level below this number restarts it
    legal: bool = False  # the numbers of the outer levels are shown in digits


def advance(counts: dict[int, int], levels: Mapping[int, Level], depth: int) -> str:
    """Count one more item at a depth, and return what is printed before it."""
    level = levels.get(depth, Level())
    counts[depth] = counts.get(depth, level.start - 1) + 1
    for inner in [n for n in counts if n > depth]:
        if depth < levels.get(inner, level).restarted_by:
            del counts[inner]
    if level.form == "bullet":
        return level.pattern or "-"

    def part(found: re.Match[str]) -> str:
        index = int(found[1]) - 1
        outer = levels.get(index, Level())
        is_digits = level.legal and outer.form != "decimalZero"
        # A level that is skipped still uses up its first number.
        count = counts.setdefault(index, outer.start) if index <= depth else outer.start
        return spelled(count, "decimal" if is_digits else outer.form)

    return re.sub("%([1-9])", part, level.pattern[:_LONGEST_PATTERN]).strip()


def spelled(count: int, form: str) -> str:
    """Write a number in a list's form. A form that is not known gives digits."""
    if form in ("none", "bullet"):
        return ""
    if not 0 < count <= _LARGEST_SPELLED:
        return str(count)
    if letters := _ALPHABETS.get(form):
        return letters[(count - 1) % len(letters)] * ((count - 1) // len(letters) + 1)
    if form.endswith("Roman"):
        return roman(count).upper() if form == "upperRoman" else roman(count)
    if re.match("(?:chinese|japanese|taiwanese)Counting", form) and count < 100:
        tens, units = divmod(count, 10)
        return (
            "  二三四五六七八九"[tens] + "十" * (tens > 0) + " 一二三四五六七八九"[units]
        ).strip()
    if form.startswith("decimalEnclosedCircle") and count <= 20:
        return chr(ord("①") + count - 1)
    if form == "ordinal":
        ending = (
            "th" if count // 10 % 10 == 1 else {1: "st", 2: "nd", 3: "rd"}.get(count % 10, "th")
        )
        return f"{count}{ending}"
    return f"{count:02}" if form == "decimalZero" else str(count)


def roman(count: int) -> str:
    numeral = ""
    for letters, value in _ROMAN.items():
        times, count = divmod(count, value)
        numeral += letters * times
    return numeral

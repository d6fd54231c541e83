"""What the words around a number make of it: a name, a period, or a count in a stated scale.

Every function here takes text that is already `normalised`.
"""

import re

from footnoted.text.figures.dates import Date
from footnoted.text.figures.numerals import read_number
from footnoted.text.figures.parsing import Figure

_HAN_NUMBER = r"[\d零〇一二三四五六七八九十百千]{1,12}"
_CODE = r"\d[\d.]{0,15}[A-Za-z]?(?:[-/]\w{1,6})?(?:\(\w{1,4}\)){0,3}(?![\d%]|,\d{3})"
_IDENTIFIER = re.compile(
    # A word that introduces numbers, as in "Note 14" and "RFCs 822 and 2119".
    r"(?:(?i:\b(?:rfc|pep|iso|asu|asc|note|item|form|section|article|chapter|clause|paragraph|part"
    r"|tier|phase|step|table|figure|exhibit|appendix|page|rule|version|issue)s?|\b(?:art|no|sec)\.)"
    rf"|[§#]|版本) ?#?{_CODE}(?:(?:, | and | or ){_CODE}(?! ?(?:[mb]illion|[a-z]+s\b))){{0,9}}"
    # Digits that are joined to letters, as in SHA-256, FY2023, v1.74 and 10-K.
    r"|(?<![A-Za-z])(?!(?:USD|EUR|GBP|RMB|CNY|JPY|x)\d+[ ,.亿万]|(?i:mid|top|sub|pre|post|end)-)"
    r"[A-Za-z]+[-_]?\d(?:[\d_]|\.\d|-\d)*|\b\d+(?:-[A-Z]|[AC-JN-VX-Z])\b"
    r"|\b\d+(?:\.\d+){2,3}\b(?<!\.\d{3})"
    rf"|第 ?{_HAN_NUMBER}(?:[、至]{_HAN_NUMBER}){{0,9}} ?[条條款项項章节節编編号號页頁]"
    rf"|[〔\[(]\d{{4}}[〕\])] ?第?\d+ ?号|{_HAN_NUMBER} ?[级級]|《[^《》]{{1,80}}》"
    r"|(?i:\b(?:third|fourth|[1-4](?:st|nd|rd|th))[- ](?:fiscal )?quarter|\b\d+[- ]bit\b)|第.季度"
    # A year that says which document or which fiscal year is meant.
    r"|(?i:\b(?:fiscal|financial|fy)(?: year)? \d{4}\b"
    r"|\b\d{4}(?= (?:edition|form|10-[kq]|annual r)))"
    r"|\d{4} ?(?:财年|年?版|年(?=修[正订]的|的?《|的?年报))"
)
# A bare number after a capitalised word is a version or a model, as in "Rust 1.74" or "Boeing 737".
_CAPITALISED = re.compile(r"(?:[A-Z][A-Za-z+#]*) $")
_NOT_A_PRODUCT = re.compile(
    r"(?:In|On|At|By|Of|For|From|To|The|A|An|All|Only|Some|About|Around|Over|Under|Nearly|Just"
    r"|Since|Until|After|Before|During|Between|With|Its|Their|These|Those|Another|Total|\w+ly) $"
)
_COUNTED = re.compile(r" (?:people|staff|[a-z]+s)\b")

_ORDINAL = "first|second|third|fourth|[1-4](?:st|nd|rd|th)"
_QUARTER = re.compile(
    rf"\bQ([1-4])|\b([1-4])Q|\b({_ORDINAL})[- ](?:fiscal )?quarter|第?([一二三四1-4])季度", re.I
)
_LENGTHS = {
    "months:3": r"\bQ[1-4]|\b[1-4]Q|quarter|(?:three|\b3)[- ]months?|季度",
    "months:6": r"(?:six|\b6)[- ]months?|first[- ]half|half[- ]year|\bH1\b|year.to.date|上半年",
    "months:9": r"(?:nine|\b9)[- ]months?|year.to.date|前三季度",
    "months:12": r"(?:twelve|\b12)[- ]months?|(?:full|whole)[- ]year|(?:for|over) the year|全年"
    r"|years? end(?:ed|ing)",
}
_LENGTH = {tag: re.compile(pattern, re.I) for tag, pattern in _LENGTHS.items()}
_SHORT_YEAR = re.compile(r"\bFY ?'?(\d\d)\b")
_SCALE = re.compile(
    r"(?:\bin|[$€£¥(]|\b(?:USD|EUR|GBP|RMB|CNY)) ?(thousand|million|billion)s?\b"
    r"|(?:[$€£¥(]|\b(?:USD|EUR|GBP)) ?['’]?(000|k|mm|mn|m|bn|b)s?(?=[),;]| \(|$)"
    r"|(?:[(:]|人民币) ?(千|万|百万|亿)[美欧港]?[元股吨人]",
    re.I,
)


def names_among(text: str, figures: list[Figure]) -> list[bool]:
    """Tell for each figure whether it is part of an identifier or a version, and so no quantity."""
    named = {at for found in _IDENTIFIER.finditer(text) for at in range(*found.span())}
    return [figure.span[0] in named or _follows_a_name(text, figure) for figure in figures]


def _follows_a_name(text: str, figure: Figure) -> bool:
    start, end = figure.span
    word = _CAPITALISED.search(text, max(0, start - 30), start)
    return bool(
        word
        and re.fullmatch(r"\d+(?:\.\d+)?", text[start:end])
        and not _NOT_A_PRODUCT.fullmatch(word[0])
        and (isinstance(figure, Date) or "." in text[start:end] or not _COUNTED.match(text, end))
    )


def periods(text: str, figures: list[Figure]) -> set[str]:
    """Return the periods that a text with these figures names, as tags such as "year:2023"."""
    found = {tag for tag, pattern in _LENGTH.items() if pattern.search(text)}
    found |= {f"year:20{year}" for year in _SHORT_YEAR.findall(text)}
    for spellings in _QUARTER.findall(text):
        found.add(f"quarter:{read_number(''.join(spellings))[0]:.0f}")
    for date in figures:
        if isinstance(date, Date) and date.years == 1:
            parts = {"year": date.year, "month": date.month}
            found |= {f"{kind}:{value}" for kind, value in parts.items() if value}
    return found


def scales(text: str) -> set[float]:
    """Return the scales that a heading or a lead-in declares, as "($ in millions)" does."""
    words = ("".join(found).lower() for found in _SCALE.findall(text))
    return {read_number("1" + {"000": "k", "mm": "m"}.get(word, word))[0] for word in words}

"""What a document of any format states about itself at its top: its date, status and version.

Only a labelled line counts, such as "Status: Draft". Running text names other things' dates.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import islice

from footnoted.documents.content import Content
from footnoted.text.figures.dates import dates
from footnoted.text.inline import readable
from footnoted.text.sentences import CJK, count_words

_HEAD_CHARACTERS = 3000
# The top of a document ends at its first paragraph of prose, or at its second section.
_PROSE_WORDS, _MAX_HEADINGS = 40, 2
_MAX_VALUE = 120
# Within a field, an earlier pattern is preferred to a later one.
_LABELS = {
    "published": (
        r"(?:first |originally )?(?:published|posted)(?: on| online| at)?|pub[ _]?date"
        r"|(?:publication|publish|issue|release|start)[ _-]date|date of (?:issue|publication)"
        r"|issued(?: on)?|veröffentlicht(?: am)?|publié(?: le)?|publicado(?: el| em)?"
        r"|(?:发布|發布|公布|发表|出版|成文|印发)(?:日期|时间)",
        r"dated?|created|datum|fecha|stand|дата|日期|日付",
        r"(?:last[ _-])?(?:updated|revised|modified)(?: on)?|更新(?:日期|时间)",
    ),
    "status": (r"(?:document )?status|statut|estado|статус|状态|狀態|时效性",),
    "version": (r"(?:document )?(?:version|revision)|rev\.?|versión|версия|版本号?",),
    "identifier": (
        r"(?:document|doc\.?|report|reference|ref\.?|contract|policy|case) (?:id|no\.?|number)"
        r"|id|identifier|reference|rfc|pep|isbn|request for comments|(?:发文字|文|编)号",
    ),
    "replaced": (r"(?:superseded|replaced|obsoleted)[ _-]by",),
}
_FIELDS = {
    field: [re.compile(label, re.IGNORECASE) for label in labels]
    for field, labels in _LABELS.items()
}
_PAIR = re.compile(r"([^:：|]{2,30}?) *[:：|] *(\S.*)")
# These labels are also written with no colon.
_BARE_PAIR = re.compile(
    r"((?:published|posted|issued|dated|last updated)(?: on)?|version|revision|superseded by)"
    r" (\S.{0,40})",
    re.IGNORECASE,
)
_BETWEEN_FIELDS = re.compile(r" [|·•] (?=[^|·•]*[:：])|(?<=\S) (?=(?:Status|Version|Date):)")
_STAMP = re.compile(
    r"\W*((?:draft|superseded|withdrawn|obsolete|deprecated|草案|征求意见稿|已废止)"
    r"(?: [-–—] .{0,60})?)\W*",
    re.IGNORECASE,
)
# A Chinese law gives the date on which it was passed, and then that of each amendment.
_ENACTED = re.compile(
    rf"[（(]?(?:根据)?(\d{{4}}年\d\d?月\d\d?日)[^。]*[{CJK}》](?:通过|修正|修订|公布|发布)[）)]?"
)
_HEADER_ROW = re.compile(r"^\|.*\n(?=\|[ :]*-)", re.MULTILINE)
_MARGIN = re.compile(r"^(?:Page header|Page footer|Watermark): ")
_NUMERIC = re.compile(r"(\d\d?)([./-])(\d\d?)\2(\d{4})\b")
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")


def completed(content: Content, *, printed_date_wins: bool = False) -> Content:
    """Fill the gaps in a reader's card from the document's properties and its first lines."""
    lines = list(_top(content.text))
    pairs = [*content.properties.items(), *(pair for line in lines for pair in _pairs(line))]
    found = {field: _values(pairs, labels) for field, labels in _FIELDS.items()}
    enacted = (match[1] for line in reversed(lines) if (match := _ENACTED.fullmatch(line)))
    stated = (stated_date(value) for value in (*(v for _, v in found["published"]), *enacted))
    statuses = [
        *(value for _, value in found["status"]),
        *(f"Superseded by {value}" for _, value in found["replaced"]),
    ]
    stamp = next((match[1] for line in lines if (match := _STAMP.fullmatch(line))), None)
    versions = (value for _, value in found["version"] if re.match(r"\w*\.? ?\d|[A-Z]$", value))
    numbers = (_identifier(*pair) for pair in found["identifier"] if re.search(r"\d", pair[1]))
    printed = next(filter(None, stated), None)
    return replace(
        content,
        published=printed if printed and printed_date_wins else content.published or printed,
        status=content.status or "; ".join(dict.fromkeys(statuses)) or stamp,
        version=content.version or next(versions, None),
        identifier=content.identifier or next(numbers, None),
    )


def stated_date(value: str) -> date | None:
    """Read the date that a field's value starts with. 03/04/2024 is ambiguous, and gives none."""
    try:
        if found := _YEAR_FIRST.match(value):
            return date(*map(int, found.groups()))
        if found := _NUMERIC.match(value):
            first, second, year = int(found[1]), int(found[3]), int(found[4])
            if found[2] == "." or first > 12 or first == second:
                return date(year, second, first)
            return date(year, first, second) if second > 12 else None
        for written in islice(dates(value), 1):
            if written.year and written.span[0] < len("Wednesday, the "):
                return date(written.year, written.month or 1, written.day or 1)
        return date(int(value), 1, 1) if re.fullmatch(r"(?:19|20)\d\d", value) else None
    except ValueError:
        return None


def _top(text: str) -> Iterator[str]:
    headings = 0
    for raw in _HEADER_ROW.sub("", text[:_HEAD_CHARACTERS]).splitlines():
        line = readable(raw).replace("**", "").strip().strip(" |>*_-")
        headings += line.startswith("#")
        long = count_words(line) > _PROSE_WORDS and not _ENACTED.fullmatch(line)
        if long or headings > _MAX_HEADINGS or line.startswith("```"):
            return
        yield _MARGIN.sub("", line.lstrip("# "))


def _pairs(line: str) -> Iterator[tuple[str, str]]:
    # A row of three cells or more belongs to a table of data, whose "Status" is another thing's.
    for part in _BETWEEN_FIELDS.split(line):
        if part.count("|") < 2 and (pair := _PAIR.fullmatch(part) or _BARE_PAIR.fullmatch(part)):
            yield pair[1], pair[2]


def _values(pairs: list[tuple[str, str]], labels: list[re.Pattern[str]]) -> list[tuple[str, str]]:
    """Return the fields with these labels. A label that recurs lists other things, as in a log."""
    found = []
    for label in labels:
        own = {value: name for name, value in pairs if label.fullmatch(name.strip())}
        if len(own) == 1:
            found += [(name, value) for value, name in own.items() if len(value) <= _MAX_VALUE]
    return found


def _identifier(label: str, value: str) -> str:
    series = {"request for comments": "RFC"}.get(label.lower(), label.upper())
    return f"{series} {value}" if series in ("RFC", "PEP", "ISBN") and value[0].isdigit() else value

"""Rows with no model: those of the list or table that plainly is what the topic asks for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from footnoted.models.columns import Row
from footnoted.models.evidence import Document
from footnoted.models.found_rows import FoundRows
from footnoted.models.request import Job
from footnoted.reasoning.extractive.question import topic
from footnoted.tables.naming import distinct, shown
from footnoted.text.figures.numerals import NUMBER, read_number
from footnoted.text.layout import BULLET, Block, blocks
from footnoted.text.outline import outline_of
from footnoted.text.sentences import CJK_CHARACTER, count_words
from footnoted.text.tables import rows
from footnoted.text.tokens import tokens

_FEWEST, _LONGEST_NAME = 3, 8  # rows, and words
_COUNT = re.compile(
    rf"(?:^(?:the |these )?|\btop |前)(?!(?:19|20)\d\d)({NUMBER})(?= |[大家个名座款所])"
    rf"|最.的?({NUMBER})[家个名座款所]",
    re.I,
)
# These words say that a list is wanted, and not what is in it.
_LISTING = re.compile(
    r"\b(?:lists?|tables?|top|all|main|major|leading|most|best|(?:larg|bigg|great)est|world(?:wide)?)\b"
    r"|列表|名单|一览|排名|排行榜?|主要|所有|全球|世界上?|最大|的|^大",
    re.I,
)
_NAME_HEADER = re.compile(r"names?|名称|名字", re.I)
_TOTAL = re.compile(r"(?:sub|grand )?totals?\b|others?$|average$|[合总共]计|其他$", re.I)
_MARKED_NAME = re.compile(r"\*\*([^*]+)\*\*")
_AFTER_NAME = re.compile(r" [-–—] |[:：（，—]| \(|, ")


@dataclass(frozen=True)
class _List:
    names: list[str]
    caption: str  # its own heading and lead-in
    header: str = ""  # for a table, that of the column with the names


def best_list(job: Job, documents: Sequence[Document]) -> FoundRows:
    """`documents` come best first."""
    assert job.table
    asked = topic(job.query)
    count = _COUNT.search(asked)
    kind = _LISTING.sub(" ", _COUNT.sub("", asked, count=1))
    fits = [
        (fit, found, document)
        for document in documents
        for found in _lists(document.text)
        if len(found.names) >= _FEWEST and (fit := _fit(kind, found, document.source.title))
    ]
    if not fits:
        return FoundRows(by_rules=True)
    _, found, document = max(fits, key=lambda each: each[0])
    listed = distinct([Row(name=name) for name in found.names])
    return FoundRows(
        rows=listed[: job.table.max_rows],
        heading=found.header,
        wanted=int(read_number(count[1] or count[2])[0]) if count else 0,
        is_cut=len(listed) > job.table.max_rows,
        by_rules=True,
        list_title=document.source.title or document.source.url,
    )


def _fit(kind: str, found: _List, title: str) -> int:
    """Return 0 unless the list is one of `kind`, and more the nearer to it that is said."""
    terms, header = set(tokens(kind)), set(tokens(found.header))
    is_of_names = bool(terms & header or _NAME_HEADER.fullmatch(found.header))
    # "Tidal power stations" heads a list of them, and "Sihwa tidal power station" does not.
    plurals = re.findall(r"\b[a-z]+[^\Wsu]s\b", kind.lower())[-1:]
    is_plural = all(word in f"{title} {found.caption}".lower() for word in plurals)
    if not terms or not (is_plural or is_of_names):
        return 0
    own = found.caption if found.caption != title else ""
    if _covers(f"{own} {found.header}", kind):
        return 3
    if not _covers(f"{title} {own} {found.header}", kind):
        return 0
    is_titled = _covers(kind, _LISTING.sub(" ", title))
    if is_titled and (not own or _covers(kind, _LISTING.sub(" ", own))):
        return 2 if plurals or is_of_names or _LISTING.search(title) else 0
    return int(is_of_names)


def _covers(text: str, words: str) -> bool:
    """Chinese is compared by its characters, since some pairs of them straddle two words."""
    held = set(tokens(text))
    return all(
        term in held or (CJK_CHARACTER.match(term) and set(term) <= set(text))
        for term in tokens(words)
    )


def _lists(text: str) -> Iterator[_List]:
    outline = outline_of(text)
    for kind, group in groupby(blocks(text), key=lambda block: block.kind):
        run = list(group)
        for block in run if kind == "table" else run[:1] if kind == "item" else ():
            lead_in = outline.header(block.start + 1).split("\n\n")[0]
            above = [*outline.section(block.start)[-1:], lead_in * (not lead_in.startswith("|"))]
            caption = " ".join(filter(None, above))
            yield _table(text, block, caption) if kind == "table" else _items(text, run, caption)


def _table(text: str, block: Block, caption: str) -> _List:
    """Take the first column that holds names. One of ranks or years may come before it."""
    lines = [row.cells for row in rows(text, block.start, block.end)]
    width = max(map(len, lines), default=0)
    for column in list(zip(*(line for line in lines if len(line) == width), strict=True))[:3]:
        header, values = shown(column[0][0]), [shown(value) for _, value in column]
        if header and (names := _names(values)):
            return _List(names, caption, header)
    return _List([], caption)


def _items(text: str, items: list[Block], caption: str) -> _List:
    def indent(item: Block) -> int:
        return item.start - text.rfind("\n", 0, item.start)

    outer = (item for item in items if indent(item) == indent(items[0]))
    bodies = [BULLET.sub("", text[item.start : item.end], count=1) for item in outer]
    starts = (bold[1] if (bold := _MARKED_NAME.match(body)) else body for body in bodies)
    return _List(_names([_AFTER_NAME.split(shown(start))[0] for start in starts]), caption)


def _names(values: list[str]) -> list[str]:
    """Return the names among the values, or none unless nearly all of them are names."""
    values = [value for value in values if value and not _TOTAL.match(value)]
    names = [
        value
        for value in values
        if 0 < count_words(value) <= _LONGEST_NAME
        and re.match(r"\d*[^\W\d]", value)
        and not re.search(r"[!?。！？]$| [a-z]+\.$|^(?:https?|www)\b", value)
    ]
    return names if len(set(names)) >= 0.8 * len(values) else []

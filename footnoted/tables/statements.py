"""A passage as its sentences and its labelled values, each with its verbatim quote."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from footnoted.models.evidence import Passage
from footnoted.tables.naming import shown
from footnoted.tables.periods import PERIOD
from footnoted.text.layout import BULLET, ENDS_SENTENCE, Block, blocks, sentences_in
from footnoted.text.sentences import count_words
from footnoted.text.tables import rows

_LONGEST_LABEL, _LONGEST_SENTENCE = 8, 130  # words
_LABELLED = re.compile(r"([^:：，。；]{1,80}?) ?(?:: |：)(.+)")
_NEXT_FIELD = re.compile(r"(?:[;；,，] ?| [|·•] )(?=[^:：;；,，|·•]{1,30}(?:: |：))")
_ANCHOR = re.compile(r"\[[^\[\]]+\]: |<!--")
_PERIOD_HEADER = re.compile(
    r"(?:fiscal |financial )?(?:year|period|quarter)|FY|年份|年度|期间", re.I
)
_SERIAL_HEADER = re.compile(r"#|no\.?|rank|id|序号|排名", re.I)
# The splitter ends a sentence after an initial or a title.
_RUNS_ON = re.compile(r"\b(?:[A-Z]|Mr?s?|Dr|Prof|St)\.$")


@dataclass(frozen=True)
class Field:
    """A table's cell, or the value of a line such as "Founded: 1998"."""

    quote: str
    value: str
    labels: tuple[str, ...]  # its own, and in a table its row's and its column's
    lead_in: str  # the words above its list or table
    owner: str = ""  # what an earlier line, such as "Name: Acme", says that it is about


@dataclass(frozen=True)
class Sentence:
    quote: str
    text: str  # without markup
    lead_in: str
    owner: str
    opens: bool  # It is the first of its paragraph.


def statements(
    passage: Passage, is_name_label: Callable[[str], bool]
) -> Iterator[Field | Sentence]:
    text, owner = passage.text, ""
    lead_in = "" if passage.header.startswith("|") else shown(passage.header.split("\n\n")[0])
    for at, block in enumerate(blocks(text)):
        if block.kind == "heading":
            lead_in = owner = ""
        elif block.kind == "table":
            yield from _cells(text, block, "" if at else passage.header, lead_in)
            lead_in = ""
        elif block.kind != "code" and not _ANCHOR.match(text, block.start):
            for part in _parts(text, block):
                quote = text[part.start : part.end]
                fields = _fields(words := shown(quote))
                for label, value in fields:
                    owner = value if is_name_label(label) and not passage.is_card else owner
                    yield Field(quote, value, (label,), lead_in, owner)
                yield from _sentences(text, part, lead_in, owner)
                if not fields and _introduces(quote, words):
                    lead_in, owner = words.rstrip(":："), ""


def _introduces(quote: str, words: str) -> bool:
    is_title = count_words(words) <= 2 * _LONGEST_LABEL and not ENDS_SENTENCE.search(words)
    return is_title or words.endswith((":", "：")) or bool(re.fullmatch(r"\*\*[^*]+\*\*", quote))


def _parts(text: str, block: Block) -> Iterator[Block]:
    """Split a paragraph before each labelled line, since such lines look like wrapped prose."""
    bullet = BULLET.match(text, block.start, block.end)
    start = end = bullet.end() if bullet else block.start
    in_field = False
    for line in re.compile(r"\S(?:.*\S)?").finditer(text, start, block.end):
        is_field = bool(_fields(shown(line[0])))
        is_wrapped = line[0][0].islower() and not is_field
        has_ended = in_field or ENDS_SENTENCE.search(text[max(start, end - 20) : end])
        if end > start and not is_wrapped and (in_field or (is_field and has_ended)):
            yield Block("prose", start, end)
            start = line.start()
        in_field = is_field if start == line.start() else in_field
        end = line.end()
    yield Block("prose", start, end)


def _fields(words: str) -> list[tuple[str, str]]:
    found = [_LABELLED.fullmatch(part) for part in _NEXT_FIELD.split(words)]
    pairs = [(each[1], each[2].strip()) for each in found if each]
    is_labelled = found[0] and all(count_words(label) <= _LONGEST_LABEL for label, _ in pairs)
    return pairs if is_labelled else []


def _sentences(text: str, part: Block, lead_in: str, owner: str) -> Iterator[Sentence]:
    spans: list[tuple[int, int]] = []
    for start, end in sentences_in(text, part):
        runs_on = spans and _RUNS_ON.search(text, *spans[-1])
        spans.append((spans.pop()[0] if runs_on else start, end))
    for at, (start, end) in enumerate(spans):
        if 0 < count_words(words := shown(text[start:end])) <= _LONGEST_SENTENCE:
            yield Sentence(text[start:end], words, lead_in, owner, opens=not at)


def _cells(text: str, table: Block, header: str, lead_in: str) -> Iterator[Field]:
    for row in rows(text, table.start, table.end, header):
        cells = [(shown(name), shown(value)) for name, value in row.cells]
        if len(cells) > 2 and _SERIAL_HEADER.fullmatch(cells[0][0]):
            cells = cells[1:]
        (corner, side), *rest = cells
        when = [value for name, value in rest if _PERIOD_HEADER.fullmatch(name)]
        # In "Year | Company | Revenue", the second cell says what the line is about.
        if PERIOD.fullmatch(side) and rest[1:] and not re.search(r"\d", rest[0][1]):
            yield Field(text[row.start : row.end], rest[0][1], (side, rest[0][0]), lead_in)
            when, side, rest = [side], rest[0][1], rest[1:]
        for name, value in rest:
            labels = (side, name, *(period for period in when if period != value))
            yield Field(text[row.start : row.end], value, labels, f"{lead_in}\n{corner}")

"""What a reader is shown of a source: a passage, with the words that matter picked out."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

from footnoted.models.report import Citation, CitedPassage
from footnoted.models.verdicts import CitedQuote, ClaimDetail
from footnoted.text.inline import masked, without_targets
from footnoted.text.layout import blocks
from footnoted.text.outline import Outline
from footnoted.text.sentences import CJK_CHARACTER, sentence_spans
from footnoted.text.tables import rows
from footnoted.text.tokens import tokens

# A "closest" excerpt was chosen by shared words, or quoted for an unconfirmed claim. No judge has
# said that it backs the claim.
Stance = Literal[
    "supports",
    "contradicts",
    "closest",
    "passage",
    "figure",
    "premise",
    "warns",
    "answers",
    "replaced",
]

# This many characters are shown on each side of a quote, so that it is in view without scrolling.
CONTEXT = 240
_ROWS_AROUND = 2
# The headings that open a passage are already shown above it, as its place.
_OWN_HEADINGS = re.compile(r"\A(?:#{1,6} [^\n]*\n+)+")
# This matches a line break that only wraps a paragraph, as in a text file or a PDF. It does not
# match the breaks between table rows or list items.
_WRAP = re.compile(r"(?<=[^\n|])\n(?![\n|#>]|\s*(?:[-*•]|\d+[.)]) )")


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[tuple[list[str], bool]]  # each row's cells, and whether it is quoted


@dataclass(frozen=True)
class Excerpt:
    number: int  # the source's number in the report
    stance: Stance
    passage: CitedPassage  # The web page fetches more of the source by its id.
    span: tuple[int, int]  # what to highlight in the passage
    before: str
    quote: str = ""
    after: str = ""
    header: str = ""  # the header row or the lead-in, if the quote needs one that is out of view
    table: Table | None = None  # If the quote is a row, this is shown in place of the text.


class Excerpts:
    def __init__(self, citations: list[Citation]) -> None:
        self._citations = citations
        self._passages = {(n, p.id): p for n, c in enumerate(citations, 1) for p in c.passages}
        self._sentences = cache(self._sentences_of)

    def quoted(self, claim: ClaimDetail) -> list[Excerpt]:
        """Return a verdict's quotes, each with the text around it in its passage."""
        operands = (operand for step in claim.working for operand in step.operands)
        figures = {(o.quote.passage_id, o.quote.text): o.quote for o in operands if o.quote}
        shown = [self._around(quote, "figure") for quote in figures.values()]
        for place, quote in enumerate(claim.quotes):
            stance = _stance(claim, place)
            if stance != "supports" or (quote.passage_id, quote.text) not in figures:
                shown.append(self._around(quote, stance))
        return shown

    def _around(self, quote: CitedQuote, stance: Stance) -> Excerpt:
        held = self._passages.get((quote.citation, quote.passage_id))
        passage = held if held and quote.text in held.text else _alone(quote)
        start = passage.text.index(quote.text)
        return _excerpt(quote.citation, stance, passage, start, start + len(quote.text))

    def closest(self, number: int, sentence: str) -> list[Excerpt]:
        """Return the source's sentence that shares the most words with the citing sentence."""
        wanted = set(tokens(sentence))
        candidates = [entry for entry in self._sentences(number) if wanted & entry[0]]
        if not candidates:
            return self.passages(number)
        _, passage, start, end = max(candidates, key=lambda e: (len(wanted & e[0]), -len(e[0])))
        return [_excerpt(number, "closest", passage, start, end)]

    def passages(self, number: int) -> list[Excerpt]:
        held = self._citations[number - 1].passages
        return [
            Excerpt(number, "passage", p, (0, len(p.text)), _shown(p.text), header=p.header)
            for p in held
        ]

    def _sentences_of(self, number: int) -> list[tuple[set[str], CitedPassage, int, int]]:
        return [
            (set(tokens(passage.text[start:end])), passage, start, end)
            for passage in self._citations[number - 1].passages
            for start, end in sentence_spans(masked(passage.text))
        ]


def _excerpt(number: int, stance: Stance, passage: CitedPassage, start: int, end: int) -> Excerpt:
    before, quote, after = _in_context(passage.text, start, end)
    # The passage's own header applies only to the table or the list that it starts in.
    inherited = "" if "\n\n" in passage.text[:start] else passage.header
    header = Outline(passage.text).header(start) or inherited
    if table := _table(passage.text, start, end, header):
        header = "" if header.startswith("|") else header.partition("\n\n")[0]
    elif _shown(header) in before:
        header = ""
    span = start, end
    return Excerpt(number, stance, passage, span, before, quote, after, _shown(header), table)


def _table(text: str, start: int, end: int, header: str) -> Table | None:
    """Return the rows around a quote that stands in a table."""
    around = (b for b in blocks(text) if b.kind == "table" and b.start <= start and end <= b.end)
    body = [row for block in around for row in rows(text, block.start, block.end, header)]
    quoted = [at for at, row in enumerate(body) if row.start < end and start < row.end]
    if not quoted:
        return None
    shown = range(max(0, quoted[0] - _ROWS_AROUND), min(len(body), quoted[-1] + _ROWS_AROUND + 1))
    return Table(
        [_cell(name) for name, _ in body[quoted[0]].cells],
        [([_cell(value) for _, value in body[at].cells], at in quoted) for at in shown],
    )


def _cell(markdown: str) -> str:
    return without_targets(markdown).replace("\\|", "|")


def _alone(quote: CitedQuote) -> CitedPassage:
    return CitedPassage(id="", text=quote.text, page=quote.page, section=quote.section)


def _shown(markdown: str) -> str:
    return without_targets(_WRAP.sub(" ", markdown))


def _in_context(passage: str, start: int, end: int) -> tuple[str, str, str]:
    """Return the text before the quote, the quote, and the text after it. No word is cut in two."""
    text = _WRAP.sub(" ", passage)  # the length stays the same, so the offsets stay valid
    headings = _OWN_HEADINGS.match(passage, 0, start)
    before = without_targets(text[headings.end() if headings else 0 : start])
    after = without_targets(text[end:])
    # A Chinese character takes the room of about three letters.
    most = CONTEXT // 3 if CJK_CHARACTER.search(text[start:end]) else CONTEXT
    if len(before) > most:
        before = "… " + re.sub(r"^\S{0,20}\s+", "", before[-most:])
    if len(after) > most:
        after = re.sub(r"\s+\S{0,20}$", "", after[:most]) + " …"
    return before, without_targets(text[start:end]), after


def _stance(claim: ClaimDetail, place: int) -> Stance:
    """Return whether the claim's quote at this index supports or contradicts the claim.

    Supporting quotes are listed first. So if a source is on both sides, its first quote supports
    the claim, its last one contradicts it, and the side of any between them is unknown.
    """
    pro: Stance = "supports" if claim.verdict != "unconfirmed" else "closest"
    contra: Stance = "replaced" if claim.supersedes else "contradicts"
    if claim.kind == "judgement":
        pro, contra = "premise", "warns"
    elif claim.kind == "absence":
        pro, contra = "closest", "answers"
    number = claim.quotes[place].citation
    if number not in claim.conflicting_citations:
        return pro
    if number not in claim.supporting_citations:
        return contra
    own = [n for n, quote in enumerate(claim.quotes) if quote.citation == number]
    return pro if place == own[0] else contra if place == own[-1] else "passage"

"""The claims of a Markdown text: its sentences, table cells and headings, with their offsets."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from footnoted.models.verification import CandidateClaim
from footnoted.text.figures.parsing import figures
from footnoted.text.markdown import WORKING
from footnoted.text.sentences import count_words
from footnoted.text.statements import BOLD_LINE, CODE, Statement, cell_spans, plain, statements
from footnoted.verification.kinds import leans_back

CONTEXT_CHARACTERS = 300
# A heading of fewer words, and with no figure, only names its subject.
_STATING_WORDS = 6

_CITATION = re.compile(r"\[@([\w?-]+)\]")
_SILENT_CELL = re.compile(r"[-–—?？/\s]*|n/?a", re.IGNORECASE)
_NUMBERING = re.compile(r"^\W?(?:\d{1,2}|[一二三四五六七八九十])(?:[.)）、:：] ?(?!\d)| )")
_ROW_NUMBER = re.compile(r"(\d{1,2})(?:[.)）、] ?(?!\d)|(?=\** *(?:\||$)))")


def find_claims(text: str) -> list[CandidateClaim]:
    """Return the text's claims in order. Code, questions and mere labels are not claims."""
    found: list[CandidateClaim] = []
    for _, group in groupby(statements(text), lambda statement: statement.block):
        first, *_ = block = list(group)
        if first.header:
            numbered = _is_numbered(text, block)
            found += (claim for row in block for claim in _cells(text, row, numbered))
        elif first.is_heading:
            found += heading_claims(text[first.start : first.end], first.start)
        else:
            found += _paragraph(text, block, found[-1:])
    return found


def heading_claims(markdown: str, start: int = 0) -> list[CandidateClaim]:
    """Return a heading as a claim, if it has a figure or is long enough to state something."""
    words = plain(markdown)
    said = _NUMBERING.sub("", words)
    if words.endswith(("?", "？")) or not (figures(said) or count_words(said) >= _STATING_WORDS):
        return []
    end = start + len(markdown)
    return [CandidateClaim(start=start, end=end, text=said, cited=_ids(markdown), is_label=True)]


def _ids(markdown: str) -> list[str]:
    found = _CITATION.findall(CODE.sub("", markdown))
    return [id for id in dict.fromkeys(found) if id != "?"]


def _is_numbered(text: str, rows: Sequence[Statement]) -> bool:
    """Whether the rows count from 1, as a plan's steps do."""
    numbers = [_ROW_NUMBER.match(text[row.start : row.end].lstrip("|* ")) for row in rows]
    return len(rows) > 1 and all(one and int(one[1]) == n for n, one in enumerate(numbers, 1))


def _cells(text: str, row: Statement, numbered: bool) -> Iterator[CandidateClaim]:
    """Make a claim of each cell. It is named by its row and column, since alone it says little.

    The number of a `numbered` row is the writer's own, so it goes in the context.
    """
    markdown = text[row.start : row.end]
    spans = cell_spans(markdown)[: len(row.header)]
    said = [plain(markdown[start:end]) for start, end in spans]
    filled = [at for at, words in enumerate(said) if not _SILENT_CELL.fullmatch(words)]
    # The first cell labels its row, unless it is all that the row has.
    is_alone = filled == [0] and (len(said) == 1 or _ids(markdown))
    context = " ".join([row.lead_in, plain(row.header[0])]).strip()
    if numbered and not is_alone and (number := _ROW_NUMBER.match(said[0])):
        said[0], context = said[0][number.end() :], f"{context} {number[1]}".strip()
    for at in filled if is_alone else [at for at in filled if at]:
        start, end = spans[at]
        cell, column = markdown[start:end], row.header[at]
        name = " — ".join(filter(None, [said[0] if at else "", plain(column)]))
        cited = _ids(cell) or [*_ids(column), *_ids(markdown)]
        yield CandidateClaim(
            start=row.start + start,
            end=row.start + end,
            text=f"{name}: {said[at]}" if name else said[at],
            context=context[-CONTEXT_CHARACTERS:],
            cited=list(dict.fromkeys(cited)),
            nearby=[id for id in _ids(markdown) if id not in cited],
            expressions=WORKING.findall(cell),
            is_cell=True,
        )


def _paragraph(
    text: str, sentences: Sequence[Statement], last: Sequence[CandidateClaim]
) -> Iterator[CandidateClaim]:
    cited = [_ids(text[sentence.start : sentence.end]) for sentence in sentences]
    # A citation often covers the sentences before it too, so `nearby` lists the next one first.
    neighbours = [ids for ids in cited if ids]
    said, passed = [claim.text for claim in last], 0
    for sentence, ids in zip(sentences, cited, strict=True):
        markdown = text[sentence.start : sentence.end]
        claim = plain(markdown)
        before = said[-2:] if leans_back(claim) else []
        passed += bool(ids)
        nearby = [*neighbours[passed : passed + 1], *neighbours[max(passed - 2, 0) : passed][::-1]]
        if _is_claim(markdown, claim):
            yield CandidateClaim(
                start=sentence.start,
                end=sentence.end,
                text=claim,
                context=" ".join(filter(None, [sentence.lead_in, *before]))[-CONTEXT_CHARACTERS:],
                cited=ids,
                nearby=list(dict.fromkeys(id for near in nearby for id in near if id not in ids)),
                expressions=WORKING.findall(markdown),
            )
        said = [*said[-1:], claim] if leans_back(claim) else [claim]


def _is_claim(markdown: str, claim: str) -> bool:
    if not re.search(r"\w", claim) or claim.rstrip("”\"'）)").endswith(("?", "？")):
        return False
    if _CITATION.search(markdown) or WORKING.search(markdown):
        return True
    is_title = BOLD_LINE.fullmatch(markdown) and count_words(claim) < _STATING_WORDS
    is_label = claim.endswith((":", "：")) or is_title or count_words(claim) < 3
    return not is_label or bool(re.search(r"\d\d|\d[%.,]\d?", claim))

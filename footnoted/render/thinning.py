"""Leaving out the citations that would only repeat the next one, in a text that has been checked.

A writer cites a passage for every sentence and cell, and each keeps its own quote in the result.
A reader needs a source's number once for a sentence, a run of sentences, a row or a column.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from footnoted.models.draft import Section
from footnoted.models.evidence import Work, locate
from footnoted.models.verification import COMMENTARY, Claim
from footnoted.text.markdown import MARKER, cited, mark
from footnoted.text.statements import cell_spans, statements

_MARKERS = re.compile(rf" ?(?:{MARKER.pattern})+")
_FEWEST_IN_COLUMN = 3
_Change = tuple[int, int, str]  # a span of the text, and what takes its place


def thinned(section: Section, works: Sequence[Work]) -> Section:
    if not section.claims:
        return section
    changes = sorted(set(_Thinning(section, works).changes()))
    ends = [end for _, end, _ in changes]
    shifts = [0, *accumulate(len(new) - (end - start) for start, end, new in changes)]
    kept = zip([0, *ends], [*changes, (len(section.text), 0, "")], strict=True)
    text = "".join(section.text[done:start] + new for done, (start, _, new) in kept)

    def moved(claim: Claim) -> Claim:
        start, end = (at + shifts[bisect_right(ends, at)] for at in (claim.start, claim.end))
        return claim.model_copy(update={"start": start, "end": end})

    return section.model_copy(update={"text": text, "claims": list(map(moved, section.claims))})


class _Thinning:
    def __init__(self, section: Section, works: Sequence[Work]) -> None:
        self._text, self._claims = section.text, section.claims or []
        self._works = {name: at for at, work in enumerate(works) for name in work.snapshots}

    def changes(self) -> Iterator[_Change]:
        by_start = {claim.start: claim for claim in self._claims}
        columns: dict[tuple[int, int], list[Claim]] = defaultdict(list)
        for row in (unit for unit in statements(self._text) if unit.header):
            spans = enumerate(cell_spans(self._text[row.start : row.end])[: len(row.header)])
            found = [(at, by_start.pop(row.start + start, None)) for at, (start, _) in spans]
            cells = [(at, cell) for at, cell in found if cell and cited(self._markdown(cell))]
            for (at, cell), following in zip(cells, [*cells[1:], None], strict=False):
                if following and self._repeats(cell, following[1]):
                    yield from self._removals(cell)
                else:
                    columns[row.block, at].append(cell)
        for (table, at), column in columns.items():
            yield from self._into_header(table, at, column)
        for one, other in pairwise(self._claims):
            is_a_run = one.start in by_start and not self._text[one.end : other.start].strip(" ")
            if is_a_run and self._repeats(one, other):
                yield from self._removals(one)
        for claim in filter(_is_plain, self._claims):
            for first, later in pairwise(_MARKERS.finditer(self._text, claim.start, claim.end)):
                if self._sources(first[0]) == self._sources(later[0]):
                    yield from self._removal(first)

    def _into_header(self, table: int, at: int, cells: list[Claim]) -> Iterator[_Change]:
        if len(cells) >= _FEWEST_IN_COLUMN and all(self._repeats(*two) for two in pairwise(cells)):
            start, end = cell_spans(self._text[table:].partition("\n")[0].rstrip())[at]
            yield (
                table + end,
                table + end,
                " " * (end > start) + mark(cited(self._markdown(cells[0]))),
            )
            for cell in cells:
                yield from self._removals(cell)

    def _repeats(self, one: Claim, other: Claim) -> bool:
        """Whether both stand on the same sources, and neither needs the reader's attention."""
        ours, theirs = (self._sources(self._markdown(claim)) for claim in (one, other))
        return ours == theirs and _is_plain(one) and _is_plain(other)

    def _sources(self, markdown: str) -> set[int]:
        return {self._works[locate(id)[0]] for id in cited(markdown)}

    def _removals(self, claim: Claim) -> Iterator[_Change]:
        for found in _MARKERS.finditer(self._text, claim.start, claim.end):
            yield from self._removal(found)

    def _removal(self, markers: re.Match[str]) -> Iterator[_Change]:
        start, end = markers.span()
        yield start, end, ""
        # Chinese has no space between sentences, but a writer may put one after a citation.
        if self._text.endswith(("。", "；", "！"), 0, start) and self._text.startswith(" ", end):
            yield end, end + 1, ""

    def _markdown(self, claim: Claim) -> str:
        return self._text[claim.start : claim.end]


def _is_plain(claim: Claim) -> bool:
    found = claim.judgement
    return found.verdict == "supported" and found.kind not in COMMENTARY and not found.conflicting

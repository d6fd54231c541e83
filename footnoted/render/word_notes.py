"""The notes at the end of a Word document, which stand in for a click on a sentence."""

import re
from collections.abc import Sequence

from docx.document import Document
from docx.text.paragraph import Paragraph

from footnoted.models.verdicts import ClaimDetail
from footnoted.render.kinds import Kinds
from footnoted.render.labels import Labels, upper_first
from footnoted.render.parsed import one_line
from footnoted.render.word_styles import Bookmarks, add_link

# These kinds have a sign each. A calculation or an absence has a numbered note of its own.
_SIGNS = {"judgement": "†", "background": "‡"}


class Notes:
    def __init__(
        self, document: Document, kinds: Kinds, label: Labels, numbers: Sequence[str]
    ) -> None:
        self._document, self._kinds, self._label, self._numbers = document, kinds, label, numbers
        self._numbered: list[ClaimDetail] = []
        self._signed: set[str] = set()

    def refer(self, paragraph: Paragraph, claim: ClaimDetail) -> None:
        """Put a small mark after a sentence that is not a fact, with its note as a tooltip."""
        if claim.kind in _SIGNS:
            self._signed.add(claim.kind)
            premises = (f"“{q.text}” [{self._numbers[q.citation - 1]}]" for q in claim.quotes)
            tip = " ".join([self._kinds.headline(claim), *premises])
            add_link(paragraph, _SIGNS[claim.kind], "Note Mark", f"note_{claim.kind}", tip)
        elif claim.kind != "fact":
            self._numbered.append(claim)
            number, tip = len(self._numbered), " · ".join(self._lines(claim))
            name = self._label("note", number=number)
            add_link(paragraph, name, "Note Mark", f"note_{number}", tip)

    def write(self, bookmarks: Bookmarks) -> None:
        if self._numbered or self._signed:
            self._document.add_heading(self._label("notes"), 1)
        for kind, sign in _SIGNS.items():
            if kind in self._signed:
                self._note(bookmarks, f"note_{kind}", sign, [self._label(f"about_{kind}")])
        for number, claim in enumerate(self._numbered, 1):
            name = self._label("note", number=number)
            self._note(bookmarks, f"note_{number}", name, self._lines(claim))

    def _note(self, bookmarks: Bookmarks, anchor: str, name: str, lines: Sequence[str]) -> None:
        entry = self._document.add_paragraph(style="Source")
        bookmarks.add(entry, anchor)
        entry.add_run(f"{name}\t{lines[0]}")
        for line in lines[1:]:
            entry.add_run(f"\n{line}", "Detail")

    def _lines(self, claim: ClaimDetail) -> list[str]:
        lines = [upper_first(self._kinds.headline(claim))]
        for step, working in zip(self._kinds.steps(claim), claim.working, strict=True):
            lines.append(step.equation)
            by_origin: dict[str, list[str]] = {}
            for figure, operand in zip(step.figures, working.operands, strict=True):
                origin = figure.origin
                if quote := operand.quote:
                    origin += f" [{self._numbers[quote.citation - 1]}] “{_inline(quote.text)}”"
                by_origin.setdefault(origin, []).append(figure.written)
            lines += [f"{'; '.join(figures)} — {origin}" for origin, figures in by_origin.items()]
        # If the sentence stands, the judge's reason only repeats the first line.
        stands = claim.verdict == "supported"
        remarks = [self._kinds.searched(claim)] if stands else self._kinds.remarks(claim)
        return [*lines, *filter(None, remarks)]


def _inline(quote: str) -> str:
    """Return a quote as one line, and a table's row without its bars and empty cells."""
    cells = re.split(r"(?<!\\)\|", quote) if quote.startswith("|") else [quote]
    return " · ".join(filter(None, map(one_line, cells)))

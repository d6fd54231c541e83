"""The report's Markdown, with the notices at its head and the note at its foot."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import get_args
from urllib.parse import quote

from footnoted.models.caveat import Kind
from footnoted.models.draft import OPENING, Section
from footnoted.models.evidence import LOW_CREDIBILITY, Passage
from footnoted.models.report import Citation
from footnoted.models.state import RunState
from footnoted.models.verification import Claim
from footnoted.render.numbering import Numbering
from footnoted.render.phrases import phrase
from footnoted.render.verdicts import Placed, disagreement
from footnoted.text.inline import without_targets
from footnoted.text.markdown import UNSOURCED, cited, escape, mark


def citing_text(state: RunState) -> str:
    """Return all the text that can cite a passage, in the report's order."""
    texts = (section.text for section in state.sections)
    return "\n".join([*texts, *disagreements(state), *retractions(state)])


def no_evidence_text(state: RunState) -> str:
    language = state.job.language
    tried = "\n".join(f"- {escape(query)}" for query in dict.fromkeys(state.queries))
    files = state.files
    unreadable = files and files.unreadable and not files.indexed and not state.job.scope.search
    verdict = phrase("nothing_read" if unreadable else "no_evidence", language)
    blocks = [verdict, phrase("queries_tried", language), tried]
    return "\n\n".join([*notices(state, {}), *blocks]) + "\n"


class ReportText:
    """The report's text, and the position of each claim in it."""

    def __init__(
        self,
        state: RunState,
        numbering: Numbering,
        citations: Sequence[Citation],
        passages: Mapping[str, Passage],
    ) -> None:
        self._language, self._numbering = state.job.language, numbering
        self.text = ""
        self.placed: list[Placed] = []
        if state.plan and state.job.report_mode:
            self._add([f"# {escape(state.plan.title)}"])
        self._add(notices(state, passages))
        for section in state.sections:
            self._add_section(section)
        self._add(disagreements(state))
        self._add(retractions(state))
        self._add(colophon(state, citations))
        self.text += "## Sources\n"
        self.text += "".join(source_line(n, citation) for n, citation in enumerate(citations, 1))

    def _add(self, blocks: Iterable[str]) -> None:
        self.text += "".join(f"{self._numbered(block)}\n\n" for block in blocks)

    def _add_section(self, section: Section) -> None:
        if section.id != OPENING:
            self._add([f"## {escape(section.heading)}"])
        done = 0
        for claim in section.claims or ():
            self.text += self._numbered(section.text[done : claim.start])
            start = len(self.text)
            self.text += self._marked(claim, section.text[claim.start : claim.end])
            self.placed.append((claim, start, len(self.text)))
            done = claim.end
        self._add([section.text[done:]])

    def _marked(self, claim: Claim, text: str) -> str:
        """Number a claim's citations, and flag the claim if it failed its check.

        In a table's row, the flag goes inside the last cell.
        """
        text = self._numbered(text.replace(f" {UNSOURCED}", "").replace(UNSOURCED, ""))
        if claim.judgement.verdict == "supported":
            return text
        end = len(text.rstrip("| "))
        return f"{text[:end]} {self._flag(claim.judgement.verdict)}{text[end:]}"

    def _numbered(self, text: str) -> str:
        return self._numbering.apply(text).replace(UNSOURCED, self._flag("unsourced"))

    def _flag(self, name: str) -> str:
        return f"(**⚠ {phrase(name, self._language)}**)"


def source_line(number: int, citation: Citation) -> str:
    """Return a source's line in Shannon's fixed form, in English whatever the report's language."""
    title = escape(citation.title)
    if citation.authors and (citation.doi or citation.venue):  # a paper
        first = citation.authors[0] + " et al." * (len(citation.authors) > 1)
        title = ", ".join(filter(None, [escape(first), title, escape(citation.venue or "")]))
    title = "RETRACTED: " * citation.retracted + title
    title += " (excerpt only)" * (citation.tool_source == "search")
    origin = ", ".join(str(part) for part in (escape(citation.source), citation.published) if part)
    use = "Used inline" if citation.used_inline else "Additional source"
    url = re.sub(r"[\s<>\[\]`\\]", lambda found: quote(found[0]), citation.url)
    return f"[{number}] {title} ({url}) - {origin} - {use}\n"


def notices(state: RunState, passages: Mapping[str, Passage]) -> list[str]:
    """Return what a reader must know before the answer, as one quotation block for each kind."""
    language, said = state.job.language, []
    for kind in get_args(Kind):
        subjects = dict.fromkeys(escape(c.subject) for c in state.caveats if c.kind == kind)
        if subjects and kind != "other":
            joined = phrase("separator", language).join(subjects)
            said.append(phrase(kind, language, subjects=joined))
    if state.job.enable_verification and not state.is_checked:
        said.append(phrase("unchecked", language))
    if _rests_on_low_rated(state, passages):
        said.append(phrase("low_rated", language))
    return [f"> {notice}" for notice in said]


def disagreements(state: RunState) -> list[str]:
    """Return a section that quotes both sides of each conflict between sources."""
    claims = (claim for section in state.sections for claim in section.claims or ())
    # Two claims may each take one side of the same conflict.
    sides = filter(None, map(disagreement, claims))
    pairs = {frozenset(side.text for side in pair): pair for pair in sides}.values()
    lines = [
        "- "
        + " ⟷ ".join(
            f"“{escape(without_targets(side.text))}” {mark([side.passage_id])}" for side in pair
        )
        for pair in pairs
    ]
    return [f"## {phrase('conflicts', state.job.language)}", "\n".join(lines)] if lines else []


def retractions(state: RunState) -> list[str]:
    if not state.retracted:
        return []
    return [phrase("retracted", state.job.language, subjects=mark(state.retracted))]


def colophon(state: RunState, citations: Sequence[Citation]) -> list[str]:
    """Return the closing note, which says how the report was made."""
    language, notes = state.job.language, []
    if state.extractive:
        notes.append(phrase("extractive", language))
    if state.is_checked:
        verdicts = [c.judgement.verdict for s in state.sections for c in s.claims or ()]
        counts = {"supported": verdicts.count("supported"), "total": len(verdicts)}
        notes.append(phrase("checked", language, **counts))
    elif not state.job.enable_verification and not state.extractive:
        notes.append(phrase("unchecked", language))
    if excerpts := [str(n) for n, c in enumerate(citations, 1) if c.tool_source == "search"]:
        notes.append(phrase("excerpts", language, subjects="№ " + ", ".join(excerpts)))
    if scans := [str(n) for n, c in enumerate(citations, 1) if any(p.ocr for p in c.passages)]:
        notes.append(phrase("scanned", language, subjects="№ " + ", ".join(scans)))
    return [f"*{' '.join(notes)}*"] if notes else []


def _rests_on_low_rated(state: RunState, passages: Mapping[str, Passage]) -> bool:
    """Return whether the opening, or its first claim, rests only on low-rated sources."""

    def only_low(ids: Iterable[str]) -> bool:
        ratings = [passages[id].source.credibility for id in ids]
        return bool(ratings) and max(ratings) < LOW_CREDIBILITY

    return any(
        only_low(cited(section.text))
        or any(
            only_low(quote.passage_id for quote in claim.judgement.supporting)
            for claim in (section.claims or [])[:1]
        )
        for section in state.sections
        if section.id == OPENING
    )

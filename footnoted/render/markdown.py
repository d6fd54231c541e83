"""The report's Markdown."""

import re
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import quote

from footnoted.evidence.markers import UNSOURCED
from footnoted.models.dossier import Dossier
from footnoted.models.draft import OPENING, Section
from footnoted.models.evidence import Passage
from footnoted.models.report import Citation
from footnoted.models.verification import Claim
from footnoted.render import notes
from footnoted.render.escape import escape
from footnoted.render.numbering import Numbering
from footnoted.render.phrases import phrase
from footnoted.render.verdicts import Placed


def citing_text(dossier: Dossier) -> str:
    """All that cites a passage, in the report's order."""
    texts = (section.text for section in dossier.sections)
    return "\n".join([*texts, *notes.disagreements(dossier), *notes.retractions(dossier)])


def no_evidence_text(dossier: Dossier) -> str:
    language = dossier.job.language
    tried = "\n".join(f"- {escape(query)}" for query in dict.fromkeys(dossier.queries))
    blocks = [phrase("no_evidence", language), phrase("queries_tried", language), tried]
    return "\n\n".join([*notes.notices(dossier, {}), *blocks]) + "\n"


class ReportText:
    """The text, and where each claim stands in it."""

    def __init__(
        self,
        dossier: Dossier,
        numbering: Numbering,
        citations: Sequence[Citation],
        passages: Mapping[str, Passage],
    ) -> None:
        self._language, self._numbering = dossier.job.language, numbering
        self.text = ""
        self.placed: list[Placed] = []
        if dossier.plan and dossier.job.report_mode:
            self._add([f"# {escape(dossier.plan.title)}"])
        self._add(notes.notices(dossier, passages))
        for section in dossier.sections:
            self._add_section(section)
        self._add(notes.disagreements(dossier))
        self._add(notes.retractions(dossier))
        self._add(notes.colophon(dossier, citations))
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
        """A claim that failed its check says so, inside the last cell if it is a table's row."""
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
    """Shannon's fixed form, in English whatever the report's language."""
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

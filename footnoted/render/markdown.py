"""The report's Markdown."""

from collections.abc import Sequence
from typing import get_args

from footnoted.evidence.markers import UNSOURCED
from footnoted.models.caveat import Kind
from footnoted.models.dossier import Dossier
from footnoted.models.draft import OPENING
from footnoted.models.report import Citation
from footnoted.render.escape import escape
from footnoted.render.numbering import Numbering
from footnoted.render.phrases import phrase


def report_text(dossier: Dossier, numbering: Numbering, citations: Sequence[Citation]) -> str:
    language = dossier.job.language
    blocks = _head(dossier)
    for section in dossier.sections:
        if section.id != OPENING:
            blocks.append(f"## {escape(section.heading)}")
        unsourced = f"**⚠ {phrase('unsourced', language)}**"
        blocks.append(numbering.apply(section.text).replace(UNSOURCED, f"({unsourced})"))
    blocks += _foot(dossier, citations)
    lines = (_source_line(number, citation) for number, citation in enumerate(citations, 1))
    return "\n\n".join([*blocks, "## Sources\n" + "\n".join(lines)]) + "\n"


def no_evidence_text(dossier: Dossier) -> str:
    language = dossier.job.language
    tried = "\n".join(f"- {escape(query)}" for query in dict.fromkeys(dossier.queries))
    blocks = [phrase("no_evidence", language), phrase("queries_tried", language), tried]
    return "\n\n".join([*_notices(dossier), *blocks]) + "\n"


def _head(dossier: Dossier) -> list[str]:
    titled = dossier.plan if dossier.job.report_mode else None
    return [*([f"# {escape(titled.title)}"] if titled else []), *_notices(dossier)]


def _notices(dossier: Dossier) -> list[str]:
    """What a reader must know before the answer, one quotation block for each kind."""
    language, notices = dossier.job.language, []
    for kind in get_args(Kind):
        subjects = dict.fromkeys(escape(c.subject) for c in dossier.caveats if c.kind == kind)
        if subjects and kind != "other":
            joined = phrase("separator", language).join(subjects)
            notices.append(f"> {phrase(kind, language, subjects=joined)}")
    return notices


def _foot(dossier: Dossier, citations: Sequence[Citation]) -> list[str]:
    """How the report was made."""
    language, notes = dossier.job.language, []
    if dossier.extractive:
        notes.append(phrase("extractive", language))
    if excerpts := [str(n) for n, c in enumerate(citations, 1) if c.tool_source == "search"]:
        notes.append(phrase("excerpts", language, subjects="№ " + ", ".join(excerpts)))
    return [f"*{' '.join(notes)}*"] if notes else []


def _source_line(number: int, citation: Citation) -> str:
    """Shannon's fixed form, in English whatever the report's language."""
    title = escape(citation.title) + " (search excerpt only)" * (citation.tool_source == "search")
    origin = ", ".join(str(part) for part in (escape(citation.source), citation.published) if part)
    use = "Used inline" if citation.used_inline else "Additional source"
    return f"[{number}] {title} ({citation.url}) - {origin} - {use}"

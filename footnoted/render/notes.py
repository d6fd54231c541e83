"""What a report says about itself: at its head if it affects the answer, else at its foot."""

from collections.abc import Iterable, Mapping, Sequence
from typing import get_args

from footnoted.evidence.markers import cited, mark
from footnoted.models.caveat import Kind
from footnoted.models.dossier import Dossier
from footnoted.models.draft import OPENING
from footnoted.models.evidence import LOW_CREDIBILITY, Passage
from footnoted.models.report import Citation
from footnoted.render.escape import escape
from footnoted.render.phrases import phrase
from footnoted.render.verdicts import disagreement


def notices(dossier: Dossier, passages: Mapping[str, Passage]) -> list[str]:
    """What a reader must know before the answer, one quotation block for each kind."""
    language, said = dossier.job.language, []
    for kind in get_args(Kind):
        subjects = dict.fromkeys(escape(c.subject) for c in dossier.caveats if c.kind == kind)
        if subjects and kind != "other":
            joined = phrase("separator", language).join(subjects)
            said.append(phrase(kind, language, subjects=joined))
    if dossier.job.enable_verification and not is_checked(dossier):
        said.append(phrase("unchecked", language))
    if _rests_on_low_rated(dossier, passages):
        said.append(phrase("low_rated", language))
    return [f"> {notice}" for notice in said]


def is_checked(dossier: Dossier) -> bool:
    return all(section.claims is not None for section in dossier.sections)


def disagreements(dossier: Dossier) -> list[str]:
    """A section that quotes both sides of each conflict between sources."""
    claims = (claim for section in dossier.sections for claim in section.claims or ())
    # Two claims may each take one side of the same conflict.
    sides = filter(None, map(disagreement, claims))
    pairs = {frozenset(side.text for side in pair): pair for pair in sides}.values()
    lines = [
        "- " + " ⟷ ".join(f"“{escape(side.text)}” {mark([side.passage_id])}" for side in pair)
        for pair in pairs
    ]
    return [f"## {phrase('conflicts', dossier.job.language)}", "\n".join(lines)] if lines else []


def retractions(dossier: Dossier) -> list[str]:
    if not dossier.retracted:
        return []
    return [phrase("retracted", dossier.job.language, subjects=mark(dossier.retracted))]


def colophon(dossier: Dossier, citations: Sequence[Citation]) -> list[str]:
    """How the report was made."""
    language, notes = dossier.job.language, []
    if dossier.extractive:
        notes.append(phrase("extractive", language))
    if is_checked(dossier):
        verdicts = [c.judgement.verdict for s in dossier.sections for c in s.claims or ()]
        counts = {"supported": verdicts.count("supported"), "total": len(verdicts)}
        notes.append(phrase("checked", language, **counts))
    elif not dossier.job.enable_verification and not dossier.extractive:
        notes.append(phrase("unchecked", language))
    if excerpts := [str(n) for n, c in enumerate(citations, 1) if c.tool_source == "search"]:
        notes.append(phrase("excerpts", language, subjects="№ " + ", ".join(excerpts)))
    return [f"*{' '.join(notes)}*"] if notes else []


def _rests_on_low_rated(dossier: Dossier, passages: Mapping[str, Passage]) -> bool:
    """Whether the answer's first claim, or all that the opening cites, has only such sources."""

    def only_low(ids: Iterable[str]) -> bool:
        ratings = [passages[id].source.credibility for id in ids]
        return bool(ratings) and max(ratings) < LOW_CREDIBILITY

    return any(
        only_low(cited(section.text))
        or any(
            only_low(quote.passage_id for quote in claim.judgement.supporting)
            for claim in (section.claims or [])[:1]
        )
        for section in dossier.sections
        if section.id == OPENING
    )

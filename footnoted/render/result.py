"""A run's dossier, with its evidence from the store, as the result that users get."""

from collections.abc import Sequence

from footnoted.evidence.works import sort_works
from footnoted.models.evidence import Passage, Source, Work, locate
from footnoted.models.report import Consulted, Metadata, Outcome, Report, Status
from footnoted.models.state import Dossier
from footnoted.models.usage import Usage
from footnoted.render.markdown import ReportText, citing_text, is_checked, no_evidence_text
from footnoted.render.numbering import Numbering
from footnoted.render.verdicts import verification
from footnoted.text.markdown import cited

_INCOMPLETE = {"budget", "unanswered", "unwritten", "cut"}


def evidence_ids(dossier: Dossier) -> list[str]:
    """The passages that the result shows: those that the text, a verdict or a finding cites."""
    if not dossier.sections:
        return []
    judgements = (claim.judgement for s in dossier.sections for claim in s.claims or ())
    quoted = [quote.passage_id for j in judgements for quote in (*j.supporting, *j.conflicting)]
    found = [id for finding in dossier.findings for id in finding.passage_ids]
    return list(dict.fromkeys([*cited(citing_text(dossier)), *quoted, *found]))


def assemble(
    running: Report,
    dossier: Dossier,
    sources: Sequence[tuple[Source, str]],
    passages: Sequence[Passage],
) -> Report:
    """`running` is the run's record so far; `passages` are those of `evidence_ids`."""
    relevant, consulted = sort_works(sources, passages, dossier.started.date())
    if not dossier.sections:
        text, citations, checked = no_evidence_text(dossier), [], None
    else:
        numbering = Numbering(citing_text(dossier), _best_first(relevant, dossier))
        citations, by_id = numbering.citations(passages), {p.id: p for p in passages}
        written = ReportText(dossier, numbering, citations, by_id)
        text = written.text
        checked = verification(written.placed, numbering, by_id) if is_checked(dossier) else None
    best = max((iteration.overall for iteration in dossier.iterations), default=None)
    files_used = sum(c.used_inline and c.url.startswith("file:") for c in citations)
    metadata = Metadata(
        outcome=outcome(dossier),
        warnings=_warnings(dossier),
        language=dossier.job.language,
        plan=dossier.plan,
        queries=list(dict.fromkeys(dossier.queries)),
        iterations=dossier.iterations,
        stop_reason=dossier.stop_reason,
        quality_score=best and round(best / 100, 3),
        verification=checked,
        timings=dossier.timings,
        citations=citations,
        consulted=[Consulted(url=work.source.url, title=work.source.title) for work in consulted],
        skipped=list(dict.fromkeys(dossier.skipped)),
        files=dossier.files and dossier.files.model_copy(update={"used": files_used}),
        calls=dossier.calls,
        agent_count=len(dossier.plan.subtasks) if dossier.plan else 0,
    )
    writer = next((call for call in reversed(dossier.calls) if call.step == "write"), None)
    return running.model_copy(
        update={
            "status": Status.COMPLETED,
            "result": text,
            "progress": 1.0,
            "model_used": writer.model if writer else "extractive",
            "provider": writer.provider if writer else "footnoted",
            "usage": Usage.of(dossier.calls),
            "metadata": metadata,
        }
    )


def outcome(dossier: Dossier) -> Outcome:
    kinds = {caveat.kind for caveat in dossier.caveats}
    if not dossier.sections:
        return "no_evidence"
    return "degraded" if "degraded" in kinds else "partial" if kinds & _INCOMPLETE else "complete"


def _best_first(works: Sequence[Work], dossier: Dossier) -> list[Work]:
    weights: dict[str, float] = {}
    for finding in dossier.findings:
        for snapshot, _, _ in map(locate, finding.passage_ids):
            weights[snapshot] = max(finding.weight, weights.get(snapshot, 0))
    return sorted(works, key=lambda w: (-max(weights.get(s, 0) for s in w.snapshots), -w.quality))


def _warnings(dossier: Dossier) -> list[str]:
    skipped = (f"Skipped {source.url}: {source.reason}" for source in dossier.skipped)
    noted = (caveat.text for caveat in dossier.caveats)
    return list(dict.fromkeys([*dossier.job.warnings, *noted, *skipped]))

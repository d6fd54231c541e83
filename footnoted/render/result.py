"""A run's dossier, with its evidence from the store, as the result that users get."""

from collections.abc import Sequence

from footnoted.evidence.markers import cited
from footnoted.evidence.works import sort_works
from footnoted.models.dossier import Dossier
from footnoted.models.evidence import Passage, Source, Work, locate
from footnoted.models.report import Consulted, Metadata, Outcome, Report, Status
from footnoted.models.usage import Usage
from footnoted.render.markdown import no_evidence_text, report_text
from footnoted.render.numbering import Numbering


def evidence_ids(dossier: Dossier) -> list[str]:
    """The passages that the result shows: those that the text or a finding cites."""
    in_text = [id for section in dossier.sections for id in cited(section.text)]
    found = [id for finding in dossier.findings for id in finding.passage_ids]
    return list(dict.fromkeys(in_text + found))


def assemble(
    running: Report,
    dossier: Dossier,
    sources: Sequence[tuple[Source, str]],
    passages: Sequence[Passage],
) -> Report:
    """`running` is the run's record so far; `passages` are those of `evidence_ids`."""
    relevant, consulted = sort_works(sources, passages, dossier.started.date())
    body = "".join(section.text for section in dossier.sections)
    numbering = Numbering(body, _best_first(relevant, dossier))
    citations = numbering.citations(passages)
    metadata = Metadata(
        outcome=_outcome(dossier),
        warnings=_warnings(dossier),
        language=dossier.job.language,
        plan=dossier.plan,
        queries=list(dict.fromkeys(dossier.queries)),
        timings=dossier.timings,
        citations=citations,
        consulted=[Consulted(url=work.source.url, title=work.source.title) for work in consulted],
        skipped=list(dict.fromkeys(dossier.skipped)),
        calls=dossier.calls,
        agent_count=len(dossier.plan.subtasks) if dossier.plan else 0,
    )
    writer = next((call for call in reversed(dossier.calls) if call.step == "write"), None)
    text = report_text(dossier, numbering, citations) if body else no_evidence_text(dossier)
    return running.model_copy(
        update={
            "status": Status.COMPLETED,
            "result": text,
            "progress": 1.0,
            "model_used": writer and writer.model,
            "provider": writer and writer.provider,
            "usage": Usage.of(dossier.calls),
            "metadata": metadata,
        }
    )


def _best_first(works: Sequence[Work], dossier: Dossier) -> list[Work]:
    weights: dict[str, float] = {}
    for finding in dossier.findings:
        for snapshot, _, _ in map(locate, finding.passage_ids):
            weights[snapshot] = max(finding.weight, weights.get(snapshot, 0))
    return sorted(works, key=lambda w: (-max(weights.get(s, 0) for s in w.snapshots), -w.quality))


def _outcome(dossier: Dossier) -> Outcome:
    if not dossier.sections:
        return "no_evidence"
    return (
        "partial" if any(c.kind in ("unanswered", "cut") for c in dossier.caveats) else "complete"
    )


def _warnings(dossier: Dossier) -> list[str]:
    skipped = (f"Skipped {source.url}: {source.reason}" for source in dossier.skipped)
    return list(dict.fromkeys([*(caveat.text for caveat in dossier.caveats), *skipped]))

"""Turning a run's state, and its evidence from the store, into the result that users get."""

from collections.abc import Sequence

from footnoted.evidence.works import sort_works
from footnoted.jobs.brief import length_of
from footnoted.models.evidence import Passage, Source, Work, locate
from footnoted.models.report import Consulted, Metadata, Outcome, Report, Status
from footnoted.models.state import RunState
from footnoted.models.usage import Call, Usage, lost_calls_warning
from footnoted.render.markdown import ReportText, citing_text, claims_in, no_evidence_text
from footnoted.render.numbering import Numbering
from footnoted.render.thinning import thinned
from footnoted.render.verdicts import quotes_of, verification
from footnoted.text.markdown import cited

_INCOMPLETE = {"budget", "finished_early", "unanswered", "search_failed", "unwritten", "cut"}


def evidence_ids(state: RunState) -> list[str]:
    """Return the ids of the passages that the text, a verdict or a finding cites."""
    if not state.sections:
        return []
    quoted = [q.passage_id for claim in claims_in(state) for q in quotes_of(claim.judgement)]
    found = [id for finding in state.findings for id in finding.passage_ids]
    used, job = [*cited(citing_text(state)), *quoted], state.job
    # An editor has seen the unused notes and left them out, so their sources are only consulted.
    is_edited = job.report_mode and job.opening_last and not state.extractive
    if is_edited and state.cited >= job.pipeline.fewest_cited:
        snapshots = {locate(id)[0] for id in used}
        found = [id for id in found if locate(id)[0] in snapshots]
    return list(dict.fromkeys([*used, *found]))


def assemble(
    running: Report,
    state: RunState,
    sources: Sequence[tuple[Source, str]],
    passages: Sequence[Passage],
) -> Report:
    """Build the finished report from `running`, the report that is stored so far.

    `passages` are the ones that `evidence_ids` names.
    """
    relevant, consulted = sort_works(sources, passages, state.started.date())
    if not state.sections:
        text, citations, checked = no_evidence_text(state), [], None
    else:
        if not state.extractive:  # A quoted sentence always has its own citation.
            sections = [thinned(section, relevant) for section in state.sections]
            state = state.model_copy(update={"sections": sections})
        numbering = Numbering(citing_text(state), _best_first(relevant, state))
        citations, by_id = numbering.citations(passages), {p.id: p for p in passages}
        written = ReportText(state, numbering, citations, by_id)
        text = written.text
        checked = verification(written.placed, numbering, by_id) if state.is_checked else None
    best = max((iteration.overall for iteration in state.iterations), default=None)
    files_used = sum(c.used_inline and c.url.startswith("file:") for c in citations)
    metadata = Metadata(
        outcome=outcome(state),
        warnings=_warnings(state),
        language=state.job.language,
        words=length_of(state.sections, state.job) if state.sections else None,
        plan=state.plan,
        queries=list(dict.fromkeys(state.queries)),
        iterations=state.iterations,
        stop_reason=state.stop_reason,
        quality_score=best and round(best / 100, 3),
        verification=checked,
        timings=state.timings,
        citations=citations,
        consulted=[Consulted(url=work.source.url, title=work.source.title) for work in consulted],
        skipped=list(dict.fromkeys(state.skipped)),
        files=state.files and state.files.model_copy(update={"used": files_used}),
        calls=state.calls,
        agent_count=len(state.plan.subtasks) if state.plan else 0,
    )
    writer = next((call for call in reversed(state.calls) if call.step == "write"), None)
    return running.model_copy(
        update={
            "status": Status.COMPLETED,
            "result": text,
            "progress": 1.0,
            "model_used": writer.model if writer else "extractive",
            "provider": writer.provider if writer else "footnoted",
            "usage": Usage.of(state.calls),
            "metadata": metadata,
        }
    )


def with_lost_calls(report: Report, lost: list[Call]) -> Report:
    """Add to a report the calls that the provider may bill, though the run had no use of them."""
    if not lost:
        return report
    changes = {
        "lost_calls": lost,
        "warnings": [*report.metadata.warnings, lost_calls_warning(lost)],
    }
    return report.model_copy(update={"metadata": report.metadata.model_copy(update=changes)})


def outcome(state: RunState) -> Outcome:
    kinds = {caveat.kind for caveat in state.caveats}
    if not state.sections:
        return "no_evidence"
    return "degraded" if "degraded" in kinds else "partial" if kinds & _INCOMPLETE else "complete"


def _best_first(works: Sequence[Work], state: RunState) -> list[Work]:
    weights: dict[str, float] = {}
    for finding in state.findings:
        for snapshot, _, _ in map(locate, finding.passage_ids):
            weights[snapshot] = max(finding.weight, weights.get(snapshot, 0))
    return sorted(works, key=lambda w: (-max(weights.get(s, 0) for s in w.snapshots), -w.quality))


def _warnings(state: RunState) -> list[str]:
    skipped = (source.warning for source in state.skipped)
    noted = (caveat.text for caveat in state.caveats)
    return list(dict.fromkeys([*state.job.warnings, *noted, *skipped]))

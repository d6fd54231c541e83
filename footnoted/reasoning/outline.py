"""Fitting the planned structure to what was found."""

from collections.abc import Mapping, Sequence
from itertools import islice

from footnoted.models.draft import OPENING, Section
from footnoted.models.evidence import Finding, Work, locate
from footnoted.models.plan import Plan, SectionPlan, SubTask
from footnoted.models.request import Job
from footnoted.render.phrases import phrase
from footnoted.text.markdown import cited, escape, mark

FURTHER = "further"  # the id of the list that cites what the writers passed over
MIN_CITED = 6
MIN_PASSAGES = 3
MAX_POINTS = 5
MAX_FINDINGS = 200
MIN_SECTION_WORDS = 150
WORDS_PER_PASSAGE = 90  # what a passage can fill; asking for more invites padding


def findings_of(section: SectionPlan, findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.subtask_id in section.subtask_ids]


def fit(plan: Plan, findings: Sequence[Finding], job: Job) -> list[SectionPlan]:
    """The sections that have evidence. A short answer has none."""
    if not job.report_mode:
        return []
    answered = {finding.subtask_id for finding in findings}
    return [
        section
        for section in plan.report_structure
        if len(answered.intersection(section.subtask_ids)) >= (2 if section.synthesis else 1)
    ]


def leading(findings: Sequence[Finding]) -> list[Finding]:
    """The weightiest, in their order. More would fit neither a report nor a Temporal payload."""
    places = sorted(range(len(findings)), key=lambda n: (-findings[n].weight, -n))
    return [findings[place] for place in sorted(places[:MAX_FINDINGS])]


def points(findings: Sequence[Finding]) -> str:
    """What stands in for a text that no model could write: the best findings, as a list."""
    best: dict[str, list[str]] = {}
    for finding in sorted(findings, key=lambda finding: -finding.weight):
        best.setdefault(finding.text, finding.passage_ids)
    return _listed(dict(islice(best.items(), MAX_POINTS)))


def opening(plan: Plan) -> SectionPlan:
    everything = [subtask.id for subtask in plan.subtasks]
    return SectionPlan(id=OPENING, heading=plan.title, subtask_ids=everything)


def words_for(
    section: SectionPlan, outline: Sequence[SectionPlan], findings: Sequence[Finding], job: Job
) -> int:
    """The section's share of the report's length, as far as its evidence fills it."""
    if section.id == OPENING and outline:
        share = min(max(job.words // 12, 80), 200)
    else:
        share = max(job.words // max(len(outline), 1), MIN_SECTION_WORDS)
    passages = {id for finding in findings_of(section, findings) for id in finding.passage_ids}
    return min(share, len(passages) * WORDS_PER_PASSAGE)


def enough_passages(subtask: SubTask, plan: Plan, job: Job) -> int | None:
    """What fills the sub-task's part of the report. None where a gap may hide the answer itself."""
    if job.chase_gaps or plan.query_type == "simple" or subtask.complexity == "complex":
        return None
    return max(MIN_PASSAGES, job.words // len(plan.report_structure) // WORDS_PER_PASSAGE + 1)


def passed_over(
    sections: Sequence[Section], findings: Sequence[Finding], works: Sequence[Work]
) -> dict[str, list[str]]:
    """Findings, with their passages, that bring the cited sources up to six or to all."""
    work_of = {snapshot: work.source.url for work in works for snapshot in work.snapshots}

    def urls(passage_ids: Sequence[str]) -> set[str]:
        return {work_of[locate(passage_id)[0]] for passage_id in passage_ids}

    used = urls([id for section in sections for id in cited(section.text)])
    wanted: dict[str, list[str]] = {}
    for finding in sorted(findings, key=lambda finding: -finding.weight):
        if len(used) < MIN_CITED and urls(finding.passage_ids) - used:
            used |= urls(finding.passage_ids)
            wanted.setdefault(finding.text, []).extend(finding.passage_ids)
    return wanted


def further_evidence(findings: Mapping[str, Sequence[str]], job: Job) -> Section:
    heading = phrase("further_evidence", job.language)
    return Section(id=FURTHER, heading=heading, text=_listed(findings))


def _listed(findings: Mapping[str, Sequence[str]]) -> str:
    return "\n".join(f"- {escape(text)} {mark(ids)}" for text, ids in findings.items())

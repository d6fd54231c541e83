"""Fitting the planned structure to what was found."""

from collections.abc import Sequence

from footnoted.evidence.markers import cited, mark
from footnoted.models.draft import OPENING, Section
from footnoted.models.evidence import Finding, Work, locate
from footnoted.models.plan import Plan, SectionPlan
from footnoted.models.request import Job
from footnoted.render.escape import escape
from footnoted.render.phrases import phrase

FURTHER = "further"  # the id of the list that cites what the writers passed over
MIN_CITED = 6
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


def further_evidence(
    sections: Sequence[Section], findings: Sequence[Finding], works: Sequence[Work], job: Job
) -> list[Section]:
    """A list of findings that brings the cited sources up to six, or to all that there are."""
    work_of = {snapshot: work.source.url for work in works for snapshot in work.snapshots}

    def urls(passage_ids: Sequence[str]) -> set[str]:
        return {work_of[locate(passage_id)[0]] for passage_id in passage_ids}

    used = urls([id for section in sections for id in cited(section.text)])
    points: dict[str, list[str]] = {}
    for finding in sorted(findings, key=lambda finding: -finding.weight):
        if len(used) < MIN_CITED and urls(finding.passage_ids) - used:
            used |= urls(finding.passage_ids)
            points.setdefault(finding.text, []).extend(finding.passage_ids)
    text = "\n".join(f"- {escape(point)} {mark(ids)}" for point, ids in points.items())
    heading = phrase("further_evidence", job.language)
    return [Section(id=FURTHER, heading=heading, text=text)] if points else []

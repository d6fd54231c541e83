"""Fitting the planned sections to what was found. Frozen."""

from collections.abc import Mapping, Sequence
from itertools import islice

from footnoted.models.draft import OPENING, Section
from footnoted.models.evidence import Finding, Work, locate
from footnoted.models.plan import Plan, SectionPlan, SubTask
from footnoted.models.request import Job
from footnoted.text.markdown import cited, escape, mark

FURTHER = "further"  # This is the id of the section that cites what the writers passed over.
MIN_CITED = 6
MIN_PASSAGES = 3
MAX_POINTS = 5
MAX_FINDINGS = 200
MIN_SECTION_WORDS = 150
WORDS_PER_PASSAGE = 90  # A writer who is asked for more words than this pads the text.
_FURTHER_HEADINGS = {
    "en": "Further evidence",
    "zh": "其他证据",
    "ja": "その他の根拠",
    "ko": "추가 근거",
    "es": "Más pruebas",
    "fr": "Autres éléments",
    "de": "Weitere Belege",
    "pt": "Outras evidências",
    "ru": "Другие свидетельства",
    "ar": "أدلة أخرى",
}


def findings_of(section: SectionPlan, findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.subtask_id in section.subtask_ids]


def fit(plan: Plan, findings: Sequence[Finding], job: Job) -> list[SectionPlan]:
    """Return the planned sections that have evidence. A short answer has no sections."""
    if not job.report_mode:
        return []
    answered = {finding.subtask_id for finding in findings}
    return [
        section
        for section in plan.report_structure
        if len(answered.intersection(section.subtask_ids)) >= (2 if section.synthesis else 1)
    ]


def leading(findings: Sequence[Finding]) -> list[Finding]:
    """Keep the weightiest findings, in their order. More would not fit a Temporal payload."""
    places = sorted(range(len(findings)), key=lambda n: (-findings[n].weight, -n))
    return [findings[place] for place in sorted(places[:MAX_FINDINGS])]


def points(findings: Sequence[Finding]) -> str:
    """List the best findings, in place of a text that no model could write."""
    best: dict[str, list[str]] = {}
    for finding in sorted(findings, key=lambda finding: -finding.weight):
        best.setdefault(finding.text, finding.passage_ids)
    return _listed(dict(islice(best.items(), MAX_POINTS)))


def opening_plan(plan: Plan) -> SectionPlan:
    everything = [subtask.id for subtask in plan.subtasks]
    return SectionPlan(id=OPENING, heading=plan.title, subtask_ids=everything)


def words_for(
    section: SectionPlan, outline: Sequence[SectionPlan], findings: Sequence[Finding], job: Job
) -> int:
    """Return the section's share of the report's length, or less if its evidence is thin."""
    if section.id == OPENING and outline:
        share = min(max(job.words // 12, 80), 200)
    else:
        share = max(job.words // max(len(outline), 1), MIN_SECTION_WORDS)
    passages = {id for finding in findings_of(section, findings) for id in finding.passage_ids}
    return min(share, len(passages) * WORDS_PER_PASSAGE)


def enough_passages(subtask: SubTask, plan: Plan, job: Job) -> int | None:
    """How many passages fill the sub-task's part of the report, so that it can stop searching.

    None means that it should follow up every gap, since the answer itself may lie in one.
    """
    if job.chase_gaps or plan.query_type == "simple" or subtask.complexity == "complex":
        return None
    return max(MIN_PASSAGES, job.words // len(plan.report_structure) // WORDS_PER_PASSAGE + 1)


def passed_over(
    sections: Sequence[Section], findings: Sequence[Finding], works: Sequence[Work]
) -> dict[str, list[str]]:
    """Choose uncited findings until the report cites six sources, or all that there are."""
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
    heading = _FURTHER_HEADINGS.get(job.language, _FURTHER_HEADINGS["en"])
    return Section(id=FURTHER, heading=heading, text=_listed(findings))


def _listed(findings: Mapping[str, Sequence[str]]) -> str:
    return "\n".join(f"- {escape(text)} {mark(ids)}" for text, ids in findings.items())

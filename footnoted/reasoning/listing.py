"""Notes as a list: in place of a text that no model could write, and for sources left uncited."""

from collections.abc import Mapping, Sequence
from itertools import islice

from footnoted.models.draft import ENDS, FURTHER, Section
from footnoted.models.evidence import Finding, Work, locate
from footnoted.models.request import Job
from footnoted.models.writing import SectionBrief
from footnoted.text.markdown import cited, escape, mark

MAX_POINTS = 5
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


def as_points(brief: SectionBrief, notes: Sequence[Finding]) -> Section:
    best: dict[str, list[str]] = {}
    for note in sorted(notes, key=lambda note: -note.weight):
        if brief.id in ENDS or note.id in brief.notes:
            best.setdefault(note.text, note.passage_ids)
    text = _listed(dict(islice(best.items(), MAX_POINTS)))
    return Section(id=brief.id, heading=brief.heading, text=text)


def passed_over(
    sections: Sequence[Section], notes: Sequence[Finding], works: Sequence[Work], job: Job
) -> dict[str, list[str]]:
    """Choose uncited notes until the report cites enough sources, or all that there are."""
    work_of = {snapshot: work.source.url for work in works for snapshot in work.snapshots}

    def urls(passage_ids: Sequence[str]) -> set[str]:
        return set(filter(None, (work_of.get(locate(id)[0]) for id in passage_ids)))

    used = urls([id for section in sections for id in cited(section.text)])
    wanted: dict[str, list[str]] = {}
    for note in sorted(notes, key=lambda note: -note.weight):
        if len(used) < job.pipeline.fewest_cited and urls(note.passage_ids) - used:
            used |= urls(note.passage_ids)
            wanted.setdefault(note.text, []).extend(note.passage_ids)
    return wanted


def further_evidence(notes: Mapping[str, Sequence[str]], job: Job) -> Section:
    heading = _FURTHER_HEADINGS.get(job.language, _FURTHER_HEADINGS["en"])
    return Section(id=FURTHER, heading=heading, text=_listed(notes))


def _listed(notes: Mapping[str, Sequence[str]]) -> str:
    return "\n".join(f"- {escape(text)} {mark(ids)}" for text, ids in notes.items())

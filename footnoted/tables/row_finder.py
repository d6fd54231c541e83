"""Asking a model which subjects a topic means, and keeping those that a passage names."""

from collections.abc import Sequence
from dataclasses import dataclass

from footnoted.documents.content import one_line
from footnoted.llm.prompting import PassageLabels, render, system_prompt, within
from footnoted.llm.replies import Reply
from footnoted.llm.turn import USUAL_REPLY, Turn
from footnoted.models.columns import Row
from footnoted.models.evidence import Passage
from footnoted.models.found_rows import FoundRows, ListRowsStep
from footnoted.reasoning.chat.notes import plain
from footnoted.reasoning.planning import clip
from footnoted.tables.naming import mentions, name_key
from footnoted.text.figures.parsing import Amount, figures
from footnoted.text.inline import readable

MAX_NAME = 150  # characters
_MAX_HEADING, _MAX_NOTE = 40, 200
_TOKENS_PER_ROW = 35
_FILES_SHOWN = 30


class Subject(Reply):
    name: str
    passages: list[str] = []
    note: str = ""


class Subjects(Reply):
    each_file: bool = False
    heading: str = ""
    rows: list[Subject] = []
    withdrawn: list[str] = []
    more: bool = False
    wanted: int = 0
    queries: list[str] = []


@dataclass(frozen=True)
class Listing:
    found: FoundRows
    shown: list[str]  # passages
    queries: list[str]


async def list_rows(
    turn: Turn,
    step: ListRowsStep,
    before: FoundRows,
    passages: Sequence[Passage],
    files: Sequence[str],
) -> Listing:
    """Bring the list up to date. `files` are the folders' files, if they may be the rows."""
    assert step.job.table
    most, labels = step.job.table.max_rows, PassageLabels(passages, turn.moderation)

    def prompt(room: int) -> str:
        labels.clear()
        known = (" – ".join([row.name, *row.details.values()]) for row in before.rows)
        return render(
            "list_rows",
            step,
            files=within(room // 10, files[:_FILES_SHOWN]),
            file_count=len(files),
            known=within(room // 5, known),
            passages=labels.show(passages, room * 7 // 10),
            room=max(1, min(most, turn.reply_tokens // _TOKENS_PER_ROW)),
        )

    expect = max(USUAL_REPLY, (most + 5) * _TOKENS_PER_ROW)
    reply = await turn.structured(system_prompt(), prompt, Subjects, expect=expect)
    heading = before.heading or clip(plain(reply.heading), _MAX_HEADING)
    if reply.each_file and files:
        return Listing(FoundRows(each_file=True, heading=heading), [], [])
    withdrawn = {name_key(name) for name in reply.withdrawn}
    kept = [row for row in before.rows if name_key(row.name) not in withdrawn]
    rows = distinct([*kept, *filter(None, (_named(subject, labels) for subject in reply.rows))])
    wanted = before.wanted or _if_asked_for(reply.wanted, step.job.query + step.job.instructions)
    is_full = len(rows) >= most and not 0 < wanted <= most
    found = FoundRows(
        rows=rows[:most],
        heading=heading,
        wanted=wanted,
        is_cut=len(rows) > most or (is_full and (reply.more or before.is_cut or wanted > most)),
    )
    return Listing(found, [passage.id for passage in labels.shown], reply.queries)


def distinct(rows: Sequence[Row]) -> list[Row]:
    """Keep the first of the rows whose names differ only in their spelling."""
    kept: dict[str, Row] = {}
    for row in rows:
        kept.setdefault(name_key(row.name), row)
    return list(kept.values())


def _named(subject: Subject, labels: PassageLabels) -> Row | None:
    """Return the row if a passage that is cited for it holds its name."""
    name, note = one_line(subject.name), one_line(subject.note)
    for passage in labels.find(labels.ids(subject.passages)) if len(name) <= MAX_NAME else ():
        parts = [passage.source.title, *passage.section, passage.header, passage.text]
        text = readable("\n".join(parts))
        if mentions(name, text):
            is_quoted = len(note) <= _MAX_NOTE and mentions(note, text)
            helps = is_quoted and name_key(note) != name_key(name)
            return Row(name=name, details={"note": note} if helps else {})
    return None


def _if_asked_for(count: int, request: str) -> int:
    """A weak model fills every field, so a count stands only if the reader wrote it."""
    written = {figure.value for figure in figures(request) if isinstance(figure, Amount)}
    return count if count > 0 and count in written else 0

"""Asking a model which subjects a topic means, and keeping those that a passage names."""

from collections.abc import Sequence
from dataclasses import dataclass

from footnoted.documents.content import one_line
from footnoted.llm.prompting import PassageLabels, render, system_prompt, within
from footnoted.llm.replies import Reply
from footnoted.llm.turn import USUAL_REPLY, Turn
from footnoted.models.caveat import Caveat
from footnoted.models.columns import MAX_NAME_CHARACTERS, Row
from footnoted.models.evidence import Passage
from footnoted.models.found_rows import FoundRows, ListRowsStep
from footnoted.reasoning.chat.notes import plain
from footnoted.reasoning.planning import clip
from footnoted.tables.naming import distinct, mentions, name_key
from footnoted.tables.reasons import said
from footnoted.text.figures.parsing import Amount, figures
from footnoted.text.inline import readable

_MAX_HEADING, _MAX_NOTE = 40, 200  # characters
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
    wanted = before.wanted or _if_asked_for(reply.wanted, step.job.request_text)
    has_all = 0 < wanted <= len(rows)
    has_more = reply.more and len(rows) > len(kept) and not has_all
    is_cut = len(rows) > most or has_more or len(rows) == most < wanted
    found = FoundRows(rows=rows[:most], heading=heading, wanted=wanted, is_cut=is_cut)
    # If one reply had no room for all that the passages name, they are to be shown again.
    return Listing(found, [] if has_more else [each.id for each in labels.shown], reply.queries)


def caveats(found: FoundRows, count: int, unread: int, language: str) -> list[Caveat]:
    """Say whatever a reader could not tell from the `count` rows themselves."""
    applies = {
        "no_rows": not count,
        "each_file": count and found.each_file and found.by_rules,
        "unread_files": unread,
        "from_list": count and found.list_title,
        "cut": found.is_cut,
        "too_few": 0 < count < found.wanted and not found.is_cut,
    }
    values = {"count": count, "wanted": found.wanted, "title": found.list_title, "unread": unread}
    return [
        Caveat(
            text=said(name, "en", **values),
            kind="rows",
            subject=said(name, language, **values).rstrip(".。"),
        )
        for name, is_so in applies.items()
        if is_so
    ]


def _named(subject: Subject, labels: PassageLabels) -> Row | None:
    """Return the row if a passage that is cited for it holds its name."""
    name, note = one_line(subject.name), one_line(subject.note)
    if len(name) > MAX_NAME_CHARACTERS:
        return None
    cited = (
        readable("\n".join([each.source.title, *each.section, each.header, each.text]))
        for each in labels.find(labels.ids(subject.passages))
    )
    if not (naming := [text for text in cited if mentions(name, text)]):
        return None
    is_quoted = len(note) <= _MAX_NOTE and any(mentions(note, text) for text in naming)
    helps = is_quoted and name_key(note) != name_key(name)
    return Row(name=name, details={"note": note} if helps else {})


def _if_asked_for(count: int, request: str) -> int:
    """A weak model fills every field, so a count stands only if the reader wrote it."""
    written = {figure.value for figure in figures(request) if isinstance(figure, Amount)}
    return count if count > 0 and count in written else 0

"""A researcher's turn: it reads, takes notes, and says what it wants to see next."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from footnoted.llm.prompting import PassageLabels, render, system_prompt
from footnoted.llm.replies import Reply
from footnoted.llm.token_counts import estimate_tokens
from footnoted.llm.turn import Turn
from footnoted.models.evidence import Document, Finding, Passage
from footnoted.models.research import Find, Lookup, Notebook, NotesStep, standing_notes
from footnoted.reasoning.chat.notes import NoteLabels, plain
from footnoted.reasoning.chat.offers import Offers
from footnoted.text.outline import outline_of
from footnoted.text.tokens import tokens

TOKENS_PER_NOTE = 80
MAX_REQUESTS = 20  # of each kind, in one reply
# Beside the text, a prompt has these things. Each gets this part of what a turn reads.
_FOR_CONTENTS, _FOR_NOTES, _FOR_LINKS = 0.2, 0.15, 0.03


class Noted(Reply):
    text: str
    passages: list[str] = []


class WordsToFind(Reply):
    source: str
    words: str


class Notes(Reply):
    notes: list[Noted]


class NotesAndQueries(Notes):
    queries: list[str] = []


class LastNotes(Notes):
    withdraw: list[str] = []
    missing: list[str] = []


class NotesAndRequests(LastNotes):
    read: list[str] = []
    find: list[WordsToFind] = []
    follow: list[str] = []
    queries: list[str] = []
    why: str = ""


@dataclass(frozen=True)
class Material:
    """What a researcher has before it in one turn."""

    passages: Sequence[Passage]  # the most wanted first
    documents: Sequence[Document] = ()
    notebooks: Sequence[Notebook] = ()  # its own, and the others' so far
    remarks: list[str] = field(default_factory=list)  # on its last requests
    reading_tokens: int = 0


async def take_notes(turn: Turn, step: NotesStep, material: Material) -> tuple[Notebook, Lookup]:
    prompt = await asyncio.to_thread(_Prompt, turn, step, material)
    shape: type[Notes] = NotesAndRequests if step.turns_left else LastNotes
    if prompt.is_brief:
        shape = NotesAndQueries if step.queries_left else Notes
    expect = step.job.pipeline.notes_per_turn * TOKENS_PER_NOTE
    given = await turn.structured(system_prompt(), prompt.make, shape, expect=expect)
    reply = NotesAndRequests.model_validate(given.model_dump())
    return prompt.notebook(reply), prompt.lookup(reply)


class _Prompt:
    def __init__(self, turn: Turn, step: NotesStep, material: Material) -> None:
        self._turn, self._step, self._material = turn, step, material
        self.is_brief = turn.is_small or not step.job.chase_gaps
        self._aim = " ".join([step.subtask.research_objective, *step.tried])
        self._labels, self._notes = PassageLabels(material.passages, turn.moderation), NoteLabels()
        asks = step.turns_left and not self.is_brief
        self._offers = Offers(material.documents if asks else [], self._aim, self._labels)
        self._follows = asks
        notes, terms = standing_notes(material.notebooks), set(tokens(self._aim))
        self._own = [note for note in reversed(notes) if note.subtask_id == step.subtask.id]
        self._others = sorted(
            (note for note in notes if note.subtask_id != step.subtask.id and not self.is_brief),
            key=lambda note: -len(terms.intersection(tokens(note.text))),
        )
        self._seen: set[str] = set()
        self._by_others: set[str] = set()
        for notebook in material.notebooks:
            is_own = notebook.subtask_id == step.subtask.id
            (self._seen if is_own else self._by_others).update(notebook.shown)

    def make(self, room: int) -> str:
        labels, material = self._labels, self._material
        labels.clear()
        self._notes = NoteLabels()
        usual = min(material.reading_tokens, room)
        own = self._notes.show(self._own, room // 5)
        others = self._notes.show(self._others, round(usual * _FOR_NOTES))
        aside = round(usual * (_FOR_CONTENTS + _FOR_LINKS)) * self._follows
        room -= estimate_tokens("".join([*own, *others])) + aside
        passages = labels.show(fitted(material.passages, room, self._aim), room)
        most = self._turn.reply_tokens // TOKENS_PER_NOTE
        return render(
            "orient",
            self._step,
            brief=self.is_brief,
            own=own,
            others=others,
            passages=passages,
            contents=self._offers.contents(
                self._seen, self._by_others, round(usual * _FOR_CONTENTS)
            ),
            links=self._offers.links(labels.shown * self._follows, round(usual * _FOR_LINKS)),
            remarks=material.remarks,
            reading_tokens=material.reading_tokens,
            most=min(self._step.job.pipeline.notes_per_turn, most),
        )

    def notebook(self, reply: NotesAndRequests) -> Notebook:
        subtask_id = self._step.subtask.id
        return Notebook(
            subtask_id=subtask_id,
            notes=[
                Finding(subtask_id=subtask_id, text=text, passage_ids=ids, weight=1 / (1 + place))
                for place, noted in enumerate(reply.notes)
                if (ids := self._labels.ids(noted.passages)) and (text := plain(noted.text))
            ],
            withdrawn=self._notes.find(reply.withdraw),
            shown=[id for passage in self._labels.shown for id in (passage.id, *passage.twins)],
            open=[text[:300] for text in map(plain, reply.missing[:MAX_REQUESTS]) if text],
        )

    def lookup(self, reply: NotesAndRequests) -> Lookup:
        return Lookup(
            queries=reply.queries,
            spans=self._offers.spans(reply.read)[:MAX_REQUESTS],
            finds=[
                Find(url=document.source.url, words=words)
                for find in reply.find[:MAX_REQUESTS]
                if (document := self._offers.document(find.source))
                and (words := " ".join(find.words.split())[:200])
            ],
            links=self._offers.urls(reply.follow)[: self._step.job.pipeline.queries_per_turn],
            why=plain(reply.why)[:300],
        )


def fitted(passages: Sequence[Passage], room: int, aim: str) -> Iterator[Passage]:
    """Cut a passage that is too long for the room into its lines, those nearest the aim first."""
    terms = set(tokens(aim))
    for passage in passages:
        if room <= 0 or estimate_tokens(passage.text) < room * 0.8:
            yield passage
        else:
            pieces = _pieces(passage, room // 4)
            yield from sorted(pieces, key=lambda p: -len(terms.intersection(tokens(p.text))))


def _pieces(passage: Passage, size: int) -> Iterator[Passage]:
    """Yield runs of whole lines. A run of a table's rows carries the table's header."""
    text, start = passage.text, None
    for line in re.finditer(r"\S(?:.*\S)?", text):
        start = line.start() if start is None else start
        if estimate_tokens(text[start : line.end()]) >= size or line.end() == len(text):
            yield passage.model_copy(
                update={
                    "start": passage.start + start,
                    "end": passage.start + line.end(),
                    "text": text[start : line.end()],
                    "header": outline_of(text).header(start) or passage.header,
                    "twins": [],
                }
            )
            start = None

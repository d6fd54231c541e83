"""Choosing what a researcher reads in one turn: what it asked for, and the sections around hits."""

from collections.abc import Collection, Iterable, Sequence
from heapq import nlargest
from itertools import chain, zip_longest

from footnoted.evidence.terms import Bm25
from footnoted.llm.token_counts import estimate_tokens
from footnoted.models.evidence import Document, Passage, locate
from footnoted.models.request import Job
from footnoted.models.research import Lookup, Reading
from footnoted.reasoning.contents import contents_of

_OF_CONTEXT = 0.4
# Hits take up to this part of their room, and the text around them takes the rest.
_FOR_HITS = 0.6
# A section or a document is shown whole around a hit if it takes at most this part of the room.
_WHOLE = 1 / 7
# When a researcher both searches and asks for text by name, the search gets at least this part.
_FOR_SEARCH = 0.4
_CARD_TOKENS = 60  # what a prompt says about a source, beside its text
_MATCHES = 3  # for each `Find`

_Place = tuple[str, int]  # a snapshot, and the position of a passage in it


def reading_tokens(job: Job, context: int, times: float = 1) -> int:
    """Return how much one turn reads. The rest of a small context is needed for the prompt."""
    return round(min(job.pipeline.reading_tokens * times, context * _OF_CONTEXT))


def choose(
    lookup: Lookup,
    hits: Sequence[Passage],
    documents: Sequence[Document],
    *,
    objective: str,
    seen: Collection[str],
    tokens: int,
    for_hits: float = _FOR_HITS,
) -> Reading:
    """Choose about `tokens` of text that the researcher has not seen. `hits` come best first."""
    selection = _Selection(documents, seen)
    by_url = {document.source.url: document for document in documents}
    matches = [selection.best(by_url.get(find.url), find.words)[:_MATCHES] for find in lookup.finds]
    found = list(filter(None, chain.from_iterable(zip_longest(*matches))))
    selection.add(found, tokens // 2)
    followed = (by_url[url] for url in lookup.links if url in by_url)
    spans = [*map(locate, lookup.spans), *((d.snapshot, 0, len(d.text)) for d in followed)]
    is_cut = selection.add_spans(spans, objective, tokens - selection.used)
    selection.widen(found, tokens - selection.used, tokens)
    room = max(tokens - selection.used, round(tokens * _FOR_SEARCH))
    limit = selection.used + room
    places = selection.add_hits(hits, round(room * for_hits))
    selection.widen(places, limit - selection.used, tokens)
    selection.add_hits(hits, limit - selection.used)
    unmatched = [find for find, best in zip(lookup.finds, matches, strict=True) if not best]
    return Reading(passage_ids=list(selection.ids), is_cut=is_cut, unmatched=unmatched)


def given_turns(documents: Sequence[Document], tokens: int) -> list[list[str]]:
    """Divide given sources among turns. Short ones share a turn, and a long one has its own."""
    turns: list[list[str]] = []
    room = 0
    for document in documents:
        size = contents_of(document).tokens + _CARD_TOKENS
        if size > room:
            turns.append([])
            room = tokens
        turns[-1].append(document.source.url)
        room -= size
    return turns


def choose_given(documents: Sequence[Document], subject: str, tokens: int) -> Reading:
    """Choose all of the documents if they fit, and otherwise what tells most about them.

    That is how each begins, what matches the subject, and then the start of every section.
    """
    selection = _Selection(documents, ())
    for document in documents:
        contents, snapshot = contents_of(document), document.snapshot
        selection.add([(snapshot, 0)] if contents.ids else [], tokens - selection.used)
        matches = selection.best(document, subject)
        selection.add(matches, round((tokens - selection.used) * _FOR_HITS))
        by_depth = zip_longest(*(part.passages for part in contents.parts))
        rest = ((snapshot, at) for at in chain.from_iterable(by_depth) if at is not None)
        selection.add(rest, tokens - selection.used)
    is_cut = any(id not in selection.ids for d in documents for id in contents_of(d).ids)
    return Reading(passage_ids=list(selection.ids), is_cut=is_cut)


class _Selection:
    def __init__(self, documents: Sequence[Document], seen: Collection[str]) -> None:
        self._documents = {document.snapshot: document for document in documents}
        self._seen = set(seen)
        self.ids: dict[str, None] = {}
        self.used = 0

    def best(self, document: Document | None, words: str) -> list[_Place]:
        """Return the document's unseen passages that match the words, best first."""
        if document is None:
            return []
        scores = Bm25([document]).scores(words)
        places = ((document.snapshot, at) for at, score in enumerate(scores) if score)
        return nlargest(len(scores), self._fresh(places), key=lambda place: scores[place[1]])

    def add(self, places: Iterable[_Place], room: int) -> None:
        """Add each passage that still fits. The first of a turn is added whatever its size."""
        for snapshot, at in self._fresh(places):
            contents = contents_of(self._documents[snapshot])
            room -= self._take(contents.ids[at], contents.sizes[at], room)

    def add_hits(self, hits: Sequence[Passage], room: int) -> list[_Place]:
        """Add hits, and return the places of those that fitted. A card has no place."""
        places = []
        for hit in hits:
            room -= (taken := self._take(hit.id, estimate_tokens(hit.text), room))
            if taken and (document := self._documents.get(hit.snapshot)):
                positions = contents_of(document).within(hit.start, hit.end)
                places += [(hit.snapshot, at) for at in positions]
        return places

    def add_spans(self, spans: Sequence[tuple[str, int, int]], objective: str, room: int) -> bool:
        """Share the room among spans. Returns whether any had to be cut to its best passages."""
        wanted = [
            self._fresh((name, at) for at in contents_of(document).within(start, end))
            for name, start, end in spans
            if (document := self._documents.get(name))
        ]
        limit, is_cut = self.used + room, False
        for done, places in enumerate(sorted(wanted, key=self._size)):
            share = (limit - self.used) // (len(wanted) - done)
            if self._size(places) > share:
                scores = Bm25([self._documents[places[0][0]]]).scores(objective)
                places, is_cut = nlargest(len(places), places, key=lambda p: scores[p[1]]), True
            self.add(places, share)
        return is_cut

    def widen(self, places: Iterable[_Place], room: int, tokens: int) -> None:
        """Add each passage's document or section if that is short, and else its neighbours."""
        limit = self.used + room
        for snapshot, at in places:
            contents = contents_of(self._documents[snapshot])
            part = contents.part_of(at)
            around: Sequence[int] = [n for n in (at + 1, at - 1) if n in part.passages]
            if contents.tokens <= tokens * _WHOLE:
                around = range(len(contents.ids))
            elif part.tokens <= tokens * _WHOLE:
                around = part.passages
            self.add(((snapshot, n) for n in around), limit - self.used)

    def _take(self, id: str, size: int, room: int) -> int:
        if id in self.ids or id in self._seen or (size > room and self.ids):
            return 0
        self.ids[id] = None
        self.used += size
        return size

    def _fresh(self, places: Iterable[_Place]) -> list[_Place]:
        return [
            (snapshot, at)
            for snapshot, at in places
            if (id := contents_of(self._documents[snapshot]).ids[at]) not in self._seen
            and id not in self.ids
        ]

    def _size(self, places: Sequence[_Place]) -> int:
        return sum(contents_of(self._documents[snapshot]).sizes[at] for snapshot, at in places)

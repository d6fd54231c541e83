"""What a row searches for, and which passages it is shown for each of its open columns."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from heapq import nlargest
from itertools import chain, zip_longest

from footnoted.evidence.identity import url_key
from footnoted.evidence.subjects import subject_factors
from footnoted.evidence.terms import Bm25, passage_terms
from footnoted.models.columns import COLUMNS_PER_READING, Column, Row
from footnoted.models.evidence import Document, Passage, locate
from footnoted.models.request import Job
from footnoted.models.research import Lookup
from footnoted.models.row_steps import ColumnsReading, RowDraft
from footnoted.reasoning.contents import contents_of
from footnoted.reasoning.planning import new_queries
from footnoted.reasoning.reading import choose, reading_tokens
from footnoted.tables.drafts import columns_of
from footnoted.tables.key_tables import key_tables, ranked_tables
from footnoted.tables.naming import LEGAL_FORM, mentions
from footnoted.tables.values import without_unit
from footnoted.text.outline import passage_of
from footnoted.text.sentences import CJK_CHARACTER
from footnoted.text.tokens import tokens
from footnoted.verification.judges.figure_readings import declared_scales

MAX_COLUMNS_PER_CALL = 10  # More answers than this outgrow a reply.
_FEWEST_TOKENS = 800  # for each column of a call
_FOR_KEY_TABLES = 0.25  # of a reading
_FOR_HITS = 0.85  # of the rest. A cell needs less text around a hit than a report does.
_WITHOUT_MODEL = 100_000  # the context that a row with no model is taken to have
_AT_HAND, _CARDS = 8, 3
_HITS, _CANDIDATES = 12, 60  # for each query
_CENTRAL = 40  # tables of the main document
_LOOK_BACK = 6  # passages, for the line that states a table's unit
_QUERY_WORDS = 12  # from the topic, the details or the columns
_LABEL = re.compile(r"^\|([^|\n]*)\|(?=(?:.*\|)?[^\w|]*\d)", re.M)
_FIGURE = re.compile(r"\d[,.]\d|\d ?%|\b(?!19|20)\d{3}")
_BESIDE = 40  # characters
_OPERATOR = re.compile(
    r"[/÷*×+]| [-−–] |\b(?:divided by|plus|minus|less|over|times)\b|(?:%|percent\w*|share) of\b"
    "|除以|乘以|减去|加上",
    re.I,
)
_OPERANDS = 4  # for each column


def queries_for(job: Job, row: Row, draft: RowDraft) -> list[str]:
    """Return a turn's searches. They are few however many columns there are."""
    if row.source:
        return []
    most = job.pipeline.queries_per_turn
    if draft.turn:
        asked = [q if mentions(row.name, q) else f"{row.name} {q}" for q in draft.lookup.queries]
        return new_queries(asked, draft.queries)[:most]
    names = list(columns_of(job))
    size = math.ceil(len(names) / max(most - 1, 1))
    subject = f"{row.name} {_few_words(' '.join(row.details.values()))}".strip()
    about = [job.query, *(" ".join(names[at : at + size]) for at in range(0, len(names), size))]
    return new_queries((f"{subject} {_few_words(words)}" for words in about), [])[:most]


def _few_words(text: str) -> str:
    return " ".join(text.split()[:_QUERY_WORDS])[: _QUERY_WORDS * 8]


def names_the_row(row: Row, document: Document) -> bool:
    """Whether a document has the first word of the row's name, or most of them.

    A name can't be looked for in another script, so such a document gets the benefit of the doubt.
    """
    source, index = document.source, passage_terms(document)
    if row.source or bool(CJK_CHARACTER.search(row.name)) != (source.language in ("zh", "ja")):
        return True
    card = set(tokens(source.card, source.language))
    terms = tokens(LEGAL_FORM.sub("", row.name), source.language)
    has = [term in card or bool(index.counts(term)) for term in terms]
    return not has or has[0] or sum(has) > len(has) / 2


def usable(row: Row, given: Sequence[Document], found: Sequence[Document]) -> list[Document]:
    """Return each work once. If any of those found names the row, the rest are about others."""
    works: dict[str, Document] = {}
    for document in (*given, *found):
        works.setdefault(url_key(document.source.url), document)
    current = [document for document in works.values() if not document.source.retracted]
    named = {document.source.url for document in current if names_the_row(row, document)}
    kept = named | {document.source.url for document in given}
    return [document for document in current if not named or document.source.url in kept]


def choose_passages(
    job: Job, row: Row, draft: RowDraft, documents: Sequence[Document], context: int | None
) -> tuple[RowDraft, list[Passage]]:
    """Return the draft with the turn's readings, and their passages.

    A column for which there is nothing new to show or to say is closed.
    """
    context, finder = context or _WITHOUT_MODEL, _Finder(row, documents)
    columns = [column for name, column in columns_of(job).items() if name in draft.open]
    most = min(MAX_COLUMNS_PER_CALL, max(1, reading_tokens(job, context) // _FEWEST_TOKENS))
    calls = math.ceil(len(columns) / most)
    readings = []
    for n in range(calls):
        group = columns[len(columns) * n // calls : len(columns) * (n + 1) // calls]
        room = reading_tokens(job, context, max(1, len(group) / COLUMNS_PER_READING))
        if ids := _reading(finder, draft, group, room):
            readings.append(ColumnsReading(columns=[c.name for c in group], passage_ids=ids))
    shown = [finder.passage(id) for each in readings for id in each.passage_ids]
    read = list(dict.fromkeys([*(passage.source.url for passage in shown), *draft.urls]))
    urls = list(dict.fromkeys([*read, *(d.source.url for d in documents)]))
    changes = {
        "readings": readings,
        "open": {name: draft.open[name] for each in readings for name in each.columns},
        "urls": urls[: max(len(read), _AT_HAND)],
        "strangers": [d.source.url for d in documents if not names_the_row(row, d)],
        "lookup": Lookup(),
    }
    return draft.but(**changes), shown


def _reading(finder: "_Finder", draft: RowDraft, columns: list[Column], room: int) -> list[str]:
    opened = [draft.open[column.name] for column in columns]
    seen = set.intersection(*(set(draft.seen.get(column.name, ())) for column in columns))
    asked = [
        *([words] for cell in opened for words in cell.words),
        *map(_queries, columns),
        *([term] for term in dict.fromkeys(t for column in columns for t in _operands(column))),
    ]
    rankings = [*(finder.best(queries, seen) for queries in asked), finder.about_the_row(seen)]
    in_turn = filter(None, chain.from_iterable(zip_longest(*rankings)))
    takes_figures = any(c.type in ("text", "number", "integer") and not c.choices for c in columns)
    tables = finder.key_tables(round(room * _FOR_KEY_TABLES)) if takes_figures else []
    fresh = choose(
        Lookup(spans=[*draft.lookup.spans, *(finder.whole(room) or tables)]),
        [passage for hit in in_turn for passage in finder.with_its_unit(hit)],
        finder.documents,
        objective=" ".join(chain.from_iterable(asked)),
        seen=seen,
        tokens=room,
        for_hits=_FOR_HITS,
    ).passage_ids
    if not fresh and not any(cell.remark for cell in opened):
        return []
    again = [id for cell in opened for id in cell.passage_ids]
    # A calculation may need a figure that an earlier turn found for another cell.
    quoted = [quote.passage_id for cell in draft.cells.values() for quote in cell.quotes]
    ids = [id for id in (*again, *fresh, *quoted[:_HITS]) if finder.has(id)]
    return list(dict.fromkeys([*ids, *finder.cards(ids)]))


def _queries(column: Column) -> list[str]:
    """A description's many words would drown the name, so the name is also asked for alone."""
    name = without_unit(column.name)
    return [name, " ".join([name, column.description, *column.choices])]


def _operands(column: Column) -> list[str]:
    """Return the terms of a description that is a formula, since each may stand somewhere else."""
    formulas = (_OPERATOR.split(part) for part in re.split("[,;，；。]", column.description))
    terms = [term.strip() for each in formulas if len(each) > 1 for term in each if tokens(term)]
    return terms[:_OPERANDS]


class _Finder:
    """Ranks the passages of a row's documents."""

    def __init__(self, row: Row, documents: Sequence[Document]) -> None:
        self._row, self.documents = row, documents
        self._index = Bm25(documents)
        self._places = [(d, part) for d in documents for part in passage_terms(d).passages]
        self._cards = {document.snapshot: document.card() for document in documents}
        self._texts = {d.snapshot: d for d in (*documents, *self._cards.values())}

    def has(self, id: str) -> bool:
        return locate(id)[0] in self._texts

    def passage(self, id: str) -> Passage:
        snapshot, start, end = locate(id)
        return passage_of(self._texts[snapshot], start, end, snapshot)

    def cards(self, ids: Sequence[str]) -> list[str]:
        snapshots = dict.fromkeys(locate(id)[0] for id in ids)
        cards = [self._cards[name] for name in snapshots if name in self._cards][:_CARDS]
        return [f"{card.snapshot}-0-{len(card.text)}" for card in cards]

    def whole(self, room: int) -> list[str]:
        """Return the row's own document as a span, if all of it can be shown."""
        short = (d for d in self.documents if self._row.source and contents_of(d).tokens <= room)
        return [f"{document.snapshot}-0-{len(document.text)}" for document in short]

    def key_tables(self, tokens: int) -> list[str]:
        """Return the main tables of the document that is most about the row."""
        return key_tables(self._main, tokens) if self._main else []

    def about_the_row(self, seen: set[str]) -> list[Passage]:
        """Return what says whose a document is and of what period, whatever the columns' words."""
        if self._row.source:
            ids = [id for document in self.documents for id in contents_of(document).ids[:2]]
            return [self.passage(id) for id in ids if id not in seen]
        named = self.best([self._row.name], seen)[:_CARDS]
        firsts = (contents_of(self._texts[passage.snapshot]).ids[0] for passage in named)
        return [*named, *(self.passage(id) for id in firsts if id not in seen)]

    def best(self, queries: Sequence[str], seen: set[str]) -> list[Passage]:
        """Return the unseen passages that best match the queries together."""
        by_query = map(self._index.scores, queries)
        scores = [sum(each) * by for by, *each in zip(self._weights, *by_query, strict=True)]
        top = nlargest(_CANDIDATES + len(seen), range(len(scores)), key=scores.__getitem__)
        scored, fits = {}, {}
        for at in filter(scores.__getitem__, dict.fromkeys([*top, *self._tables])):
            document, (start, end, _) = self._places[at]
            if (id := f"{document.snapshot}-{start}-{end}") not in seen:
                fit = _fit(document.text[start:end], queries, document.source.language)
                fit *= (0.5 + self._tables.get(at, 0)) * self._weights[at] / self._weights[top[0]]
                scored[id], fits[id] = scores[at] / scores[top[0]] + fit, fit
        ids = nlargest(_HITS, scored, key=scored.__getitem__)
        # However much prose discusses a figure, the likeliest place of the figure itself is shown.
        fittest = nlargest(1, filter(fits.__getitem__, fits), key=fits.__getitem__)
        return list(map(self.passage, dict.fromkeys([*ids[:1], *fittest, *ids[1:]])))

    def with_its_unit(self, hit: Passage) -> Iterator[Passage]:
        """Yield the hit, and for a table with no stated scale the nearest text that states one."""
        yield hit
        if _LABEL.search(hit.text) and not declared_scales(hit):
            contents = contents_of(self._texts[hit.snapshot])
            at = contents.ids.index(hit.id)
            before = map(self.passage, reversed(contents.ids[max(0, at - _LOOK_BACK) : at]))
            if stating := next(filter(declared_scales, before), None):
                yield stating

    @cached_property
    def _main(self) -> Document | None:
        return self._places[self._weights.index(max(self._weights))][0] if self._places else None

    @cached_property
    def _tables(self) -> dict[int, float]:
        """Map the places of the main document's tables to how central each is, from 0 to 1."""
        first = next((at for at, (d, _) in enumerate(self._places) if d is self._main), 0)
        ranked = ranked_tables(self._main)[:_CENTRAL] if self._main else []
        tables = {
            at: 0.0
            for at, (document, part) in enumerate(self._places)
            if document is self._main and document.text.find("\n|", part.start, part.end) >= 0
        }
        return tables | {first + at: 1 - rank / _CENTRAL for rank, at in enumerate(ranked)}

    @cached_property
    def _weights(self) -> list[float]:
        """Weigh each passage by how far it and its document are about the row."""
        if self._row.source:
            return [1] * len(self._places)
        subject = " ".join([self._row.name, *self._row.details.values()])
        factors = subject_factors(subject, self.documents)
        of_document = {d.snapshot: f for d, f in zip(self.documents, factors, strict=True)}
        named = self._index.scores(self._row.name)
        most = max(named, default=0) or 1
        return [
            of_document[document.snapshot] * (0.3 + score / most)
            for (document, _), score in zip(self._places, named, strict=True)
        ]


def _fit(text: str, queries: Sequence[str], language: str) -> float:
    """Return how nearly the words at some figure are what the queries ask for, from 0 to 1.

    The text that gives a figure names it once, and so ranks below any that keeps discussing it.
    """
    asked, known = set(tokens(queries[0], language)), set(tokens(queries[-1], language))

    def share(terms: set[str]) -> float:
        return len(terms & asked) / (len(asked) or 1)

    labels = [terms for label in _LABEL.findall(text) if (terms := set(tokens(label, language)))]
    fits = [len(label & known) / len(label) * max(share(label), 0.5) for label in labels]
    prose = " ".join(line for line in text.splitlines() if not line.startswith("|"))
    for figure in _FIGURE.finditer(prose):
        beside = prose[max(0, figure.start() - _BESIDE) : figure.end() + _BESIDE]
        fits.append(share(set(tokens(beside, language))) ** 2 / 2)
    return max(fits, default=0)

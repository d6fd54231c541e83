"""Holding what a check has read against what its watch has seen and quoted."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from footnoted.comparison.sources import source_change, vanished
from footnoted.models.check_steps import Seen, SeenText, Sighting
from footnoted.models.diff import SourceChange
from footnoted.models.evidence import Document, locate
from footnoted.models.state import RunState
from footnoted.models.steps import Step
from footnoted.models.verdicts import SourcedQuote
from footnoted.render.markdown import citing_text, claims_in
from footnoted.render.verdicts import quotes_of
from footnoted.store import Store
from footnoted.store.watches import WatchRecord
from footnoted.text.markdown import cited
from footnoted.text.tokens import tokens
from footnoted.watches.fingerprints import Fingerprints, Sentence, short_hash
from footnoted.watches.relevance import NewPassage, Unseen, new_passages

MAX_PASSAGES = 20  # So many fit one turn of a researcher.
_TEXTS_REMEMBERED = 2_000


@dataclass(frozen=True)
class Quoted:
    """A source as a report read it, with the sentences that the report rests on."""

    document: Document
    sentences: list[Sentence]


@dataclass
class Readings:
    """All that one check has read."""

    files: dict[str, str] = field(default_factory=dict)  # a hash of each one's version, by URL
    documents: dict[str, Document] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)  # the reasons, by URL
    deep: set[str] = field(default_factory=set)  # URLs of hits that research might not have read


def quoted_by(store: Store, report: RunState, prints: Fingerprints) -> list[Quoted]:
    """Return the report's sources. A passage without a verdict's quote is narrowed by its notes."""
    quotes: dict[str, list[str]] = {}
    for quote in (q for claim in claims_in(report) for q in quotes_of(claim.judgement)):
        quotes.setdefault(quote.passage_id, []).append(quote.text)
    ids = dict.fromkeys([*cited(citing_text(report)), *quotes]) if report.sections else {}
    documents = store.evidence.by_snapshot(report.job.key, {locate(id)[0] for id in ids})
    found = {name: Quoted(document, []) for name, document in documents.items()}
    for id in ids:
        name, start, end = locate(id)
        text = documents[name].text
        inside = [s for s in prints.sentences(documents[name]) if s.start < end and s.end > start]
        spans = [(at, at + len(q)) for q in quotes.get(id, []) if (at := text.find(q, start)) >= 0]
        notes = [set(tokens(note.text)) for note in report.findings if id in note.passage_ids]
        found[name].sentences.extend(
            [s for s in inside if any(s.start < last and s.end > first for first, last in spans)]
            or [s for s in inside if s.block.kind != "heading" and _is_noted(s, notes)]
            or inside
        )
    return [each for each in found.values() if each.document.text != each.document.source.card]


def with_texts(seen: Seen, documents: Iterable[Document], prints: Fingerprints) -> Seen:
    """Take in these texts, each in the place of what was at its address."""
    texts = dict(seen.texts)
    for document in documents:
        known = texts.pop(name := short_hash(document.source.url), None)
        if document.source.form == "excerpt":  # It says nothing of what the page holds now.
            known = known or SeenText()
        elif not known or known.snapshot != document.snapshot:
            known = prints.seen(document)
        retracted = known.retracted or document.source.retracted
        texts[name] = known.model_copy(update={"retracted": retracted})
    return seen.model_copy(update={"texts": dict(list(texts.items())[-_TEXTS_REMEMBERED:])})


def sighting_of(
    step: Step,
    watch: WatchRecord,
    seen: Seen,
    quoted: Sequence[Quoted],
    read: Readings,
    prints: Fingerprints,
) -> Sighting:
    assert watch.plan
    usable = [document for document in read.documents.values() if not document.source.retracted]
    sentences = [sentence for each in quoted for sentence in each.sentences]
    unseen = _unseen(seen, usable, read, prints)
    found = (
        new_passages(step, watch.plan, watch.searches, usable, unseen, sentences) if unseen else []
    )[:MAX_PASSAGES]
    changes = {c.url: c for each in quoted if (c := _change(step, seen, each, read, prints))}
    gone = {short_hash(url): SeenText() for url, change in changes.items() if change.is_gone}
    texts = with_texts(seen, read.documents.values(), prints).texts | gone
    unread = [c for c in changes.values() if c.kind == "vanished" and not c.is_gone]
    leads: dict[str, list[str]] = {}
    for new in found:
        leads.setdefault(new.subtask_id, []).append(new.passage.id)
    kept = (each.document.source.url for each in quoted)
    held = [url for url in kept if short_hash(url) not in gone and _is_there(seen, url, read)]
    return Sighting(
        seen=Seen(texts=texts, files=" ".join(read.files.values()), is_whole=True),
        passages=[_as_quote(new) for new in found],
        leads=leads,
        sources=[change for change in changes.values() if change not in unread],
        unread=unread,
        held=list(dict.fromkeys([*(new.passage.source.url for new in found), *held])),
    )


def _unseen(
    seen: Seen, documents: Sequence[Document], read: Readings, prints: Fingerprints
) -> Mapping[str, Unseen]:
    """Return the sentences that were not held before, by their text's snapshot."""
    old_files = set(seen.files.split())
    if not (changed := [d for d in documents if _may_be_news(d, seen, old_files, read)]):
        return {}
    held = {hash for text in seen.texts.values() for hash in text.sentences.split()}
    found = {}
    for document in changed:
        known = seen.texts.get(short_hash(document.source.url))
        if fresh := [s for s in prints.sentences(document) if s.hash not in held]:
            found[document.snapshot] = Unseen(document, fresh, not (known and known.snapshot))
    return found


def _may_be_news(
    document: Document, seen: Seen, old_files: Collection[str], read: Readings
) -> bool:
    url = document.source.url
    if known := seen.texts.get(short_hash(url)):
        # An excerpt differs from one query to the next.
        return document.source.form != "excerpt" and known.snapshot != document.snapshot
    # A file or a hit that was there before has only moved up among the results.
    return read.files.get(url) not in old_files and (seen.is_whole or url not in read.deep)


def _change(
    step: Step, seen: Seen, quoted: Quoted, read: Readings, prints: Fingerprints
) -> SourceChange | None:
    """Return what has become of a cited source, unless an earlier check has told of it."""
    old = quoted.document
    known, new = seen.texts.get(short_hash(old.source.url)), read.documents.get(old.source.url)
    known = known or prints.seen(old)
    if new and new.source.retracted:
        return None if known.retracted else source_change(old, new)
    if old.source.form == "excerpt" or not known.snapshot:
        return None
    if new is None or new.source.form == "excerpt":
        return vanished(old.source, read.skipped, step.job.scope)
    if new.snapshot == known.snapshot:
        return None
    # A sentence is looked for in the whole text, since an edit beside it may move its borders.
    held = set(known.sentences.split())
    words = f" {' '.join(sentence.words for sentence in prints.sentences(new))} "
    replaced = _replaced(prints.sentences(old), prints.sentences(new))
    lost = [
        s
        for s in quoted.sentences
        if s.hash in held and (f" {s.words} " not in words or s.start in replaced)
    ]
    return source_change(old, new, is_quoted=True) if lost else None


def _replaced(old: Sequence[Sentence], new: Sequence[Sentence]) -> set[int]:
    """Return the starts of those that gave way under their heading, as "Open" may to "Shut"."""
    before, after = ({(s.heading, s.words) for s in each} for each in (old, new))
    # A sentence that stands only once has merely moved.
    times = [Counter(words for _, words in each) for each in (before, after)]
    edited = {heading for heading, _ in after - before}
    return {
        s.start
        for s in old
        if s.heading in edited and (s.heading, s.words) not in after
        if max(each[s.words] for each in times) > 1
    }


def _is_there(seen: Seen, url: str, read: Readings) -> bool:
    """Whether a cited source was read now, or was still there when it was last looked for."""
    known = seen.texts.get(short_hash(url))
    return url in read.documents or not known or bool(known.snapshot)


def _is_noted(sentence: Sentence, notes: Iterable[set[str]]) -> bool:
    own = set(tokens(sentence.words))
    return any(2 * len(own & note) >= max(min(len(own), len(note)), 1) for note in notes)


def _as_quote(new: NewPassage) -> SourcedQuote:
    passage = new.passage
    start, end = max(new.sentences[0].start - passage.start, 0), new.sentences[-1].end
    return SourcedQuote.of(passage.text[start : end - passage.start], passage)

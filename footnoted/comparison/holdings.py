"""What one of two compared runs has read. A text is loaded and parsed only if it is needed."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from footnoted.comparison.index import Index, Weights
from footnoted.comparison.lineage import Lineage
from footnoted.comparison.sources import source_change, vanished
from footnoted.comparison.versions import Sentence, Version
from footnoted.evidence.identity import url_key, work_key
from footnoted.models.diff import ClaimCause, SourceChange
from footnoted.models.evidence import Document, Source
from footnoted.models.request import SearchScope
from footnoted.store import Store


class Holdings:
    def __init__(
        self,
        store: Store,
        key: str,
        scope: SearchScope,
        skipped: dict[str, str],
        quoted: Iterable[str],
    ) -> None:
        """`skipped` has the run's reasons by address, and `quoted` names the texts it quotes."""
        self._evidence, self._key, self._scope, self._skipped = store.evidence, key, scope, skipped
        self._sources = self._evidence.sources(key)
        # A report may quote a text that is not a source's current one, such as an excerpt.
        self._replaced = set(quoted) - {snapshot for _, snapshot in self._sources}
        self._by_name: dict[str, tuple[Source, str]] = {}
        counts = Counter(name for source, _ in self._sources for name in _names(source))
        for source, snapshot in self._sources:
            self._by_name |= {n: (source, snapshot) for n in _names(source) if counts[n] == 1}
            self._by_name |= {source.url: (source, snapshot)}
            self._by_name.setdefault(snapshot, (source, snapshot))
        self._documents: dict[str, Document] = {}
        self._versions: dict[str, Version] = {}
        self._lineages: dict[tuple[Version, Version], Lineage] = {}

    def counterpart(self, source: Source, snapshot: str) -> tuple[Source, str] | None:
        """Find this run's copy of another run's source, with the name of its text."""
        names = (source.url, snapshot, *_names(source))
        return next(filter(None, map(self._by_name.get, names)), None)

    def document(self, snapshot: str) -> Document:
        if snapshot not in self._documents:
            self._documents |= self._evidence.by_snapshot(self._key, {snapshot})
        return self._documents[snapshot]

    def version(self, document: Document) -> Version:
        if document.snapshot not in self._versions:
            self._versions[document.snapshot] = Version(document)
        return self._versions[document.snapshot]

    def versions(self, sentence: Sentence, other: "Holdings") -> tuple[Version, Version] | None:
        """Return the text that one of this run's sentences is in, and the other run's copy."""
        passage = sentence.passage
        found = other.counterpart(passage.source, passage.snapshot)
        if not found or _is_retracted(passage.source, found[0]):
            return None
        if passage.is_card:
            cards = (Document(source=each, text=each.card) for each in (passage.source, found[0]))
            ours, theirs = cards
        else:
            ours, theirs = self.document(passage.snapshot), other.document(found[1])
        return self.version(ours), other.version(theirs)

    def twin(self, sentence: Sentence, other: "Holdings") -> Sentence | None:
        """Find a sentence of this run, word for word, in the other run's copy of its source."""
        passage = sentence.passage
        found = other.counterpart(passage.source, passage.snapshot)
        if found and _is_retracted(passage.source, found[0]):
            return None
        if (found and found[1] == passage.snapshot) or passage.snapshot in other._replaced:
            return sentence
        versions = self.versions(sentence, other)
        return versions[1].twin(sentence, versions[0]) if versions else None

    def lineage(self, sentence: Sentence, other: "Holdings") -> Lineage | None:
        versions = self.versions(sentence, other)
        if versions and versions not in self._lineages:
            self._lineages[versions] = Lineage(*versions)
        return self._lineages[versions] if versions else None

    def why_lacking(self, sentence: Sentence) -> ClaimCause:
        """Say why this run may lack what a sentence of an earlier run's source states."""
        source = sentence.passage.source
        found = self.counterpart(source, sentence.passage.snapshot)
        if found is None:
            is_gone = vanished(source, self._skipped, self._scope).is_gone
            return "source_gone" if is_gone else "source_unseen"
        if _is_retracted(source, found[0]):
            return "source_retracted"
        if found[0].form == "excerpt" and vanished(source, self._skipped, self._scope).is_gone:
            return "source_gone"
        return "source_unseen" if "excerpt" in (source.form, found[0].form) else "not_stated"

    def source_changes(self, new: "Holdings", quoted: dict[str, list[str]]) -> list[SourceChange]:
        """Say what became of this run's sources that either run quotes. `quoted` is by address."""
        changes = []
        for source, snapshot in self._sources:
            later, text = new.counterpart(source, snapshot) or (None, "")
            quotes = [*quoted.get(source.url, []), *quoted.get(later.url if later else "", [])]
            if not quotes:
                continue
            if later is None or (later.form == "excerpt" != source.form):
                changes.append(vanished(source, new._skipped, new._scope))
            elif text != snapshot or _is_retracted(source, later):
                before = Document(source=source, text=self.document(snapshot).text)
                after = Document(source=later, text=new.document(text).text)
                changes += filter(None, [source_change(before, after, quotes)])
        return changes

    @cached_property
    def _everything(self) -> tuple[list[Sentence], Index]:
        names = dict.fromkeys(name for source, name in self._sources if not source.retracted)
        sentences = [s for name in names for s in self.version(self.document(name)).sentences]
        sentences = [sentence for sentence in sentences if not sentence.is_heading]
        return sentences, Index([sentence.keys for sentence in sentences])

    def weights(self, keys: list[str]) -> Weights:
        return self._everything[1].weights(keys)

    def search(self, keys: list[str], limit: int) -> list[Sentence]:
        sentences, index = self._everything
        return [sentences[at] for at in index.search(index.weights(keys), limit)]


def _names(source: Source) -> list[str]:
    """A file is also known by its name, since a newer copy of a folder may be at another path."""
    file = source.file_name and f"file {source.file_name}"
    return list(dict.fromkeys(filter(None, [url_key(source.url), work_key(source), file])))


def _is_retracted(one: Source, other: Source) -> bool:
    return other.retracted and not one.retracted

"""The sentences of a source, and what became of each in another version of that source."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from footnoted.comparison.index import Index, keys_of, share
from footnoted.comparison.values import shared_opening
from footnoted.evidence.passages import split
from footnoted.models.comparison import Excerpt
from footnoted.models.evidence import Document, Passage
from footnoted.models.verdicts import SourcedQuote
from footnoted.verification.judges.sentences import PassageSentence, lines
from footnoted.verification.kinds import leans_back

Place = tuple[str, int]  # a snapshot, and an offset in its text

# An edited sentence has at least this share of the weight of the one that it was made from.
ALIKE = 0.25
_CANDIDATES = 6
_SETTING_CHARACTERS = 500
# These are added to a candidate's share, if it begins as the sentence does or stands where it did.
_SAME_OPENING, _SAME_PLACE = 0.2, 0.1


@dataclass(frozen=True, eq=False)
class Sentence(PassageSentence):
    @property
    def place(self) -> Place:
        return self.passage.snapshot, self.passage.start + self.line.start

    @cached_property
    def words(self) -> str:
        return "".join(self.said.text.casefold().split()).strip("-*+#>").rstrip(".。")

    @property
    def heading(self) -> str:
        return self.line.heading.strip("# ")

    @cached_property
    def above(self) -> str:
        """Its heading, with the text before it if it can't be understood without that."""
        return self.line.setting.text if self.is_row or leans_back(self.said.text) else self.heading

    @cached_property
    def own_keys(self) -> list[str]:
        return keys_of(self.said.text)

    @cached_property
    def keys(self) -> dict[str, None]:
        """Its own keys, and then those of what stands above it."""
        return dict.fromkeys([*self.own_keys, *keys_of(self.above)])

    @property
    def with_setting(self) -> str:
        return f"{self.passage.source.names} ; {self.above} ; {self.said.text}"

    @property
    def excerpt(self) -> Excerpt:
        passage, source = self.passage, self.passage.source
        quote = SourcedQuote(
            text=self.quote.text,
            passage_id=passage.id,
            page=passage.page,
            section=passage.section,
            url=source.url,
            title=source.title or source.file_name,
        )
        setting = f"{self.above} ; {self.said.text}" if self.is_row else self.above
        return Excerpt(quote=quote, setting=setting.strip("#; ")[:_SETTING_CHARACTERS])


def sentences_of(passages: Iterable[Passage]) -> list[Sentence]:
    return [Sentence(passage, line) for passage in passages for line in lines(passage)]


class Version:
    """One text of a source."""

    def __init__(self, document: Document) -> None:
        self.sentences = sentences_of(split(document))
        self.headings = {sentence.heading for sentence in self.sentences}
        self.by_words: dict[str, list[Sentence]] = defaultdict(list)
        self.by_setting: dict[tuple[str, str], Sentence] = {}
        for sentence in self.sentences:
            self.by_words[sentence.words].append(sentence)
            self.by_setting.setdefault((sentence.words, sentence.above), sentence)

    def twin(self, sentence: Sentence, own: "Version") -> Sentence | None:
        """Find the very words of a sentence of `own` here, where they are about the same thing."""
        if found := self.by_setting.get((sentence.words, sentence.above)):
            return found
        same = self.by_words.get(sentence.words, [])
        if len(same) != 1 or len(own.by_words.get(sentence.words, [])) > 1:
            return None
        # Under another of the headings, the same words may be said of something else.
        has_moved = same[0].heading != sentence.heading and sentence.heading in self.headings
        return None if has_moved and same[0].heading in own.headings else same[0]


class Edits:
    """The sentences that `other` has and `own` lacks. Any edited sentence is among them."""

    def __init__(self, own: Version, other: Version) -> None:
        self._own, self._other = own, other
        twins = [own.twin(sentence, other) for sentence in other.sentences]
        self._added = {at for at, twin in enumerate(twins) if twin is None}
        self._index = Index([sentence.keys for sentence in other.sentences], sorted(self._added))
        kept = {twin.place: at for at, twin in enumerate(twins) if twin}
        # A sentence's place in `other` is counted from the last sentence that both have.
        self._positions: dict[Place, int] = {}
        position = -1
        for sentence in own.sentences:
            self._positions[sentence.place] = position = kept.get(sentence.place, position + 1)

    def in_place_of(self, sentence: Sentence) -> Sentence | None:
        position = self._positions.get(sentence.place, -1)
        return self._other.sentences[position] if position in self._added else None

    def likeness(self, sentence: Sentence, keys: Iterable[str]) -> float:
        """Return the share of the sentence that is among the keys. Its rarer words count more."""
        return share(self._index.weights(sentence.own_keys), set(keys))

    def nearest(self, sentence: Sentence) -> list[Sentence]:
        """Return the added sentences that are most like one of `own`, best first."""
        weights, in_place = self._index.weights(sentence.keys), self.in_place_of(sentence)
        found = [self._other.sentences[at] for at in self._index.search(weights, _CANDIDATES)]

        def score(candidate: Sentence) -> float:
            words = sentence.said.words
            opening = (
                _SAME_OPENING * shared_opening(words, candidate.said.words) / (len(words) or 1)
            )
            return share(weights, candidate.keys) + opening + _SAME_PLACE * (candidate is in_place)

        candidates = dict.fromkeys([*found, *filter(None, [in_place])])
        return sorted(candidates, key=score, reverse=True)

    def has_other_heading(self, sentence: Sentence, added: Sentence) -> bool:
        """Whether the two stand in different sections, each of which both versions have."""
        return (
            sentence.heading != added.heading
            and sentence.heading in self._other.headings
            and added.heading in self._own.headings
        )

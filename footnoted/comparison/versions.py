"""The sentences of a source, and where another version of it has the very same."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from footnoted.comparison.index import keys_of
from footnoted.evidence.passages import split
from footnoted.models.comparison import Excerpt
from footnoted.models.evidence import Document, Passage
from footnoted.models.verdicts import SourcedQuote
from footnoted.verification.judges.sentences import PassageSentence, lines
from footnoted.verification.kinds import leans_back

Place = tuple[str, int]  # a snapshot, and an offset in its text

_SETTING_CHARACTERS = 500
_SAMPLE = 30  # sentences


@dataclass(frozen=True, eq=False)
class Sentence(PassageSentence):
    @property
    def place(self) -> Place:
        return self.passage.snapshot, self.passage.start + self.line.start

    @cached_property
    def words(self) -> str:
        return "".join(self.said.text.casefold().split()).strip("-*+#>").rstrip(".。")

    @property
    def is_heading(self) -> bool:
        return self.said.text.startswith("#")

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
        quote = SourcedQuote.of(self.quote.text, self.passage)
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

    @cached_property
    def _holders(self) -> dict[str, list[set[str]]]:
        found = defaultdict(list)
        for keys in ({*each.own_keys, *keys_of(each.heading)} for each in self.sentences):
            for key in keys:
                found[key].append(keys)
        return dict(found)

    def has_several_with(self, keys: Collection[str]) -> bool:
        """Whether more than one sentence has all of the keys, in itself or in its heading."""
        rarest = min((self._holders.get(key, []) for key in keys), key=len, default=[])
        return sum(own.issuperset(keys) for own in rarest[:_SAMPLE]) > 1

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

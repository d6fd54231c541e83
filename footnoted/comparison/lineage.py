"""Which sentences of a source's other version were made from a given one."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from footnoted.comparison.index import Index, keys_of, share
from footnoted.comparison.names import lacking_in, names_in
from footnoted.comparison.values import has_figures, shared_opening
from footnoted.comparison.versions import Place, Sentence, Version
from footnoted.text.figures.matching import comparable
from footnoted.text.figures.parsing import Amount, Figure
from footnoted.text.wording import weight
from footnoted.verification.judges.sentences import total_weight
from footnoted.verification.kinds import leans_back

# Two sentences that are each other's nearest are one if they share this much of their weight.
_AKIN = 0.1
# With this share, a sentence is accounted for, and is no longer free to be paired with another.
_ALIKE = 0.3
_CANDIDATES, _LEADS, _ORPHANS = 6, 3, 8
# These are added to a candidate's share, if it begins as the sentence does or stands where it did.
_SAME_OPENING, _SAME_PLACE = 0.2, 0.1


class _Additions:
    """The sentences that `other` has and `own` lacks. Any edited sentence is among them."""

    def __init__(self, own: Version, other: Version) -> None:
        self._other = other
        twins = [own.twin(sentence, other) for sentence in other.sentences]
        self.positions = [at for at, twin in enumerate(twins) if twin is None]
        self._is_added = [twin is None for twin in twins]
        added = {at: other.sentences[at].keys for at in self.positions}
        self._index = Index([sentence.own_keys for sentence in other.sentences], added)
        kept = {twin.place: at for at, twin in enumerate(twins) if twin}
        # A sentence's place in `other` is counted from the last sentence that both have.
        self.expected: dict[Place, int] = {}
        position = -1
        for sentence in own.sentences:
            self.expected[sentence.place] = position = kept.get(sentence.place, position + 1)
        self._nearest: dict[Place, list[Sentence]] = {}

    def at(self, position: int) -> Sentence | None:
        is_added = 0 <= position < len(self._is_added) and self._is_added[position]
        return self._other.sentences[position] if is_added else None

    def in_place_of(self, sentence: Sentence) -> Sentence | None:
        return self.at(self.expected.get(sentence.place, -1))

    def likeness(self, sentence: Sentence, keys: Iterable[str]) -> float:
        """Return the share of the sentence that is among the keys. Its rarer words count more."""
        return share(self._index.weights(sentence.own_keys), set(keys))

    def nearest(self, sentence: Sentence) -> list[Sentence]:
        """Return the added sentences that are most like one of `own`, best first."""
        if sentence.place in self._nearest:
            return self._nearest[sentence.place]
        weights, in_place = self._index.weights(sentence.keys), self.in_place_of(sentence)
        found = [self._other.sentences[at] for at in self._index.search(weights, _CANDIDATES)]
        words = sentence.said.words

        def score(added: Sentence) -> float:
            opening = _SAME_OPENING * shared_opening(words, added.said.words) / (len(words) or 1)
            likeness = (share(weights, added.keys) + self.likeness(sentence, added.own_keys)) / 2
            return likeness + opening + _SAME_PLACE * (added is in_place)

        candidates = dict.fromkeys([*found, *filter(None, [in_place])])
        self._nearest[sentence.place] = sorted(candidates, key=score, reverse=True)
        return self._nearest[sentence.place]

    @cached_property
    def by_figure(self) -> dict[Figure, list[Sentence]]:
        found = defaultdict(list)
        for sentence in (self._other.sentences[at] for at in self.positions):
            for figure in set(sentence.said.figures):
                found[figure].append(sentence)
        return dict(found)


class Lineage:
    def __init__(self, own: Version, other: Version) -> None:
        self._own, self._other = own, other
        self._forward, self._back = _Additions(own, other), _Additions(other, own)
        self._positions = {sentence.place: at for at, sentence in enumerate(other.sentences)}

    def heirs(self, sentence: Sentence) -> list[Sentence]:
        """Return what code takes the sentence to have become. It is several if it was split."""
        found = [added for added in self.likeliest(sentence) if self._is_heir(sentence, added)]
        found += (added for added in self._with_its_figures(sentence) if added not in found)
        found = [added for added in found if not self._shares_only_a_shape(sentence, added)]
        after = self._forward.at(self._positions[found[0].place] + 1) if found else None
        if after and after not in found and self._goes_on(sentence, found[0], after):
            found.append(after)
        return found

    def _goes_on(self, sentence: Sentence, heir: Sentence, after: Sentence) -> bool:
        """Whether the sentence after an heir has the rest of what the old one said."""
        lacking = [f for f in sentence.said.figures if not has_figures(heir.said, [f])]
        words = after.said.terms & (sentence.said.terms - heir.said.terms)
        if leans_back(after.said.text):
            has_rest = total_weight(words) >= 0.9 or bool(lacking and after.said.figures)
        else:
            has_rest = not names_in(after.said) and not {*lacking}.isdisjoint(after.said.figures)
        return has_rest and self._is_free_for(sentence, after)

    def leads(self, sentence: Sentence) -> list[Sentence]:
        """Return what a model should look at. A thorough rewording may share no word with it."""
        middle = bisect_left(self._orphans, self._forward.expected.get(sentence.place, 0))
        start = max(min(middle - _ORPHANS // 2, len(self._orphans) - _ORPHANS), 0)
        orphans = (self._other.sentences[at] for at in self._orphans[start : start + _ORPHANS])
        return list(dict.fromkeys([*self.likeliest(sentence), *orphans]))

    def likeliest(self, sentence: Sentence) -> list[Sentence]:
        in_place = filter(None, [self._forward.in_place_of(sentence)])
        return list(dict.fromkeys([*self._forward.nearest(sentence)[:_LEADS], *in_place]))

    @cached_property
    def _orphans(self) -> list[int]:
        """The positions of the added sentences that are like none of those that went."""
        return [at for at in self._forward.positions if not self._origin(self._other.sentences[at])]

    def _origin(self, added: Sentence) -> Sentence | None:
        nearest = self._back.nearest(added)[:1]
        return next((s for s in nearest if self._back.likeness(added, s.own_keys) >= _ALIKE), None)

    def _is_free_for(self, sentence: Sentence, added: Sentence) -> bool:
        origin = self._origin(added)
        return origin is None or origin.place == sentence.place

    def _is_heir(self, sentence: Sentence, added: Sentence) -> bool:
        forward = self._forward
        if added.is_heading != sentence.is_heading or not self._is_on_topic(sentence, added):
            return False
        if self._has_other_heading(sentence, added) and not names_in(sentence.said):
            return False
        is_nearest = added is forward.nearest(sentence)[0]
        origin = next(iter(self._back.nearest(added)), sentence)
        if origin.place != sentence.place:
            # It was made from another sentence, but may have been merged with this one.
            rest = added.keys.keys() - origin.keys.keys()
            return is_nearest and forward.likeness(sentence, rest) >= _ALIKE
        shares = (
            forward.likeness(sentence, added.own_keys),
            self._back.likeness(added, sentence.own_keys),
        )
        lost = lacking_in(names_in(sentence.said), added.with_setting, wholly=True)
        gained = lacking_in(names_in(added.said), sentence.with_setting, wholly=True)
        return max(shares) >= (_AKIN if is_nearest and bool(lost) == bool(gained) else _ALIKE)

    def _shares_only_a_shape(self, sentence: Sentence, added: Sentence) -> bool:
        """Whether the two differ in their subject, and other sentences have all that they share."""
        wording = [key for key in sentence.own_keys if not key.isdigit()]
        lost = [key for key in wording if key not in added.keys]
        is_renamed = lacking_in(
            names_in(sentence.said)[:1], added.with_setting, wholly=True
        ) and lacking_in(names_in(added.said), sentence.with_setting, wholly=True)
        if not is_renamed and not 0 < len(lost) <= len(wording) / 2:
            return False
        # The first of several numbers may name the subject, as in "Sensor 12 reads 5".
        naming = [key for key in sentence.own_keys if key.isdigit()][:-1][:1]
        shared = [k for k in sentence.keys if k in added.keys and (k in naming or not k.isdigit())]
        return self._own.has_several_with(shared) or self._other.has_several_with(shared)

    def _is_on_topic(self, sentence: Sentence, added: Sentence) -> bool:
        """Two sentences that share only a name may say quite different things of its bearer."""
        ours, theirs = sentence.said, added.said
        shared = (ours.wording & theirs.wording) - (ours.named & theirs.named)
        if total_weight(shared) >= 0.9 or not ours.wording - ours.named:
            return True
        is_in_place = added is self._forward.in_place_of(sentence)
        return any(
            one == other or (comparable(one, other) and (is_in_place or _has_unit(one)))
            for one in ours.figures
            for other in theirs.figures
        )

    def _with_its_figures(self, sentence: Sentence) -> list[Sentence]:
        """Return the sentences that alone have a figure which only this one had."""
        found = []
        for figure in sentence.said.figures:
            holders, gone = (a.by_figure.get(figure, []) for a in (self._forward, self._back))
            if len(holders) == len(gone) == 1 and self._is_free_for(sentence, holders[0]):
                wording = keys_of(" ".join(sentence.said.between))
                shared = (key for key in wording if key in holders[0].own_keys)
                if _has_unit(figure) or sum(map(weight, shared)) >= 0.9:
                    found.append(holders[0])
        return list(dict.fromkeys(found))

    def _has_other_heading(self, sentence: Sentence, added: Sentence) -> bool:
        """Whether the two stand in different sections, each of which both versions have."""
        return (
            sentence.heading != added.heading
            and sentence.heading in self._other.headings
            and added.heading in self._own.headings
        )


def _has_unit(figure: Figure) -> bool:
    return isinstance(figure, Amount) and bool(figure.dimension)

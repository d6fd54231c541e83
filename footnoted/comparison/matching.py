"""Looking up one run's claims in the other run's report and sources, with no model."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from footnoted.comparison.claims import QuotedClaim
from footnoted.comparison.holdings import Holdings
from footnoted.comparison.index import Index, keys_of, share
from footnoted.comparison.lineage import Lineage
from footnoted.comparison.names import lacking_in, names_in
from footnoted.comparison.values import Contrast, Wording, contrast, has_figures, is_other_subject
from footnoted.comparison.versions import Place, Sentence
from footnoted.models.comparison import Difference, Excerpt, Fact, Finding, Side
from footnoted.models.diff import ClaimCause
from footnoted.text.figures.dates import Date
from footnoted.text.stamps import plain, without_stamps
from footnoted.verification.judges.sentences import ParsedText, language_of

# A sentence from elsewhere has only its words to show that it is about the same thing.
_ALIKE_ELSEWHERE = 0.6
_OTHER_LEADS = 3
# Words don't match across languages, so a model is shown this many of the other report's quotes.
_FOREIGN_LEADS = 60
# If a claim's sources have fared differently, the first of these that applies is the cause.
_CAUSES: tuple[ClaimCause, ...] = ("source_unseen", "source_retracted", "not_stated", "source_gone")


class Excerpts:
    """Numbers the sentences that a comparison names."""

    def __init__(self) -> None:
        self.items: list[Excerpt] = []
        self._numbers: dict[tuple[Side, Place], int] = {}

    def add(self, excerpt: Excerpt) -> int:
        self.items.append(excerpt)
        return len(self.items) - 1

    def numbers(self, side: Side, sentences: Iterable[Sentence]) -> list[int]:
        found = []
        for sentence in sentences:
            if (side, sentence.place) not in self._numbers:
                self._numbers[side, sentence.place] = self.add(sentence.excerpt)
            found.append(self._numbers[side, sentence.place])
        return list(dict.fromkeys(found))


@dataclass(eq=False)
class Party:
    """One of the two runs. A table has no `claims`, since its cells are paired by name."""

    side: Side
    holdings: Holdings
    asked: set[str]  # the tokens of its question
    claims: Sequence[QuotedClaim] = ()

    @cached_property
    def told(self) -> dict[Place, list[QuotedClaim]]:
        """The claims that rest on each sentence."""
        found = defaultdict(list)
        for claim in self.claims:
            for sentence in claim.sentences:
                found[sentence.place].append(claim)
        return dict(found)

    @cached_property
    def index(self) -> Index:
        return Index([claim.keys for claim in self.claims])

    @cached_property
    def language(self) -> str:
        return language_of(" ".join(claim.text for claim in self.claims[:10]))

    def similar(self, claim: QuotedClaim) -> list[QuotedClaim]:
        found = self.index.search(self.index.weights(claim.keys), _OTHER_LEADS)
        return [self.claims[at] for at in found]

    def likeness(self, claim: QuotedClaim, own: QuotedClaim) -> float:
        return share(self.index.weights(claim.keys), set(own.keys))


@dataclass
class _Fate:
    """What became of one of a claim's sentences."""

    sentence: Sentence
    leads: list[Sentence] = field(default_factory=list)
    rivals: list[Sentence] = field(default_factory=list)
    heirs: list[Sentence] = field(default_factory=list)  # those that speak of the same thing
    found: Contrast = field(default_factory=Contrast)

    @property
    def is_stated(self) -> bool:
        return bool(self.heirs) and not self.found.lacks_figure


class Matcher:
    def __init__(self, ours: Party, theirs: Party, excerpts: Excerpts, *, search: bool) -> None:
        """Without `search`, a claim is looked for only in the sources that it quotes."""
        self._ours, self._theirs, self._excerpts, self._search = ours, theirs, excerpts, search

    def fact(self, claim: QuotedClaim) -> Fact:
        ours, theirs = self._ours.holdings, self._theirs.holdings
        twins = {s: ours.twin(s, theirs) or self._restamped(s) for s in claim.sentences}
        kept = list(filter(None, twins.values()))
        fates = [self._fate(claim, sentence) for sentence, twin in twins.items() if not twin]
        leads = [lead for fate in fates for lead in (*fate.heirs, *fate.leads)]
        foreign = self._foreign_leads(claim) if fates else []
        causes = {theirs.why_lacking(fate.sentence) for fate in fates if not fate.is_stated}
        is_plain = all(fate.found.is_plain for fate in fates)
        return Fact(
            side=self._ours.side,
            claim=claim.text,
            context=claim.context,
            quotes=self._own(claim.sentences),
            edited=self._own(fate.sentence for fate in fates),
            leads=self._other([*leads, *kept, *foreign]) if fates else [],
            rivals=self._other([*(rival for fate in fates for rival in fate.rivals), *foreign]),
            finding=self._finding(claim, kept, fates),
            is_open=not is_plain and bool(leads or foreign or kept),
            is_firm=any(fate.found.is_firm for fate in fates),
            is_repeated=any(self._says_the_same(claim, c) for c in self._theirs.similar(claim)),
            if_absent=next((cause for cause in _CAUSES if cause in causes), "not_stated"),
        )

    def _restamped(self, sentence: Sentence) -> Sentence | None:
        """Find the sentence in the other run's copy, with another date stamp or counter."""
        if sentence.is_row or (bare := self._bare(sentence.said.text)) == plain(sentence.said.text):
            return None
        lineage = self._ours.holdings.lineage(sentence, self._theirs.holdings)
        others = lineage.likeliest(sentence) if lineage else []
        return next((s for s in others if self._bare(s.said.text) == bare), None)

    def _bare(self, text: str) -> str:
        return without_stamps(plain(text), self._ours.asked)

    def _own(self, sentences: Iterable[Sentence]) -> list[int]:
        return self._excerpts.numbers(self._ours.side, sentences)

    def _other(self, sentences: Iterable[Sentence]) -> list[int]:
        return self._excerpts.numbers(self._theirs.side, sentences)

    def _finding(self, claim: QuotedClaim, kept: list[Sentence], fates: list[_Fate]) -> Finding:
        if not fates:
            return Finding(verdict="same", excerpts=self._other(kept), by="quote")
        differences = [
            Difference(
                ours=swap.ours,
                theirs=swap.theirs,
                excerpt=self._other([fate.heirs[swap.at]])[0],
                quoted=self._own([fate.sentence])[0],
            )
            for fate in fates
            for swap in fate.found.swaps
        ]
        if differences:
            return Finding(verdict="changed", differences=self._results(claim, fates, differences))
        stating = [*kept, *(heir for fate in fates if fate.is_stated for heir in fate.heirs)]
        backers = [*kept, *(fate.sentence for fate in fates if fate.is_stated)]
        if all(fate.is_stated or _adds_nothing(fate.sentence, claim, backers) for fate in fates):
            return Finding(verdict="same", excerpts=self._other(stating))
        return Finding(verdict="absent")

    def _results(
        self, claim: QuotedClaim, fates: list[_Fate], differences: list[Difference]
    ) -> list[Difference]:
        """For a calculation that both reports make, give its results in place of its operands."""
        heirs = [heir for fate in fates if fate.found.figures for heir in fate.heirs]
        pairs = [(h, c) for h in heirs for c in self._theirs.told.get(h.place, []) if c.operands]
        if not claim.operands or not pairs:
            return differences
        heir, other = max(pairs, key=lambda pair: self._theirs.likeness(claim, pair[1]))
        first = differences[0].model_copy(update={"excerpt": self._other([heir])[0]})
        swaps = contrast(claim.said, Wording(claim.said), [Wording(other.said)]).figures
        results = [first.model_copy(update={"ours": s.ours, "theirs": s.theirs}) for s in swaps]
        return results or differences

    def _says_the_same(self, claim: QuotedClaim, other: QuotedClaim) -> bool:
        is_alike = self._theirs.likeness(claim, other) >= _ALIKE_ELSEWHERE
        return self._bare(claim.text) == self._bare(other.text) or (
            is_alike
            and has_figures(other.said, claim.said.figures)
            and not contrast(claim.said, Wording(claim.said), [Wording(other.said)]).swaps
        )

    def _fate(self, claim: QuotedClaim, sentence: Sentence) -> _Fate:
        fate = _Fate(sentence)
        lineage = self._ours.holdings.lineage(sentence, self._theirs.holdings)
        if heirs := self._heirs(sentence, lineage) if lineage else []:
            found = contrast(claim.with_operands, _wording(sentence), list(map(_wording, heirs)))
            if not is_other_subject(sentence.said, heirs[0].said, found):
                found.is_plain &= sentence.above == heirs[0].above or bool(found.figures)
                fate.heirs, fate.found = heirs, found
        if fate.found.is_plain:
            fate.rivals = fate.heirs
            return fate
        fate.rivals = fate.leads = [*heirs, *lineage.leads(sentence)] if lineage else []
        if self._search:
            self._look_elsewhere(claim, fate)
        return fate

    def _heirs(self, sentence: Sentence, lineage: Lineage) -> list[Sentence]:
        """A part of a split sentence may be known only from the side of the whole."""

        def is_whole(other: Sentence) -> bool:
            back = self._theirs.holdings.lineage(other, self._ours.holdings)
            return back is not None and any(s.place == sentence.place for s in back.heirs(other))

        return lineage.heirs(sentence) or list(filter(is_whole, lineage.likeliest(sentence)))

    def _look_elsewhere(self, claim: QuotedClaim, fate: _Fate) -> None:
        """Look in the other report's claims, and in all that the other run has read."""
        sentence, theirs = fate.sentence, self._theirs
        told = [s for other in theirs.similar(claim) for s in other.sentences[:_OTHER_LEADS]]
        keys = list(dict.fromkeys([*sentence.own_keys, *claim.keys]))
        leads = [*told, *theirs.holdings.search(keys, _OTHER_LEADS)]
        leads = list({lead.place: lead for lead in leads}.values())
        is_gone = theirs.holdings.why_lacking(sentence) == "source_gone"
        rivals = [lead for lead in leads if self._is_rival(lead, is_gone)]
        fate.leads, fate.rivals = [*fate.leads, *leads], [*fate.rivals, *rivals]
        if fate.is_stated or fate.found.swaps:
            return
        alike = [lead for lead in leads if self._is_about(claim, sentence, lead)]
        pairs = [
            (a, contrast(claim.with_operands, _wording(sentence), [_wording(a)])) for a in alike
        ]
        for lead, found in sorted(pairs, key=lambda pair: bool(pair[1].swaps)):
            is_change = lead in rivals and _is_same_occasion(sentence.said, lead.said, found)
            if is_change if found.swaps else not found.lacks_figure:
                found.is_plain, found.is_firm = False, False
                fate.heirs, fate.found = [lead], found
                return

    def _is_rival(self, lead: Sentence, is_gone: bool) -> bool:
        """Whether another value in a sentence from elsewhere would have replaced a claim's.

        It would not if the claim's own run knew that sentence and reported it too.
        """
        ours, theirs = self._ours, self._theirs
        twin = theirs.holdings.twin(lead, ours.holdings)
        lineage = None if twin else theirs.holdings.lineage(lead, ours.holdings)
        known = lineage.heirs(lead) if lineage else [twin] if twin else []
        if lead.place in theirs.told:
            return not any(sentence.place in ours.told for sentence in known)
        return is_gone and not known

    def _is_about(self, claim: QuotedClaim, sentence: Sentence, lead: Sentence) -> bool:
        theirs, told = self._theirs, self._theirs.told.get(lead.place, [])
        setting = " ; ".join([lead.with_setting, *(other.text for other in told)])
        if lacking_in(names_in(claim.said)[:1], setting, wholly=True):
            return False
        keys = set(keys_of(setting))
        wordings = (keys_of(" ".join(text.between)) for text in (sentence.said, claim.said))
        return any(share(theirs.holdings.weights(w), keys) >= _ALIKE_ELSEWHERE for w in wordings)

    def _foreign_leads(self, claim: QuotedClaim) -> list[Sentence]:
        """Return quotes from about the same part of a report in another language."""
        ours, theirs = self._ours, self._theirs
        has_copy = (ours.holdings.versions(s, theirs.holdings) for s in claim.sentences)
        if not self._search or ours.language == theirs.language or all(has_copy):
            return []
        middle = round(self._places[claim] * len(self._unshared))
        start = max(min(middle - _FOREIGN_LEADS // 2, len(self._unshared) - _FOREIGN_LEADS), 0)
        return self._unshared[start : start + _FOREIGN_LEADS]

    @cached_property
    def _places(self) -> dict[QuotedClaim, float]:
        return {claim: at / len(self._ours.claims) for at, claim in enumerate(self._ours.claims)}

    @cached_property
    def _unshared(self) -> list[Sentence]:
        ours, theirs = self._ours.holdings, self._theirs.holdings
        quoted = {s.place: s for claim in self._theirs.claims for s in claim.sentences}
        return [sentence for sentence in quoted.values() if not theirs.twin(sentence, ours)]


def _wording(sentence: Sentence) -> Wording:
    return Wording(sentence.said, sentence.with_setting, sentence.is_row)


def _adds_nothing(sentence: Sentence, claim: QuotedClaim, others: Sequence[Sentence]) -> bool:
    """Whether the claim's other quotes back it as far as this one did."""
    rest = ParsedText(" ; ".join(other.with_setting for other in others))
    used = [figure for figure in claim.said.figures if has_figures(sentence.said, [figure])]
    wording = claim.said.wording & sentence.said.terms
    is_covered = len(wording & rest.terms) >= _ALIKE_ELSEWHERE * len(wording)
    return bool(others) and is_covered and has_figures(rest, used)


def _is_same_occasion(ours: ParsedText, theirs: ParsedText, found: Contrast) -> bool:
    """A figure for another year, or for another subject, replaces nothing."""
    dates = [figure for figure in ours.figures if isinstance(figure, Date)]
    has_amount = len(dates) < len(ours.figures)
    is_other_time = has_amount and not has_figures(theirs, dates)
    return not is_other_time and not is_other_subject(ours, theirs, found)

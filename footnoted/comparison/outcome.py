"""From a finding for each claim to the diff, in which each fact is told once."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from footnoted.comparison.index import keys_of
from footnoted.comparison.values import has_figures
from footnoted.models.comparison import Comparison, Difference, Fact, Side
from footnoted.models.diff import Aside, ClaimCause, ClaimChange, Diff, Statement
from footnoted.models.verdicts import SourcedQuote
from footnoted.render.diff import diff_phrase
from footnoted.text.wording import weight
from footnoted.verification.judges.sentences import parse_text

_OTHER: dict[Side, Side] = {"old": "new", "new": "old"}


class Tellers:
    """The facts that rest on each excerpt."""

    def __init__(self, facts: Sequence[Fact]) -> None:
        self._facts = facts
        self._by_excerpt: dict[Hashable, list[int]] = defaultdict(list)
        for number, fact in enumerate(facts):
            for excerpt in () if fact.is_lead else fact.quotes:
                self._by_excerpt[excerpt, fact.row, fact.column].append(number)

    def of(self, excerpt: int, like: Fact) -> list[int]:
        """In a table, only the same cell as `like` counts."""
        return self._by_excerpt.get((excerpt, like.row, like.column), [])

    def of_value(self, difference: Difference, like: Fact) -> list[int]:
        """Return the other run's facts that give a difference's other value."""
        tellers, value = self.of(difference.excerpt, like), parse_text(difference.theirs)
        claims = {number: parse_text(self._facts[number].claim) for number in tellers}
        if value.figures:
            return [n for n, claim in claims.items() if has_figures(claim, value.figures[:1])]
        # A report may give the value in words of its own.
        return [n for n, claim in claims.items() if claim.terms & value.terms] or tellers


@dataclass
class _Change:
    fact: Fact
    partner: Fact | None
    differences: list[Difference] = field(default_factory=list)


def conclude(comparison: Comparison) -> Diff:
    return _Outcome(comparison).diff()


class _Outcome:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._facts = [fact for fact in comparison.facts if not fact.is_lead]
        self._tellers = Tellers(self._facts)
        self._in_a_change: set[int] = set()
        self._changes: list[ClaimChange] = []
        self._asides: dict[str, list[Aside]] = defaultdict(list)
        self._unchanged = 0
        # These are the facts that have been told, by each thing that a repetition would share.
        self._told: dict[Hashable, list[Fact]] = defaultdict(list)

    def diff(self) -> Diff:
        self._add_changed()
        rest = [fact for n, fact in enumerate(self._facts) if n not in self._in_a_change]
        # A claim that joins two others is no further fact, so those come first.
        is_told = {id(f): self._is_told(f) for f in sorted(rest, key=lambda f: len(f.quotes))}
        for fact in rest:
            if not is_told[id(fact)]:
                self._add(fact)
        settled = self._comparison.diff
        lists = {name: [*getattr(settled, name), *more] for name, more in self._asides.items()}
        totals = {
            "changes": [*settled.changes, *self._changes],
            "unchanged": settled.unchanged + self._unchanged,
            "passages": self._news(),
            "without_model": sum(fact.is_open for fact in self._facts),
        }
        return settled.model_copy(update=lists | totals)

    def _news(self) -> list[SourcedQuote]:
        """Return the sentences of a watch's leads that are neither reworded nor in a change."""
        told = [quote for change in self._changes if change.new for quote in change.new.quotes]
        places = {(quote.url, quote.text) for quote in told}
        leads = (f for f in self._comparison.facts if f.is_lead and f.finding.verdict != "same")
        quotes = (self._comparison.excerpts[fact.quotes[0]].quote for fact in leads)
        return [quote for quote in quotes if (quote.url, quote.text) not in places]

    def _add_changed(self) -> None:
        changed = [
            (number, fact)
            for number, fact in enumerate(self._facts)
            if fact.finding.verdict == "changed" and not fact.other_cell
        ]
        changed.sort(key=lambda pair: (pair[1].side != "old", len(pair[1].finding.differences)))
        seen: dict[Hashable, list[tuple[str, str]]] = defaultdict(list)
        changes: dict[tuple[int, int | None], _Change] = {}
        for number, fact in changed:
            self._in_a_change.add(number)
            for difference in fact.finding.differences:
                partners = self._tellers.of_value(difference, fact)
                self._in_a_change.update(partners)
                partner = min(partners, key=lambda n: len(self._facts[n].quotes), default=None)
                pair = (difference.ours, difference.theirs)[:: 1 if fact.side == "old" else -1]
                marks = [difference.excerpt, *self._quoted(fact, difference), _gist(fact)]
                marks += [_gist(self._facts[n]) for n in partners]
                earlier = [seen[mark, fact.row, fact.column] for mark in marks]
                if not any(_is_same_change(pair, one) for some in earlier for one in some):
                    told = None if partner is None else self._facts[partner]
                    changes.setdefault((number, partner), _Change(fact, told))
                    changes[number, partner].differences.append(difference)
                for some in earlier:
                    some += [(pair[0], pair[1])] * (pair not in some)
        in_order = sorted(changes, key=lambda key: key[0])
        self._changes += [self._changed(changes[key]) for key in in_order]

    def _quoted(self, fact: Fact, difference: Difference) -> list[int]:
        return (fact.edited or fact.quotes) if difference.quoted is None else [difference.quoted]

    def _changed(self, change: _Change) -> ClaimChange:
        fact, differences = change.fact, change.differences
        own = [n for difference in differences for n in self._quoted(fact, difference)]
        ours = self._statement(fact.claim, own, "; ".join(d.ours for d in differences))
        other, value = [d.excerpt for d in differences], "; ".join(d.theirs for d in differences)
        in_source = self._comparison.excerpts[other[0]].quote.text
        theirs = self._statement(
            change.partner.claim if change.partner else in_source, other, value
        )
        silent: ClaimCause = "new_source_only" if fact.side == "old" else "old_source_only"
        sides = {fact.side: ours, _OTHER[fact.side]: theirs}
        return _change("changed", fact, "" if change.partner else silent, **sides)

    def _statement(self, claim: str, excerpts: Iterable[int], value: str) -> Statement:
        quotes = [self._comparison.excerpts[n].quote for n in dict.fromkeys(excerpts)]
        return Statement(claim=claim, value=value, quotes=quotes)

    def _is_told(self, fact: Fact) -> bool:
        """Note a fact, and return whether an earlier one of its report has said the same."""
        scope = (fact.side, fact.row, fact.column, fact.finding.verdict)
        quotes = fact.edited if fact.finding.verdict == "absent" else fact.quotes
        earlier = [self._told[scope, excerpt] for excerpt in quotes]
        same_words = self._told[scope, _gist(fact)]
        figures = parse_text(fact.claim).figures
        said = [parse_text(one.claim) for some in earlier for one in some]
        is_covered = bool(earlier) and all(earlier)
        if same_words or (
            is_covered and all(any(has_figures(s, [f]) for s in said) for f in figures)
        ):
            return True
        for some in (*earlier, same_words):
            some.append(fact)
        return False

    def _add(self, fact: Fact) -> None:
        own = self._statement(fact.claim, fact.quotes, fact.value)
        verdict, is_old = fact.finding.verdict, fact.side == "old"
        if fact.other_cell and verdict != "same":
            self._changes.append(_change("changed", fact, "", old=own, new=fact.other_cell))
        elif verdict == "same" and (fact.other_cell or self._is_repeated(fact)):
            self._unchanged += is_old
        elif verdict == "same":
            self._asides["left_out" if is_old else "already_stated"].append(_aside(fact, ""))
        elif not is_old:
            self._changes.append(_change("new", fact, "", new=own))
        elif fact.if_absent == "source_unseen":
            self._asides["not_compared"].append(_aside(fact, fact.if_absent))
        else:
            self._changes.append(_change("unsupported", fact, fact.if_absent, old=own))

    def _is_repeated(self, fact: Fact) -> bool:
        numbers = [n for excerpt in fact.finding.excerpts for n in self._tellers.of(excerpt, fact)]
        claims, own = [parse_text(self._facts[n].claim) for n in numbers], parse_text(fact.claim)
        return fact.is_repeated or any(
            not own.figures or any(has_figures(claim, [figure]) for figure in own.figures)
            for claim in claims
        )


def _gist(fact: Fact) -> Hashable:
    """Return what two claims of a report share if they differ only in light words and order."""
    keys = keys_of(f"{fact.context} {fact.claim}")
    letters = (word for word in parse_text(fact.claim).words[1:] if len(word) == 1)
    heavy = (key for key in keys if weight(key[:6]) == 1 or not key.isascii())
    return fact.side, frozenset([*heavy, *filter(str.isupper, letters)])


def _is_same_change(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether two pairs of values, found in the same claim or quote, tell of one change."""
    for ours, theirs in zip(map(parse_text, one), map(parse_text, other), strict=True):
        if ours.figures and theirs.figures:
            if not any(has_figures(theirs, [figure]) for figure in ours.figures):
                return False
        elif (ours.figures or theirs.figures) and ours.terms.isdisjoint(theirs.terms):
            return False
    return True


def _change(kind: str, fact: Fact, cause: ClaimCause, **sides: Statement) -> ClaimChange:
    why = {"cause": cause, "reason": diff_phrase(cause) if cause else ""}
    where = {"kind": kind, "row": fact.row, "column": fact.column}
    return ClaimChange.model_validate({**where, **why, **sides})


def _aside(fact: Fact, cause: ClaimCause) -> Aside:
    return Aside(claim=fact.claim, row=fact.row, column=fact.column, cause=cause)

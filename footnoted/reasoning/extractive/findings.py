"""Pick the sentences that bear on an angle."""

from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, replace

from footnoted.evidence.quotable import QuotableSentence
from footnoted.reasoning.extractive.matching import ParsedPassage, Terms, repeats
from footnoted.reasoning.extractive.planning import Aim
from footnoted.reasoning.extractive.question import (
    answer_shape,
    clause_asked,
    halves,
    wants_definition,
)
from footnoted.text.tokens import tokens

_WHOLE_LABEL = 1.5  # the factor for a row if the question has every word of its label
_NEARLY_ALL = 0.85
_FOR_A_FACT = 7  # sentences
_WORDS_EACH = 25
_LATER_ROUND = 0.8


@dataclass(frozen=True)
class Pick:
    quote: QuotableSentence
    score: float


def scored(parsed: ParsedPassage, terms: Terms) -> list[Pick]:
    """Score every sentence of a passage, and return them best first.

    A sentence's own words count for more than its heading and the sentence before it.
    """
    shape = answer_shape(terms.text)
    # The title's words hold for every sentence, so a sentence gains little by repeating them.
    given = terms.found_in(parsed.title)
    asked = terms.found_in(parsed.terms) - given
    spread = Counter(
        term for quote in parsed.quotes for term in terms.found_in(quote.terms) - given
    )
    rest = max(1 - terms.share(given), 0.15)
    named, fit = terms.names(parsed), terms.source_fit(parsed)
    picks = []
    before: frozenset[str] = frozenset()
    for quote in parsed.quotes:
        own = terms.found_in(quote.terms) - given
        around = (before if quote.follows else frozenset()) | quote.above
        near = terms.found_in(around) - given
        score = (
            (0.8 * terms.share(given) + 0.15 * named)
            + 0.1 * terms.share(quote.terms & given)
            + 0.2 * terms.share(asked)
            + 0.8 * sum(terms.share([term]) * spread[term] ** -0.15 for term in sorted(own))
            + (0.45 if quote.leans_back else 0.2) * terms.share(near - own)
            + 0.35 * terms.near_miss(quote.text, own | given)
        )
        if shape and shape.search(quote.text):
            score += 0.2 * min(rest, score)
        score += _for_heading(quote, parsed, terms, own)
        if quote.opens_page:
            score += (0.15 if named else 0.03) * min(rest, score)
        if label := set(tokens(quote.row_label)):
            # A table's rows share its caption and header, so only their labels tell them apart.
            matched = len(terms.found_in(label)) / len(label)
            score *= 0.85 + 0.4 * matched
            if matched == 1 and terms.found_in(label) - given:
                score *= _WHOLE_LABEL
        picks.append(Pick(quote, score * fit * _readability(quote) * 0.995**parsed.place))
        before = quote.terms
    return sorted(picks, key=lambda pick: -pick.score)


def _for_heading(
    quote: QuotableSentence, parsed: ParsedPassage, terms: Terms, own: Set[str]
) -> float:
    """Score a sentence for standing under a heading that the question names, as "Drawbacks".

    Such a section answers without repeating its heading, and mostly does so at its start.
    """
    heading = set(tokens(quote.heading)) - parsed.title
    asked = terms.found_in(heading)
    opens = quote.position == 0 and quote.passage.text.startswith("#")
    gain = 0.8 * terms.share(asked - own) + 0.5 * terms.share(asked) * opens
    return gain * (len(asked) / max(len(heading), 1)) ** 2


def _readability(quote: QuotableSentence) -> float:
    source = quote.passage.source
    return (
        (1 if quote.whole else 0.88)
        * (1 if quote.words >= 6 else 0.95)
        * (1 if quote.words <= 70 else 0.95)
        * (0.9 if source.form == "excerpt" else 1)
        * (0.88 + 0.2 * source.credibility)
    )


def _self_contained(quote: QuotableSentence, terms: Terms) -> float:
    """Return a factor that favours a sentence which stands alone and leads with its subject.

    Such a sentence is the best answer to an open question.
    """
    shape = answer_shape(terms.text)
    return (
        (1 + 0.25 * terms.share(tokens(quote.subject)))
        * (1 + 0.15 * terms.share(tokens(quote.text)[:6]))
        * (1.15 if shape and shape.search(quote.text) else 1)
        * (0.85 if quote.leans_back else 1)
        * (1 if quote.whole else 0.88)
        * (1 if quote.words >= 9 else 0.9)
    )


def direct(aim: Aim, parsed_passages: list[ParsedPassage], terms: Terms) -> list[Pick]:
    """Return the sentences that address the aim by themselves, best first."""
    picks = [
        pick
        for parsed in parsed_passages
        for place, pick in enumerate(scored(parsed, terms))
        if _bears(aim, pick.quote, parsed, terms, place)
    ]
    if not aim.fact or wants_definition(aim.topic):
        picks = [
            replace(pick, score=pick.score * _self_contained(pick.quote, terms)) for pick in picks
        ]
    picks.sort(key=lambda pick: -pick.score)
    floor = (0.68 if aim.fact else 0.5) * picks[0].score if picks else 0
    kept = [pick for pick in picks if pick.score >= floor]
    if aim.cue:
        # A stock angle scores a little lower, so the report opens with the overview's sentences.
        cued = (p for p in kept if aim.cue.search(_cued_text(p.quote, aim)))
        return [Pick(p.quote, 0.9 * p.score) for p in cued]
    return _to_the_point(kept, terms) if aim.fact and kept else kept


def _context(quote: QuotableSentence) -> frozenset[str]:
    return quote.terms.union(tokens(quote.passage.source.names), quote.above)


def _to_the_point(picks: list[Pick], terms: Terms) -> list[Pick]:
    """If the best sentence plainly answers, drop the sentences that only share its subject."""
    best = picks[0].quote
    subject = set(tokens(best.subject))
    answered = terms.share(best.terms - subject)
    if answered < 0.6 * (1 - terms.share(subject)):
        return picks
    return [
        pick
        for pick in picks
        if terms.share(pick.quote.terms - subject) >= 0.4 * answered
        or (pick.quote.passage is best.passage and pick.quote.position in (0, best.position + 1))
    ]


def _bears(
    aim: Aim, quote: QuotableSentence, parsed: ParsedPassage, terms: Terms, place: int
) -> bool:
    above = parsed.title | quote.above
    if quote.passage.is_card and not terms.found_in(quote.terms) - terms.found_in(above):
        return False
    if aim.together:
        return all(set(tokens(subject)) <= quote.terms for subject in aim.subjects)
    if aim.subjects:
        return any(set(tokens(subject)) <= quote.terms | above for subject in aim.subjects)
    # In a paragraph about some other name, the same words answer a different question.
    if terms.named and not terms.names_any(above | _paragraph_so_far(quote, parsed)):
        return False
    if terms.names(parsed) and terms.share(parsed.terms) >= terms.enough * 0.4:
        # On the subject's own page, the answer may be in other words than the question's.
        speaks = terms.share(quote.terms - parsed.title) > 0
        whole_page = terms.share(parsed.title) >= (0.8 if aim.fact else terms.enough * 0.9)
        return speaks or place < 4 or whole_page
    if terms.share(parsed.terms) < terms.enough:
        return False
    context = quote.terms | above
    if quote.follows and quote.leans_back:
        context |= parsed.quotes[quote.position - 1].terms
    speaks = terms.share(quote.terms) > 0 or terms.share(above) >= terms.enough
    return speaks and terms.share(context) >= terms.enough * (0.7 if place == 0 else 0.9)


def _paragraph_so_far(quote: QuotableSentence, parsed: ParsedPassage) -> frozenset[str]:
    terms = quote.terms
    while quote.follows:
        quote = parsed.quotes[quote.position - 1]
        terms |= quote.terms
    return terms


def distinct(picks: list[Pick], terms: Terms, limit: int) -> list[Pick]:
    """Choose up to `limit` picks with no repeats, favouring new sources and unanswered terms."""
    chosen: list[Pick] = []
    covered: set[str] = set()
    taken: Counter[str] = Counter()

    def worth(pick: Pick) -> float:
        fresh = terms.share(pick.quote.terms - covered) if chosen else 0
        stale = _part(pick.quote.terms - terms.weights.keys(), covered)
        heard = taken[pick.quote.passage.source.url]
        return pick.score * (1 - 0.4 * stale) * 0.98**heard + 0.25 * fresh

    left = list(picks)
    while left and len(chosen) < limit:
        best = max(left, key=worth)
        left.remove(best)
        if any(repeats(best.quote, earlier.quote) for earlier in chosen):
            continue
        # Each score is kept below the one before, so that the report keeps this order.
        ceiling = chosen[-1].score * 0.999 if chosen else best.score
        chosen.append(replace(best, score=min(worth(best), ceiling)))
        covered |= best.quote.terms | set(tokens(best.quote.subject))
        taken[best.quote.passage.source.url] += 1
    return chosen


def _part(terms: Set[str], among: Set[str]) -> float:
    return len(terms & among) / max(len(terms), 1)


def is_answered(picks: list[Pick], terms: Terms) -> bool:
    """Whether one sentence, in its place, speaks to nearly all of the question."""
    return any(terms.share(_context(pick.quote)) >= _NEARLY_ALL for pick in picks[:2])


def select(aim: Aim, parsed_passages: list[ParsedPassage], limit: int) -> list[Pick]:
    """Choose the best sentences for the aim, and for each half of a two-part question."""
    terms = Terms(aim.topic, parsed_passages)
    picks = direct(aim, parsed_passages, terms)
    top = picks[0].score if picks else 1
    both = halves(aim.topic) if aim.fact else []
    picks = [Pick(p.quote, 0.9 * p.score) for p in picks] if both else picks
    for half, other in zip(both, reversed(both), strict=True):
        found = _for_half(aim, Terms(half, parsed_passages), other, parsed_passages)
        picks += [
            Pick(p.quote, top * p.score / found[0].score * 0.98**n) for n, p in enumerate(found)
        ]
    if number := clause_asked(aim.topic):
        picks = _of_clause(number, parsed_passages, terms, top) + picks
    return distinct(picks, terms, limit)


def _of_clause(
    number: str, parsed_passages: list[ParsedPassage], terms: Terms, top: float
) -> list[Pick]:
    """Put the clause that the question names by its number above the best other sentence."""
    for parsed in parsed_passages:
        own = [q for q in parsed.quotes if f"{q.number}.".startswith(f"{number}.")]
        if own and (not terms.named or terms.names_any(parsed.terms)):
            return [Pick(quote, (top + 1) * 0.99**place) for place, quote in enumerate(own)]
    return []


def _for_half(
    aim: Aim, half: Terms, other: str, parsed_passages: list[ParsedPassage]
) -> list[Pick]:
    """Rank the sentences for one half of a question, favouring words that the other half lacks."""
    mine, theirs = set(tokens(half.text)), set(tokens(other))

    def leaning(quote: QuotableSentence) -> float:
        return 0.3 * _part(mine - theirs, quote.terms) - 0.2 * _part(theirs - mine, quote.terms)

    picks = [
        Pick(p.quote, p.score * (1 + leaning(p.quote))) for p in direct(aim, parsed_passages, half)
    ]
    return sorted(picks, key=lambda pick: -pick.score)


def select_more(aim: Aim, parsed_passages: list[ParsedPassage], limit: int) -> list[Pick]:
    """Choose sentences for a later round, more strictly than `select` does.

    A later round reads what the first one left, and even the best of that may be padding.
    """
    terms = Terms(aim.topic, parsed_passages)
    bar = max(terms.enough, 0.9 * aim.fact)
    picks = [
        Pick(pick.quote, _LATER_ROUND * pick.score)
        for pick in direct(aim, parsed_passages, terms)
        if pick.quote.whole and terms.share(_context(pick.quote)) >= bar
    ]
    return distinct(picks, terms, limit // 3)


def sentence_limit(aim: Aim, words: int, angles: int) -> int:
    """Return how many sentences one angle may bring to a report of `words` words."""
    fill = max(6, words // (_WORDS_EACH * angles) + 2)
    return min(max(_FOR_A_FACT, fill // 7), fill) if aim.fact else fill


def _cued_text(quote: QuotableSentence, aim: Aim) -> str:
    above = [quote.passage.source.title, quote.heading] * aim.is_required
    return "\n".join([*above, quote.text])

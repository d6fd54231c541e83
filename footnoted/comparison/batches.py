"""Which facts go to the model. The old run's go first, since they answer for most of the new's."""

from collections.abc import Iterable, Sequence

from footnoted.comparison.outcome import Tellers
from footnoted.models.comparison import Answers, Comparison, Fact, Finding, Questions

FACTS_PER_CALL = 20
_CLAIMS_SHOWN = 2  # for each of the other run's excerpts


def next_batches(comparison: Comparison, size: int) -> tuple[Comparison, list[Questions]]:
    """Take the next side that has open facts. There are no batches once both have been asked."""
    facts, tellers = comparison.facts, Tellers(comparison.facts)
    unasked, numbers = [*comparison.unasked], list[int]()
    while unasked and not numbers:
        side = unasked.pop(0)
        numbers = [n for n, fact in enumerate(facts) if fact.is_open and fact.side == side]
    size = min(size, FACTS_PER_CALL)
    batches = [
        _questions(comparison, numbers[start : start + size], tellers)
        for start in range(0, len(numbers), size)
    ]
    return comparison.model_copy(update={"unasked": unasked}), batches


def _questions(comparison: Comparison, numbers: Sequence[int], tellers: Tellers) -> Questions:
    facts = {number: comparison.facts[number] for number in numbers}
    told = {
        lead: [fact.other_cell.claim]
        if fact.other_cell
        else [comparison.facts[n].claim for n in tellers.of(lead, fact)[:_CLAIMS_SHOWN]]
        for fact in facts.values()
        for lead in fact.leads
    }
    named = [n for fact in facts.values() for n in (*fact.quotes, *fact.leads)]
    return Questions(facts=facts, excerpts={n: comparison.excerpts[n] for n in named}, told=told)


def with_answers(comparison: Comparison, answers: Iterable[Answers]) -> Comparison:
    """Take in the model's findings, and close the new run's facts that they answer for."""
    facts, tellers = [*comparison.facts], Tellers(comparison.facts)
    for number, finding in (pair for some in answers for pair in some.findings.items()):
        fact = facts[number] = _closed(facts[number], finding)
        if fact.is_lead:
            continue
        if fact.side == "new":
            for n in (n for excerpt in finding.excerpts for n in tellers.of(excerpt, fact)):
                # The old fact was not shown the sentence that has now turned out to state it.
                if facts[n].finding.verdict == "absent" and {*fact.quotes}.isdisjoint(
                    facts[n].leads
                ):
                    facts[n] = _closed(facts[n], _mirrored(fact))
            continue
        # These are a part of the old fact's change, which is how the diff will tell them.
        partners = [n for one in finding.differences for n in tellers.of_value(one, fact)]
        agreeing = [
            n
            for excerpt in finding.excerpts
            for n in tellers.of(excerpt, fact)
            if facts[n].finding.verdict == "same" and _has_no_more(facts[n], fact)
        ]
        for n in (*partners, *agreeing):
            if facts[n].is_open and len(facts[n].edited) == 1:
                facts[n] = _closed(facts[n], _mirrored(fact))
    return comparison.model_copy(update={"facts": facts})


def _closed(fact: Fact, finding: Finding) -> Fact:
    return fact.model_copy(update={"finding": finding, "is_open": False})


def _mirrored(fact: Fact) -> Finding:
    return Finding(verdict="same", excerpts=fact.quotes, by="model")


def _has_no_more(new: Fact, old: Fact) -> bool:
    """A claim that is much longer than the one that it repeats may add something."""
    return len(new.claim) <= 1.3 * len(old.claim)


def without_model(comparison: Comparison) -> Comparison:
    """With no model at all, the result says so of every claim whose quote has changed."""
    facts = [f.model_copy(update={"is_open": f.finding.by == "rules"}) for f in comparison.facts]
    return comparison.model_copy(update={"facts": facts})

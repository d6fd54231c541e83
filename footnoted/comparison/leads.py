"""Whether the passages that set a watch off say something new, or an old thing in new words."""

from collections.abc import Iterable, Iterator

from footnoted.comparison.claims import QuotedClaim
from footnoted.comparison.holdings import Holdings
from footnoted.comparison.matching import Excerpts, Matcher
from footnoted.comparison.names import lacking_in, names_in
from footnoted.comparison.values import has_figures
from footnoted.comparison.versions import sentences_of
from footnoted.models.comparison import Fact, Finding
from footnoted.models.evidence import Passage
from footnoted.text.figures.parsing import Amount
from footnoted.verification.judges.sentences import ParsedText, total_weight

_WORD = 0.9  # the weight of one word with a meaning of its own


def lead_facts(
    leads: Iterable[Passage], matcher: Matcher, old: Holdings, excerpts: Excerpts
) -> Iterator[Fact]:
    """Yield a fact for each sentence. A model is asked only about what may be a rewording."""
    absent = Finding(verdict="absent")
    for sentence in (each for each in sentences_of(leads) if not each.is_heading):
        passage, text = sentence.passage, sentence.said.text
        copy = old.counterpart(passage.source, passage.snapshot)
        if not copy or copy[1] == passage.snapshot:  # The source is new, or has come back.
            quotes = excerpts.numbers("new", [sentence])
            yield Fact(side="new", claim=text, quotes=quotes, finding=absent, is_lead=True)
            continue
        fact = matcher.fact(QuotedClaim(text, [sentence]))
        before = ParsedText(" ; ".join(excerpts.items[n].quote.text for n in fact.finding.excerpts))
        is_same = fact.finding.verdict == "same"
        is_sure = is_same and _only_rewords(sentence.said, before)
        finding = fact.finding if is_sure else absent
        own = {"is_lead": True, "finding": finding, "is_open": is_same and fact.is_open}
        yield fact.model_copy(update=own)


def _only_rewords(new: ParsedText, old: ParsedText) -> bool:
    """Code can't tell a synonym from a change, so it trusts new words only around an old amount."""
    if not has_figures(old, new.figures) or lacking_in(names_in(new), old.text, wholly=True):
        return False
    gained, lost = total_weight(new.wording - old.terms), total_weight(old.wording - new.terms)
    has_amount = any(isinstance(figure, Amount) for figure in new.figures)
    return gained < (lost + 2 * _WORD if has_amount else _WORD)

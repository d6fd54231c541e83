"""Whether the passages that set a watch off say something new, or an old thing in new words."""

from collections.abc import Iterable, Iterator

from footnoted.comparison.claims import QuotedClaim
from footnoted.comparison.matching import Excerpts, Matcher
from footnoted.comparison.names import lacking_in, names_in
from footnoted.comparison.values import has_figures
from footnoted.comparison.versions import sentences_of
from footnoted.models.comparison import Fact, Finding
from footnoted.models.evidence import Passage
from footnoted.text.figures.parsing import Amount
from footnoted.verification.judges.sentences import ParsedText, total_weight

_WORD = 0.9  # the weight of one word with a meaning of its own


def lead_facts(leads: Iterable[Passage], matcher: Matcher, excerpts: Excerpts) -> Iterator[Fact]:
    """Yield a fact for each sentence. A model is asked only about what may be a rewording."""
    for passage in leads:
        sentences = [each for each in sentences_of([passage]) if not each.is_heading]
        facts = [matcher.fact(QuotedClaim(each.said.text, [each])) for each in sentences]
        # If the earlier run had every word of it, its source was gone and has come back.
        is_edited = any(fact.edited for fact in facts)
        for sentence, fact in zip(sentences, facts, strict=True):
            old = " ; ".join(excerpts.items[n].quote.text for n in fact.finding.excerpts)
            is_same = is_edited and fact.finding.verdict == "same"
            is_sure = is_same and (not fact.edited or _only_rewords(sentence.said, ParsedText(old)))
            finding = fact.finding if is_sure else Finding(verdict="absent")
            own = {"is_lead": True, "finding": finding, "is_open": is_same and fact.is_open}
            yield fact.model_copy(update=own)


def _only_rewords(new: ParsedText, old: ParsedText) -> bool:
    """Code can't tell a synonym from a change, so it trusts new words only around an old amount."""
    if not has_figures(old, new.figures) or lacking_in(names_in(new), old.text, wholly=True):
        return False
    gained, lost = total_weight(new.wording - old.terms), total_weight(old.wording - new.terms)
    if not any(isinstance(figure, Amount) for figure in new.figures):
        return gained < _WORD
    return gained < lost + 2 * _WORD or len(new.text) <= len(old.text)

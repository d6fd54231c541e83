"""What cards and headings say of sources: whether they still hold, and for which period."""

import re
from collections.abc import Sequence

from footnoted.models.evidence import Passage, Source
from footnoted.models.verification import Judgement, Quote
from footnoted.verification.judges.base import Case
from footnoted.verification.judges.mentions import Labels, labels_of, stated_years, years_in
from footnoted.verification.judges.sentences import sentences_of

_ENDED = (
    r"(?:superseded|repealed|rejected|withdrawn|obsoleted?|replaced|revoked)\b"
    r"|已?(?:废止|失效|撤回|撤销|被否决|被取代)"
)
_LAPSED = rf"{_ENDED}|draft\b|草案|征求意见稿"
# "Final; replaced the draft" is the status of a source that holds, so the word must open a clause.
_STATUS = re.compile(rf"(?:^|[;,(（，；]|\bnow|\bbeen)\W*({_LAPSED})(?! (?:the|rfc|pep)\b)", re.I)
# "Rejected claims" and "Draft beer" are subjects, and say nothing of the text below them.
_HEADING = re.compile(
    rf"(?:^|[(\[（:：—–]|\s-)[\s\d.#]*({_LAPSED})(?:\s*(?:$|[)\]）:：—–])|的?(?:方案|提案|条款)"
    r"| (?:by|in|on|alternatives?|ideas?|proposals?|designs?|options?"
    r"|approach|rules?|polic|version))",
    re.I,
)
# A claim with one of these words tells what a document said, or what was once so.
_HISTORICAL = re.compile(
    rf"\b(?:{_LAPSED}|propos|was\b|were\b|had\b|would\b|former|previous|original|earlier|old\b"
    r"|once\b|used to|until\b|said\b|says\b|states\b|according to)"
    rf"|{_LAPSED}|曾|原[先来定规]|旧|当时|此前|拟|提议",
    re.I,
)


def lapsed(claim: str, passage: Passage) -> str:
    """Return the word, such as "Superseded", for which a passage can't back this claim.

    It is empty if the source still holds, or if the claim is not a plain statement about today.
    """
    source = passage.source
    headings = (source.title, *passage.section)
    marks = (_STATUS.search(source.status or ""), *map(_HEADING.search, headings))
    mark = next(filter(None, marks), None)
    if not mark or passage.is_card or _HISTORICAL.search(claim):
        return ""
    return mark[1]


def with_conflicts(case: Case, judgement: Judgement, against: Sequence[Quote]) -> Judgement:
    """Give a supported judgement the quotes against it that are about the same period."""
    passages = {passage.id: passage for passage in case.passages}
    backers = [passages[quote.passage_id] for quote in judgement.supporting]
    periods = [
        _years(quote, passages[quote.passage_id]) for quote in judgement.supporting if against
    ]
    kept: dict[Quote, bool] = {}
    for quote in against:
        passage = passages[quote.passage_id]
        is_replaced = any(_replaces(backer, passage) for backer in backers)
        if is_replaced or not all(_differ(ours, _years(quote, passage)) for ours in periods):
            kept[quote] = is_replaced
    supersedes = judgement.supersedes or (bool(kept) and all(kept.values()))
    return judgement.model_copy(update={"conflicting": list(kept), "supersedes": supersedes})


def _years(quote: Quote, passage: Passage) -> tuple[Labels, bool]:
    """Return the years that a quote is about, and whether its own words name them."""
    start = passage.text.find(quote.text)
    run = [e for e in sentences_of([passage]) if start <= e.line.start < start + len(quote.text)]
    own = years_in(label for sentence in run for label in labels_of(sentence.said))
    return own or frozenset().union(*map(stated_years, run)), bool(own)


def _differ(one: tuple[Labels, bool], other: tuple[Labels, bool]) -> bool:
    """If both sentences name their years, the year may be the very thing in dispute."""
    return bool(one[0] and other[0] and one[0].isdisjoint(other[0]) and not (one[1] and other[1]))


def _replaces(new: Passage, old: Passage) -> bool:
    if lapsed("", new):
        return False
    if re.match(_ENDED, lapsed("", old), re.I):
        return True
    ours, theirs = new.source, old.source
    if not ours.title or ours.title.casefold() != theirs.title.casefold():
        return False
    if _version(ours) and _version(theirs):
        return _version(ours) > _version(theirs)
    # The yearly issues of a report share a title, and each holds for its own year.
    first, second = (sentences_of([passage])[-1:] for passage in (new, old))
    if [*map(stated_years, first)] != [*map(stated_years, second)]:
        return False
    return bool(ours.published and theirs.published and ours.published > theirs.published)


def _version(source: Source) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", source.version or "")]

"""Find words in a passage as they were copied: but for spacing, punctuation, case and markup."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from footnoted.models.evidence import Passage
from footnoted.models.verification import Quote
from footnoted.verification.comparing import Comparison
from footnoted.verification.excerpts import Excerpt, excerpts, lines, statement


@lru_cache(maxsize=4096)
def _joined(text: str) -> tuple[str, list[int]]:
    """The passage's words, and the offset in them at which each sentence starts."""
    keys = [line.said.key[:-1] for line in lines(text)]
    return "".join(keys) + " ", [0, *accumulate(map(len, keys))]


def sentences_with(text: str, passage: Passage) -> tuple[list[Excerpt], bool]:
    """The run of sentences that holds the text, and whether the text is all of them."""
    key = statement(text).key
    joined, starts = _joined(passage.text)
    whole = [at for at in starts if joined.startswith(key, at) and at + len(key) - 1 in starts]
    start = whole[0] if whole else joined.find(key)
    if start < 0 or not key.strip():
        return [], False
    spans = zip(excerpts([passage]), starts, starts[1:], strict=False)
    return [e for e, first, last in spans if first < start + len(key) - 1 and last > start], bool(
        whole
    )


def quote_of(run: Sequence[Excerpt]) -> Quote:
    passage = run[0].passage
    return Quote(passage_id=passage.id, text=passage.text[run[0].line.start : run[-1].line.end])


def copied_from(comparison: Comparison) -> list[Quote]:
    """Where the source has the claim word for word. A part may not leave out a "not" or a scale."""
    found = []
    for passage in {e.passage.id: e.passage for e in comparison.candidates[:8]}.values():
        run, whole = sentences_with(comparison.text, passage)
        if run:
            part = Comparison(comparison.text, run)
            if whole or (len(part.claim.words) > 2 and not (part.wrong_figure or part.reversal)):
                found.append(quote_of(run))
    return found

"""Finding the sentences of a passage that a claim copies, or that a model points at."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import accumulate

from footnoted.evidence.quotable import quotes
from footnoted.models.evidence import Passage
from footnoted.models.verification import Quote
from footnoted.text.inline import in_force, without_targets
from footnoted.text.sentences import CJK_CHARACTER, count_words, sentences
from footnoted.text.tokens import tokens
from footnoted.verification.judges.comparison import Comparison
from footnoted.verification.judges.sentences import PassageSentence, lines, parse_text, sentences_of
from footnoted.verification.judges.status import lapsed

_LABEL_CHARACTERS = 160


def share(claim: str, sentence: PassageSentence) -> float:
    """Return the share of the claim's words that the sentence has.

    If the sentence has no Chinese or Japanese, the claim's words in those scripts are left out,
    because only its names and figures can match.
    """
    terms = parse_text(claim).stems
    if not CJK_CHARACTER.search(sentence.said.text):
        terms = frozenset(term for term in terms if not CJK_CHARACTER.match(term))
    return len(terms & sentence.said.stems) / max(len(terms), 3)


def nearest(claim: str, passages: Iterable[Passage]) -> list[PassageSentence]:
    """Return all sentences of the passages, sorted by how much of the claim each one has."""
    return sorted(sentences_of(passages), key=lambda sentence: -share(claim, sentence))


def pointed_at(words: str, claim: str, passages: Iterable[Passage]) -> list[Quote]:
    """Return the whole sentences that a model copied `words` from, if there are any."""
    candidates = [sentence.quote for sentence in nearest(claim, passages)]
    candidates.sort(key=lambda quote: words not in quote.text)
    pieces = (piece for part in re.split(r"…|\.\.\.", words) for piece in sentences(part))
    telling = (_letters(p) for p in pieces if count_words(p) >= 2 or re.search(r"\d", p))
    # The model was shown no link's target, and may have skipped the words that are struck out.
    forms = {
        q: f"{_letters(without_targets(q.text))} {_letters(in_force(q.text))}" for q in candidates
    }
    found = (next((quote for quote in forms if key in forms[quote]), None) for key in telling)
    return list(filter(None, found))


def verbatim(claim: str, passage: Passage) -> Quote | None:
    """Quote the passage if the claim is one of its sentences, word for word.

    A part of a sentence is not enough, because the rest might say "it is false that".
    """
    if lapsed(claim, passage):
        return None
    # An extractive report may put a label before a sentence, which names its page or heading.
    above = " ".join([passage.source.names, *passage.section])
    known = parse_text(above).stems | parse_text(passage.text).stems
    forms = {_unspaced(claim)} | {
        _unspaced(claim[colon.end() :])
        for colon in re.finditer("[:：]", claim[:_LABEL_CHARACTERS])
        if known.issuperset(tokens(claim[: colon.start()]))
    }
    for sentence in sentences_of([passage]):
        if _unspaced(sentence.quote.text) in forms:
            return sentence.quote
    # An extractive report also drops a page's markup, names a row's cells by their columns, and
    # joins a list into one line.
    for quoted in quotes(passage):
        if forms.intersection(map(_unspaced, [quoted.text, *sentences(quoted.text)])):
            return nearest(quoted.text, [passage])[0].quote
    return None


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def _unspaced(text: str) -> str:
    """Remove spaces, emphasis, backticks and the final full stop.

    Signs and decimal points are kept, because a figure would change without them.
    """
    return re.sub(r"[\s*`]", "", text).rstrip(".。")


def _joined(passage: Passage) -> tuple[str, list[int]]:
    """Return the passage's words as one string, and the offset where each sentence starts."""
    keys = [line.said.key[:-1] for line in lines(passage)]
    return "".join(keys) + " ", [0, *accumulate(map(len, keys))]


def sentences_with(text: str, passage: Passage) -> tuple[list[PassageSentence], bool]:
    """Return the consecutive sentences that contain the text, and whether it spans them fully."""
    key = parse_text(text).key
    joined, starts = _joined(passage)
    whole = [at for at in starts if joined.startswith(key, at) and at + len(key) - 1 in starts]
    start = whole[0] if whole else joined.find(key)
    if start < 0 or not key.strip():
        return [], False
    spans = zip(sentences_of([passage]), starts, starts[1:], strict=False)
    return [e for e, first, last in spans if first < start + len(key) - 1 and last > start], bool(
        whole
    )


def quote_of(run: Sequence[PassageSentence]) -> Quote:
    passage = run[0].passage
    return Quote(passage_id=passage.id, text=passage.text[run[0].line.start : run[-1].line.end])


def copied_from(comparison: Comparison) -> list[Quote]:
    """Quote the places where the claim stands word for word, as one or more whole sentences."""
    passages = {e.passage.id: e.passage for e in comparison.candidates[:8]}.values()
    found = (sentences_with(comparison.text, passage) for passage in passages)
    return [quote_of(run) for run, is_whole in found if is_whole]

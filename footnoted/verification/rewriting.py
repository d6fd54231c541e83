"""Rewriting a claim that failed its check."""

import re
from collections.abc import Sequence
from html import escape
from itertools import chain, zip_longest

from footnoted.evidence.citing import clean
from footnoted.llm.prompting import PassageLabels, render, system_prompt, within
from footnoted.llm.replies import Reply
from footnoted.llm.turn import Turn
from footnoted.models.evidence import Passage
from footnoted.models.steps import Step
from footnoted.models.verification import CandidateClaim, Rewrite
from footnoted.text.markdown import cited, unmarked
from footnoted.text.tokens import tokens
from footnoted.verification.claims import cells, find_claims, plain

# The prompt shows at most this many tokens of evidence for each claim.
TOKENS_PER_CLAIM = 1000
# The prompt shows this many characters of the paragraph on each side of a claim.
_AROUND = 500
# If a rewrite cites none of the claim's passages, this share of its words must come from the claim.
_KEPT = 0.25


class Rewritten(Reply):
    id: str
    text: str


class Rewrites(Reply):
    rewrites: list[Rewritten]


async def rewrite(
    turn: Turn, step: Step, text: str, claims: Sequence[CandidateClaim], passages: Sequence[Passage]
) -> list[Rewrite]:
    """Rewrite the claims in one call. A claim is left out if the model's rewrite is unusable."""
    labels = PassageLabels(passages, turn.moderation)
    # Every claim's first passage is shown before any claim's second.
    in_turn = chain.from_iterable(zip_longest(*(claim.passage_ids for claim in claims)))
    evidence = labels.find(filter(None, in_turn))
    shown = [(_shown(text[claim.start : claim.end]), _problem(claim)) for claim in claims]
    paragraphs = dict.fromkeys(_shown(_paragraph(text, claim)) for claim in claims)

    def prompt(room: int) -> str:
        labels.clear()
        return render(
            "rewrite",
            step,
            passages=labels.show(evidence, min(room * 2 // 3, TOKENS_PER_CLAIM * len(claims))),
            paragraphs=within(room // 4, paragraphs),
            claims=shown,
        )

    reply = await turn.structured(system_prompt(), prompt, Rewrites, expect=120 * len(claims))
    given = {re.sub(r"\D", "", item.id): item.text for item in reply.rewrites}
    rewrites = (
        _in_place(text, claim, " ".join(clean(given.get(str(n), ""), labels.issued).text.split()))
        for n, claim in enumerate(claims, 1)
    )
    return list(filter(None, rewrites))


def _shown(markdown: str) -> str:
    return escape(unmarked(markdown), quote=False)


def _problem(claim: CandidateClaim) -> str:
    assert claim.judgement
    against = "".join(f" “{quote.text[:200]}”" for quote in claim.judgement.conflicting[:1])
    return f"{claim.judgement.reason or claim.judgement.verdict}{against}"


def _paragraph(text: str, claim: CandidateClaim) -> str:
    before = unmarked(text[: claim.start].rpartition("\n\n")[2])[-_AROUND:]
    after = unmarked(text[claim.end :].partition("\n\n")[0])[:_AROUND]
    return before + text[claim.start : claim.end] + after


def _in_place(text: str, claim: CandidateClaim, new: str) -> Rewrite | None:
    """Return the rewrite with the claims that it makes, or None if it would spoil the text."""
    old, words = text[claim.start : claim.end], plain(new)
    terms = set(tokens(words))
    kept = len(terms.intersection(tokens(claim.text))) >= _KEPT * len(terms)
    strays = not kept and set(cited(new)).isdisjoint(claim.cited)
    repeats = words in plain(text[: claim.start]) or words in plain(text[claim.end :])
    reshaped = len(cells(new)) != len(cells(old)) or re.match(r"[#>`~]|[-+*] |\d+[.)] ", new)
    if not terms or strays or repeats or reshaped:
        return None
    end = claim.start + len(new)
    found = find_claims(text[: claim.start] + new + text[claim.end :])
    inside = [other for other in found if other.start < end and other.end > claim.start]
    if any(other.start < claim.start or other.end > end for other in inside):
        return None
    # A rewrite that makes no claim is not checked, so it must not carry the old figure along.
    if not inside and re.search(r"\d[.,%]\d?|\d (?:percent|per cent)", words.rstrip(".")):
        return None
    return Rewrite(start=claim.start, text=new, claims=inside)

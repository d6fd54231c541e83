"""Rewriting the claims that failed their check."""

import re
from collections.abc import Mapping, Sequence
from html import escape
from itertools import chain, zip_longest

from footnoted.evidence.citing import clean
from footnoted.llm.prompting import PassageLabels, render, system_prompt, within
from footnoted.llm.replies import Reply
from footnoted.llm.turn import Turn
from footnoted.models.evidence import Passage
from footnoted.models.steps import Step
from footnoted.models.verification import CandidateClaim, Rewrite, Working
from footnoted.text.markdown import cited, unmarked
from footnoted.text.statements import cell_spans, plain
from footnoted.text.tokens import tokens
from footnoted.verification.claims import find_claims, heading_claims
from footnoted.verification.judges.llm_prompt import results_of

# The prompt shows at most this many tokens of evidence for each claim.
TOKENS_PER_CLAIM = 4000
# The prompt shows this many characters of the paragraph on each side of a claim.
_AROUND = 600
# If a rewrite cites none of the claim's passages, this share of its words must come from the claim.
_KEPT = 0.25


class Rewritten(Reply):
    id: str
    text: str


class Rewrites(Reply):
    rewrites: list[Rewritten]


def evidence_for(claim: CandidateClaim) -> list[str]:
    """Return the ids of what a claim's rewrite needs: what spoke against it, and its premises."""
    ruled = claim.doubt.ruled.supporting if claim.doubt else []
    quoted = (quote.passage_id for quote in ruled)
    return list(dict.fromkeys([*_against(claim), *claim.passage_ids, *quoted]))


def _against(claim: CandidateClaim) -> list[str]:
    return [quote.passage_id for quote in claim.judgement.conflicting] if claim.judgement else []


async def rewrite(
    turn: Turn,
    step: Step,
    texts: Mapping[str, str],
    claims: Sequence[CandidateClaim],
    passages: Sequence[Passage],
    working: Sequence[Working] = (),
) -> list[Rewrite]:
    """Rewrite the claims in one call. A claim is left out if the model's rewrite is unusable.

    `texts` has the text of each claim's section, by its id.
    """
    labels = PassageLabels(passages, turn.moderation)
    # Every claim's first passage is shown before any claim's second.
    in_turn = chain.from_iterable(zip_longest(*map(evidence_for, claims)))
    evidence = labels.find(filter(None, in_turn))
    homes = [claim.heading if claim.is_heading else texts[claim.section] for claim in claims]
    shown = [
        (_attributes(claim), _shown(home[claim.start : claim.end]))
        for claim, home in zip(claims, homes, strict=True)
    ]
    paragraphs = dict.fromkeys(map(_shown, map(_paragraph, homes, claims)))

    def prompt(room: int) -> str:
        labels.clear()
        return render(
            "rewrite",
            step,
            passages=labels.show(evidence, min(room * 2 // 3, TOKENS_PER_CLAIM * len(claims))),
            paragraphs=within(room // 4, paragraphs),
            results=within(room // 12, results_of(working)),
            claims=shown,
        )

    reply = await turn.structured(system_prompt(), prompt, Rewrites, expect=150 * len(claims))
    given = {re.sub(r"\D", "", item.id): item.text for item in reply.rewrites}
    rewrites = (
        _in_place(home, claim, " ".join(clean(given.get(str(n), ""), labels.issued).text.split()))
        for n, (claim, home) in enumerate(zip(claims, homes, strict=True), 1)
    )
    return list(filter(None, rewrites))


def _shown(markdown: str) -> str:
    return escape(unmarked(markdown), quote=False)


def _attributes(claim: CandidateClaim) -> dict[str, str | None]:
    assert claim.judgement
    against = "".join(f" “{quote.text[:200]}”" for quote in claim.judgement.conflicting[:1])
    return {
        "form": "heading" if claim.is_label else "cell" if claim.is_cell else None,
        "reads": claim.text if claim.is_cell else None,
        "working": "; ".join(claim.expressions) or None,
        "problem": f"{claim.judgement.reason or claim.judgement.verdict}{against}",
    }


def _paragraph(text: str, claim: CandidateClaim) -> str:
    before = unmarked(text[: claim.start].rpartition("\n\n")[2])[-_AROUND:]
    after = unmarked(text[claim.end :].partition("\n\n")[0])[:_AROUND]
    return before + text[claim.start : claim.end] + after


def _in_place(text: str, claim: CandidateClaim, new: str) -> Rewrite | None:
    """Return the rewrite with the claims that it makes, or None if it would spoil the text."""
    words = plain(new)
    new = words if claim.is_heading else new
    terms = set(tokens(words))
    kept = len(terms.intersection(tokens(claim.text))) >= _KEPT * len(terms)
    strays = not (kept or claim.is_cell) and set(cited(new)).isdisjoint(evidence_for(claim))
    elsewhere = f"{plain(text[: claim.start])} {plain(text[claim.end :])}"
    repeats = not claim.is_cell and words in elsewhere
    opens_block = re.match(r"[#>~]|```|[-+*] |\d+[.)] ", new) and not claim.is_cell
    if not words or strays or repeats or opens_block or (claim.is_cell and cell_spans(new)[1:]):
        return None
    end = claim.start + len(new)
    if claim.is_heading:
        inside = [one.model_copy(update={"nearby": claim.nearby}) for one in heading_claims(new)]
    else:
        found = find_claims(text[: claim.start] + new + text[claim.end :])
        inside = [other for other in found if other.start < end and other.end > claim.start]
    if any(other.start < claim.start or other.end > end for other in inside):
        return None
    # A rewrite that makes no claim would go unchecked.
    if not inside and not claim.is_label:
        return None
    place = {"section": claim.section, "is_heading": claim.is_heading}
    own = {"heading": claim.heading, "replaces": claim.start}
    # The judge sees what spoke against the old claim, which a rewrite may merely have reworded.
    nearby = (dict.fromkeys([*_against(claim), *one.nearby]) for one in inside)
    claims = [
        one.model_copy(update=place | own | {"nearby": [id for id in ids if id not in one.cited]})
        for one, ids in zip(inside, nearby, strict=True)
    ]
    return Rewrite(start=claim.start, text=new, claims=claims).model_copy(update=place)

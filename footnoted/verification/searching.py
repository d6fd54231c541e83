"""Searching everything that a run has fetched, for a claim that its own passages can't settle."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from heapq import nlargest

from footnoted.evidence.terms import Bm25, passage_terms
from footnoted.models.evidence import Document, locate
from footnoted.models.verification import CandidateClaim

# A search finds this many passages for an absence, a fact that failed, and advice.
_FOUND = {"absence": 4, "fact": 3, "calculation": 2, "judgement": 1}
# A warning often follows the passage that advice rests on, and shares no word with it.
_FOLLOWED = 1


class Everything:
    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = {d.snapshot: d for d in documents if not d.source.retracted}
        self._index = Bm25(list(self._documents.values()))
        self._ids = [
            f"{snapshot}-{passage.start}-{passage.end}"
            for snapshot, document in self._documents.items()
            for passage in passage_terms(document).passages
        ]

    def leads(self, claim: CandidateClaim, told: Collection[str]) -> list[str]:
        """Return the passages that could settle the claim. `told` are those that the report cites.

        A warning in one of those has reached the writer, so advice is searched for in the rest.
        """
        assert claim.judgement
        kind = claim.judgement.kind
        known = told if kind == "judgement" else claim.cited * (kind != "absence")
        pairs = zip(self._index.scores(claim.look_for), self._index.scores(claim.text), strict=True)
        scores = [sought + said / 3 for sought, said in pairs]
        fresh = (at for at, score in enumerate(scores) if score and self._ids[at] not in known)
        found = [self._ids[at] for at in nlargest(_FOUND.get(kind, 1), fresh, scores.__getitem__)]
        after = [id for id in self._following(claim.cited or claim.nearby) if id not in known]
        # An uncited fact may well stand in a passage that the report cites elsewhere.
        earlier = claim.leads[:2] if kind in ("fact", "calculation") else []
        return list(dict.fromkeys([*found, *after[:_FOLLOWED], *earlier]))

    def _following(self, passage_ids: Sequence[str]) -> Iterator[str]:
        for snapshot, _, end in map(locate, passage_ids):
            if document := self._documents.get(snapshot):
                passages = passage_terms(document).passages
                at = bisect_left(passages, end, key=lambda passage: passage.start)
                yield from (f"{snapshot}-{p.start}-{p.end}" for p in passages[at : at + 1])

"""Sharing claims among calls, and putting verdicts and rewrites into a section. Frozen."""

import math
import re
from collections.abc import Sequence

from footnoted.models.draft import Section
from footnoted.models.verification import CandidateClaim, Claim, Rewrite
from footnoted.text.markdown import UNSOURCED, cited, mark, unmarked

CITATIONS = re.compile(r"\[@[\w?-]+\](?:[ ,]{0,2}\[@[\w?-]+\])*")


def batches(claims: Sequence[CandidateClaim], most: int) -> list[list[CandidateClaim]]:
    """Split claims into batches of about equal size, and keep them in their order."""
    count, size = math.ceil(len(claims) / most), len(claims)
    return [list(claims[size * n // count : size * (n + 1) // count]) for n in range(count)]


def revised(
    section: Section, claims: Sequence[CandidateClaim], rewrites: Sequence[Rewrite]
) -> Section:
    """A rewrite goes in only if all that it claims is supported."""
    passed = {r.start: r for r in rewrites if all(claim.supported for claim in r.claims)}
    revision, done = _Revision(), 0
    for claim in claims:
        revision.text += section.text[done : claim.start]
        if rewrite := passed.get(claim.start):
            note = "Rewritten after it failed a first check. "
            revision.add(rewrite.text, claim.start, rewrite.claims, note)
        else:
            revision.add(section.text[claim.start : claim.end], claim.start, [claim], "")
        done = claim.end
    text = revision.text + section.text[done:]
    return section.model_copy(update={"text": text, "claims": revision.claims})


class _Revision:
    def __init__(self) -> None:
        self.text = ""
        self.claims: list[Claim] = []

    def add(self, piece: str, offset: int, claims: Sequence[CandidateClaim], note: str) -> None:
        """`offset` is where the piece stood when the offsets of its claims were taken."""
        done = 0
        for claim in claims:
            assert claim.judgement
            self.text += piece[done : claim.start - offset]
            start, done = len(self.text), claim.end - offset
            self.text += _citing(piece[claim.start - offset : done], claim.backing)
            judgement = claim.judgement.model_copy(update={"reason": note + claim.judgement.reason})
            self.claims.append(
                Claim(start=start, end=len(self.text), text=claim.text, judgement=judgement)
            )
        self.text += piece[done:]


def _citing(markdown: str, backing: Sequence[str]) -> str:
    """Make a claim cite the passages that back it. If it cited none of them, drop the rest."""
    old = cited(markdown)
    missing = mark(id for id in backing if id not in old)
    if not missing:
        return markdown
    clusters = list(CITATIONS.finditer(markdown))
    if not clusters:
        end = len(markdown.rstrip("| "))
        space = "" if markdown[:end].endswith(("。", "！")) else " "
        return f"{markdown[:end]}{space}{missing}{markdown[end:]}"
    last = clusters[-1]
    before, after = markdown[: last.start()], markdown[last.end() :]
    if set(old).isdisjoint(backing):
        return unmarked(before) + missing + after
    return before + last[0].replace(UNSOURCED, "") + missing + after

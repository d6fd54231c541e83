"""What every judge is asked, and how it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from footnoted.models.evidence import Passage
from footnoted.models.verification import Judgement


@dataclass(frozen=True)
class Case:
    claim: str  # plain text, without markup or citations
    passages: Sequence[Passage]  # of two that back it equally well, the earlier is quoted first


class Judge(Protocol):
    async def judge(self, cases: Sequence[Case]) -> list[Judgement]:
        """One judgement for each case, in order."""

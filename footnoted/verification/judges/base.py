"""What every judge is asked, and how it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol, Self

from footnoted.evidence.passages import split
from footnoted.models.evidence import Document, Passage, Source
from footnoted.models.verification import Judgement


@dataclass(frozen=True)
class Case:
    claim: str  # plain text, without markup or citations
    passages: Sequence[Passage]  # of two that back it equally well, the earlier is quoted first

    @classmethod
    def of_texts(cls, claim: str, *texts: str) -> Self:
        """Each text is a source of its own."""
        return cls(_encodable(claim), [passage for text in texts for passage in _passages(text)])


@lru_cache(maxsize=256)
def _passages(text: str) -> list[Passage]:
    return split(Document(source=Source(url=""), text=_encodable(text)))


def _encodable(text: str) -> str:
    """JSON can hold half of a surrogate pair, as when an emoji was cut."""
    return text.encode(errors="replace").decode()


class Judge(Protocol):
    async def judge(self, cases: Sequence[Case]) -> list[Judgement]:
        """One judgement for each case, in order."""

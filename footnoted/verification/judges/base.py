"""The interface of a judge, and the case that it is asked to judge."""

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
    # If two passages back the claim equally well, the earlier one is quoted first.
    passages: Sequence[Passage]
    # The figures in this text are premises and need no source: it holds the user's question, and
    # the results of the report's verified calculations.
    given: str = ""
    # A table's lead-in or the sentence before the claim, which may name its subject or period.
    context: str = ""

    @classmethod
    def of_texts(cls, claim: str, *texts: str) -> Self:
        """Build a case in which each text is a separate source."""
        return cls(_encodable(claim), [passage for text in texts for passage in _passages(text)])


@lru_cache(maxsize=256)
def _passages(text: str) -> list[Passage]:
    return split(Document(source=Source(url=""), text=_encodable(text)))


def _encodable(text: str) -> str:
    """Replace lone surrogates, which JSON can hold, as when an emoji was cut in half."""
    return text.encode(errors="replace").decode()


class Judge(Protocol):
    async def judge(self, cases: Sequence[Case]) -> list[Judgement]:
        """Return one judgement for each case, in order."""

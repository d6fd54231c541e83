"""Judging claims outside a run: for `verify`, and for an assistant."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from typing import Any

from footnoted.models.verification import Judgement
from footnoted.settings import Settings
from footnoted.verification.judge import Judge
from footnoted.verification.local import local_judge

MAX_CLAIM = 5000  # characters


@asynccontextmanager
async def chosen_judge(settings: Settings) -> AsyncIterator[Judge]:
    if settings.judge != "llm" and not (settings.judge == "auto" and settings.llm_model):
        yield local_judge(settings)
        return

    from footnoted.llm.client import ChatClient
    from footnoted.verification.llm import LlmJudge

    async with aclosing(ChatClient(settings)) as chat:
        yield LlmJudge(chat)


def as_record(judged: Judgement) -> dict[str, Any]:
    quotes = [quote.text for quote in judged.supporting or judged.conflicting]
    record = judged.model_dump(include={"verdict", "confidence", "judge", "reason"})
    record |= {"quote": quotes[0] if quotes else "", "quotes": quotes}
    if judged.supporting and judged.conflicting:
        record["conflicting"] = [quote.text for quote in judged.conflicting]
    return record

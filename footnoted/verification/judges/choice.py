"""Choosing the judge that the settings name, and giving its verdicts as plain records."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from functools import partial
from importlib.util import find_spec
from typing import Any

from footnoted.errors import UsageError
from footnoted.models.verification import Judgement
from footnoted.settings import Settings
from footnoted.settings.groups import DEFAULT_NLI_MODEL
from footnoted.verification.judges.base import Judge
from footnoted.verification.judges.nli import NliJudge, score
from footnoted.verification.judges.rules import RulesJudge

MAX_CLAIM = 5000  # characters


def local_judge(settings: Settings) -> Judge:
    if settings.nli_model.lower() == "off" and settings.judge == "nli":
        raise UsageError("The nli judge needs a model, but FOOTNOTED_NLI_MODEL is off.")
    if settings.judge == "rules" or settings.nli_model.lower() == "off":
        return RulesJudge()
    if find_spec("sentence_transformers"):
        return NliJudge(partial(score, settings.nli_model, settings.nli_dtype))
    if settings.judge == "nli" or settings.nli_model != DEFAULT_NLI_MODEL:
        raise UsageError(
            'The nli judge needs the `models` extra. In the checkout: pip install ".[models]"'
        )
    return RulesJudge()


@asynccontextmanager
async def chosen_judge(settings: Settings) -> AsyncIterator[Judge]:
    if settings.judge != "llm" and not (settings.judge == "auto" and settings.llm_model):
        yield local_judge(settings)
        return

    from footnoted.llm.client import ChatClient
    from footnoted.verification.judges.llm import LlmJudge

    async with aclosing(ChatClient(settings)) as chat:
        yield LlmJudge(chat)


def as_record(judged: Judgement) -> dict[str, Any]:
    quotes = [quote.text for quote in judged.supporting or judged.conflicting]
    record = judged.model_dump(include={"verdict", "kind", "confidence", "judge", "reason"})
    record |= {"quote": quotes[0] if quotes else "", "quotes": quotes}
    if judged.supporting and judged.conflicting:
        record["conflicting"] = [quote.text for quote in judged.conflicting]
    if judged.supersedes:
        record["supersedes"] = True
    if judged.search:
        record["search"] = judged.search.model_dump()
    if judged.working:
        record["working"] = [
            step.model_dump()
            | {
                "operands": [
                    {"written": o.written, "origin": o.origin, "quote": o.quote and o.quote.text}
                    for o in step.operands
                ]
            }
            for step in judged.working
        ]
    return record

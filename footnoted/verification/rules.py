"""The judge that needs no model."""

import asyncio
from collections.abc import Sequence

from footnoted.evidence.text import sentences
from footnoted.evidence.tokens import tokens
from footnoted.models.verification import Judgement, Quote
from footnoted.verification.figures import figures
from footnoted.verification.judge import Case


class RulesJudge:
    async def judge(self, cases: Sequence[Case]) -> list[Judgement]:
        return await asyncio.to_thread(lambda: [by_rules(case) for case in cases])


def by_rules(case: Case) -> Judgement:
    terms = set(tokens(case.claim))
    quotes = [
        Quote(passage_id=passage.id, text=text)
        for passage in case.passages
        for text in sentences(passage.text)
        if len(terms & set(tokens(text))) >= 0.6 * len(terms)
        and set(figures(case.claim)) <= set(figures(text))
    ]
    if not quotes:
        return Judgement(verdict="unconfirmed", confidence=0.2, judge="rules")
    return Judgement(verdict="supported", confidence=0.8, judge="rules", supporting=quotes)

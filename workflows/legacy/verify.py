"""Checking a section's claims against the evidence, and rewriting those that fail. Frozen."""

import asyncio
from collections.abc import Sequence

from temporalio.exceptions import FailureError

from activities.legacy import Legacy
from footnoted.models.caveat import Caveat
from footnoted.models.draft import Section
from footnoted.models.steps import FindStep, JudgeStep, RewriteStep, Step
from footnoted.models.verification import CandidateClaim, Rewrite
from workflows.legacy.rules.claims import batches, revised
from workflows.runtime import policies
from workflows.runtime.model_calls import ModelCaller
from workflows.runtime.steps import execute, message_or_raise

# A call takes as long as its reply, so claims are shared among calls that run side by side.
CLAIMS_PER_CALL = 16
REWRITES_PER_CALL = 4


async def check(model: ModelCaller, base: Step, section: Section, evidence: list[str]) -> Section:
    """Return the section with its verdicts and rewrites. `evidence` holds the run's passage ids."""
    step = FindStep(**dict(base), text=section.text, evidence=evidence)
    summary = f"Find the claims: {section.heading}"
    found = await execute(Legacy.find_claims, step, policies.VERIFICATION, summary)
    claims = list(filter(None, await judge(model, base, found)))
    # A model that could not judge is not asked to rewrite.
    weak_judge = any(caveat.kind == "weaker_check" for caveat in model.caveats.items)
    failed = [] if weak_judge else [c for c in claims if not c.supported]
    groups = batches(failed, REWRITES_PER_CALL)
    rewriting = (
        _rewrite(share, base, RewriteStep(**dict(step), claims=group))
        for share, group in zip(model.shares(map(len, groups)), groups, strict=True)
    )
    rewrites = [rewrite for group in await asyncio.gather(*rewriting) for rewrite in group]
    return revised(section, claims, rewrites)


async def judge(
    model: ModelCaller, base: Step, claims: Sequence[CandidateClaim]
) -> list[CandidateClaim | None]:
    """Return each claim with its judgement, or None for one that proved to be an opinion."""
    groups = batches([claim for claim in claims if not claim.judgement], CLAIMS_PER_CALL)
    judging = (
        _judge_batch(share, base, group)
        for share, group in zip(model.shares(map(len, groups)), groups, strict=True)
    )
    judged = (claim for group in await asyncio.gather(*judging) for claim in group)
    return [claim if claim.judgement else next(judged) for claim in claims]


async def _judge_batch(
    model: ModelCaller, base: Step, claims: list[CandidateClaim]
) -> list[CandidateClaim | None]:
    """This takes one call, or more if the model's context can't hold all the evidence."""
    judged: list[CandidateClaim | None] = []
    while left := claims[len(judged) :]:
        step, summary = JudgeStep(**dict(base), claims=left), f"Judge {len(left)} claims"
        judged += await model.ask_or_do_without(Legacy.judge, step, summary)
    return judged


async def _rewrite(model: ModelCaller, base: Step, step: RewriteStep) -> list[Rewrite]:
    """Have each claim rewritten once, and judge the claims that the rewrites make."""
    try:
        rewrites = await model.ask(
            Legacy.rewrite_claims, step, f"Rewrite {len(step.claims)} claims"
        )
    except FailureError as error:
        model.caveats.add(
            Caveat(text=f"Some claims could not be rewritten: {message_or_raise(error)}")
        )
        return []
    judged = iter(await judge(model, base, [claim for new in rewrites for claim in new.claims]))
    return [
        new.model_copy(update={"claims": [c for _ in new.claims if (c := next(judged))]})
        for new in rewrites
    ]

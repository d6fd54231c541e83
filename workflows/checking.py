"""Checking a section's claims against the evidence, and mending those that fail."""

import asyncio
from collections.abc import Sequence

from temporalio.exceptions import FailureError

from activities.verification import WEAKER, Checking
from footnoted.models.caveat import Caveat
from footnoted.models.draft import Section
from footnoted.models.steps import FindStep, JudgeStep, RewriteStep, Step
from footnoted.models.verification import CandidateClaim, Rewrite
from footnoted.verification.batching import REWRITES_PER_CALL, batches
from footnoted.verification.revising import revised
from workflows import policies
from workflows.ledger import Ledger
from workflows.steps import execute, survivable


async def check(ledger: Ledger, basis: Step, section: Section, evidence: list[str]) -> Section:
    """The mended section, with its claims. `evidence` has the ids of the run's passages."""
    step = FindStep(**dict(basis), text=section.text, evidence=evidence)
    summary = f"Find the claims: {section.heading}"
    found = await execute(Checking.find_claims, step, policies.VERIFICATION, summary)
    claims = list(filter(None, await judge(ledger, basis, found)))
    # A model that could not judge is not asked to rewrite.
    failed = [] if WEAKER in ledger.caveats else [c for c in claims if not c.supported]
    groups = batches(failed, REWRITES_PER_CALL)
    mending = (
        _mend(share, basis, RewriteStep(**dict(step), claims=group))
        for share, group in zip(ledger.shares(map(len, groups)), groups, strict=True)
    )
    rewrites = [rewrite for group in await asyncio.gather(*mending) for rewrite in group]
    return revised(section, claims, rewrites)


async def judge(
    ledger: Ledger, basis: Step, claims: Sequence[CandidateClaim]
) -> list[CandidateClaim | None]:
    """Each claim with its judgement, or None if it proved to be only an opinion."""
    groups = batches([claim for claim in claims if not claim.judgement])
    judging = (
        _judge_batch(share, basis, group)
        for share, group in zip(ledger.shares(map(len, groups)), groups, strict=True)
    )
    judged = (claim for group in await asyncio.gather(*judging) for claim in group)
    return [claim if claim.judgement else next(judged) for claim in claims]


async def _judge_batch(
    ledger: Ledger, basis: Step, claims: list[CandidateClaim]
) -> list[CandidateClaim | None]:
    """One call, or more where the model's context is too small for all of their evidence."""
    judged: list[CandidateClaim | None] = []
    while left := claims[len(judged) :]:
        step, summary = JudgeStep(**dict(basis), claims=left), f"Judge {len(left)} claims"
        judged += await ledger.ask_or_do_without(Checking.judge, step, summary)
    return judged


async def _mend(ledger: Ledger, basis: Step, step: RewriteStep) -> list[Rewrite]:
    """One rewrite of each claim, checked again."""
    try:
        rewrites = await ledger.ask(
            Checking.rewrite_claims, step, f"Rewrite {len(step.claims)} claims"
        )
    except FailureError as error:
        ledger.note(Caveat(text=f"Some claims could not be rewritten: {survivable(error)}"))
        return []
    judged = iter(await judge(ledger, basis, [claim for new in rewrites for claim in new.claims]))
    return [
        new.model_copy(update={"claims": [c for _ in new.claims if (c := next(judged))]})
        for new in rewrites
    ]

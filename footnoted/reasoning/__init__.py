"""The steps that need judgement. A chat model does them, or extraction when no model is set."""

from collections.abc import Sequence
from typing import Protocol

from footnoted.models.draft import DraftReview
from footnoted.models.evidence import Passage
from footnoted.models.plan import PlanDraft
from footnoted.models.steps import DraftReviewStep, Orientation, OrientStep, PlanStep, WriteStep


class Reasoner(Protocol):
    async def plan(self, step: PlanStep) -> PlanDraft: ...

    async def orient(self, step: OrientStep, passages: Sequence[Passage]) -> Orientation:
        """Draw findings from `passages`, which match `step.passage_ids` and keep that order."""
        ...

    async def write(self, step: WriteStep, passages: Sequence[Passage]) -> str:
        """Return Markdown that cites as `[@ID]`. `passages` holds what `step.findings` cite."""
        ...

    async def review(self, step: DraftReviewStep) -> DraftReview: ...

"""Running the steps that may ask a model."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias, TypeVar

from temporalio.exceptions import ApplicationError, FailureError

from activities.tables import Tables
from footnoted.models.caveat import Caveat
from footnoted.models.names import FailureType
from footnoted.models.steps import Step, StepResult
from workflows.runtime import policies
from workflows.runtime.budget import BUDGET_SPENT, Budget
from workflows.runtime.caveats import CaveatList
from workflows.runtime.pause import PauseControl
from workflows.runtime.steps import execute, execute_once, failure_type, message_or_raise

S = TypeVar("S", bound=Step)
T = TypeVar("T")
ModelActivity: TypeAlias = "Callable[[Any, S], Awaitable[StepResult[T]]]"

PROMPT_FAILED = Caveat(text="The model failed at some prompts, though it answered others.")


@dataclass(frozen=True)
class ModelCaller:
    """Waits out pauses, charges each call to a budget, and collects the call's caveats."""

    pause: PauseControl
    budget: Budget
    caveats: CaveatList

    def shares(self, weights: Iterable[float]) -> list["ModelCaller"]:
        """Callers for work that runs side by side, each with a share of the budget."""
        return [
            ModelCaller(self.pause, share, CaveatList([], self.caveats))
            for share in self.budget.shares(weights)
        ]

    def portion(self, share: float) -> "ModelCaller":
        """A caller that may spend only this fraction of what is left."""
        return self.shares([share, 1 - share])[0]

    async def ask(self, activity: "ModelActivity[S, T]", step: S, summary: str) -> T:
        """Run the step until it gives a value.

        Asking again, after a bad reply, is a new activity. That puts each paid call in
        the history, where it is counted exactly once.
        """
        while True:
            await self.pause.wait_until_running()
            step = step.model_copy(update={"allowance": self.budget.left})
            result = await self._execute(activity, step, summary)
            if result.call:
                self.budget.charge(result.call)
            self.caveats.add(*result.caveats)
            if result.value is not None:
                return result.value
            if result.over_budget:
                self.caveats.add(BUDGET_SPENT)
            if result.again is None:
                type = FailureType.OVER_BUDGET if result.over_budget else FailureType.UNUSABLE_REPLY
                raise ApplicationError(result.problem or "", type=type, non_retryable=True)
            step = step.model_copy(update={"asking": result.again})

    async def ask_or_do_without(self, activity: "ModelActivity[S, T]", step: S, summary: str) -> T:
        """Like `ask`, but if the model fails, the step is done without it."""
        try:
            return await self.ask(activity, step, summary)
        except FailureError as error:
            text = f"{summary}: done without the model. {message_or_raise(error)}"
            self.caveats.add(Caveat(text=text))
            return await self.do_without(activity, step, summary)

    async def do_without(self, activity: "ModelActivity[S, T]", step: S, summary: str) -> T:
        """Have the extractive reasoner or a local judge take the step."""
        return await self.ask(activity, step.model_copy(update={"without_model": True}), summary)

    async def _execute(
        self, activity: "ModelActivity[S, T]", step: S, summary: str
    ) -> StepResult[T]:
        """A model that is down stops a table, but one that fails at one row's prompt must not."""
        is_up = partial(self._is_up, step) if step.job.table else None
        try:
            return await execute(activity, step, policies.LLM, summary, is_up)
        except ApplicationError as error:
            if failure_type(error) == FailureType.PROMPT_FAULT:
                self.caveats.add(PROMPT_FAILED)
            raise

    async def _is_up(self, failed: Step) -> bool:
        step = Step(job=failed.job, today=failed.today, allowance=self.budget.left)
        try:
            result = await execute_once(Tables.probe, step, policies.LLM, "Is the model up?")
        except FailureError as error:
            message_or_raise(error)
            return False
        if result.call:
            self.budget.charge(result.call)
        return result.call is not None

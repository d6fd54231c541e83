"""Asking a model on a workflow's behalf: within an allowance, and with every call counted."""

from collections.abc import Awaitable, Callable, Iterable
from typing import Any, TypeAlias, TypeVar

from temporalio.exceptions import ActivityError, ApplicationError, FailureError

from footnoted.models.caveat import Caveat
from footnoted.models.control import PauseState
from footnoted.models.steps import Step, StepResult
from footnoted.models.usage import Allowance, Call
from workflows import policies
from workflows.gate import Gate
from workflows.steps import execute, kind, reason, survivable

S = TypeVar("S", bound=Step)
T = TypeVar("T")
Reasoning: TypeAlias = "Callable[[Any, S], Awaitable[StepResult[T]]]"

OVER_BUDGET = "OverBudget"
BUDGET_SPENT = Caveat(text="The budget ran out, so some steps were cut short.", kind="budget")


class Ledger:
    """One ledger makes one call at a time. Calls side by side each take a share of it."""

    def __init__(self, gate: Gate, allowance: Allowance, parent: "Ledger | None" = None) -> None:
        self._gate, self._allowance, self._parent = gate, allowance, parent
        self.calls: list[Call] = []
        self.caveats: list[Caveat] = []

    @property
    def left(self) -> Allowance:
        return self._allowance.less(self.calls)

    def shares(self, weights: Iterable[float]) -> list["Ledger"]:
        """Divide what is left. What a share doesn't spend is this ledger's again afterwards."""
        parts = list(weights)
        return [Ledger(self._gate, self.left.times(part / sum(parts)), self) for part in parts]

    def portion(self, share: float) -> "Ledger":
        return self.shares([share, 1 - share])[0]

    def note(self, *caveats: Caveat, calls: Iterable[Call] = ()) -> None:
        made = list(calls)
        self.calls += made
        self.caveats += [c for c in dict.fromkeys(caveats) if c not in self.caveats]
        if self._parent:
            self._parent.note(*caveats, calls=made)

    async def ask(self, activity: "Reasoning[S, T]", step: S, summary: str) -> T:
        """Run a reasoning step. Asking again, after a bad reply or a pause, is a new activity."""
        while True:
            resumes = await self._gate.passed()
            step = step.model_copy(update={"allowance": self.left})
            try:
                answer = await execute(activity, step, policies.LLM, summary)
            except ActivityError as error:
                if kind(error) != "NeedsMending":
                    raise
                await self._gate.fault(PauseState(reason=reason(error), resumes=resumes))
                continue
            self.note(*answer.caveats, calls=[answer.call] if answer.call else [])
            if answer.value is not None:
                return answer.value
            if answer.over_budget:
                self.note(BUDGET_SPENT)
            if answer.again is None:
                type = OVER_BUDGET if answer.over_budget else "Unusable"
                raise ApplicationError(answer.problem or "", type=type, non_retryable=True)
            step = step.model_copy(update={"asking": answer.again})

    async def ask_or_do_without(self, activity: "Reasoning[S, T]", step: S, summary: str) -> T:
        """As `ask`, but if the model fails, the extractive reasoner takes the step."""
        try:
            return await self.ask(activity, step, summary)
        except FailureError as error:
            self.note(Caveat(text=f"{summary}: done without the model. {survivable(error)}"))
            return await self.do_without(activity, step, summary)

    async def do_without(self, activity: "Reasoning[S, T]", step: S, summary: str) -> T:
        return await self.ask(activity, step.model_copy(update={"without_model": True}), summary)

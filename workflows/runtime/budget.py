"""What a workflow may spend on the model, and what it has spent."""

from collections.abc import Iterable

from footnoted.models.caveat import Caveat
from footnoted.models.usage import Allowance, Call

# Workflows look for this exact caveat, also among those in histories, so its text must stay.
BUDGET_SPENT = Caveat(text="The budget ran out, so some steps were cut short.", kind="budget")


class Budget:
    """A budget pays for one call at a time. Calls that run side by side each get a share of it."""

    def __init__(
        self, allowance: Allowance, calls: list[Call], parent: "Budget | None" = None
    ) -> None:
        self._allowance, self._parent = allowance, parent
        self.calls = calls

    @property
    def left(self) -> Allowance:
        return self._allowance.less(self.calls)

    def shares(self, weights: Iterable[float]) -> list["Budget"]:
        """Divide what is left. Whatever a share does not spend stays in this budget."""
        parts = list(weights)
        return [Budget(self.left.times(part / sum(parts)), [], self) for part in parts]

    def charge(self, *calls: Call) -> None:
        """Count calls against this budget, and against each one that it is a share of."""
        self.calls += calls
        if self._parent:
            self._parent.charge(*calls)

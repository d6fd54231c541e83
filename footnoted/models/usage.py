"""What model calls cost, and how much a step may spend on them."""

from collections.abc import Iterable

from footnoted.models.base import Model


class Call(Model):
    """One paid call to a model."""

    step: str
    model: str
    provider: str = ""
    input_tokens: int = 0
    cached_tokens: int = 0  # the part of the input that came from the provider's cache
    output_tokens: int = 0
    cost: float | None = None  # USD; None when the price is unknown
    seconds: float = 0


class Usage(Model):
    input_tokens: int = 0
    cached_tokens: int = 0  # a part of `input_tokens`
    output_tokens: int = 0
    total_tokens: int = 0
    estimated_cost: float | None = 0  # USD; None when a price is unknown

    @classmethod
    def of(cls, calls: Iterable[Call]) -> "Usage":
        made = list(calls)
        costs = [call.cost for call in made if call.cost is not None]
        return cls(
            input_tokens=sum(call.input_tokens for call in made),
            cached_tokens=sum(call.cached_tokens for call in made),
            output_tokens=sum(call.output_tokens for call in made),
            total_tokens=sum(call.input_tokens + call.output_tokens for call in made),
            estimated_cost=sum(costs) if len(costs) == len(made) else None,
        )


class Allowance(Model):
    """The most that may be spent. `None` is no limit."""

    tokens: float | None = None
    cost: float | None = None  # USD

    def less(self, calls: Iterable[Call]) -> "Allowance":
        used = Usage.of(calls)
        return Allowance(
            tokens=None if self.tokens is None else self.tokens - used.total_tokens,
            cost=None if self.cost is None else self.cost - (used.estimated_cost or 0),
        )

    def times(self, share: float) -> "Allowance":
        return Allowance(
            tokens=self.tokens and self.tokens * share, cost=self.cost and self.cost * share
        )

    @property
    def overdrawn(self) -> bool:
        return (self.tokens or 0) < 0 or (self.cost or 0) < 0


def summed(calls: Iterable[Call]) -> Call:
    """Return one call that weighs on a budget as all of these do."""
    used = Usage.of(calls)
    tokens = used.model_dump(include={"input_tokens", "cached_tokens", "output_tokens"})
    return Call(step="all", model="", cost=used.estimated_cost, **tokens)


def lost_calls_warning(lost: list[Call]) -> str:
    steps = ", ".join(dict.fromkeys(call.step for call in lost))
    return (
        f"Model calls that were cut off or made twice: {len(lost)} ({steps}). The provider may "
        f"bill {Usage.of(lost).total_tokens:,} tokens or more for them, beyond this report's usage."
    )

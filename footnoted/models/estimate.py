"""What a run is likely to cost, as it is told before the run spends."""

from footnoted.models.base import Model


class Estimate(Model):
    """A range, from short sources to long ones. Neither end is above the run's limits."""

    low_tokens: int
    high_tokens: int
    low_cost: float | None = None  # USD; None when a price is unknown
    high_cost: float | None = None
    rows: int | None = None  # the number of a table's rows that this is for
    max_tokens: int | None = None
    max_cost: float | None = None
    capped: bool = False  # A limit has lowered the range, so it may cut the run short.

    def __str__(self) -> str:
        rows = "" if self.rows is None else f" for {self.rows:,} row{'s' * (self.rows != 1)}"
        tokens = _span(f"{self.low_tokens:,}", f"{self.high_tokens:,}")
        cost = "price unknown"
        if self.low_cost is not None and self.high_cost is not None:
            cost = _span(_dollars(self.low_cost), _dollars(self.high_cost))
        return f"Estimate{rows}: {tokens} tokens, {cost}. {self._remark()}"

    def _remark(self) -> str:
        limits = [f"{self.max_tokens:,} tokens"] if self.max_tokens else []
        limits += [_dollars(self.max_cost)] if self.max_cost else []
        if not limits:
            return "Few or very short sources cost less."
        limit = " or ".join(limits)
        if self.capped:
            return f"The limit of {limit} may cut the run short."
        return f"That is within the limit of {limit}."


def _span(low: str, high: str) -> str:
    return f"about {high}" if low == high else f"{low} to {high}"


def _dollars(cost: float) -> str:
    whole, _, fraction = f"{cost:,.6f}".partition(".")
    return f"${whole}.{fraction.rstrip('0'):0<2}"

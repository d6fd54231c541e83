"""How a model is asked. Asking again is a new activity, so what went wrong travels here."""

from footnoted.models.base import Model


class Asking(Model):
    calls: int = 0  # paid for so far
    repair: str | None = None  # what was wrong with the last reply; a step gets one repair
    cap: int | None = None  # a larger one, for a model that spent its output on reasoning
    context: int | None = None  # a smaller one, after an overflow
    offenders: list[str] = []  # URLs of sources that the provider's content filter refuses
    suspects: list[str] = []  # withheld, to learn whether it is they

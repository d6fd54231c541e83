"""How a table's budget is dealt out to its rows, and which of their caveats it keeps."""

from collections.abc import Collection, Iterable, Sequence

from footnoted.models.caveat import Caveat
from footnoted.models.usage import Allowance

MOST_CAVEATS = 60


def row_allowance(
    left: Allowance, held: Collection[Allowance], enough: Allowance, places: int
) -> Allowance | None:
    """Return what the next row may spend, or None if it must wait for a row that is under way.

    Those rows may spend `held`. The rest is divided among up to `places` further rows, so that each
    has `enough`. With less than that, rows go one at a time, and each may spend all that is left.
    """
    free = {
        unit: amount - sum(getattr(each, unit) for each in held)
        for unit, amount in left.model_dump(exclude_none=True).items()
    }
    affordable = (free[unit] // least for unit, least in enough if least and unit in free)
    count = min([places, *affordable])
    if held and count < 1:
        return None
    return Allowance(**free).times(1 / max(count, 1))


def worth_keeping(kept: Sequence[Caveat], new: Iterable[Caveat]) -> list[Caveat]:
    """Past `MOST_CAVEATS`, only the first of each kind is kept, since kinds decide the outcome."""
    chosen = list(kept)
    for caveat in new:
        has_room = len(chosen) < MOST_CAVEATS or all(each.kind != caveat.kind for each in chosen)
        if has_room and caveat not in chosen:
            chosen.append(caveat)
    return chosen[len(kept) :]

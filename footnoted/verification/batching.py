"""How claims are shared among calls that run side by side."""

import math
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")

# The reply's length is the wait, while each further call repeats the instructions.
CLAIMS_PER_CALL = 16
REWRITES_PER_CALL = 4


def batches(claims: Sequence[T], most: int = CLAIMS_PER_CALL) -> list[list[T]]:
    """Of about equal size. Neighbours stay together, since they cite the same passages."""
    count, size = math.ceil(len(claims) / most), len(claims)
    return [list(claims[size * n // count : size * (n + 1) // count]) for n in range(count)]

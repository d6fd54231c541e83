"""How a table's budget is dealt out to its rows."""

import random

import pytest

from footnoted.models.caveat import Caveat
from footnoted.models.usage import Allowance, Call, summed
from workflows.rules.rows import MOST_CAVEATS, row_allowance, worth_keeping


def tokens(amount):
    return Allowance(tokens=amount)


@pytest.mark.parametrize(
    ("left", "held", "places", "expected"),
    [
        (Allowance(), [Allowance()], 1, Allowance()),
        (Allowance(), [Allowance()], 0, None),
        (tokens(1000), [], 4, tokens(250)),
        (tokens(1000), [tokens(400)], 3, tokens(200)),
        (tokens(250), [], 4, tokens(125)),
        (tokens(250), [tokens(200)], 3, None),
        (tokens(30), [], 4, tokens(30)),
        (Allowance(tokens=1000, cost=0.5), [], 4, Allowance(tokens=1000, cost=0.5)),
    ],
)
def test_a_row_gets_enough_or_all_that_is_left(left, held, places, expected):
    assert row_allowance(left, held, Allowance(tokens=100, cost=1), places) == expected


@pytest.mark.parametrize("seed", range(30))
def test_rows_never_hold_more_than_is_left_nor_a_sliver(seed):
    rng, held = random.Random(seed), []
    left, enough, slots = rng.uniform(1, 5000), rng.uniform(1, 400), rng.randint(1, 20)
    for _ in range(200):
        while share := row_allowance(tokens(left), held, tokens(enough), slots - len(held)):
            held.append(share)
            assert share.tokens >= enough - 1e-6 or held == [tokens(left)]
        assert 1 <= len(held) <= slots
        assert sum(each.tokens for each in held) <= left + 1e-6
        left -= held.pop(rng.randrange(len(held))).tokens * rng.random() / 4


def test_a_sum_of_calls_leaves_what_the_calls_leave():
    calls = [Call(step="a", model="m", input_tokens=n, output_tokens=1, cost=0.5) for n in (3, 4)]
    budget = Allowance(tokens=20, cost=2)
    assert budget.less([summed([summed(calls[:1]), *calls[1:]])]) == Allowance(tokens=11, cost=1)


def test_caveats_are_bounded_but_no_kind_is_lost():
    many = [Caveat(text=f"Note {n // 2}") for n in range(1000)]
    late = [Caveat(text=f"Search {n} failed", kind="search_failed") for n in range(3)]
    kept = worth_keeping([], many)
    assert kept == many[: 2 * MOST_CAVEATS : 2]
    assert worth_keeping(kept, [*many, *late]) == late[:1]

"""The second question that a model is asked before code overrules it."""

import random

import pytest

from footnoted.models.verification import Doubt, Judgement
from footnoted.verification.judges.doubts import BLANK, settles, with_blanks
from tests.verification.scripting import backed, calls, claims_asked, details, steps

FEES = {
    "fees": """# Harbour fees

| Berth | Summer | Winter |
|---|---|---|
| North quay | 410 euros | 265 euros |
| South quay | 380 euros | 240 euros |

Whoever moors a boat answers for any harm that it does."""
}
QUESTION = "What are the harbour fees for a berth?"
# The sentence is true, but its words lead code to the summer column.
MISLEADING = "The north quay in the off-summer costs 265 euros."


@pytest.mark.parametrize(
    ("blanks", "verdict"),
    [(["265 euros"], "supported"), (["410 euros"], "contradicted"), ([], "contradicted")],
    ids=["the same figure", "another figure", "a judge that only agrees"],
)
async def test_a_doubted_figure_stands_only_if_the_model_gives_it_unseen(
    checked_answer, rule, rewrite, world, blanks, verdict
):
    rule({"north quay": backed("North quay | 410 euros", blanks=blanks)})
    rewrite("")
    report = await checked_answer(f"{MISLEADING} {{North quay}}", QUESTION, FEES)
    first, second = (list(claims_asked(call).values()) for call in calls(world, "judge"))
    assert (first, second) == ([MISLEADING], [MISLEADING.replace("265 euros", BLANK)])
    assert [claim.verdict for claim in details(report)] == [verdict]
    assert ("mend" in steps(world)) is (verdict != "supported")


@pytest.mark.parametrize(
    ("restated", "verdict"),
    [("Whoever moors a boat answers for its harm.", "supported"), ("", "unconfirmed")],
)
async def test_a_paraphrase_stands_once_the_model_restates_it(
    checked_answer, rule, rewrite, restated, verdict
):
    rule({"Liability": backed("answers for any harm", restated=restated)})
    rewrite("")
    report = await checked_answer("Liability lies with the skipper. {moors}", QUESTION, FEES)
    assert [claim.verdict for claim in details(report)] == [verdict]


async def test_wrong_arithmetic_is_not_open_to_a_second_answer(checked_answer, rule, rewrite):
    rule({"Both": backed("North quay | 410 euros", kind="calculation", blanks=["890 euros"])})
    rewrite("")
    text = "Both berths cost 890 euros [= 410 + 380] in summer. {North quay}"
    report = await checked_answer(text, QUESTION, FEES)
    assert [claim.verdict for claim in details(report)] == ["unconfirmed"]


def is_settled(written, *blanks):
    ruled = Judgement(verdict="supported", confidence=0.9, judge="llm")
    return settles(Doubt(ruled=ruled, figures=[written]), blanks, "", [])


@pytest.mark.parametrize(
    ("written", "given", "same"),
    [
        ("$6.1B", "$6,087 million", True),
        ("1,816", "$1,816m", True),
        ("2025年5月15日", "2025-05-15", True),
        ("四", "四人", True),
        ("四", "十四人", False),
        ("$2.02 million", "$2.02 billion", False),
        ("36.6%", "37.2%", False),
    ],
)
def test_a_blank_may_be_filled_in_another_form(written, given, same):
    assert is_settled(written, given) is same


def test_a_blank_hides_its_figure_and_no_other():
    rng = random.Random(0)
    for _ in range(200):
        hidden, *others = map(str, rng.sample(range(1, 400), 4))
        shown = [*others, f"1{hidden}", f"{hidden}.5", f"3,{hidden:0>3}"]
        words = [*shown, hidden]
        rng.shuffle(words)
        left = with_blanks(" and ".join(words), [hidden]).split(" and ")
        assert sorted(left) == sorted([*shown, BLANK])
        assert not is_settled(hidden, *others)

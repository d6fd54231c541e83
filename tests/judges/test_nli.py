import pytest

from footnoted.verification.judges.base import Case
from footnoted.verification.judges.nli import NliJudge, Odds

SOURCE = "The old car ferry was bought by the city of Turku after a long public debate."
REWORDED = "After a long public debate, the city of {} bought the old car ferry."


@pytest.mark.parametrize(
    ("city", "entailment", "supported"),
    [("Turku", 0.3, True), ("Oslo", 0.3, False), ("Oslo", 0.95, True)],
)
async def test_overlap_helps_a_doubtful_model_only_where_the_rules_see_no_difference(
    city, entailment, supported
):
    judge = NliJudge(lambda pairs: [Odds(entailment, 0.01) for _ in pairs])
    (judgement,) = await judge.judge([Case.of_texts(REWORDED.format(city), SOURCE)])
    assert (judgement.judge, judgement.verdict == "supported") == ("nli", supported)

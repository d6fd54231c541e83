import random

import pytest

from footnoted.text.figures.matching import follows, holds
from footnoted.text.figures.parsing import figures


def one(text):
    (figure,) = figures(text)
    return figure


@pytest.mark.parametrize(
    "spellings",
    [
        ["1.2 billion", "12亿", "十二亿", "1,200,000,000", "1200 million", "1.2bn", "１２億"],
        ["$5m", "5 million dollars", "USD 5,000,000", "500万美元"],
        ["35,000", "3万5千", "三万五千", "3.5万", "thirty-five thousand", "35k", "35 000"],
        ["12.5%", "12.5 per cent", "百分之十二点五", "12,5 %"],
        ["105 people", "one hundred and five", "一百零五"],
        ["600 GW", "6亿千瓦", "0.6 terawatts"],
        ["March 5, 2023", "5 Mar. 2023", "2023-03-05", "2023年3月5日", "二〇二三年三月五日"],
        ["the 1960s", "20世纪60年代"],
        ["6 p.m.", "18:00", "18点"],
    ],
)
def test_spellings_of_one_figure_are_equal(spellings):
    assert len({one(spelling) for spelling in spellings}) == 1


def test_ranges_share_their_unit_and_scale():
    assert figures("3 to 5 million tonnes") == figures("3 million tonnes, 5 million tonnes")
    assert figures("10-15% in 2019–20") == figures("10%; 15%; 2019; 2020")


def test_words_and_footnotes_are_no_figures():
    assert figures("One may march first.[12] 四川的十分之类一样 [a](https://a.example/3)") == []


@pytest.mark.parametrize(
    ("source", "claimed", "held"),
    [
        ("1,187,000,000", "about 1.2 billion", True),
        ("1,187,000,000", "1.1 billion", False),
        ("1.4 billion", "1 billion", False),
        ("287", "about 300", True),
        ("287", "300", False),
        ("41.3%", "41%", True),
        ("3.11", "3.1", False),
        ("263,000", "over 260,000", True),
        ("less than 30%", "more than 30%", False),
        ("10 miles", "16 km", True),
        ("10 miles", "10 km", False),
        ("$5 million", "€5 million", False),
        ("5%", "5 percentage points", False),
        ("-5°C", "5°C", False),
        ("100 °C", "212 °F", True),
        ("5 March 2023", "March 2023", True),
        ("March 2023", "5 March 2023", False),
        ("1964", "the 1960s", True),
        ("01/02/2024", "January 2, 2024", True),
    ],
)
def test_rounding_and_conversion(source, claimed, held):
    assert holds(one(source), one(claimed)) is held


@pytest.mark.parametrize(
    ("claim", "true"),
    [
        ("grew by 25%", True),
        ("$10 million more", True),
        ("$90 million in total", True),
        ("1.25 times", True),
        ("a share of 80%", True),
        ("grew by 35%", False),
        ("cost $90 million", False),
    ],
)
def test_derived_figures(claim, true):
    assert follows(one(claim), claim, figures("from $40 million to $50 million")) is true


def test_a_random_figure_seldom_follows():
    rng = random.Random(0)
    passed = 0
    for _ in range(500):
        premises = figures("; ".join(f"{rng.randint(2, 999)} kg" for _ in range(rng.randint(2, 9))))
        claim = f"in total it rose by {rng.randint(2, 99)}{rng.choice(['%', ' kg', ' times'])}"
        passed += follows(one(claim), claim, premises)
    assert passed < 15

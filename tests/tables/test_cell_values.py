"""Typing a value, and what code checks before it enters a cell."""

import random

import pytest

from footnoted.evidence.passages import split
from footnoted.models.columns import Column
from footnoted.models.evidence import Document, Source
from footnoted.models.table import Cell
from footnoted.models.verdicts import SourcedQuote
from footnoted.tables.backing import is_stated, located, worked_out
from footnoted.tables.values import readings, with_bound, without_unit

REPORT = """# Results

(in thousands, except per share data)

| | 2023 | 2022 |
| --- | --- | --- |
| Sales & services | $1,692,713 | $1,430,669 |
| Operating result | (212,400) | 79,793 |
| Earnings per share | 1.25 | 0.43 |
| Dividends | — | 1,200 |
| Stores | 1,140 | 1,093 |

# Other

Churn was 3.4% in the year. The plant opened on 4 March 2021. It makes 1.2 GW and has 5,500 staff.

# 摘要

全年营业收入为123.45亿元。
"""
PASSAGES = split(Document(source=Source(url="file:///report.md"), text=REPORT))
SALES, RESULT = "Sales & services | $1,692,713", "Operating result | (212,400)"


def number(name="Figure", description=""):
    return Column(name=name, type="number", description=description)


def quoted(*words):
    quotes = located(words, "", [], PASSAGES)
    return quotes, [p for p in PASSAGES if p.id in {quote.passage_id for quote in quotes}]


@pytest.mark.parametrize(
    ("column", "written", "unit", "value", "text"),
    [
        (number(), "1692713000", "USD", 1692713000, "1,692,713,000 USD"),
        (number(), "$1.2 billion", "", 1200000000, "$1,200,000,000"),
        (number(), "1692.7", "USD millions", 1692700000, "1,692,700,000 USD"),
        (number("Sales ($m)"), "1692.7", "USD", 1692.7, "1,692.7 million USD"),
        (number("Sales", "in USD bn"), "1,690", "million USD", 1.69, "1.690 billion USD"),
        (number("Sales", "in full, not in millions"), "5000", "EUR", 5000, "5,000 EUR"),
        (number("Cases per million"), "12", "", 12, "12"),
        (number("营业收入（亿元）"), "1234500万元", "", 123.45, "123.4500亿元"),
        (number("Margin (%)"), "(8.8)", "", -8.8, "-8.8%"),
        (number("Margin", "of sales in millions"), "−7.40 percent", "", -7.4, "-7.40%"),
        (number(), "1.5e9", "", 1500000000, "1,500,000,000"),
        (Column(name="Founded", type="integer"), "1997", "", 1997, "1997"),
        (Column(name="Open", type="boolean"), "False", "", False, "no"),
        (Column(name="Opened", type="date"), "March 4, 2021", "", "2021-03-04", "2021-03-04"),
        (Column(name="Opened", type="date"), "2021年3月", "", "2021-03", "2021-03"),
        (Column(name="Kind", choices=["Trial", "Survey"]), " trial", "", "Trial", "Trial"),
        (Column(name="Sites", type="list"), ["a", " b ", "a", ""], "", ["a", "b"], "a; b"),
    ],
)
def test_a_value_takes_its_columns_type_and_unit(column, written, unit, value, text):
    typed = readings(column, written, unit)[0]
    assert (typed.value, type(typed.value), typed.text) == (value, type(value), text)


@pytest.mark.parametrize(
    ("type", "written"),
    [
        ("number", "3 to 5"),
        ("number", "unknown"),
        ("number", "1e999"),
        ("integer", "2.5"),
        ("boolean", "perhaps"),
        ("date", "2021-02-30"),
        ("date", "the 1990s"),
        ("text", "Review"),
        ("list", "Trial; Review"),
    ],
)
def test_what_is_not_of_the_type_has_no_reading(type, written):
    assert readings(Column(name="A", type=type, choices=["Trial"]), written) == []


def test_only_a_unit_is_dropped_from_a_name():
    names = ["Sales (USD millions)", "Margin (%)", "收入（亿元）", "Sales (2022)", "Sales (Europe)"]
    assert list(map(without_unit, names)) == ["Sales", "Margin", "收入", *names[3:]]


def test_a_quote_comes_back_in_the_sources_characters_or_not_at_all():
    quotes, _ = quoted("Sales &amp; services   1,692,713", "churn was 3.4%", "Churn was 2.4%")
    assert [quote.text for quote in quotes] == [
        "| Sales & services | $1,692,713 | $1,430,669 |",
        "Churn was 3.4% in the year.",
    ]


@pytest.mark.parametrize(
    ("column", "written", "unit", "words", "follows"),
    [
        (number(), "1692713000", "USD", SALES, True),
        (number(), "1693000000", "USD", SALES, True),
        (number("Sales (USD billions)"), "1.7", "USD billions", SALES, True),
        (number("Sales (USD millions)"), "1692713000", "USD", SALES, True),
        (number(), "-212400000", "USD", RESULT, True),
        (number(), "1.25", "USD", "Earnings per share | 1.25", True),
        (number(), "1140", "", "Stores | 1,140", True),
        (number(), "0", "USD", "Dividends | — | 1,200", True),
        (number(), "3.4", "%", "Churn was 3.4%", True),
        (number(), "1200", "MW", "It makes 1.2 GW", True),
        (number("收入（万元）"), "1234500", "万元", "营业收入为123.45亿元", True),
        (Column(name="Opened", type="date"), "2021-03-04", "", "The plant opened", True),
        (Column(name="Sales"), "$1.69 billion", "", SALES, True),
        (Column(name="Sales"), "$1.96 billion", "", SALES, False),
        (number(), "1692713", "USD", SALES, False),
        (number("Sales (USD millions)"), "1692713", "USD millions", SALES, False),
        (number(), "1692813000", "USD", SALES, False),
        (number(), "1692713000", "USD", RESULT, False),
        (number(), "0", "USD", SALES, False),
        (number(), "34", "%", "Churn was 3.4%", False),
        (number(), "5500000", "", "has 5,500 staff", False),
        (number(), "1.2", "MW", "It makes 1.2 GW", False),
        (number(), "12345000000", "USD", "营业收入为123.45亿元", False),
        (Column(name="Opened", type="date"), "2021-04-03", "", "The plant opened", False),
    ],
)
def test_a_figure_must_follow_from_its_quote(column, written, unit, words, follows):
    quotes, cited = quoted(words)
    assert quotes
    meant = readings(column, written, unit)
    assert any(is_stated(typed, quotes, cited) for typed in meant) == follows


@pytest.mark.parametrize(
    ("written", "unit", "expression", "stands"),
    [
        ("-12.5", "%", "-212400 / 1692713 * 100", True),
        ("18.32", "%", "(1692713 - 1430669) / 1430669", True),
        ("3123382000", "USD", "1692713 + 1430669", True),
        ("3123382", "USD", "1692713 + 1430669", False),
        ("12.5", "%", "-212400 / 1692713 * 100", False),
        ("-13.5", "%", "-212400 / 1692713 * 100", False),
        ("18.3", "%", "(1692713 - 1431000.5) / 1431000.5", False),
        ("1200", "", "12 * 100 + 0", False),
        ("7", "", "__import__('os')", False),
    ],
)
def test_a_calculation_must_give_its_value_from_quoted_figures(written, unit, expression, stands):
    typed = readings(number(), written, unit)[0]
    assert bool(worked_out(typed, expression, *quoted(SALES, RESULT), "")) == stands


def test_any_figure_follows_at_any_scale_and_no_neighbour_does():
    rng = random.Random(7)
    scales = {"": 1, "thousands": 1e3, "millions": 1e6, "billions": 1e9}
    for _ in range(150):
        face, stated = rng.randrange(10_001, 999_999), rng.choice(["thousands", "millions"])
        wanted = rng.choice(list(scales))
        text = f"(in {stated})\n\n| | 2023 |\n| --- | --- |\n| Net sales | {face:,} |"
        cited = split(Document(source=Source(url=""), text=text))
        quotes = located([f"Net sales {face:,}"], "", cited, [])
        column = number("Sales", f"USD {wanted}")
        for given, follows in ((face, True), (face * 1.03 + 1, False)):
            value = given * scales[stated] / scales[wanted]
            typed = readings(column, f"{value:.6f}".rstrip("0").rstrip("."), f"USD {wanted}")[0]
            assert typed.value == pytest.approx(value, rel=1e-3)
            assert is_stated(typed, quotes, cited) == follows, (text, typed)


@pytest.mark.parametrize(
    ("written", "quote", "text"),
    [
        ("90000", "We employed more than 90,000 people in 12 countries.", "≥90,000"),
        ("12", "We employed more than 90,000 people in 12 countries.", "12"),
        ("$1.2 billion", "Sales were about $1.2 billion.", "≈$1,200,000,000"),
        ("500", "员工不足500人。", "≤500"),
        ("500", "It has 500 staff, and over 500 suppliers.", "500"),
    ],
)
def test_a_figure_that_its_source_only_bounds_is_shown_so(written, quote, text):
    typed = readings(number(), written)[0]
    quotes = [SourcedQuote(text=quote, passage_id="", url="")]
    cell = with_bound(Cell(value=typed.value, text=typed.text, quotes=quotes), number())
    assert (cell.value, cell.text) == (typed.value, text)


@pytest.mark.parametrize(
    ("name", "bound"), [("罚款", "under"), ("最高罚款", None), ("Max fine", None)]
)
def test_a_limit_is_exact_in_a_column_that_asks_for_it(name, bound):
    quotes = [SourcedQuote(text="处500元以下罚款。", passage_id="", url="")]
    assert with_bound(Cell(value=500, text="500", quotes=quotes), Column(name=name)).bound == bound

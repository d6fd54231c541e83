"""Cells with no model. All documents here are model-written."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footnoted.evidence.passages import split
from footnoted.models.columns import Column, Row, TableSpec
from footnoted.models.evidence import Document, Source
from footnoted.tables.extractive import extract_cells
from footnoted.tables.given_columns import parse_column
from footnoted.text.outline import passage_of
from tests.support.research import job_for

JOB = job_for("Companies")
FINANCE = "head of finance"


def cell_of(text, column, row="Acme", *, source=None, language="en", **card):
    """`column` is a name, or a name and a type as in "revenue:number"."""
    if isinstance(column, str):
        name, _, type = column.partition(":")
        column = Column(name=name, type=type or "text")
    title = text.partition("\n")[0][2:] if text.startswith("# ") else "Notes"
    document = Document(source=Source(url="file:///a.md", title=title, **card), text=text)
    passages = [*split(document), passage_of(document.card(), 0, len(document.source.card))]
    job = JOB.model_copy(update={"table": TableSpec(columns=[column]), "language": language})
    cell = extract_cells(job, Row(name=row, source=source), passages)[column.name]
    by_id = {passage.id: passage for passage in passages}
    assert all(quote.text in by_id[quote.passage_id].text for quote in cell.quotes)
    if cell.value is None:
        assert (cell.empty, cell.verdict, cell.quotes) == ("not_found", None, [])
    else:
        assert (cell.empty, cell.verdict, cell.judge) == (None, "supported", "rules")
        assert cell.quotes
    assert cell.reason
    return cell


@pytest.mark.parametrize(
    ("text", "column", "value"),
    [
        ("Acme had revenue of $5.2 million in 2023.", "revenue", "$5.2 million"),
        ("Acme's revenue was about €3bn, up 4%.", "revenue", "about €3bn"),
        ("In 2023, Acme reported total sales of 48 million euros.", "revenue", "48 million euros"),
        ("Acme, a pump maker in Leeds, posted revenue of $5m.", "revenue", "$5m"),
        ("Acme, which bought Borealis, had revenue of $5m.", "revenue", "$5m"),
        ("Revenue at Acme rose 12% to $5m last year.", "revenue", "$5m"),
        ("Acme generated $5m in revenue.", "revenue", "$5m"),
        ("Acme Ltd. (ACM) had revenue of $5m.", "revenue", "$5m"),
        ("Borealis had revenue of $3m, while Acme had revenue of $5m.", "revenue", "$5m"),
        ("Borealis had revenue of $3m and Acme $5m.", "revenue", "$5m"),
        ("Revenue was $3m at Borealis and $5m at Acme.", "revenue", "$5m"),
        ("Acme's revenue was $5m in 2023, up from $4m in 2022.", "revenue 2022", "$4m"),
        ("Acme makes pumps. Its revenue\nwas **$5m**.", "revenue", "$5m"),
        ("# Acme\n\nThe company's annual revenue is $5m.", "revenue", "$5m"),
        ("## Borealis\n\nRevenue was $3m.\n\n## Acme\n\nRevenue was $5m.", "revenue", "$5m"),
        ("Acme has an operating margin of 12%.", "margin", "operating margin of 12%"),
        ("Acme's head of finance is Dana Whitfield.", FINANCE, "Dana Whitfield"),
        ("The head of finance at Acme is Dr. Dana J. Roe.", FINANCE, "Dr. Dana J. Roe"),
        ("Dana Whitfield is Acme's chief financial officer.", FINANCE, "Dana Whitfield"),
        ("Dana Roe has been head of finance at Acme since 2020.", "headOfFinance", "Dana Roe"),
        ("Acme grew. Its CFO, Dana Roe, joined in 2020.", "head_of_finance", "Dana Roe"),
        ("Costs fell, said Dana Roe, Acme's finance director.", FINANCE, "Dana Roe"),
        ("# Acme\n\nDana Roe is the head of finance.", FINANCE, "Dana Roe"),
        ("Acme named Dana Roe as its head of finance.", FINANCE, "Dana Roe"),
        ("Acme's current CFO is Dana Roe.", FINANCE, "Dana Roe"),
        ("# Acme\n\nThe plant opened. The firm has 40 staff.", "employees", "40"),
        ("Acme was founded in 1998 by Jo Roe.", "founded", "1998"),
        ("Acme was founded by Jo Roe and Al Poe in 1998.", "founder", "Jo Roe and Al Poe"),
        ("Acme was founded by Jo Roe and Al Poe in 1998.", "year founded", "1998"),
        ("Founded in 1998, Acme makes pumps.", "founded", "1998"),
        ("Acme is a pump maker founded in Leeds in 1998.", "founded", "1998"),
        ("Borealis was founded in 2005 and Acme in 1998.", "founded", "1998"),
        ("Borealis bought Acme, which was founded in 1998.", "founded", "1998"),
        ("Acme Robotics was founded in 1998.", "founded", "1998"),
        ("Acme is headquartered in Leeds, England.", "headquarters", "Leeds, England"),
        ("Acme was founded in 1998 and employs 1,200 people.", "employees", "1,200 people"),
        ("Acme's method is a randomised trial.", "method", "a randomised trial"),
        ("Acme had revenue of $5.2 million.", "revenue:number", 5_200_000),
        ("Acme had revenue of $5.2 billion.", "revenue (USD millions):number", 5200),
        ("Acme has 1,200 employees and 3 plants.", "number of employees:integer", 1200),
        ("Acme was founded on 3 March 1998.", "founded:date", "1998-03-03"),
        ("Acme was founded in 1998.", "founded:integer", 1998),
        ("Acme is profitable.", "profitable:boolean", True),
        ("Acme is not yet profitable.", "profitable:boolean", False),
        ("Acme does not offer a free plan.", "free plan:boolean", False),
        ("Acme's products are Pump, Valve and Hose.", "products:list", ["Pump", "Valve", "Hose"]),
    ],
)
def test_a_plain_sentence_gives_its_value(text, column, value):
    assert cell_of(text, column).value == value


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("Acme makes pumps. Borealis had revenue of $3m.", "revenue"),
        ("Acme makes pumps. Borealis makes valves. Its revenue was $3m.", "revenue"),
        ("# Acme\n\nIts main rival is Borealis. It had revenue of $3m.", "revenue"),
        ("# Acme\n\nRevenue was $3m at Borealis.", "revenue"),
        ("# Acme\n\nThe market had revenue of $3bn.", "revenue"),
        ("# Acme\n\n## Competitors\n\n### Borealis\n\nRevenue: $3m", "revenue"),
        ("# Acme and Borealis\n\nRevenue was $8m.", "revenue"),
        ("Acme's rival Borealis had revenue of $3m.", "revenue"),
        ("Borealis, a supplier to Acme, had revenue of $3m.", "revenue"),
        ("Borealis, which bought Acme, had revenue of $3m.", "revenue"),
        ("Borealis bought Acme, which makes pumps, and had revenue of $3m.", "revenue"),
        ("Unlike Acme, Borealis had revenue of $3m.", "revenue"),
        ("Acme bought a firm with revenue of $3m.", "revenue"),
        ("Acme's plant opened in 2001 and employs 200 people.", "employees"),
        ("Borealis and Acme had revenue of $8m.", "revenue"),
        ("Acme and Borealis had revenue of $5m and $3m respectively.", "revenue"),
        ("Acme makes pumps. Acme Europe had revenue of $1m.", "revenue"),
        ("Acme's revenue team moved to Leeds in 2020.", "revenue"),
        ("Acme's revenue growth was 12%.", "revenue"),
        ("Acme's revenue rose 12%.", "revenue"),
        ("Acme's revenue was $2m higher than in 2022.", "revenue"),
        ("Acme's deferred revenue was $1m.", "revenue"),
        ("Acme's revenue was discussed in March.", "revenue"),
        ("Acme does not disclose its revenue.", "revenue"),
        ("Acme expects revenue of $9m.", "revenue"),
        ("Acme's revenue was not $9m.", "revenue"),
        ("Acme's revenue was ~~$9m~~.", "revenue"),
        ("Acme had revenue of $4m in 2022.", "revenue 2023"),
        ("Acme had revenue of $1m in Q4 2023.", "revenue 2023"),
        ("Acme had revenue of $1m in Europe.", "revenue:number"),
        ("Acme had revenue of $4m to $5m.", "revenue:number"),
        ("Acme had revenue of €5m.", "revenue (USD):number"),
        ("Acme has more than 200 employees.", "employees:integer"),
        ("Acme has 20 temporary employees.", "employees:integer"),
        ("The Acme pump factory has 40 employees.", "employees"),
        ("The Acme factory opened in 2001. It has 40 employees.", "employees"),
        ("Owner: Acme\nEmployees: 40", "employees"),
        ("Acme laid off 200 employees.", "employees"),
        ("The head of Acme spoke about finance.", FINANCE),
        ("Acme's former head of finance is Bo Poe.", FINANCE),
        ("# Acme\n\nBo Poe is head of finance at Borealis.", FINANCE),
        ("Bo Poe was Acme's head of finance until 2019.", FINANCE),
        ("Acme founded a charity in 2015.", "founded"),
        ("Acme found in 2015 that pumps leak.", "founded"),
        ("Acme bought Borealis, a valve maker founded in 2005.", "founded"),
        ("Acme hopes to be profitable.", "profitable:boolean"),
        ("Acme is profitable only in Europe.", "profitable:boolean"),
        ("# Acme\n\nFounded: 03/04/1998", "founded:date"),
        ("# Acme\n\nRevenue: n/a", "revenue"),
        ("# Acme\n\nTotal current assets: $2m", "total assets"),
        ("Acme's current assets were $2m.", "assets"),
        ("Acme employs 20 temporary workers.", "employees:integer"),
        ("Acme's Employee Stock Plan, as amended, is open.", "employees"),
        ("# Acme\n\nThe plant opened in 2001. It employs 200 people.", "employees"),
        ("# Acme\n\nCost of revenue: $2m", "revenue"),
        ("# Acme\n\n| | Borealis |\n|-|-|\n| Revenue | $3m |", "revenue"),
        ("| Plant | Owner | Staff |\n|-|-|-|\n| Redwick | Acme | 40 |", "staff"),
    ],
)
def test_what_is_about_something_else_gives_no_value(text, column):
    assert cell_of(text, column).value is None


DOWN = """| Company | Revenue ($m) | Founded |
|-|-|-|
| Borealis | 3 | 2005 |
| Acme Inc. | 5.2 | 1998 |"""
FARM = "# Wind at Brannock\n\nThe Brannock wind farm has 64 turbines with a total capacity of 9 MW."
ACROSS = "| | Borealis | Acme |\n|-|-|-|\n| Revenue | $3m | $5m |\n| Listed | Yes | No |"
YEARS = "# Acme\n\n(in millions)\n\n| | FY2023 | FY2022 |\n|-|-|-|\n| Total revenue | $52 | $47 |"


@pytest.mark.parametrize(
    ("text", "column", "row", "value"),
    [
        ("# Acme\n\n- **Founded:** 1998\n- **CFO:** Dana Roe", FINANCE, "Acme", "Dana Roe"),
        ("Name: Borealis\nStaff: 9\n\nName: Acme\nStaff: 40", "staff", "Acme", "40"),
        ("Account: Acme\nStaff: 40\n\nAccount: Borealis\nStaff: 9", "staff", "Acme", "40"),
        ("**Acme**\n\nStaff: 40\n\n**Borealis**\n\nStaff: 9", "staff", "Acme", "40"),
        ("Revenue:\n\n- Borealis: $3m\n- Acme: $5m", "revenue", "Acme", "$5m"),
        ("- Borealis: founded in 2005\n- Acme: founded in 1998", "founded", "Acme", "1998"),
        (FARM, "turbines:integer", "Brannock", 64),
        (FARM, "capacity:number", "Brannock", 9),
        (DOWN, "founded", "Acme", "1998"),
        (DOWN, "revenue:number", "acme", 5_200_000),
        (ACROSS, "revenue", "Acme", "$5m"),
        (ACROSS, "listed:boolean", "Acme", False),
        (YEARS, "revenue 2022:number", "Acme", 47_000_000),
        (YEARS, "revenue:number", "Acme 2023", 52_000_000),
        (YEARS, "revenue:number", "2022", 47_000_000),
        (
            "# Acme\n\n| Year | Staff |\n|-|-|\n| 2022 | 30 |\n| 2023 | 40 |",
            "staff 2022",
            "Acme",
            "30",
        ),
        ("| Plant | Staff |\n|-|-|\n| Plant 12 | 9 |\n| Plant 1 | 40 |", "staff", "Plant 1", "40"),
    ],
)
def test_a_labelled_line_or_a_table_gives_its_value(text, column, row, value):
    assert cell_of(text, column, row).value == value


def under(heading, value, above=""):
    return f"{above}\n\n| Company | {heading} |\n|-|-|\n| Acme | {value} |"


@pytest.mark.parametrize(
    ("text", "column", "value"),
    [
        ("Acme has a capacity of 1.2 GW.", "capacity:number:in megawatts", None),
        ("Acme has a capacity of 18 MW.", "capacity:number:in megawatts", 18),
        ("Acme had revenue of €5m.", "revenue:number:in millions of US dollars", None),
        ("Acme had revenue of €5m.", "revenue:number:for one year", 5_000_000),
        ("Acme had revenue of CHF 5m.", "revenue:number", 5_000_000),
        ("Acme had revenue of $5m.", "revenue_millions:number", 5),
        (under("装机容量", "120万千瓦"), "装机容量:number:单位：兆瓦", None),
        (under("装机容量", "120万千瓦"), "装机容量（万千瓦）:number", 120),
        ("Acme had revenue of C$5m.", "revenue (USD):number", None),
        (under("Users", "2,600,000"), "users:integer:in millions", 3),
        (under("Users", "400,000"), "users:integer:in millions", None),
        (under("Series B", "$5,000"), "Series B:number", 5000),
        (under("Cases per million", "12"), "cases per million:number", 12),
        (under("Capacity GW", "1.2"), "capacity (MW):number", None),
        (under("Revenue, $m", "5.2"), "revenue:number", 5_200_000),
        (under("Revenue (2023, CHF m)", "5.2"), "revenue:number", 5_200_000),
        (under("revenue_usd_m", "5.2"), "revenue:number", 5_200_000),
        (under("Revenue", "5 (millions)"), "revenue:number", 5_000_000),
        (under("Revenue", "about $5m (audited)"), "revenue:number", 5_000_000),
        (under("Revenue", "$5m (forecast)"), "revenue:number", None),
        (under("Revenue", "down 12%"), "revenue:number", None),
        (under("Revenue", "not disclosed in 2023"), "revenue:number", None),
        (under("Profit", "$5m loss"), "profit:number", None),
        (under("净利润", "亏损3亿元"), "净利润:number", None),
        (under("Founded", "March 1998"), "founded:integer", 1998),
        (under("Opened", "planned for 2030"), "opened:date", None),
        (under("Earnings per share", "$1.25", "(in millions)"), "earnings per share:number", 1.25),
        (under("Gross margin", "$52", "(in millions)"), "gross margin:number", 52_000_000),
        (under("Tax rate", "21%", "(in millions)"), "tax rate:number", 21),
        (under("Employees", "40", "(in millions)"), "employees:integer", None),
        (under("Employees (thousands)", "40"), "employees:integer", 40_000),
    ],
)
def test_a_typed_value_is_what_its_source_means_or_is_left_empty(text, column, value):
    assert cell_of(text, parse_column(column)).value == value


STARS = "星河科技成立于2010年，总部位于杭州，2023年实现营业收入12.5亿元。"
STARS += "公司现有员工1200人，财务负责人是李明。"


@pytest.mark.parametrize(
    ("text", "column", "value"),
    [
        (STARS, "成立时间", "2010年"),
        (STARS, "总部", "杭州"),
        (STARS, "营收", "12.5亿元"),
        (STARS, "2023年营收:number", 1_250_000_000),
        (STARS, "2022年营收", None),
        (STARS, "员工人数:integer", 1200),
        (STARS, "财务负责人", "李明"),
        ("李明担任星河科技的财务负责人。", "财务负责人", "李明"),
        ("星河科技于2010年在杭州成立。", "成立年份:integer", 2010),
        ("# 星河科技\n\n- 财务负责人：李明\n- 员工：1200人", "财务负责人", "李明"),
        ("| 公司 | 营收（亿元） |\n|-|-|\n| 星河科技 | 12.5 |", "营收:number", 1_250_000_000),
        ("北辰电子营收为3亿元，星河科技营收为12亿元。", "营收", "12亿元"),
        ("星河科技尚未上市。", "是否上市:boolean", False),
        ("星河科技成立于2010年，北辰电子成立于2005年，营收为3亿元。", "营收", None),
        ("星河科技收购了北辰电子，其营收为3亿元。", "营收", None),
        ("星河科技的子公司营收为3亿元。", "营收", None),
        ("星河科技营收增长12%。", "营收", None),
        ("星河科技预计明年营收为20亿元。", "营收", None),
    ],
)
def test_chinese(text, column, value):
    cell = cell_of(text, column, "星河科技", language="zh")
    assert cell.value == value
    assert not cell.reason.isascii()


def test_the_quote_is_the_whole_sentence_or_line_as_it_is_written():
    sentence = "Borealis had revenue of $3m, while [Acme](https://a.example) had\nrevenue of $5m."
    cell = cell_of(f"Pumps sell well. {sentence} Valves do not.", "revenue")
    assert [quote.text for quote in cell.quotes] == [sentence]
    assert "No model read it" in cell.reason
    cell = cell_of(DOWN, "revenue")
    assert (cell.text, cell.unit) == ("5.2 ($m)", "$m")
    assert cell.quotes[0].text == "| Acme Inc. | 5.2 | 1998 |"


def test_of_several_periods_a_text_shows_the_latest_and_a_number_asks_for_one():
    assert cell_of(YEARS, "revenue").text == "$52 (in millions, 2023)"
    assert "“revenue 2023”" in cell_of(YEARS, "revenue:number").reason
    by_file = cell_of(YEARS, "revenue:number", "acme_2022.md", source="/acme_2022.md")
    assert by_file.value == 47_000_000


def test_rival_values_leave_the_cell_empty_but_a_rounded_one_does_not():
    cell = cell_of("Acme was founded in 1998.\n\nAcme was founded in 2001.", "founded")
    assert cell.value is None
    assert len(cell.conflicting) == 2
    both = "Acme's revenue was $5.24 million.\n\nAcme had revenue of $5.2m."
    assert cell_of(both, "revenue").value == "$5.24 million"


def test_a_choice_is_taken_only_where_it_is_stated():
    column = Column(name="ownership", choices=["Public", "Private"])
    assert cell_of("Acme is a private company.", column).value == "Private"
    assert cell_of("# Acme\n\nOwnership: public", column).value == "Public"
    for text in ("Acme is not a public company.", "Acme is a public relations firm."):
        assert cell_of(text, column).value is None


def test_a_row_with_a_source_takes_its_card_and_its_sections():
    text = (
        "# Seals and turbines\n\n## Method\n\nWe tagged seals. It took a year.\n\nSample size: 48"
    )
    card = {"source": "/a.md", "authors": ["Jo Roe"], "published": "2021-05-04"}
    expected = {
        "title": "Seals and turbines",
        "author": "Jo Roe",
        "date:date": "2021-05-04",
        "method": "We tagged seals.",
        "sample size:integer": 48,
        "result": None,
    }
    assert {name: cell_of(text, name, "a.md", **card).value for name in expected} == expected


WORDS = [
    *("Acme", "Borealis", "revenue", "founded", "was", "had", "of", "in", "its", "and", "which"),
    *(
        "$5m",
        "1998",
        "not",
        "营收",
        "为",
        *",.:()|\n，。",
        "\n\n# ",
        "\n|-|-|\n",
        "\ue000",
        "\ue001",
    ),
]


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(
    st.lists(st.sampled_from(WORDS), max_size=25).map(" ".join),
    st.sampled_from(["revenue", "revenue:number", "founded:date", "营收", "revenue:boolean"]),
)
def test_any_text_gives_a_verbatim_quote_or_an_empty_cell(text, column):
    cell = cell_of(text, column)
    assert cell.value is None or "Acme" in text

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footnoted.verification.judges.arithmetic.calculation import recompute, shown_working
from tests.support.research import passage_of

ACCOUNTS = passage_of(
    """(In millions, except per share amounts)

| | 2024 | 2023 |
|---|---|---|
| Net sales | $ 14,310 | $ 15,387 |
| EBITDA | 2,018 | 2,240 |
| Interest expense | (269) | (212) |
| Total debt | 6,057 | 5,480 |
| Cash | 843 | 910 |
| Earnings per share | 4.15 | 3.45 |
| Gross margin (%) | 31.4 | 32.9 |
"""
)
TERMS = passage_of(
    "Leverage may not exceed 3.5x. The $1.25 billion facility bears SOFR plus 175 basis points, "
    "and SOFR was 4.3%. It was signed on November 15, 2024. Storage costs $0.023 per GB. "
    "Notice is due within 45 days. A node holds 26 TB, and a shard 500 GB."
)
LAW = passage_of(
    "利率不得超过一年期贷款市场报价利率的四倍。当时的报价利率为3.45%。保证期间为六个月。"
    "迟延履行的，按日万分之一点七五计息。诉讼时效期间为三年。"
)
QUESTION = (
    "Our 35 TB cluster keeps 6 copies. What if EBITDA falls 10% by 2025-04-21? We would lend "
    "$250,000 at 6.5% for 30 years. "
    "我于2023年3月1日借出96万元，月息2分，2024年3月1日到期，已还15万元。"
)


def check(claim, *expressions, earlier=()):
    return recompute(claim, expressions, [ACCOUNTS, TERMS, LAW], QUESTION, earlier)


@pytest.mark.parametrize(
    ("claim", "expressions", "result"),
    [
        ("Leverage is 3.0x, below the 3.5x limit.", "6057 / 2018", "3.0x"),
        ("Leverage is about three times EBITDA.", "$6,057m ÷ $2,018m", "three times"),
        ("Leverage stays below 3.5x.", "6057 / 2018", ""),
        ("Debt of 6,057 dwarfs EBITDA of 2,018.", "6057 / 2018", ""),
        ("Net debt is $5.21 billion.", "6,057 − 843", "$5.21 billion"),
        ("Net debt is $5,214 million.", "6057 debt - 843 cash = 5214", "$5,214 million"),
        ("Net debt is $5.2bn.", "6.057 - 0.843", "$5.2bn"),
        ("Net debt is $5.2 billion.", "6057 million - 843 million", "$5.2 billion"),
        ("净债务为52.14亿美元。", "（6057－843）", "52.14亿美元"),
        ("Sales fell 7.0% in 2024.", "(14310 - 15387) / 15387", "7.0%"),
        ("Sales fell 7%.", "14310 / 15387", "7%"),
        ("The margin is 14.1%.", "2018 / 14310 * 100", "14.1%"),
        ("The margin is 14.1%.", "2018 / 14310 × 100%", "14.1%"),
        ("The margin lost 150 bp.", "31.4 - 32.9", "150 bp"),
        ("The margin lost 1.5 percentage points.", "32.9% - 31.4%", "1.5 percentage points"),
        ("Earnings rose 70 cents a share.", "4.15 - 3.45", "70 cents"),
        ("Cover is 7.5 times.", "2018 / abs(-269)", "7.5 times"),
        ("Leverage would be 3.33x.", "6057 / (2018 * 0.9)", "3.33x"),
        ("Leverage would be 3.3x.", "2018 * (1 - 10%); 6057 / 1816", "3.3x"),
        ("Headroom is roughly $1 billion.", "3.5x * 2018 - 6057", "$1 billion"),
        ("EBITDA could fall 14% first.", "1 - 6057 / 3.5 / 2018", "14%"),
        ("The rate is 6.05%.", "4.3% + 175 bps", "6.05%"),
        ("The rate is 6.05%.", "4.3 + 1.75", "6.05%"),
        ("Interest is $75.6 million.", "1.25 * (0.043 + 0.0175)", "$75.6 million"),
        ("Interest is $75.6 million.", "1250 * (4.3% + 1.75%)", "$75.6 million"),
        ("Liquidity is $2.09 billion.", "843 + 1250", "$2.09 billion"),
        ("Liquidity is over $2 billion.", "$843 million + $1.25 billion", "$2 billion"),
        ("You pay $1,580.17.", "250000 * (6.5%/12) / (1 - (1 + 6.5%/12)^-360)", "$1,580.17"),
        ("It grows to about $302,000.", "250,000 * 1.065**3", "$302,000"),
        ("The lesser is 843.", "min(843,910)", "843"),
        ("You need 210 TB.", "35 TB x 6 copies", "210 TB"),
        ("You need 9 nodes.", "35 * 6 / 26", "9"),
        ("Six shards take 3 TB.", "500 * 6", "3 TB"),
        ("That is 70 shards.", "35 TB / 500 GB", "70"),
        ("It costs $805 a month.", "35 * 1000 * $0.023/GB", "$805"),
        ("It costs $805 a month.", "35 TB * 0.023", "$805"),
        ("That is 157 days.", "days(2024-11-15, 2025-04-21)", "157 days"),
        ("That is five months.", "months(November 15, 2024, 2025-04-21)", "five months"),
        ("Give notice by 30 December 2024.", "2024-11-15 + 45 days", "30 December 2024"),
        ("上限为13.8%。", "3.45% * 4", "13.8%"),
        ("年利率为24%。", "2% * 12", "24%"),
        ("利息为13.28万元。", "3.45%×四倍; 96万元×13.8%×366/365", "13.28万元"),
        ("利息为132,843元。", "960000*3.45%*4*days(2023-03-01,2024-03-01)/365", "132,843元"),
        ("尚欠81万元。", "96 - 15", "81万元"),
        ("尚欠810,000元。", "96 - 15", "810,000元"),
        ("每日加付168元。", "96万 × 0.0175%", "168元"),
        ("每日加付168元。", "960000 × 万分之1.75", "168元"),
        ("距今已有2年。", "2025 - 2023", "2年"),
        ("保证期间至2024年9月1日。", "2024年3月1日 + 六个月", "2024年9月1日"),
        ("时效至2027年3月1日届满。", "2024-03-01 + 3 years", "2027年3月1日"),
    ],
)
def test_right_arithmetic_stands(claim, expressions, result):
    checked = check(claim, *expressions.split("; "))
    assert checked.problem is None
    assert checked.working[-1].result == result


@pytest.mark.parametrize(
    ("claim", "expression", "said"),
    [
        ("Leverage is 3.4x, below the 3.5x limit.", "6057 / 2018", "gives 3.001x, not 3.4x"),
        ("Leverage is above 3.5x.", "6057 / 2018", "not 3.5x"),
        ("You need 210 GB.", "35 TB × 6", "gives 210,000 GB, not 210 GB"),
        ("You need 210 GB.", "35 * 6", "not 210 GB"),
        ("You need 210 GB.", "35 GB * 6", "35 GB, in"),
        ("Net debt is $5,214 billion.", "6057 - 843", "not $5,214 billion"),
        ("Net debt is $5,215 million.", "6057 - 843", "gives $5,214 million"),
        ("The margin is 0.14%.", "2018 / 14310", "gives 14.1%"),
        ("Leverage is 3.2x.", "6457 / 2018", "6457, in"),
        ("Leverage would be 3.75x.", "6057 / (2018 * 0.8)", "0.8, in"),
        ("That is 158 days.", "days(2024-11-15, 2025-04-21)", "gives 157 days"),
        ("That is 150 days.", "days(2024-11-22, 2025-04-21)", "2024-11-22, in"),
        ("Give notice by 29 December 2024.", "2024-11-15 + 45 days", "gives 2024-12-30"),
        ("利息为13.82万元。", "96万×3.45%×4×366/365", "的结果是 13.28万元，而不是 13.82万元"),
        ("尚欠81亿元。", "96 - 15", "而不是 81亿元"),
        ("It is 5.", "6057 / 0", "could not"),
        ("It is 5.", "9^9^9^9", "could not"),
        ("It is 5.", "(" * 150 + "5" + ")" * 150, "could not"),
        ("It is 5.", "debt / 2018", "could not"),
    ],
)
def test_a_problem_names_the_figure(claim, expression, said):
    assert said in check(claim, expression).problem


def test_each_operand_has_its_origin():
    first = check("The stressed EBITDA is $1,816 million.", "2018 * (1 - 10%)").working
    assert [one.origin for one in first[0].operands] == ["source", "constant", "question"]
    assert first[0].operands[0].quote.text == "| EBITDA | 2,018 | 2,240 |"
    assert check("Leverage is 3.3x.", "6057 / 1816").problem
    (second,) = check("Leverage is 3.3x.", "6057 / 1816", earlier=first).working
    assert second.operands[1].origin == "report"


def test_expressions_do_not_vouch_for_each_other():
    assert "777" in check("It is 777.", "777 * 1", "777 + 0").problem


def test_nonsense_without_a_figure_is_ignored():
    checked = check("It is 5.", "see above", "")
    assert (checked.working, checked.problem) == ([], None)


@pytest.mark.parametrize(
    ("claim", "shown"),
    [
        ("For 2 sites, you need 35 TB × 6 = 210 TB.", ["35 TB × 6 = 210 TB"]),
        ("You need 35 TB * 6 copies = 210 TB in 2 racks.", ["35 TB × 6 copies = 210 TB"]),
        ("Leverage in 2024 (6,057 ÷ 2,018 ≈ 3.0x) is safe.", ["6,057 ÷ 2,018 = 3.0x"]),
        ("Leverage is 3.0x (6,057 ÷ 2,018).", ["6,057 ÷ 2,018 = 3.0x"]),
        ("You need 210 TB = 35 TB × 6.", ["35 TB × 6 = 210 TB"]),
        ("利息为96万元×3.45%×4×366/365=13.28万元。", ["96万元×3.45%×4×366/365 = 13.28万元"]),
        ("本金96万元-已还15万元=81万元。", ["96万元-已还15万元 = 81万元"]),
        (
            "It is (6,057 − 843) / 2,018 = 5,214 / 2,018 = 2.6x.",
            ["(6,057 − 843) / 2,018 = 2.6x", "5,214 / 2,018 = 2.6x"],
        ),
        ("Set x = 5, or `n = 2 * 3 = 6`.", []),
        ("The 2023-2024 revenue = $5 million, and 24/7 support = $500.", []),
        ("EBITDA × 3.5 − 6,057 = 1,006.", []),
        ("Tier 1 + Tier 2 = 14%, on a 4K (3840 × 2160) screen.", []),
    ],
)
def test_working_that_a_sentence_shows(claim, shown):
    assert shown_working(claim) == shown
    assert check(claim, *shown).problem is None


def test_wrong_working_that_a_sentence_shows_is_caught():
    claim = "You need 35 TB × 6 = 240 TB, not 210 TB."
    assert "not 240 TB" in check(claim, *shown_working(claim)).problem


PIECES = [
    *"+-*/^(),=%. 07",
    "35",
    "万",
    "1e99",
    "2024-02-30",
    "2024-11-15",
    "days(",
    "round(",
    "年",
]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_any_text_gives_a_verdict(text):
    claim = f"It is {text}, or 3."
    for working in check(claim, text, *shown_working(claim)).working:
        assert working.operands


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(13, 99_999), st.integers(13, 99_999), st.integers(1, 3))
def test_a_rounded_share_stands_and_another_does_not(part, whole, digits):
    question, share = f"We have {part:,} and {whole:,} units.", 100 * part / whole
    for figure, stands in ((share, True), (share * 1.3 + 1, False)):
        checked = recompute(f"It is {figure:.{digits}f}%.", [f"{part} / {whole}"], [], question)
        assert (checked.problem is None) == stands


@pytest.mark.parametrize(("result", "stands"), [("1.22x", True), ("1.34x", False)])
def test_a_term_does_not_vanish_for_want_of_its_scale(result, stands):
    question = "Cash flow is $950 million. The plan costs 85, and the dividend $710 million."
    found = recompute(f"Cover is {result}.", ["(950 - 85) / 710"], [], question)
    assert (found.problem is None) is stands


def test_a_period_in_the_sentence_is_not_taken_for_the_result():
    right, wrong = (check(f"每年补一个月工资，共{total}万元", "96 * 3") for total in (288, 300))

    assert [one.result for one in right.working] == ["288万元"]
    assert wrong.problem
    assert check("Each gets one month and $24,000.", "250000 * 6.5%").problem


def test_the_result_is_the_figure_that_is_nearest_to_the_value():
    [working] = check("In two months the margin fell by 1.5 points.", "32.9 - 31.4").working

    assert working.result.startswith("1.5")


@pytest.mark.parametrize("claim", ["占房1/8＋1/32＝{}", "You get {} of the house."])
def test_a_result_may_be_a_fraction(claim):
    def recomputed(share):
        return recompute(claim.format(share), ["1 / 8 + 1 / 32"], [], "Shares of 1/8 and 1/32.")

    assert [working.result for working in recomputed("5/32").working] == ["5/32"]
    assert "0.1562" in recomputed("7/32").problem

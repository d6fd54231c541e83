import pytest

from footnoted.models.verification import Judgement, Quote
from footnoted.text.sentences import sentences
from footnoted.verification.judges.base import Case
from footnoted.verification.judges.quote_check import check_quotes, unheld_figures
from footnoted.verification.judges.rules import by_rules
from footnoted.verification.shortlist import Shortlist

PAGE = (
    "Norvolt opened its Tampere plant on 5 March 2021. The plant does not use cobalt. "
    "NMC cells store 250 Wh/kg, while LFP cells store 160 Wh/kg. "
    "Revenue rose from $40 million to $50 million. Visitors may tour the grounds in summer."
)
AFTER_THE_MERGER = "in Europe by 5% in 2019, after the merger of the two companies."
CHINESE = "港珠澳大桥于2018年10月24日正式通车。大桥全长55公里，总投资1269亿元。"
TABLE = """| Model | Range | Price |
|---|---|---|
| Aster | 410 km | $31,000 |
| Birch | 520 km | $44,000 |"""


@pytest.mark.parametrize(
    ("claim", "evidence", "verdict"),
    [
        *(
            (sentence, page, "supported")
            for page in (PAGE, CHINESE)
            for sentence in sentences(page)
        ),
        ("In March 2021 the Tampere plant was opened by Norvolt.", PAGE, "supported"),
        ("Revenue grew by 25%.", PAGE, "supported"),
        ("LFP cells store 160 Wh/kg.", PAGE, "supported"),
        ("Birch — Cost: $44,000", TABLE, "supported"),
        ("Aster: range 410 km", TABLE, "supported"),
        ("Norvolt 的收入增至5000万美元。", "Norvolt's revenue rose to $50 million.", "supported"),
        ("Norvolt opened its Tampere plant on 5 March 2022.", PAGE, "contradicted"),
        ("The plant does use cobalt.", PAGE, "contradicted"),
        ("大桥全长65公里，总投资1269亿元。", CHINESE, "contradicted"),
        ("Norvolt opened its Oslo plant on 5 March 2021.", PAGE, "unconfirmed"),
        ("The water held 100,000 bacteria.", "The water held 10⁵ bacteria.", "supported"),
        ("The water held 105 bacteria.", "The water held 10⁵ bacteria.", "contradicted"),
        ("The dose was 0.0025 grams.", "The dose was 2.5 × 10⁻³ grams.", "supported"),
        ("The rent is 26,001 euros.", "The rent is 2,600¹ euros.", "contradicted"),
        ("The deposit is not refundable.", "The deposit is ~~not~~ refundable.", "contradicted"),
        ("The fee is 900 euros.", "The fee is ~~900~~ 950 euros.", "contradicted"),
        (
            "The fee is 950 euros.",
            "The [fee](https://a.example/9) is ~~9~~ 950 euros.",
            "supported",
        ),
        ("The house was empty in May.", "☒ (ticked) The house was empty in May.", "supported"),
        (
            "The house was empty in May.",
            "☐ (not ticked) The house was empty in May.",
            "unconfirmed",
        ),
        ("The house was empty.", "The house was empty: ☐ (not ticked)", "unconfirmed"),
        ("Penguins nest on the roof.", PAGE, "unconfirmed"),
        ("Penguins nest on the roof.", "", "unconfirmed"),
    ],
)
def test_verdicts_come_with_exact_quotes(claim, evidence, verdict):
    judged = by_rules(Case.of_texts(claim, evidence))
    assert judged.verdict == verdict, judged.reason
    quotes = judged.supporting + judged.conflicting
    assert bool(quotes) == (verdict != "unconfirmed")
    assert all(quote.text in evidence for quote in quotes)


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("NMC cells store 160 Wh/kg.", PAGE),
        ("Aster: range 520 km", TABLE),
        ("Revenue grew by 35%.", PAGE),
        ("The plant was opened in 2021 by Jane Doe.", "John Doe opened the plant in 2021."),
        ("Acme acquired Bolt in 2019.", "Bolt acquired Acme in 2019."),
        (f"Sales fell {AFTER_THE_MERGER}", f"Sales rose {AFTER_THE_MERGER}"),
        ("Sales were 5% in 2020.", "In 2020, 5 people bought it. Sales were flat."),
        ("LFP stores 250 Wh/kg and NMC 160 Wh/kg.", PAGE),
        ("Revenue fell to $50 million.", PAGE),
        ("Study shows that coffee cures gout.", "No study shows that coffee cures gout."),
        ("The fund holds 1.2", "The fund holds 1.2 billion."),
        ("杭州湾大桥于2018年10月24日正式通车。", CHINESE),
    ],
)
def test_the_same_words_are_not_enough(claim, evidence):
    assert by_rules(Case.of_texts(claim, evidence)).verdict != "supported"


@pytest.mark.parametrize(
    ("other", "conflicts"),
    [
        ("The Tampere plant employed 900 people in 2022.", True),
        ("The Tampere plant employed 900 people in 2019.", False),
        ("The Tampere plant employed 640 people in 2023.", False),
        ("The Oslo plant employed 900 people in 2022.", False),
        ("The Tampere plant employed about 600 people in 2022.", False),
    ],
)
def test_sources_disagree_only_about_the_same_thing(other, conflicts):
    claim = "The Tampere plant employed 640 people in 2022."
    judged = by_rules(Case.of_texts(claim, claim, other))
    assert judged.verdict == "supported"
    assert [quote.text for quote in judged.conflicting] == [other] * conflicts


def approved(claim, quote):
    quotes = [Quote(passage_id="mistaken", text=quote)]
    said = Judgement(verdict="supported", confidence=0.9, judge="llm", supporting=quotes)
    return check_quotes(Case.of_texts(claim, PAGE), said)


@pytest.mark.parametrize(
    ("claim", "quote", "stands"),
    [
        ("Cobalt has no part in what is made there.", "the plant does NOT use  cobalt", True),
        ("这家工厂不使用钴。", "The plant does not use cobalt.", True),
        ("收入达到5000万美元。", "Revenue rose ... $50 million", True),
        ("收入达到6000万美元。", "Revenue rose from $40 million to $50 million.", False),
        ("Revenue rose by 73.4%.", "Revenue rose from $40 million to $50 million.", False),
        ("The plant uses no nickel.", "The plant does not use nickel.", False),
        ("The plant uses no nickel.", "Visitors may tour the grounds in summer.", False),
        ("The plant uses no nickel.", "", False),
    ],
)
def test_a_models_word_needs_a_quote_and_the_figures(claim, quote, stands):
    judged = approved(claim, quote)
    assert (judged.verdict == "supported") is stands
    assert all(found.text in PAGE for found in judged.supporting)


def test_unheld_figures_are_named():
    passages = Case.of_texts("", PAGE).passages
    assert unheld_figures("So revenue, at $50 million, may reach $75m.", passages) == ["$75m"]


def test_the_shortlist_finds_a_figure_in_another_language():
    passages = Case.of_texts("", CHINESE, TABLE, PAGE).passages
    assert Shortlist(passages).bearing_on("It cost 126.9 billion yuan.", 1)[0].text == CHINESE
    assert Shortlist(passages).bearing_on("Is there cobalt?")[0].text == PAGE


def test_a_figure_does_not_count_for_a_year_whose_cell_is_empty():
    table = "| Item | 2023 | 2024 |\n|---|---|---|\n| Grant income | | 310 |\n| Sales | 5 | 6 |"
    claims = (f"Grant income was 310 in {year}." for year in (2023, 2024))
    supported = [by_rules(Case.of_texts(claim, table)).verdict == "supported" for claim in claims]
    assert supported == [False, True]

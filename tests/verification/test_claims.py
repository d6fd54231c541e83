from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footnoted.settings import Settings
from footnoted.text.statements import plain, statements
from footnoted.verification.claims import find_claims
from footnoted.verification.kinds import stated_as_fact
from footnoted.verification.verifier import Verifier


def spans(text):
    return [text[claim.start : claim.end] for claim in find_claims(text)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["It cost 1.5 euros in 2023. [@a]", "Prices fell after that. [@b][@c]"],
        ["It cost 1.5 euros [@a].", "Dr. Lee of the U.S. Navy disagreed [@b]."],
        [
            "It is made in the U.S. [@a]",
            "Norway buys it. [@a]",
            "pgvector stores it. [@b]",
        ],
        ["Ms. Lee reads Pick Me Up! at work. [@a]", "So does her son."],
        ["Lee et al. [@a] showed that it works.", "Nobody has repeated the test."],
        ["**Tides are regular.** [@a]", "**Wind** is not, says J. R. Smith. [@b]"],
        ['She said "it works." [@a]', "Call `a.b(). C` to start it [@b]."],
        ["A later study confirmed this. [@?]", "12 turbines were built."],
        ["**St. Louis. History**: The city was founded in 1764. [@a]", "It grew fast. [@a]"],
    ],
)
@pytest.mark.parametrize("gap", [" ", "\n", "\n\n"])
def test_a_sentence_spans_its_citations(sentences, gap):
    assert spans(gap.join(sentences)) == sentences


def test_chinese_sentences():
    sentences = ["电站于2021年并网。[@a]", "2023年成本为178欧元[@b]。", "它有十二台机组！[@c]"]
    assert spans("".join(sentences)) == sentences
    assert find_claims("".join(sentences))[2].context == "2023年成本为178欧元。"


def test_a_claim_is_plain_text_and_knows_its_paragraphs_citations():
    text = "Orrin has *twelve*\nturbines \\[sic\\]. It opened in `2021`. [@a] Wind costs less. [@b]"
    first, second, third = find_claims(text)
    assert (first.text, first.cited, first.nearby) == (
        "Orrin has twelve turbines [sic].",
        [],
        ["a"],
    )
    assert (second.text, second.context) == ("It opened in 2021.", first.text)
    assert (third.cited, third.nearby, third.context) == (["b"], ["a"], "")


@pytest.mark.parametrize(
    ("labels", "text", "context"),
    [
        (["1. Ask", "2. File"], "File — When: May", "Step 2"),
        (["1、协商", "**2、起诉**"], "起诉 — When: May", "Step 2"),
        (["1", "2"], "When: May", "Step 2"),
        (["1 node", "2 nodes"], "2 nodes — When: May", "Step"),
        (["1.5", "2.5"], "2.5 — When: May", "Step"),
        (["1", "4"], "4 — When: May", "Step"),
    ],
)
def test_a_rows_own_number_is_no_figure_of_its_cells(labels, text, context):
    rows = "".join(f"| {label} | May [@a] |\n" for label in labels)
    last = find_claims(f"| Step | When |\n|---|---|\n{rows}")[-1]
    assert (last.text, last.context) == (text, context)


def test_list_items_have_their_lead_in_and_cells_their_row_and_column():
    text = (
        "### Costs\n\n"
        "| Kind | Cost | Output |\n|---|---|---|\n"
        "| Tidal | 178 [@a] | – |\n| Wind | a \\| b | 48% [@b] |\n| Wave | – | – |\n\n"
        "The causes of wear are:\n\n- Salt water [@a]\n  1. Barnacles grow fast. [@b]\n\n"
        "> Tides follow\n> the Moon. [@c]\n> Wind does not. [@d]"
    )
    assert [(claim.text, claim.context, claim.cited) for claim in find_claims(text)] == [
        ("Tidal — Cost: 178", "Costs Kind", ["a"]),
        ("Wind — Cost: a | b", "Costs Kind", ["b"]),
        ("Wind — Output: 48%", "Costs Kind", ["b"]),
        ("Salt water", "The causes of wear are:", ["a"]),
        ("Barnacles grow fast.", "The causes of wear are:", ["b"]),
        ("Tides follow the Moon.", "", ["c"]),
        ("Wind does not.", "", ["d"]),
    ]
    assert spans(text)[:4] == ["178 [@a]", "a \\| b", "48% [@b]", "Salt water [@a]"]


@pytest.mark.parametrize(
    "text",
    [
        "### Costs and risks",
        "### 2. Costs",
        "### Did it cost 178 euros?",
        "**Main findings of the study**",
        "Is tidal power worth its price?",
        "潮汐能值得投资吗？",
        "```\nThe cost is 178 euros.\n```",
    ],
)
def test_what_is_no_claim(text):
    assert find_claims(text) == []


@pytest.mark.parametrize(
    "heading", ["It cost 178 euros", "Tides are cheaper than they were before"]
)
def test_a_subheading_that_states_something_is_a_claim(heading):
    [claim] = find_claims(f"### 2. {heading}")
    assert (claim.text, claim.is_label) == (heading, True)


async def kinds_without_a_model(text):
    claims = await Verifier([], Settings(judge="rules")).prepare(find_claims(text))
    return [claim.judgement.kind for claim in claims]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("The evidence is thin on salmon.", "absence"),
        ("The available sources do not give a figure for 2024.", "absence"),
        ("No source covers decommissioning. [@a]", "absence"),
        ("现有资料未提及2024年的成本。", "absence"),
        ("The table below compares the two.", "background"),
        ("If steady output matters, choose tidal power.", "judgement"),
        ("So it makes 3 × 4 = 12 turbines.", "calculation"),
    ],
)
async def test_without_a_model_the_wording_gives_the_kind(text, kind):
    assert await kinds_without_a_model(text) == [kind]


@pytest.mark.parametrize(
    "text",
    [
        "The sources do not say why it cost 73.4 euros.",
        "The evidence is thin, but the plant has closed.",
        "现有资料未提及原因，但电站已经关闭。",
        "Renewable sources do not emit carbon.",
        "**Costs fell by 73%**",
        "Costs fell by 73% for these reasons:",
    ],
)
async def test_an_aside_or_a_title_hides_no_fact(text):
    assert spans(text) == [text]
    assert await kinds_without_a_model(text) == ["fact"]


@pytest.mark.parametrize(
    ("sentence", "fact"),
    [
        ("This suggests that tides will stay dear.", ""),
        ("If steady output matters, choose tidal power.", ""),
        ("For a small island grid, planners should prefer tides.", ""),
        ("这表明潮汐能仍然偏贵。", ""),
        ("Costs fell by a third, which suggests a learning curve.", "Costs fell by a third"),
        ("成本在两年内下降了三成，这说明技术正在成熟。", "成本在两年内下降了三成"),
        ("The study suggests that seals avoid turbines.",) * 2,
        ("The law says that operators should report outages.",) * 2,
    ],
)
def test_the_part_that_is_stated_as_fact(sentence, fact):
    assert stated_as_fact(sentence) == fact


def test_there_is_no_cap():
    assert len(find_claims(" ".join(f"Plant {n} is open. [@a]" for n in range(500)))) == 500


PIECES = [
    "It cost 5 euros.",
    "成本下降了。",
    "[@a]",
    "[@?]",
    " ",
    "\n",
    "\n\n",
    "- ",
    "> ",
    "|",
    "**",
]


MARKUP = ["`", "\n|-|-|\n", "\t", "\\", "😀", "\r", "# ", "\n===\n", "[@=2 * 3]", "1. "]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*PIECES, *MARKUP]), max_size=25))
def test_statements_and_claims_are_in_order_and_never_overlap(pieces):
    text = "".join(pieces)
    said, claims = statements(text), find_claims(text)
    for found in (said, claims):
        assert all(0 <= one.start < one.end <= len(text) for one in found)
        assert all(one.end <= other.start for one, other in pairwise(found))
    for claim in claims:
        assert any(one.start <= claim.start and claim.end <= one.end for one in said)


SENTENCES = ["It cost 5.5 euros. [@a]", "Dr. Lee *sold* it [@b].", "成本下降了三成。[@c]"]
BLOCKS = ["{}", "- {}", "1. {}", "> {}", "### 2020: {}", "| A | B |\n|-|-|\n| Row | {} |"]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.tuples(st.sampled_from(BLOCKS), st.sampled_from(SENTENCES)), max_size=6))
def test_each_sentence_is_one_claim_in_whatever_block_it_stands(blocks):
    text = "\n\n".join(block.format(sentence) for block, sentence in blocks)
    for claim, (_, sentence) in zip(find_claims(text), blocks, strict=True):
        assert text[claim.start : claim.end].removeprefix("2020: ") == sentence
        assert claim.text.endswith(plain(sentence))
        assert [f"[@{id}]" in sentence for id in claim.cited] == [True]

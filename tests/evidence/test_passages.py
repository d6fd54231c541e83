from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footnoted.evidence.passages import MAX_SIZE, SIZE, split
from footnoted.models.evidence import Document, Source


def cut(text, **fields):
    return split(Document(source=Source(url="file:///a.md"), text=text, **fields))


def test_a_heading_opens_a_passage_but_a_comment_in_code_does_not():
    first = "# Guide\n\n## Install\n\nRun this.\n\n```sh\n# as root\n\nmake\n```"
    second = "## Use\n\nAsk it."
    assert [passage.text for passage in cut(f"{first}\n\n{second}\n")] == [first, second]


def test_a_passage_stays_on_its_page():
    passages = cut("One runs\non to two. Three.", page_starts=[0, 9, 9, 20])
    assert [(p.page, p.text) for p in passages] == [
        (1, "One runs"),
        (3, "on to two."),
        (4, "Three."),
    ]


@pytest.mark.parametrize(
    "sentence",
    ["The array that stands in the sound was built by\nHalvard Marine. ", "2019年电站并网发电。"],
)
def test_long_prose_is_cut_between_sentences(sentence):
    passages = cut(sentence * 200)
    assert len(passages) > 2
    assert all(p.text.startswith(sentence[:5]) and p.text[-1] in ".。" for p in passages)


def test_a_table_keeps_its_header():
    table = "| Site | Output |\n|---|---|\n" + "| Orrin Sound, north | 18 megawatts |\n" * 60
    assert [passage.text for passage in cut(table)] == [table.strip()]


def test_a_passage_knows_the_headings_above_it():
    text = "# Guide\n\nA.\n\n## Rejected\n\n### [Plan B](b.md)\n\nB.\n\nUse\n---\n\nC."
    assert [p.section for p in cut(text)] == [
        ["Guide"],
        ["Guide", "Rejected", "Plan B"],
        ["Guide", "Use"],
    ]


def test_each_part_of_a_long_table_carries_its_caption_and_header():
    head = "Output (in megawatts)\n\n| Site | Output |\n|---|---|"
    first, *rest = cut(head + "\n| Orrin Sound, north | 18 |" * 300 + "\n\n# After\n\nText.")
    assert first.text.startswith(head)
    assert [p.header for p in (first, *rest)] == ["", *[head] * (len(rest) - 1), ""]
    assert all(p.text.startswith("| Orrin") and p.text.endswith("18 |") for p in rest[:-1])


def test_each_part_of_a_long_list_carries_its_lead_in():
    items = "".join(f"\n{n}. Mooring at buoy {n} of the outer harbour" for n in range(1, 90))
    _, *rest = cut(f"These are forbidden:\n{items}")
    assert {p.header for p in rest} == {"These are forbidden:"}


@pytest.mark.parametrize("sentences", range(20, 50, 3))
@pytest.mark.parametrize("following", ["- " + "oil " * 80, "```\n" + "make\n" * 80 + "```"])
def test_no_passage_ends_on_a_lead_in(sentences, following):
    text = "The tide turns twice a day. " * sentences + f"\n\nNever use these:\n\n{following}"
    assert cut(text)[-1].text.endswith(f"Never use these:\n\n{following}".strip())


def test_a_heading_at_the_foot_of_a_page_goes_with_the_next_page():
    text = "One.\n\n## Costs\n\nTwo."
    passages = cut(text, page_starts=[0, text.index("Two")])
    assert [(p.page, p.text) for p in passages] == [(1, "One."), (2, "## Costs\n\nTwo.")]


def test_a_footnote_or_a_warning_stays_with_its_paragraph():
    paragraph = "The tide turns twice a day. " * 42
    for note in (
        "[^1]: Except in the gulf, where it turns once.",
        "> Warning: Not in the gulf at all.",
    ):
        assert len(cut(f"{paragraph}\n\n{note}")) == 1


def test_struck_sentences_are_not_cut_apart():
    text = (
        "The tide turns twice a day. " * 25
        + "~~"
        + "It is safe. " * 60
        + "Go.~~ "
        + "Wait here. " * 60
    )
    assert all(p.text.count("~~") in (0, 2) for p in cut(text))


@pytest.mark.parametrize("unit", ["x", "word ", "潮", "| a | b |\n", "# h\n", "```\n", "a\n"])
def test_text_with_no_sentences_is_still_bounded(unit):
    assert max(len(passage.text) for passage in cut(unit * 12_000)) <= MAX_SIZE + SIZE


PARTS = [
    "# ",
    "\n",
    "\r\n",
    "\n\n",
    "- ",
    "| a |",
    "```",
    "---",
    "。",
    "潮汐" * 150,
    ". ",
    "word " * 90,
]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PARTS) | st.text(max_size=8), max_size=40), st.data())
def test_passages_are_verbatim_in_order_and_lose_nothing(parts, data):
    text = "".join(parts)
    starts = [0, *sorted(data.draw(st.lists(st.integers(0, len(text)), max_size=3)))]
    passages = cut(text, page_starts=starts)
    assert all(p.text == text[p.start : p.end] and p.text.strip() for p in passages)
    assert all(one.end <= other.start for one, other in pairwise(passages))
    assert "".join("".join(p.text for p in passages).split()) == "".join(text.split())

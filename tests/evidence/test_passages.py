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

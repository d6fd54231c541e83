"""Completing an outline, sharing it among calls, and dividing a reply among its sections."""

import random
import re
from collections import Counter

import pytest

from footnoted.llm.token_counts import estimate_tokens
from footnoted.models.draft import CLOSING, ENDS, OPENING, Gap
from footnoted.models.evidence import Finding
from footnoted.models.plan import Angle
from footnoted.models.writing import ReportOutline, SectionBrief
from footnoted.reasoning.chat.splitting import by_content, by_headings
from footnoted.reasoning.outlining import Capacity, completed, extended, in_parts
from footnoted.reasoning.planning import make_subtask
from tests.research.library import TOPICS
from tests.support.research import job_for

JOB = job_for(research_strategy="standard")
LARGE, SMALL = Capacity(128_000, 8192), Capacity(4096, 1024)


def notes_on(topic, count, subtask="t1"):
    texts = [f"{topic} rule {n} applies." for n in range(count)]
    return [Finding(subtask_id=subtask, text=t, passage_ids=[f"{t}-0-1"]) for t in texts]


def brief(id, notes=(), words=0, heading=None):
    ids = [note.id for note in notes]
    return SectionBrief(id=id, heading=heading or id, notes=ids, words=words)


def outline_of(*body):
    return ReportOutline(sections=[brief(OPENING, words=150), *body, brief(CLOSING, words=150)])


def by_id(outline):
    return {section.id: section for section in outline.sections}


def test_a_forgotten_note_joins_the_section_on_its_subject():
    ice, fuel = notes_on("Ice", 3), notes_on("Fuel", 3)
    made = completed(outline_of(brief("ice", ice[:2]), brief("fuel", fuel[:2])), ice + fuel, JOB)
    assert by_id(made)["ice"].notes == [note.id for note in ice]
    assert by_id(made)["fuel"].notes == [note.id for note in fuel]


def test_sections_share_the_length_as_the_lead_weighed_them():
    ice, fuel = notes_on("Ice", 30), notes_on("Fuel", 30)
    made = completed(outline_of(brief("a", ice, 3000), brief("b", fuel, 1000)), ice + fuel, JOB)
    assert sum(section.words for section in made.sections) == pytest.approx(JOB.words, abs=5)
    assert by_id(made)["a"].words == pytest.approx(3 * by_id(made)["b"].words, abs=5)


def test_a_section_with_little_evidence_is_not_padded():
    ice, fuel = notes_on("Ice", 1), notes_on("Fuel", 30)
    made = by_id(completed(outline_of(brief("a", ice), brief("b", fuel)), ice + fuel, JOB))
    assert made["a"].words < made["b"].words / 2


@pytest.mark.parametrize(
    ("heading", "order", "gaining"),
    [
        ("FUEL", [OPENING, "Ice", "Fuel", CLOSING], "Fuel"),
        ("Storms", [OPENING, "Ice", "Fuel", "t9", CLOSING], "t9"),
        (CLOSING, [OPENING, "Ice", "Fuel", CLOSING], "Ice"),
    ],
)
def test_a_later_note_goes_where_its_gap_says(heading, order, gaining):
    ice, fuel, late = notes_on("Ice", 2), notes_on("Fuel", 2), notes_on("Thin ice", 1, "t9")
    subtask = make_subtask(Angle(name="More", objective="More", queries=[]), 9, JOB)
    gap = Gap(missing="More", queries=[], heading=heading, subtask=subtask)
    old = outline_of(brief("Ice", ice), brief("Fuel", fuel))
    new, gains = extended(old, ice + fuel + late, [gap], JOB)
    assert list(by_id(new)) == order
    assert [(gain.id, gain.notes) for gain in gains] == [(gaining, [late[0].id])]


@pytest.mark.parametrize("capacity", [LARGE, SMALL])
@pytest.mark.parametrize("seed", range(20))
def test_every_note_is_in_one_call_that_has_room_for_it(seed, capacity):
    chance = random.Random(seed)
    job = job_for(research_strategy=chance.choice(["quick", "standard", "deep"]), report_mode=True)
    groups = {t: notes_on(t, chance.randint(1, 120)) for t in TOPICS[: chance.randint(1, 8)]}
    notes = [note for group in groups.values() for note in group]
    body = [brief(t, own[: chance.randint(1, 99)], seed % 3 * 200) for t, own in groups.items()]
    made = completed(outline_of(*body), notes, job)
    parts = in_parts([s for s in made.sections if s.id not in ENDS], notes, job, capacity)

    sizes = {note.id: estimate_tokens(note.text) for note in notes}
    assert Counter(id for part in parts for s in part for id in s.notes) == Counter(list(sizes))
    assert list(dict.fromkeys(s.id for part in parts for s in part)) == list(groups)
    for part in parts:
        assert sum(sizes[id] for section in part for id in section.notes) <= capacity.notes
        assert len(part) == 1 or sum(section.words for section in part) <= capacity.words


COST, RISK = brief("s1", words=4, heading="What it costs"), brief("s2", words=4, heading="风险")


def home(piece):
    return "s1" if "p1" in piece else "s2" if "p2" in piece else None


@pytest.mark.parametrize(
    ("reply", "first", "second"),
    [
        ("## What it costs\nA\n## 风险\nB", "A", "B"),
        ("### 1. What It Costs\nA\n\n# 风险\nB", "A", "B"),
        ("## 风险\nB\n## What it costs\nA", "A", "B"),
        ("A\n\n## 风险\nB", "A", "B"),
        ("## Price\nA\n## 隐患\nB", "A", "B"),
        ("## What it costs\nA\n### In euros\nC\n## 风险\nB", "A\n### In euros\nC", "B"),
        ("## What it costs\n```\n## 风险\n```\n## 风险\nB", "```\n## 风险\n```", "B"),
        ("## What it costs\nA", "A", ""),
        ("**What it costs**\n\nA\n\n**风险**\n\nB", "A", "B"),
    ],
)
def test_a_reply_is_divided_at_its_headings(reply, first, second):
    texts = by_headings(reply, [COST, RISK])
    assert (texts["s1"].strip(), texts["s2"].strip()) == (first, second)


def test_a_reply_without_the_headings_is_not_divided_by_them():
    assert by_headings("A\n\n### Something else\n\nB", [COST, RISK]) is None


@pytest.mark.parametrize("full", ["One two three four.", "停泊费每米十四元。"])
def test_an_uncited_paragraph_starts_the_next_section_once_this_one_is_full(full):
    texts = by_content(f"{full}\n\nMore.", [COST, RISK], lambda _: None)
    assert [text.strip() for text in texts.values()] == [full, "More."]


@pytest.mark.parametrize("reply", ["A [p1]. B [p2].", "A. [p1] B. [p2]", "甲[p1]。乙[p2]。"])
def test_a_single_paragraph_is_divided_by_its_sentences(reply):
    texts = by_content(reply, [COST, RISK], home)
    assert [re.findall(r"p\d", text) for text in texts.values()] == [["p1"], ["p2"]]
    assert "".join("".join(texts.values()).split()) == reply.replace(" ", "")


def test_four_chinese_characters_are_not_four_words():
    assert by_content("每米十四\n\n元。", [COST, RISK], lambda _: None)["s2"] == ""


@pytest.mark.parametrize("seed", range(30))
def test_division_loses_nothing_and_parts_no_table_or_code(seed):
    chance = random.Random(seed)
    kinds = ["Text {} [p1].", "文字{}[p2]。", "| {} |\n|---|\n| [p1] |\n| [p2] |"]
    kinds += ["```\n{}\n\nx[p2]\n\ny[p1]\n```", "~~~\n{}\n\nx[p2]\n\ny[p1]\n~~~"]
    blocks = [chance.choice(kinds).format(n) for n in range(chance.randint(1, 6))]
    texts = by_content("\n\n".join(blocks), [COST, RISK], home)
    assert all(sum(block in text for text in texts.values()) == 1 for block in blocks)

"""Understanding a request, and giving an outline the sections that it requires."""

import random

import pytest

from footnoted.errors import UsageError
from footnoted.jobs.brief import length_of
from footnoted.models.brief import Brief
from footnoted.models.draft import CLOSING, OPENING, Section
from footnoted.models.writing import ReportOutline, SectionBrief
from footnoted.reasoning.chat.brief import Unclear, Wanted, brief_from
from footnoted.reasoning.required import in_outline
from footnoted.reasoning.understanding import stated_length
from tests.support.research import job_for


@pytest.mark.parametrize(
    ("text", "words", "is_limit"),
    [
        ("Read this page and summarise it in at most 150 words", 150, True),
        ("What is tidal power? Answer in about 1,200 words.", 1200, False),
        ("Write a 500-word memo on tidal power", 500, False),
        ("Explain tides in 200 words or less", 200, True),
        ("What is tidal power? Under 80 words.", 80, True),
        ("What is tidal power? (300 words)", 300, False),
        ("Compare them in 400-600 words", 500, False),
        ("潮汐能的成本是多少？请用不超过300字回答。", 300, True),
        ("介绍潮汐能，800字左右", 800, False),
        ("潮汐能的成本是多少？200字以内", 200, True),
        ("Is an abstract of about 250 words usual?", None, False),
        ("How do I write an essay in under 500 words?", None, False),
        ("Toddlers know about 50 words at two. Why do some know fewer?", None, False),
        ("论文摘要不超过300字是否有规定？", None, False),
        ("介绍一下 512 字节的扇区", None, False),
        ("Summarise it in 3 words", None, False),
    ],
)
def test_a_length_is_read_only_from_an_order(text, words, is_limit):
    brief, rest = stated_length(text)

    assert (brief.words, brief.is_limit) == (words, is_limit)
    assert (rest == text) == (words is None)


@pytest.mark.parametrize(
    ("options", "words", "has_sections"),
    [
        ({"words": 150}, 150, False),
        ({"words": 150, "report_mode": True}, 150, True),
        ({"words": 150, "sections": ["Cost"]}, 150, True),
        ({"words": 2000, "research_strategy": "quick"}, 2000, True),
        ({"sections": ["Cost"], "research_strategy": "quick"}, 1200, True),
        ({"words": 800, "language": "zh"}, 500, True),
    ],
)
def test_a_length_or_sections_decide_the_form_unless_an_option_does(options, words, has_sections):
    job = job_for(**options)

    assert (job.words, job.report_mode) == (words, has_sections)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sections": ["Cost", "## cost"]}, "given twice"),
        ({"sections": ["Cost"], "report_mode": False}, "a short answer has none"),
    ],
)
def test_sections_that_cannot_be_had_are_refused(options, cause):
    with pytest.raises(UsageError, match=cause):
        job_for(**options)


def test_chinese_is_counted_by_characters_and_no_citation_counts():
    text = "潮汐能很贵，约 200 美元 [@0123456789abcdef-0-5]。"

    assert length_of([Section(id=OPENING, heading="题", text=text)], job_for(words=99)) == 11


def ask(kind, quote, meaning=""):
    return {"kind": kind, "quote": quote, "meaning": meaning}


def test_only_what_quotes_the_reader_is_a_demand():
    job = job_for("Give my board’s members a short note on tidal power since 2020.")
    asks = [
        ask("length", "a Short  note"),
        ask("audience", "my board's members", "a board"),
        ask("format", "as a table", "a table"),
        ask("sections", "with a section on risks"),
    ]
    wanted = Wanted(asks=asks, words=250, sections=["Risks"], one_piece=True)
    unclear = [
        Unclear(quote="tidal power", question="Where?", assumption="it means the whole world"),
        Unclear(quote="wave power", question="Which?", assumption="offshore"),
        Unclear(quote="tidal power", question="Tidal power?", assumption="tidal power"),
    ]

    brief = brief_from(wanted, unclear, job)

    assert brief.demands == ["Length: about 250 words", "Audience: a board"]
    assert not brief.is_one_piece
    assert [each.question for each in brief.questions] == ["Where?"]


def test_an_option_beats_the_question_and_a_plan_review_beats_the_option():
    job = job_for("Explain tides in 200 words.", words=900)
    asked = Wanted(asks=[ask("length", "in 200 words")], words=200)
    amended = Wanted(asks=[ask("length", "half as long")], words=450)

    assert brief_from(asked, [], job).words == 900
    assert brief_from(amended, [], job, ["Make it half as long."]).words == 450


def test_instructions_that_a_model_made_nothing_of_are_still_held_to():
    job = job_for(instructions="For a child of ten.")

    assert brief_from(Wanted(), [], job).demands == ["Other: For a child of ten."]
    assert brief_from(Wanted(), [], job_for()) == Brief()


@pytest.mark.parametrize("seed", range(200))
def test_any_outline_gets_the_required_sections_in_order_and_loses_no_note(seed):
    chance = random.Random(seed)
    names = ["Costs", "Wildlife", "Schedule", "Our advice", "History", "Grid links"]
    required = chance.sample(names, chance.randint(1, 4))
    given = chance.sample(names, chance.randint(1, 5))
    ids = [f"s{n}" for n in range(len(given) - 1)] + [chance.choice([CLOSING, "last"])]
    sections = [
        SectionBrief(
            id=id, heading=chance.choice([name, f"{name.upper()}:"]), notes=[name], words=9
        )
        for id, name in zip(ids, given, strict=True)
    ]
    opening = SectionBrief(id=OPENING, heading=chance.choice(names), words=9)

    first, *made = in_outline(ReportOutline(sections=[opening, *sections]), required).sections

    assert first == opening
    assert [s.heading for s in made if s.heading in required] == required
    assert sorted(note for s in made for note in s.notes) == sorted(given)
    assert all(s.notes == [s.heading] for s in made if s.notes and s.heading in required)
    assert len({s.id for s in made}) == len(made)
    assert CLOSING not in [s.id for s in made[:-1]]

"""The editor's operations on sentences and rows."""

import random
import re
from contextlib import aclosing
from datetime import date

import pytest

from footnoted.llm.client import ChatClient
from footnoted.llm.turn import Turn
from footnoted.models.draft import Change, Section
from footnoted.models.evidence import Finding
from footnoted.models.steps import Asking, Step
from footnoted.models.verification import Claim, Judgement
from footnoted.reasoning.chat.editor import Editor
from footnoted.settings import Settings
from footnoted.text.markdown import cited
from footnoted.text.statements import cell_spans
from tests.support.research import job_for, passage_of

PASSAGES = {name: passage_of(f"Text {name}.", f"https://example.org/{name}") for name in "ABC"}
# This section is long enough for any one edit of the other to be within the limit on cuts.
REST = Section(id="rest", heading="Rest", text="The rest of the report goes on. " * 30)
TABLE = "| Pier | Fee |\n|---|---|\n| North | 14 <A> |\n| South | 9 <B> |"


def marked(text):
    return re.sub("<([ABC])>", lambda found: f"[@{PASSAGES[found[1]].id}]", text)


@pytest.fixture
async def edit(world):
    """Edits a text by {a statement's first words: its new text}. <A> and <B> are p1 and p2."""
    settings = Settings(llm_model="mock", llm_base_url=f"{world.url}/v1")
    step = Step(job=job_for(), today=date(2025, 1, 1))

    async def edit(text, edits, *, notes=(), rest=(REST,), **revision):
        def reply(request):
            ids = (re.search(rf"\{{(e\d+)\}}{re.escape(old)}", request.prompt)[1] for old in edits)
            return {
                "edits": [{"id": i, "text": t} for i, t in zip(ids, edits.values(), strict=True)]
            }

        world.reply(reply)
        turn = Turn(client, step="edit", model="mock", request_id="1", asking=Asking())
        editor = Editor(turn, step, notes, list(PASSAGES.values()), **revision)
        edited, *others = await editor.edit(
            [Section(id="s1", heading="H", text=marked(text)), *rest]
        )
        assert others == list(rest)
        return edited.text

    async with aclosing(ChatClient(settings)) as client:
        yield edit


@pytest.mark.parametrize(
    ("text", "edits", "wanted"),
    [
        ("One <A>. Two <B>.", {"One": "First [p1]."}, "First <A>. Two <B>."),
        ("One <A>. Two <B>. Three.", {"Two": ""}, "One <A>. Three."),
        ("One <A>.\n\nTwo <B>.\n\nThree.", {"Two": ""}, "One <A>.\n\nThree."),
        ("一是费用<A>。二是风险<B>。", {"一是": ""}, "二是风险<B>。"),
        ("Both <A><B>.", {"Both": "One [p1]. Two [p2]."}, "One <A>. Two <B>."),
        ("It is 14 euros <A>.", {"It": "Pay 14 euros."}, "Pay 14 euros. <A>"),
        ("One <A>.", {"One": "{e1}One [p1][p9]."}, "One <A>."),
        ("It is 28 [@=14 * 2] <A>.", {"It": "Pay 28 [= 14 * 2] [p1]."}, "Pay 28 [@=14 * 2] <A>."),
        ("- One <A>.\n- Two <B>.", {"One": "- First [p1]."}, "- First <A>.\n- Two <B>."),
        ("- One <A>.\n- Two <B>.", {"One": ""}, "- Two <B>."),
        ("* One.\n* Two.", {"One": "First.\n- More."}, "* First.\n* More.\n* Two."),
        ("- One. Two.", {"One": "First.\n- More."}, "- First. More. Two."),
        ("1. One.\n2. Two.", {"One": "First.\n\n2. More."}, "1. First. More.\n2. Two."),
        ("One. Two.", {"One": "First\nof all.\n\nMore."}, "First of all.\n\nMore. Two."),
        ("One. Two.", {"One": "First.\n\n## More"}, "One. Two."),
        ("1. One.\n2. Two.\n3. Three.", {"Two": ""}, "1. One.\n2. Three."),
        ("1. One.\n2. Two.\n3. Three.", {"One": ""}, "1. Two.\n2. Three."),
        ("1. One.\n\n2. Two.\n\n3. Three.", {"Two": ""}, "1. One.\n\n2. Three."),
        (
            "One.\n\n```\n1. a\n5. b\n\n\n\nc\n```",
            {"One": "So."},
            "So.\n\n```\n1. a\n5. b\n\n\n\nc\n```",
        ),
        ("One.\n\n### Aside\n\nTwo.", {"Aside": ""}, "One.\n\nTwo."),
        ("One.\n\n### Aside\n\nTwo.", {"Aside": "More"}, "One.\n\n### More\n\nTwo."),
        (TABLE, {"| North": "| Up | 14 [p1] |"}, TABLE.replace("North", "Up")),
        (TABLE, {"| North": "| Up | 14 |"}, TABLE.replace("North", "Up")),
        (TABLE, {"| North": ""}, TABLE.replace("| North | 14 <A> |\n", "")),
        (f"One.\n\n{TABLE}", {"| North": "", "| South": ""}, "One."),
    ],
)
async def test_an_edit_keeps_citations_rows_and_numbering(edit, text, edits, wanted):
    assert await edit(text, edits) == marked(wanted)


@pytest.mark.parametrize(
    ("text", "edits"),
    [
        (TABLE, {"| North": "The north pier costs 14 [p1]."}),
        (TABLE, {"| North": "| North | 14 [p1] | euros |"}),
        ("One <A>. Two.", {"One": "| a | b |"}),
        ("One <A>. Two.", {"One": "```\nls\n```"}),
        ("One <A>.", {"One": ""}),
    ],
)
async def test_an_edit_that_would_break_the_text_is_left_out(edit, text, edits):
    assert await edit(text, edits) == marked(text)


async def test_an_unused_note_can_be_added_with_its_citation(edit, world):
    note = Finding(subtask_id="t1", text="Water is free.", passage_ids=[PASSAGES["C"].id])
    edited = await edit("One <A>.", {"One": "One [p1]. Water is free [p2]."}, notes=[note])
    assert "Water is free. [p2]" in world.requests[0].prompt
    assert edited == marked("One <A>. Water is free <C>.")


async def test_an_editor_cannot_cut_most_of_a_draft(edit):
    text = " ".join(f"Point {n}x matters a lot." for n in range(12))
    edited = await edit(text, {f"Point {n}x": "" for n in range(11)}, rest=())
    assert 6 <= edited.count("Point") < 12


@pytest.mark.parametrize(
    ("new", "is_asked", "is_made"),
    [
        ("", False, False),
        ("It is cheap [p1].", False, False),
        ("Pay 14 euros [p1].", False, True),
        ("", True, True),
    ],
)
async def test_a_revision_loses_no_supported_fact_unasked(edit, new, is_asked, is_made):
    fact = marked("It is 14 euros <A>.")
    supported = Judgement(verdict="supported", confidence=0.9, judge="llm")
    claim = Claim(start=0, end=len(fact), text="It is 14 euros.", judgement=supported)
    checked = [Section(id="s1", heading="H", text=fact, claims=[claim])]
    changes = [Change(section="s1" if is_asked else "rest", wish="Be brief.")]
    edited = await edit(f"{fact} Book early.", {"It": new}, checked=checked, changes=changes)
    assert (fact not in edited) == is_made


async def test_any_edits_leave_the_other_statements_and_the_structure(edit):
    chance = random.Random(3)
    kept = {"Aa": "Aa <A>.", "Bb": "Bb <B>.", "Cc": "Cc.", "Dd": "Dd.", "Ee": "Ee <A>."}
    kept |= {"| North": "| North | 14 <A> |", "| South": "| South | 9 <B> |"}
    text = f"Aa <A>. Bb <B>.\n\n1. Cc.\n2. Dd.\n3. Ee <A>.\n\n{TABLE}"
    texts = ["", "", "New [p2].", "| x | 3 [p1] |", "| x |", "7. So.", "## Head", "[p7]", "A\n\nB"]
    for _ in range(60):
        edits = {old: chance.choice(texts) for old in chance.sample(list(kept), 3)}
        edited = await edit(text, edits)

        assert all(marked(whole) in edited for old, whole in kept.items() if old not in edits)
        assert set(cited(edited)) <= {PASSAGES["A"].id, PASSAGES["B"].id}
        numbers = re.findall(r"(?m)^(\d)\. ", edited)
        assert numbers == ["1", "2", "3"][: len(numbers)]
        assert {len(cell_spans(row)) for row in re.findall(r"(?m)^\|.*", edited)} <= {2}
        assert not re.search(r"(?m)^#|\0|\{e", edited)


async def test_a_chinese_sentence_after_a_bold_one_is_replaced_without_its_mark(edit):
    assert await edit("**期限已近。**她不是继承人。", {"她不是": "她是受遗赠人。"}) == (
        "**期限已近。**她是受遗赠人。"
    )

"""A report is held to its brief, and says what it could not meet."""

import re

import pytest

from footnoted import ResearchClient
from tests.support.research import angle, body_of, plan_of, research, sections_of, step_is
from tests.support.surveys import PLANNED, claims, labels, outline, told

FOR_THE_BOARD = "Write for my board, and name a supplier."


def planned(**more):
    return plan_of(*map(angle, PLANNED), query_type="simple") | more


def wanted(kind, quote, meaning="", **more):
    return {"asks": [{"kind": kind, "quote": quote, "meaning": meaning}], **more}


def headings(report):
    return list(sections_of(report))[1:]


def repeating(times):
    """An answer of eight words, as many times over."""
    return lambda request: f"{told('Cost')} [{labels(request)['Cost']}]. " * times


def keeping(count):
    def edits(request):
        ids = re.findall(r"\{(e\d+)\}", request.prompt)
        return {"edits": [{"id": id, "text": ""} for id in ids[count:]]}

    return edits


async def test_a_text_over_the_limit_in_the_question_is_cut_and_checked_again(surveys, world):
    world.reply(repeating(12), when=step_is("write"))
    world.reply(keeping(5), when=step_is("edit"))
    report = await surveys.run(question="What does tidal power cost? Answer in at most 40 words.")

    assert (
        "in about 38 words, citations aside: that is just under" in surveys.asked("write")[0].prompt
    )
    assert "It has 96 words, and the reader asked for at most 40" in surveys.asked("edit")[0].prompt
    assert (report.metadata.words, headings(report)) == (40, [])
    assert report.metadata.verification.total_claims == 5
    assert report.metadata.plan.brief.demands == ["Length: at most 40 words"]
    assert report.metadata.warnings == []


async def test_an_answer_may_stay_far_below_a_limit(surveys, world):
    world.reply(repeating(2), when=step_is("write"))
    report = await surveys.run("quick", "What does tidal power cost? 100 words at most.")

    assert "There is room for 79 more" in surveys.asked("edit")[0].prompt
    assert (report.metadata.words, report.metadata.warnings) == (16, [])


async def test_a_length_that_editing_does_not_reach_is_owned_up_to(surveys, world):
    world.reply(repeating(3), when=step_is("write"))
    report = await surveys.run(words=200)

    assert "must add 176" in surveys.asked("edit")[0].prompt
    assert report.result.startswith("> Asked for, but not met: a length of 200 words (it has 24).")
    assert report.metadata.outcome == "complete"


async def test_required_sections_stand_in_their_order_whatever_the_outline_says(surveys, world):
    world.reply(lambda asked: outline(asked) | {"thesis": "Seals matter."}, when=step_is("outline"))
    report = await surveys.run(sections=["Wildlife", "Jobs", "Cost"])

    assert "- Wildlife\n- Jobs\n- Cost" in surveys.asked("outline")[0].prompt
    assert headings(report) == ["Wildlife", "Jobs", "Cost", "Advice"]
    assert told("Cost") in sections_of(report)["Cost"]
    assert "I did not find anything for this section." in sections_of(report)["Jobs"]
    assert "> Asked for, but not met: the section “Jobs”." in report.result
    assert report.metadata.verification.total_claims


async def test_every_step_sees_the_instructions_and_the_review_says_what_is_unmet(surveys, world):
    asks = wanted("other", "name a supplier", "a supplier's name")
    world.reply(planned(wanted=asks), when=step_is("plan"))
    unmet = [{"id": "r1", "why": "a supplier, since no source names one"}, {"id": "r7", "why": "x"}]
    world.reply({"unmet": unmet}, when=step_is("review", "Hold it to each thing"))
    report = await surveys.run(instructions=FOR_THE_BOARD)

    for step in ("plan", "orient", "outline", "write", "edit", "review"):
        assert all(FOR_THE_BOARD in request.prompt for request in surveys.asked(step))
    assert "> Asked for, but not met: a supplier, since no source names one.\n" in report.result
    assert len(surveys.asked("edit")) == 1


async def test_what_an_editor_can_mend_is_mended_and_checked(surveys, world):
    unmet = [{"id": "r1", "why": "plain words", "fix": "Say when it was in plain words."}]
    last_review = step_is("review", "Hold it to each thing")
    world.reply({"unmet": unmet}, when=last_review)
    world.reply({"unmet": []}, when=last_review)
    surveys.edit({"Last winter": "A year ago"})
    report = await surveys.run(instructions="Use plain words.")

    assert "A year ago the Cost survey" in report.result
    assert any("A year ago" in claim for claim in claims(surveys.asked("judge")[-1]))
    assert report.metadata.warnings == []


AMBIGUOUS = {
    "quote": "tidal power",
    "question": "Barrages or [turbines](x)?",
    "choices": ["Barrages", "Turbines"],
    "assumption": "you mean barrages",
}


async def test_without_a_plan_review_the_report_states_its_assumption(surveys, world):
    world.reply(planned(unclear=[AMBIGUOUS] * 5), when=step_is("plan"))
    report = await surveys.run()

    assert "This report assumes: you mean barrages.\n" in report.result
    assert all("you mean barrages" in request.prompt for request in surveys.asked("write"))


async def test_a_plan_review_asks_and_the_answer_reaches_the_writers(surveys, world):
    world.reply(planned(unclear=[AMBIGUOUS]), when=step_is("plan"))
    answered = planned(wanted=wanted("scope", "Turbines", "only turbines"))
    world.reply(answered, when=step_is("plan", "They were asked: Barrages or"))
    surveys.script()
    async with ResearchClient.connect() as client:
        run = await client.submit(
            "What does tidal power cost?", docs=surveys.folder, review_plan=True
        )
        async for event in run.events():
            if event.type == "RESEARCH_PLAN_READY":
                assert "(If you don't say: you mean barrages)" in event.message
                assert "Scope: only turbines" in (await run.give_feedback("Turbines.")).current_plan
                await run.approve()
        report = await run.result()

    assert "assumes" not in report.result
    assert all("only turbines" in request.prompt for request in surveys.asked("write"))


async def test_a_fork_is_shorter_for_the_board_with_no_search(surveys, world):
    first = await surveys.run(words=900, sections=PLANNED)
    asks = wanted("length", "Shorter", words=60)
    asks["asks"] += wanted("audience", "for my board", "a board")["asks"]
    world.reply(asks, when="is now to be written again")
    before = len(surveys.asked("orient"))
    async with ResearchClient.connect() as client:
        run = await client.fork(first.task_id, instructions="Shorter, for my board.")
        second = await run.result()
        third = await (await client.fork(second.task_id, sections=["Wildlife"])).result()

    assert f"A report of {first.metadata.words} words" in "".join(r.prompt for r in world.requests)
    assert second.metadata.plan.brief.demands == [
        "Length: about 60 words",
        "Sections: Cost; Wildlife",
        "Audience: a board",
    ]
    assert third.metadata.plan.brief.demands == [
        "Length: about 60 words",
        "Sections: Wildlife",
        "Audience: a board",
    ]
    assert len(surveys.asked("orient")) == before


@pytest.mark.parametrize("strategy", ["quick", "standard"])
async def test_a_weak_model_still_gives_the_sections_and_invents_no_demand(worker, strategy):
    required = ["What it costs", "Wildlife", "Recommendation"]
    report = await research(strategy=strategy, sections=required, words=600)

    assert [heading for heading in headings(report) if heading in required] == required
    assert "I did not find anything" not in report.result
    assert report.metadata.plan.brief.requirements == report.metadata.plan.brief.questions == []
    assert 510 <= report.metadata.words <= 690 or "a length of 600 words" in report.result


async def test_with_no_model_the_limit_and_the_sections_hold(keyless_worker):
    short = await research("Explain tidal power in at most 60 words.", strategy="standard")
    parts = await research(
        "Explain tidal power.", sections=["Wildlife", "Overview"], instructions="Rhyme."
    )

    assert 0 < short.metadata.words <= 60
    assert not any("words" in query for query in short.metadata.queries)
    assert headings(parts)[:2] == ["Wildlife", "Overview"]
    assert re.search("seals|fish|porpoise", sections_of(parts)["Wildlife"], re.IGNORECASE)
    assert "instructions, which only a language model can follow" in body_of(parts)

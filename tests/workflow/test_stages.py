"""The stages of a first draft: which of them a preset takes, and what each hands to the next."""

import re

import pytest

from tests.support.research import angle, plan_of, research, sections_of, step_is
from tests.support.surveys import (
    ADVICE,
    FROM_STOCK,
    HARBOURS,
    body,
    claims,
    gap,
    is_body,
    is_ends,
    labels,
    notes,
    seals,
    told,
)

RESEARCH = ["plan", "orient", "take_stock", "orient"]


@pytest.mark.parametrize("strategy", ["standard", "deep", "academic"])
async def test_taking_stock_sends_more_researchers_before_anything_is_written(surveys, strategy):
    report = await surveys.run(strategy)

    assert surveys.steps() == [*RESEARCH, "outline", "body", "ends", "edit", "judge", "review"]
    [stock] = surveys.asked("take_stock")
    assert all(f"{name} survey has {seals(name)}" in stock.prompt for name in ("Cost", "Wildlife"))
    assert [(task.name, task.round) for task in report.metadata.plan.subtasks] == [
        ("Cost", 1),
        ("Wildlife", 1),
        (FROM_STOCK, 2),
    ]
    sections = sections_of(report)
    assert list(sections)[1:] == ["Cost", "Wildlife", "Advice"]
    assert told(FROM_STOCK) in sections["Cost"]
    assert ADVICE in sections["Advice"]
    assert (report.metadata.outcome, report.metadata.warnings) == ("complete", [])


async def test_a_quick_run_takes_no_stock_and_makes_no_first_search(surveys):
    report = await surveys.run("quick")

    assert surveys.steps() == ["plan", "orient", "body"]
    assert report.metadata.queries == ["Cost", "Wildlife"]
    assert not labels(surveys.asked("plan")[0])


async def test_the_planner_sees_the_hits_of_the_question_itself(surveys):
    report = await surveys.run()

    assert "Cost" in labels(surveys.asked("plan")[0])
    assert report.query in report.metadata.queries


@pytest.mark.parametrize("reply", [{"content": {"gaps": []}}, {"status": 400, "body": "no"}])
async def test_a_lead_that_names_no_gap_still_sends_a_researcher(surveys, world, reply):
    world.reply(**reply, when=step_is("take_stock"), times=None)
    report = await surveys.run()

    assert [task.round for task in report.metadata.plan.subtasks] == [1, 1, 2]
    assert report.metadata.outcome == "complete"


async def test_the_lead_sends_no_more_researchers_than_the_job_allows(surveys, world):
    world.reply({"gaps": list(map(gap, HARBOURS[:9]))}, when=step_is("take_stock"))
    report = await surveys.run(pipeline={"follow_ups": 2})

    assert [task.name for task in report.metadata.plan.subtasks if task.round == 2] == HARBOURS[:2]


def withdrawing(pattern, *, noting):
    def reply(request):
        doubted = re.findall(rf"^- (n\d+): The (?:{pattern}) survey", request.prompt, re.MULTILINE)
        return (notes(request) if noting else {"notes": []}) | {"withdraw": doubted}

    return reply


async def test_a_withdrawn_note_does_not_reach_the_writer(surveys, world):
    later = step_is("orient", f"Your part of it: {FROM_STOCK}")
    world.reply(withdrawing("Cost", noting=True), when=later)
    report = await surveys.run()

    [writing] = filter(is_body, world.requests)
    assert labels(writing).keys() == {"Wildlife", FROM_STOCK}
    assert "Cost survey" not in report.result


async def test_with_every_note_withdrawn_there_is_no_evidence(surveys, world):
    later = step_is("orient", f"Your part of it: {FROM_STOCK}")
    world.reply(withdrawing("Cost|Wildlife", noting=False), when=later)
    report = await surveys.run()

    assert surveys.steps() == RESEARCH
    assert report.metadata.outcome == "no_evidence"


async def test_a_note_that_the_outline_forgets_still_reaches_a_writer(surveys, world):
    forgetful = {"sections": [{"heading": "Cost", "notes": ["n1"], "words": 500}]}
    world.reply(forgetful, when=step_is("outline"))
    report = await surveys.run()

    text = sections_of(report)["Cost"]
    assert all(told(name) in text for name in ("Cost", "Wildlife", FROM_STOCK))


async def test_a_researcher_reads_the_section_that_it_asks_for(worker, world, tmp_path):
    filler = "\n\n".join(f"Berth {n} is dredged in week {n % 50}." for n in range(2_000))
    (tmp_path / "port.md").write_text(
        f"# Port\n\n## Mooring fees\n\nMooring costs 12 euros.\n\n## Berths\n\n{filler}\n\n"
        "## Exemptions\n\nLifeboats never pay.\n"
    )

    def asking(request):
        section = re.search(r"(s\d+\.\d+)[^\n;]*Exemptions", request.prompt)[1]
        return {"notes": [], "read": [section], "why": "Somebody may be exempt."}

    world.reply(plan_of(angle("mooring fees")), when=step_is("plan"))
    world.reply(asking, when=step_is("orient"))
    await research("Mooring fees?", strategy="standard", docs=tmp_path, enable_verification=False)

    first, second = list(filter(step_is("orient"), world.requests))[:2]
    assert "Lifeboats never pay." not in first.prompt
    assert "Lifeboats never pay." in second.prompt


async def test_the_ends_are_written_again_when_the_check_rewrites_the_body(surveys, world):
    world.reply(
        lambda request: body(request).replace(told("Cost"), told("Cost", 9021)), when=is_body
    )
    report = await surveys.run()

    assert surveys.steps()[-5:] == ["judge", "mend", "judge", "ends", "review"]
    before, after = (request.prompt for request in world.requests if is_ends(request))
    assert told("Cost", 9021) in before
    assert told("Cost") in after
    assert "9021" not in report.result
    assert report.metadata.verification.unsupported_claims == []


async def test_a_rewrite_in_the_opening_alone_does_not_have_it_written_again(surveys, world):
    world.reply(f"{told('Cost', 9021)} [p1].\n\n## Advice\n\n{ADVICE}", when=is_ends)
    report = await surveys.run()

    assert surveys.steps()[-5:] == ["edit", "judge", "mend", "judge", "review"]
    assert told("Cost") in sections_of(report)[""]


async def test_a_new_opening_is_checked_too(surveys, world):
    world.reply(lambda r: body(r).replace(told("Cost"), told("Cost", 9021)), when=is_body)
    world.reply(f"The seals are many.\n\n## Advice\n\n{ADVICE}", when=is_ends)
    await surveys.run()

    assert surveys.steps()[-3:] == ["ends", "judge", "review"]
    assert all(claim.startswith("In short,") for claim in claims(surveys.asked("judge")[-1]))


@pytest.mark.parametrize("step", ["outline", "edit", "review"])
async def test_a_step_that_the_model_refuses_is_done_without_it_and_named(surveys, world, step):
    world.reply(status=400, body="no", when=step_is(step), times=None)
    report = await surveys.run(max_iterations=1)

    assert all(told(name) in report.result for name in ("Cost", "Wildlife", FROM_STOCK))
    [warning] = report.metadata.warnings
    assert warning.startswith(step.title())
    assert "done without the model" in warning


async def test_an_opening_that_cannot_be_written_is_a_list_of_notes(surveys, world):
    world.reply(status=400, body="no", when=is_ends, times=None)
    report = await surveys.run()

    assert report.metadata.outcome == "partial"
    assert f"- The Cost survey has {seals('Cost')} seals." in sections_of(report)[""]
    assert told("Wildlife") in sections_of(report)["Wildlife"]

"""The quality loop: what a further round does, and when there is none."""

import itertools
from collections import Counter

import pytest

from footnoted import ResearchClient
from tests.support.research import review_of, sections_of, step_is
from tests.support.surveys import (
    FROM_STOCK,
    HARBOURS,
    body,
    claims,
    gap,
    is_body,
    is_ends,
    labels,
    told,
)

UNCHECKED = {"enable_verification": False}
HARBOUR = HARBOURS[0]
PLAINER = {"heading": "Wildlife", "wish": "Say which season it was."}


def reviews(surveys, scores):
    """Each review asks for another harbour's survey."""
    for score, harbour in zip(scores, HARBOURS, strict=False):
        surveys.review(score, gap(harbour))


def overall(report):
    return [iteration.overall for iteration in report.metadata.iterations]


def second_round(surveys):
    steps = surveys.steps()
    return steps[steps.index("review") + 1 :]


async def test_a_first_draft_that_reaches_the_threshold_stands(surveys):
    reviews(surveys, [80])
    report = await surveys.run(**UNCHECKED)

    assert (overall(report), report.metadata.stop_reason) == ([80], "quality_threshold")
    assert second_round(surveys) == []
    assert HARBOUR not in report.metadata.queries


async def test_an_accepted_draft_gets_its_reviews_changes_but_no_research(surveys):
    surveys.review(90, gap(HARBOUR), changes=[PLAINER])
    surveys.edit({"Last winter the Wildlife": "In the cold season the Wildlife"})
    report = await surveys.run()

    assert second_round(surveys) == ["edit", "ends", "judge"]
    assert (len(overall(report)), report.metadata.stop_reason) == (1, "quality_threshold")
    checked = report.metadata.verification.claim_details
    assert any("In the cold season" in claim.claim for claim in checked)


async def test_small_gains_end_the_run(surveys):
    reviews(surveys, [60, 68, 71, 73, 74, 99])
    report = await surveys.run(**UNCHECKED, max_iterations=12)

    assert overall(report) == [60, 68, 71, 73, 74]
    assert report.metadata.stop_reason == "diminishing_returns"


async def test_a_review_that_asks_for_research_has_it_added_to_the_text(surveys, world):
    reviews(surveys, [60])
    report = await surveys.run()

    assert second_round(surveys) == ["orient", "body", "edit", "ends", "judge", "review"]
    _, addition = filter(is_body, world.requests)
    assert labels(addition).keys() == {HARBOUR}
    assert told("Cost") in addition.prompt
    sections = sections_of(report)
    assert all(sections["Cost"].count(told(name)) == 1 for name in ("Cost", FROM_STOCK, HARBOUR))
    assert told("Wildlife") in sections["Wildlife"]
    assert f"In short, the {HARBOUR} survey" in sections[""]
    assert report.metadata.stop_reason == "quality_threshold"


async def test_a_gap_under_a_new_heading_gets_a_section_before_the_closing(surveys):
    surveys.review(60, gap(HARBOUR, "Harbours"))
    report = await surveys.run(**UNCHECKED, strategy="deep")

    sections = sections_of(report)
    assert list(sections)[1:] == ["Cost", "Wildlife", "Harbours", "Advice"]
    assert told(HARBOUR) in sections["Harbours"]


async def test_a_review_that_asks_for_rewriting_sends_no_researcher(surveys, world):
    surveys.review(60, changes=[PLAINER])
    surveys.edit({"Last winter the Wildlife": "In the cold season the Wildlife"})
    report = await surveys.run()

    assert second_round(surveys) == ["edit", "ends", "judge", "review"]
    assert f"Wildlife: {PLAINER['wish']}" in surveys.asked("edit")[1].prompt
    assert "In the cold season" in list(filter(is_ends, world.requests))[1].prompt
    assert "In the cold season" in sections_of(report)["Wildlife"]
    assert report.metadata.iterations[0].gaps == [PLAINER["wish"]]


async def test_a_revision_keeps_the_supported_facts_that_no_review_named(surveys):
    surveys.review(60, changes=[PLAINER])
    surveys.edit({told(FROM_STOCK): None, "Last winter the Wildlife": "In winter the Wildlife"})
    report = await surveys.run()

    sections = sections_of(report)
    assert "In winter the Wildlife" in sections["Wildlife"]
    assert told(FROM_STOCK) in sections["Cost"]


async def test_an_unchanged_sentence_is_never_judged_twice(surveys, world):
    world.reply(lambda r: body(r).replace(told("Cost"), told("Cost", 9021)), when=is_body)
    reviews(surveys, [40, 55])
    report = await surveys.run()

    judged = Counter(claim for request in surveys.asked("judge") for claim in claims(request))
    assert len(overall(report)) == 3
    assert {f"{told(name)}." for name in ("Cost", "Wildlife", *HARBOURS[:2])} <= judged.keys()
    assert [claim for claim, times in judged.items() if times > 1] == []
    checked = report.metadata.verification
    assert checked.supported_claims == checked.total_claims == 9


async def test_a_sentence_whose_rewrite_failed_is_not_rewritten_in_each_round(surveys, world):
    world.reply(lambda r: body(r).replace(told("Wildlife"), told("Wildlife", 9021)), when=is_body)
    world.reply({"rewrites": []}, when=step_is("mend"), times=None)
    reviews(surveys, [40])
    report = await surveys.run()

    assert len(overall(report)) == 2
    assert len(surveys.asked("mend")) == 1
    assert len(report.metadata.verification.unsupported_claims) == 1


async def test_a_short_answer_is_written_again_with_the_new_evidence(surveys, world):
    reviews(surveys, [60])
    report = await surveys.run(report_mode=False)

    assert second_round(surveys) == ["orient", "ends", "judge", "review"]
    [again] = filter(is_ends, world.requests)
    assert told("Cost") in again.prompt.partition("<earlier>")[2]
    [answer] = sections_of(report).values()
    assert all(answer.count(told(name)) == 1 for name in ("Cost", "Wildlife", HARBOUR))


async def test_a_low_score_with_nothing_asked_for_still_sends_a_researcher(surveys):
    surveys.review(50)
    report = await surveys.run(**UNCHECKED)

    assert [task.round for task in report.metadata.plan.subtasks] == [1, 1, 2, 3]


async def test_the_best_draft_is_returned(surveys):
    surveys.review(70, gap(HARBOUR, "Harbours"))
    surveys.review(50)
    report = await surveys.run(**UNCHECKED, strategy="deep", max_iterations=2)

    assert overall(report) == [70, 50]
    assert report.metadata.quality_score == 0.7
    sections = sections_of(report)
    assert list(sections)[1:] == ["Cost", "Wildlife", "Advice", "Further evidence"]
    assert HARBOUR in sections["Further evidence"]


@pytest.mark.parametrize(
    ("asked", "steps"),
    [
        (review_of(60, gap("Atlantis")), []),
        (review_of(60, gap("Wildlife")), []),
        (review_of(60, changes=[PLAINER]), ["edit"]),
    ],
    ids=["nothing is found", "it was noted before", "the editor changes nothing"],
)
async def test_a_round_that_adds_nothing_ends_the_loop(surveys, world, asked, steps):
    world.reply(asked, when=step_is("review"), times=None)
    report = await surveys.run()

    assert (len(overall(report)), report.metadata.stop_reason) == (1, "no_new_evidence")
    assert [step for step in second_round(surveys) if step != "orient"] == steps
    assert report.metadata.outcome == "complete"


@pytest.mark.parametrize("checked", [True, False])
async def test_an_answer_that_comes_out_the_same_ends_the_loop(surveys, world, checked):
    def same(request):
        return f"{told('Cost')} [{labels(request)['Cost']}]."

    world.reply(same, when=step_is("write"), times=None)
    reviews(surveys, [40, 50, 60])
    report = await surveys.run(report_mode=False, enable_verification=checked)

    assert (len(overall(report)), report.metadata.stop_reason) == (1, "no_new_evidence")


async def test_a_later_round_that_cannot_be_written_leaves_the_draft_before_it(surveys, world):
    world.reply(status=400, body="no", when=step_is("write", "The section so far"), times=None)
    reviews(surveys, [60])
    report = await surveys.run()

    assert report.metadata.stop_reason == "model_down"
    assert told("Wildlife") in sections_of(report)["Wildlife"]
    assert any("A later round could not be written" in w for w in report.metadata.warnings)


async def test_accuracy_is_the_share_of_supported_claims(surveys, world):
    world.reply(lambda r: body(r).replace(told("Wildlife"), told("Wildlife", 9021)), when=is_body)
    world.reply(status=400, body="no", when=step_is("mend"), times=None)
    report = await surveys.run(max_iterations=1)

    checked = report.metadata.verification
    assert (checked.supported_claims, checked.total_claims) == (4, 5)
    assert report.metadata.iterations[0].scores.accuracy == 80


async def histories_of(client, report):
    """The events of each link of a run's continue-as-new chain, the last first."""
    run_id, links = None, []
    while run_id != "":
        handle = client.get_workflow_handle(report.task_id, run_id=run_id)
        links.append(events := (await handle.fetch_history()).events)
        run_id = events[0].workflow_execution_started_event_attributes.continued_execution_run_id
    return links


async def test_a_run_that_continues_as_new_loses_nothing(surveys, world, temporal_client):
    surveys.review(40, gap(HARBOUR))
    surveys.review(55, changes=[PLAINER])
    surveys.edit({"Last winter the Wildlife": "In winter the Wildlife"})
    report = await surveys.run(pipeline={"rounds_per_history": 1})

    assert len(await histories_of(temporal_client, report)) == len(overall(report)) == 3
    sections = sections_of(report)
    assert all(told(name) in sections["Cost"] for name in ("Cost", FROM_STOCK, HARBOUR))
    assert "In winter the Wildlife" in sections["Wildlife"]
    assert len(surveys.asked("plan")) == len(surveys.asked("take_stock")) == 1
    judged = [claim for request in surveys.asked("judge") for claim in claims(request)]
    assert len(judged) == len(set(judged))
    assert report.usage.total_tokens == world.stats()["tokens"].total()
    async with ResearchClient.connect() as client:
        events = [event async for event in (await client.get(report.task_id)).events()]
    progress = [event.payload["progress"] for event in events if "progress" in event.payload]
    assert all(earlier <= later for earlier, later in itertools.pairwise(progress))
    assert sum(event.type == "WORKFLOW_STARTED" for event in events) == 1


@pytest.mark.timeout(600)
async def test_fifty_rounds_keep_each_history_small(surveys, temporal_client):
    reviews(surveys, [40, 50] * 25)
    report = await surveys.run(**UNCHECKED, report_mode=False, max_iterations=50)

    assert len(overall(report)) == 50
    assert report.metadata.stop_reason == "max_iterations"
    links = await histories_of(temporal_client, report)
    assert len(links) > 1
    for events in links:
        # Temporal warns at 10,240 events, 10 MB, and 512 KB in one payload.
        assert len(events) < 2_000
        assert sum(event.ByteSize() for event in events) < 5_000_000
        assert max(event.ByteSize() for event in events) < 512_000

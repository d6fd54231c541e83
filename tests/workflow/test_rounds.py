"""The quality loop: what a further round does, and when there is none."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.research import angle, job_for, plan_of, research, step_is
from workflows.legacy.rules.rounds import stop_reason

DIMENSIONS = ["completeness", "depth", "source_quality", "coherence", "relevance"]
HARBOURS = [f"{a}o{b}vik" for a in "BDFGHKLM" for b in "bdfgklmn"]


@pytest.fixture
def library(tmp_path, world):
    """Options for a run whose every gap, `gap(n)`, has a file of its own to be found in."""
    for name in ["Cost", "Wildlife", *HARBOURS]:
        text = f"The {name} survey counted {sum(name.encode())} seals on the sandbank last winter."
        (tmp_path / f"{name}.md").write_text(f"# {name}\n\n{text}\n")
    world.reply(
        plan_of(angle("Cost"), angle("Wildlife"), query_type="simple"), when=step_is("plan")
    )
    return {"strategy": "standard", "docs": tmp_path, "enable_verification": False}


def gap(number):
    return {"missing": HARBOURS[number], "heading": "Cost", "queries": [HARBOURS[number]]}


def reviews(world, scores, gaps=None):
    gaps = gaps or map(gap, itertools.count())
    for score in scores:
        world.reply(
            dict.fromkeys(DIMENSIONS, score) | {"gaps": [next(gaps)]}, when=step_is("review")
        )


def overall(report):
    return [iteration.overall for iteration in report.metadata.iterations]


@pytest.mark.parametrize(
    ("scores", "most", "reason"),
    [
        ([95], 5, None),  # a first draft is never taken at its word
        ([95], 1, "quality_threshold"),
        ([95, 70], 5, "quality_threshold"),
        ([60], 1, "max_iterations"),
        ([60, 68, 71, 73], 12, None),
        ([60, 68, 71, 73, 74], 12, "diminishing_returns"),
        ([40, 46, 52, 58, 64], 5, "max_iterations"),
    ],
)
def test_when_to_stop(scores, most, reason):
    assert stop_reason(scores, job_for(max_iterations=most)) == reason


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.floats(0, 100), min_size=1, max_size=50))
def test_no_scores_take_a_run_past_its_last_round(scores):
    assert stop_reason(scores, job_for(max_iterations=len(scores)))


async def test_small_gains_end_the_run(worker, world, library):
    reviews(world, [60, 68, 71, 73, 74, 99])
    report = await research(**library, max_iterations=12)

    assert overall(report) == [60, 68, 71, 73, 74]
    assert report.metadata.stop_reason == "diminishing_returns"


async def test_only_the_section_with_the_gap_is_written_again(worker, world, library):
    reviews(world, [70, 90])
    report = await research(**library)

    def times_written(heading):
        return sum(bool(step_is("write", f'section "{heading}"')(r)) for r in world.requests)

    assert (times_written("Cost"), times_written("Wildlife")) == (2, 1)
    assert f"{HARBOURS[0]} survey" in report.result.split("## Cost")[1].split("## Wildlife")[0]
    assert report.metadata.stop_reason == "quality_threshold"


async def test_a_flattering_review_still_gets_a_second_round(worker, world, library):
    world.reply(dict.fromkeys(DIMENSIONS, 99), when=step_is("review"), times=None)
    report = await research(**library)

    assert [task.round for task in report.metadata.plan.subtasks] == [1, 1, 2]


async def test_the_best_draft_is_returned(worker, world, library):
    reviews(world, [70, 50])
    world.reply("The first draft won. [p1]", when=step_is("write", 'section "Cost"'))
    report = await research(**library, max_iterations=2)

    assert overall(report) == [70, 50]
    assert "The first draft won." in report.result
    assert report.metadata.quality_score == 0.7


async def test_the_same_gap_again_and_again_ends_the_run(worker, world, library):
    reviews(world, range(10, 70, 6), itertools.repeat(gap(0)))
    report = await research(**library, max_iterations=10)

    assert report.metadata.stop_reason == "no_new_evidence"
    assert len(overall(report)) <= 3


async def test_accuracy_is_the_share_of_supported_claims(worker, world, library):
    reviews(world, [90])
    false = "The survey counted 90,210 walruses. [p1]"
    world.reply(false, when=step_is("write", 'section "Cost"'))
    world.reply(status=400, body="no", when=step_is("mend"), times=None)
    report = await research(**library | {"enable_verification": True}, max_iterations=1)

    checked = report.metadata.verification
    share = 100 * checked.supported_claims / checked.total_claims
    assert report.metadata.iterations[0].scores.accuracy == round(share, 1) < 100


async def test_fifty_rounds_keep_each_history_small(worker, world, library, temporal_client):
    reviews(world, [40, 50] * 25)
    report = await research(**library, max_iterations=50)

    assert len(overall(report)) == 50
    assert report.metadata.stop_reason == "max_iterations"
    run_id, links = None, 0
    while run_id != "":
        handle = temporal_client.get_workflow_handle(report.task_id, run_id=run_id)
        events = (await handle.fetch_history()).events
        # Temporal warns at 10,240 events, 10 MB, and 512 KB in one payload.
        assert len(events) < 2_000
        assert sum(event.ByteSize() for event in events) < 5_000_000
        assert max(event.ByteSize() for event in events) < 512_000
        run_id = events[0].workflow_execution_started_event_attributes.continued_execution_run_id
        links += 1
    assert links > 1

"""A second question in a session."""

import uuid

from tests.support.research import TIDAL, angle, plan_of, research, step_is
from tests.support.surveys import FROM_STOCK, told


async def test_a_follow_up_knows_the_session_and_searches_only_for_what_is_new(worker, world):
    session = uuid.uuid4().hex
    world.reply(plan_of(angle("Cost", "tidal cost")), when=step_is("plan"))
    world.reply("It cost 178 euros per megawatt-hour. [p1]", when=step_is("write"))
    await research(session=session)

    world.reset()
    again, new = angle("Trend", "tidal cost"), angle("Wind", "offshore wind cost")
    world.reply(plan_of(again, new, query_type="simple"), when=step_is("plan"))
    report = await research("Is that falling, and is wind cheaper?", session=session)

    assert all(TIDAL in r.prompt and "It cost 178 euros" in r.prompt for r in world.requests)
    assert report.metadata.queries == ["offshore wind cost"]
    assert world.stats()["calls"]["search"] == 1
    assert any(step_is("orient", "(?s)What about Trend.*fell by 31")(r) for r in world.requests)


async def test_a_follow_up_goes_through_every_stage_with_the_earlier_evidence(surveys, world):
    session = uuid.uuid4().hex
    await surveys.run(session_id=session)
    world.reset()
    report = await surveys.run(question="And the wildlife?", session_id=session)

    assert {"take_stock", "outline", "body", "ends", "edit", "review"} <= set(surveys.steps())
    earlier = f"Asked: {TIDAL}\n  Answered: In short, the Cost survey"
    assert all(earlier in r.prompt for r in world.requests if r.schema != "judge")
    assert report.metadata.queries == []
    assert [
        name for name in ("Cost", "Wildlife", FROM_STOCK) if told(name) not in report.result
    ] == []


async def test_another_session_knows_nothing(worker, world):
    await research(session=uuid.uuid4().hex)
    world.reset()
    await research("What does offshore wind cost?", session=uuid.uuid4().hex)

    assert world.requests
    assert not any(TIDAL in request.prompt for request in world.requests)

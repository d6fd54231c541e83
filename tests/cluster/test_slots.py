import asyncio
from types import SimpleNamespace

from activities.runtime.slots import MAX_AHEAD, ActivitySlots

USED, UNUSED = SimpleNamespace(slot_info="an activity"), SimpleNamespace(slot_info=None)


def take_all(intake):
    return sum(1 for _ in iter(lambda: intake.try_reserve_slot(None), None))


async def test_a_worker_takes_another_step_only_when_it_has_begun_one():
    intake = ActivitySlots(100)
    assert take_all(intake) == MAX_AHEAD
    waiting = asyncio.create_task(intake.reserve_slot(None))
    await asyncio.sleep(0)
    assert not waiting.done()

    await asyncio.to_thread(intake.mark_slot_used, USED)
    await asyncio.wait_for(waiting, 10)
    intake.release_slot(USED)
    assert take_all(intake) == 0
    intake.release_slot(UNUSED)
    assert take_all(intake) == 1


async def test_no_more_steps_run_than_there_are_slots():
    intake, begun = ActivitySlots(20), 0
    while intake.try_reserve_slot(None):
        intake.mark_slot_used(USED)
        begun += 1
    assert begun == 20
    intake.release_slot(USED)
    assert take_all(intake) == 1

import pytest

from tests.research.script import Script
from tests.support.site import running_site


@pytest.fixture
def context():
    """The model's context in tokens. A test sets it by a parameter of this name."""
    return


@pytest.fixture
def script(worker_with, world, tmp_path, context):
    """The mock model refuses a prompt that exceeds its context, and counts that as an error."""
    worker_with(world.env | ({"FOOTNOTED_LLM_CONTEXT_TOKENS": str(context)} if context else {}))
    world.faults(context=context or 0)
    return Script(world, tmp_path)


@pytest.fixture
async def site():
    async with running_site() as running:
        yield running

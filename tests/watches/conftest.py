import uuid

import pytest

from footnoted import ResearchClient
from tests.support.site import running_site


@pytest.fixture
async def site():
    async with running_site() as running:
        yield running


@pytest.fixture
async def client(worker):
    """An owner of the test's own, whose watches are removed afterwards."""
    async with ResearchClient.connect(owner=uuid.uuid4().hex) as connected:
        yield connected
        for watch in await connected.watches.list():
            await connected.watches.remove(watch.id)

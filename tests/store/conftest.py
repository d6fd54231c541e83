import pytest

from footnoted.models.request import ResearchRequest
from footnoted.presets import resolve
from footnoted.settings import Settings
from footnoted.store import Store


@pytest.fixture
def store():
    with Store.open(Settings()) as store:
        yield store


@pytest.fixture
def create(store):
    """Records a run, and gives its key."""

    def create(key, id=None, owner="local", **options):
        request = ResearchRequest(**{"query": "What does tidal power cost?"} | options)
        store.runs.create(resolve(request, Settings(), id=id or key, key=key, owner=owner), "q")
        return key

    return create

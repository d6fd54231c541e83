import uuid

import pytest

from footnoted.comparison.outcome import conclude
from footnoted.comparison.runs import compare_by_code
from footnoted.models.diff import Compared, RunName
from footnoted.settings import Settings
from footnoted.store import Store
from tests.gateway.conftest import gateway_with, keyed, shared_gateway  # noqa: F401


@pytest.fixture
def store(request):
    """The store of the test's worker, if it has one."""
    for name in {"worker", "keyless_worker"}.intersection(request.fixturenames):
        request.getfixturevalue(name)
    with Store.open(Settings()) as store:
        yield store


@pytest.fixture
def name():
    """Gives ids that no other test on the same worker has."""
    return lambda stem: f"{stem}-{uuid.uuid4().hex[:8]}"


@pytest.fixture
def by_code(store):
    """Compares two stored jobs with no model."""

    def compare(old, new, store=store):
        earlier, later = (RunName(id=job.id, key=job.key) for job in (old, new))
        return conclude(compare_by_code(store, Compared(old=earlier, new=later), old.owner))

    return compare

import pytest

from tests.store.conftest import database, postgres, store  # noqa: F401
from tests.support.background import in_background
from tests.support.receiver import running_receiver


@pytest.fixture
def receiver():
    with in_background(running_receiver()) as made:
        yield made

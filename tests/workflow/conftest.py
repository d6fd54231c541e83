import pytest

from tests.support.surveys import Surveys


@pytest.fixture
def surveys(worker, world, tmp_path):
    return Surveys(tmp_path / "surveys", world)

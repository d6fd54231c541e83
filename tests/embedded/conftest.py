import os
from pathlib import Path

import pytest

from tests.support.processes import keepers, kill, servers


@pytest.fixture
def home():
    home = Path(os.environ["FOOTNOTED_HOME"])
    yield home
    kill(keepers(home) + servers(home))

"""What `delete` and `prune` leave of a real run."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.research import research


@pytest.fixture(scope="module")
def own_home(tmp_path_factory):
    """`prune` would remove other tests' runs from a shared worker's home."""
    return tmp_path_factory.mktemp("removal")


def artifacts(home):
    with closing(sqlite3.connect(home / "store.db")) as database:
        return {kind for (kind,) in database.execute("SELECT kind FROM artifacts")}


@pytest.mark.parametrize("command", [("delete", "doomed"), ("prune", "--older-than=0")])
async def test_no_note_or_draft_outlives_its_run(worker_with, world, cli, own_home, command):
    worker_with(world.env | {"FOOTNOTED_HOME": str(own_home)})
    await research(id="doomed", enable_verification=True)
    assert {"Reading", "Notebook", "ReportOutline", "Draft"} <= artifacts(own_home)

    done = cli(*command)

    assert done.returncode == 0, done.stderr
    assert artifacts(own_home) == set()

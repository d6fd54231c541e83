import os
import uuid

import pytest

from tests.support.waiting import wait_until


@pytest.fixture
def workers(start, temporal, world, monkeypatch, tmp_path):
    """Starts `footnoted worker`s on a queue of the test's own, and waits until they serve it."""
    for name, value in (world.env | {"FOOTNOTED_TASK_QUEUE": uuid.uuid4().hex}).items():
        monkeypatch.setenv(name, value)

    def begin(number=1, **env):
        files = [tmp_path / uuid.uuid4().hex for _ in range(number)]
        started = [start("worker", "--alive-file", file, env=env) for file in files]
        wait_until(lambda: all(map(os.path.exists, files)), "the workers")
        return started

    return begin

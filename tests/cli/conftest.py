import os
import subprocess
import sys
from contextlib import ExitStack

import pytest


@pytest.fixture
def start(temporal_program):
    """Starts `footnoted` in the background. Whatever still runs after the test is killed."""
    with ExitStack() as stack:

        def start(*args, env=None):
            process = subprocess.Popen(
                [sys.executable, "-m", "footnoted", *map(str, args)],
                env=os.environ | (env or {}),
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start

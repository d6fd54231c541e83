"""The chaos benchmark, short and seeded."""

import json
import os
import subprocess
import sys

from footnoted.paths import APP


def test_no_promise_is_broken_under_faults_and_kills(temporal_program, monkeypatch):
    monkeypatch.setenv("PATH", str(temporal_program.parent), prepend=os.pathsep)
    short = ["--runs=4", "--kills=2", "--seed=1", "--retry-after=0.1", "--timeout=300"]
    short += ["--outages=1", "--outage-seconds", "3", "5", "--kinds", "search", "model", "disk"]
    command = [sys.executable, APP / "bench" / "chaos.py", *short]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")

    assert done.stdout, done.stderr
    figures = json.loads(done.stdout)
    assert figures["violations"] == []
    assert figures["runs"] == 4
    assert figures["outcomes"] == {"complete": 4}
    assert all(figures["kills_and_outages"][blow] for blow in ("worker and server", "model"))
    assert figures["refusals"].keys() >= {"429", "500"}
    assert figures["reported_tokens"] > 0

"""The benchmark of large tables, at its smallest."""

import json
import os
import subprocess
import sys

from footnoted.paths import APP


def test_a_killed_worker_loses_no_row_and_repeats_no_finished_call(temporal_program, monkeypatch):
    monkeypatch.setenv("PATH", str(temporal_program.parent), prepend=os.pathsep)
    short = ["--rows=6", "--rows-per-kill=6", "--at-once=2", "--timeout=200"]
    command = [sys.executable, APP / "bench" / "table_scale.py", *short]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")

    assert done.stdout, done.stderr
    [table] = json.loads(done.stdout)["tables"]
    assert (table["violations"], table["kills"], table["histories"]) == ([], 1, 7)
    assert table["finished_model_calls"] >= 6

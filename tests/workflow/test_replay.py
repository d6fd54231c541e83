"""Saved histories replay against today's code, with no network, store or data file."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from footnoted.paths import APP

HISTORIES = Path(__file__).parent / "histories"
REPLAY = Path(__file__).with_name("replay_strictly.py")


def faults_of(histories, checkout=APP):
    """The faults of each history, by its file's name, when replayed with a checkout's workflows."""
    command = [sys.executable, "-c", REPLAY.read_text(encoding="utf-8"), *histories]
    done = subprocess.run(command, cwd=checkout, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_saved_histories_replay():
    saved = sorted(HISTORIES.glob("*.json"))

    assert faults_of(saved) == {path.name: [] for path in saved}
    assert {HISTORIES / "quick.json", HISTORIES / "analyst_quick.json"} <= set(saved)


@pytest.mark.parametrize(
    ("file", "old", "new", "history", "fault"),
    [
        ("rules/rounds.py", "MAX_GAPS = 2", "MAX_GAPS = 3", "second_round", "Nondeterminism"),
        ("write.py", "_SHARE = 0.9", "_SHARE = 0.8", "second_round", "allowance.tokens was"),
        ("rules/outline.py", '_FURTHER_HEADINGS["en"]', "open('config/a')", "fork_write", "used"),
    ],
)
def test_a_change_to_the_frozen_stages_is_caught(file, old, new, history, fault, tmp_path):
    shutil.copytree(APP / "workflows", tmp_path / "workflows")
    changed = tmp_path / "workflows" / "legacy" / file
    code = changed.read_text(encoding="utf-8")
    assert old in code
    changed.write_text(code.replace(old, new), encoding="utf-8")

    [faults] = faults_of([HISTORIES / f"{history}.json"], tmp_path).values()

    assert fault in " ".join(faults)

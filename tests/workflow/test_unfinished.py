"""A run that an earlier release left unfinished is finished by today's code."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.research import step_is

UNFINISHED = Path(__file__).parent / "unfinished"


@pytest.mark.parametrize("release", ["0.1.0"])
def test_a_released_home_resumes_and_pays_for_nothing_twice(release, cli, world, embedded_home):
    """The command was killed after it had read for "Tidal cost", while it read for "Wind cost"."""
    shutil.copytree(UNFINISHED / release, embedded_home, dirs_exist_ok=True)
    before = json.loads(cli("show", "unfinished", "--json").stdout)
    assert before["status"] == "TASK_STATUS_RUNNING"
    assert [call["step"] for call in before["metadata"]["calls"]] == ["plan", "orient"]

    world.options(reword=1)  # This makes the run ask the judge.
    world.faults(invent=True)  # This makes it rewrite a claim.
    done = cli("resume", "unfinished", "--json", env=world.env)

    assert done.returncode == 0, done.stderr
    metadata = json.loads(done.stdout)["metadata"]
    assert metadata["outcome"] == "complete"
    assert metadata["calls"][:2] == before["metadata"]["calls"]
    assert len(metadata["calls"]) == 2 + len(world.requests)
    assert {call["step"] for call in metadata["calls"][2:]} == {
        "orient",
        "write",
        "judge",
        "mend",
        "review",
    }
    assert step_is("orient", "What about Wind cost")(world.requests[0])
    assert max(task["round"] for task in metadata["plan"]["subtasks"]) > 1
    # The pages that the release stored came from a server that is gone.
    stored = [c for c in metadata["citations"] if not c["url"].startswith(f"{world.url}/")]
    assert any("178 euros" in passage["text"] for c in stored for passage in c["passages"])
    assert "no divergence" in cli("replay", "unfinished").stdout

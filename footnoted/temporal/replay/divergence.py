"""Whether today's workflow code still does what a history says, and if not, where it departs."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from pydantic import Field
from temporalio.api.enums.v1 import EventType
from temporalio.client import WorkflowHistory

from footnoted import paths
from footnoted.errors import FootnotedError, UsageError
from footnoted.models.base import Model
from footnoted.temporal.replay.histories import save
from footnoted.temporal.replay.timeline import step_at


class Divergence(Model):
    workflow_id: str
    run_id: str
    event_id: int  # the first event that the code does not reproduce
    event_type: str
    step: str
    reason: str
    # This is True if the code raised an exception there, and False if it asked for other steps.
    raised: bool = Field(False, exclude=True)

    def __str__(self) -> str:
        what = "raises an error" if self.raised else "diverges"
        return (
            f"{self.workflow_id} {what} at event {self.event_id} ({self.event_type}), "
            f"{self.step}.\n  {self.reason}"
        )


def replay(histories: Sequence[WorkflowHistory], code: Path = paths.APP) -> list[Divergence]:
    """Run the replayer of the checkout `code` on decoded histories.

    It shares this terminal, so breakpoints work.
    """
    if not (code / "workflows" / "replayer.py").is_file():
        raise UsageError(f"{code} is not a checkout of footnoted: it has no workflows/replayer.py.")
    with tempfile.TemporaryDirectory() as scratch:
        given, found = Path(scratch, "histories.json"), Path(scratch, "divergences.json")
        save(histories, given)
        command = [sys.executable, "-m", "workflows.replayer", str(given), f"--output={found}"]
        # With PYTHONSAFEPATH set, Python would not look in the folder that it is started in.
        env = os.environ | {"PYTHONSAFEPATH": "", "FOOTNOTED_PAYLOAD_CODEC": "null"}
        subprocess.run(command, cwd=code, env=env, check=False)
        if not found.exists():
            raise FootnotedError("The replayer stopped before it had a verdict.")
        failures = json.loads(found.read_bytes())
    return [_divergence_at(histories[each.pop("history")], **each) for each in failures]


def _divergence_at(
    history: WorkflowHistory, event_id: int, reason: str, raised: bool = False
) -> Divergence:
    kind = EventType.Name(history.events[event_id - 1].event_type).removeprefix("EVENT_TYPE_")
    step, at = step_at(history, event_id)
    name = f"{step.name} ({step.summary})" if step and step.summary else step and step.name
    return Divergence(
        workflow_id=history.workflow_id,
        run_id=history.run_id,
        event_id=event_id,
        event_type=kind.title().replace("_", ""),
        step=f"{'at' if at else 'after'} the step {name}" if step else "before the first step",
        reason=reason,
        raised=raised,
    )

"""The list of workflows, and the sandbox in which a worker and the replayer both run them."""

from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions

from workflows.audit import AuditWorkflow
from workflows.diff import DiffWorkflow
from workflows.investigate import InvestigateWorkflow
from workflows.research import ResearchWorkflow
from workflows.row import RowWorkflow
from workflows.table import TableWorkflow
from workflows.watch import WatchWorkflow

WORKFLOWS = [
    ResearchWorkflow,
    InvestigateWorkflow,
    AuditWorkflow,
    TableWorkflow,
    RowWorkflow,
    DiffWorkflow,
    WatchWorkflow,
]

# The sandbox imports every other module anew for each run, which is slow. These can be shared,
# because workflows use only their types and pure functions.
_SHARED = (
    "footnoted",
    "activities",
    "workflows.legacy.rules",
    "workflows.rules",
    "pydantic",
    "pydantic_core",
    "annotated_types",
)


def runner() -> SandboxedWorkflowRunner:
    restrictions = SandboxRestrictions.default.with_passthrough_modules(*_SHARED)
    return SandboxedWorkflowRunner(restrictions=restrictions)

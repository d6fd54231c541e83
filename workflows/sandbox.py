"""How the workflows are run, by a worker and by the replayer alike."""

from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions

from workflows.audit import AuditWorkflow
from workflows.investigate import InvestigateWorkflow
from workflows.research import ResearchWorkflow

WORKFLOWS = [ResearchWorkflow, InvestigateWorkflow, AuditWorkflow]

# Imported once, not anew for every run. Workflows use only their types and pure functions.
_SHARED = ("footnoted", "activities", "pydantic", "pydantic_core", "annotated_types")


def runner() -> SandboxedWorkflowRunner:
    restrictions = SandboxRestrictions.default.with_passthrough_modules(*_SHARED)
    return SandboxedWorkflowRunner(restrictions=restrictions)

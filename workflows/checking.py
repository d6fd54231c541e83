"""Checking a section's claims against the evidence, and mending those that fail."""

from temporalio.exceptions import ApplicationError

from footnoted.models.draft import Section
from footnoted.models.steps import Step
from workflows.ledger import Ledger


async def check(ledger: Ledger, basis: Step, section: Section, evidence: list[str]) -> Section:
    """The mended section, with its claims. `evidence` has the ids of the run's passages."""
    raise ApplicationError("This version has no verifier.", non_retryable=True)

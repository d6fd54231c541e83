"""What the steps of a check and of an audit are given, and what they give back."""

from footnoted.models.base import Model
from footnoted.models.caveat import Caveat
from footnoted.models.evidence import Skipped
from footnoted.models.request import Job
from footnoted.models.steps import Step
from footnoted.models.usage import Call
from footnoted.models.verification import Statement


class FindStep(Step):
    text: str
    evidence: list[str]  # the ids of the run's passages


class JudgeStep(Step):
    claims: list[Statement]


class MendStep(FindStep):
    claims: list[Statement]  # those of `text` that failed


class Fetched(Model):
    """What became of an audited report's links."""

    unlinked: list[str]  # the labels of citations that lead to no address
    dead: list[Skipped]


class Audit(Model):
    """All that an audit found. It holds ids and quotes, never a page's text."""

    job: Job
    dead: list[Skipped]
    claims: list[Statement]
    calls: list[Call]
    caveats: list[Caveat]
    timings: dict[str, float]

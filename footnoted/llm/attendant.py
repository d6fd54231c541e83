"""What the client tells the step that it makes a call for, and what it asks of that step."""

from footnoted.llm.faults import ModelFault
from footnoted.models.usage import Call


class Attendant:
    """This one keeps no record and waits out no fault. A worker has its own."""

    async def has_answered(self) -> bool:
        """Whether a call to this model has succeeded in the run."""
        return True

    async def sending(self, estimate: Call | None) -> None:
        """A request is about to be sent."""

    async def refused(self) -> None:
        """The request that was sent last cost nothing."""

    async def throttled(self, fault: ModelFault, seconds: float) -> None:
        """A rate limit is about to be waited out."""

    async def wait_out(self, fault: ModelFault, took: float) -> bool:
        """Wait before a failed call is made again. Returns False if it should not be."""
        return False

"""A section's text goes to the event log while it is written."""

import uuid

from activities.context import EventLog
from footnoted.evidence.markers import unmarked
from footnoted.models.event import EventType
from footnoted.models.plan import SectionPlan


class SectionStream:
    def __init__(self, log: EventLog, section: SectionPlan) -> None:
        self._log, self._section = log, section
        self._attempt = self._sent = ""
        self._start_over()

    async def grow(self, so_far: str) -> None:
        """Send what `so_far` adds to the text sent before."""
        text = unmarked(so_far)
        if len(text) > len(self._sent) and text.startswith(self._sent):
            await self._log.add(
                f"{self._attempt}/{len(self._sent)}",
                EventType.LLM_PARTIAL,
                text.removeprefix(self._sent),
                section=self._section.id,
                heading=self._section.heading,
                attempt=self._attempt,
                offset=len(self._sent),
            )
            self._sent = text

    async def finish(self, text: str) -> None:
        if not unmarked(text).startswith(self._sent):
            self._start_over()
        await self.grow(text)

    def _start_over(self) -> None:
        """Readers drop a section's earlier text when `attempt` changes."""
        self._attempt, self._sent = uuid.uuid4().hex[:8], ""

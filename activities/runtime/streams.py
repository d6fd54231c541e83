"""Sending a section's text to the run's log while it is being written."""

import uuid

from activities.runtime.context import EventLog
from footnoted.models.event import EventType
from footnoted.text.markdown import unmarked


class SectionStream:
    def __init__(self, log: EventLog, id: str, heading: str) -> None:
        self._log, self._id, self._heading = log, id, heading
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
                section=self._id,
                heading=self._heading,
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

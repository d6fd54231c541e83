"""The tools for watches."""

from datetime import date
from typing import Annotated

from pydantic import Field

from footnoted.gateway.tools import (
    Dollars,
    Instructions,
    Record,
    Sections,
    ToolGroup,
    Webhook,
    Words,
)
from footnoted.models.request import OnFault, PresetName, Style


class WatchTools(ToolGroup):
    async def add_watch(
        self,
        question: str | None = None,
        every: Annotated[str, Field(description="Such as 30m, 12h, 1d or 1w.")] = "1d",
        from_run: Annotated[
            str | None, Field(description="In place of a question: a report to keep up to date.")
        ] = None,
        id: str | None = None,
        strategy: Annotated[PresetName | None, Field(description="One of list_presets.")] = None,
        docs: Annotated[list[str] | None, Field(description="Folders, instead of the web.")] = None,
        language: str | None = None,
        style: Style | None = None,
        since: date | None = None,
        max_cost: Dollars = None,
        max_tokens: int | None = None,
        on_fault: OnFault | None = None,
        instructions: Instructions = None,
        words: Words = None,
        sections: Sections = None,
        sources: Annotated[
            list[str] | None, Field(description="Web addresses or files that must be read.")
        ] = None,
        only_domains: Annotated[list[str] | None, Field(description="Use no other site.")] = None,
        webhook: Webhook = None,
    ) -> Record:
        """Ask a question again on a schedule. The budget is for each check.

        Scheduled checks run only while `footnoted serve` or a worker does. run_watch needs neither.
        """
        watch = await self._client.watches.add(
            question,
            every=every,
            from_run=from_run,
            id=id,
            strategy=strategy,
            docs=docs,
            language=language,
            style=style,
            since=since,
            max_cost=max_cost,
            max_tokens=max_tokens,
            on_fault=on_fault,
            instructions=instructions,
            words=words,
            sections=sections,
            sources=sources,
            only_domains=only_domains,
            webhook=webhook,
        )
        return watch.model_dump(mode="json")

    async def list_watches(self) -> Record:
        """Return the watches, each with its current report's id and its last change."""
        return {"watches": [w.model_dump(mode="json") for w in await self._client.watches.list()]}

    async def get_watch_changes(
        self, id: str, limit: Annotated[int, Field(ge=1, le=100)] = 20
    ) -> Record:
        """Return a watch's changes in brief, newest first. get_report gives a task_id's in full."""
        changes = await self._client.watches.changes(id, limit=limit)
        return {"changes": [check.model_dump(mode="json") for check in changes]}

    async def run_watch(self, id: str) -> Record:
        """Check a watch now. It returns a run's id at once, which is followed like any other."""
        return {"id": (await self._client.watches.run(id)).id}

    async def pause_watch(self, id: str) -> Record:
        """Start no further check until resume_watch."""
        return (await self._client.watches.pause(id)).model_dump(mode="json")

    async def resume_watch(self, id: str) -> Record:
        """Check on schedule again."""
        return (await self._client.watches.resume(id)).model_dump(mode="json")

    async def remove_watch(self, id: str) -> Record:
        """Remove a watch for good. Its reports are kept."""
        await self._client.watches.remove(id)
        return {"id": id}

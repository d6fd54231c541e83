"""The tools for diffs."""

from typing import Annotated

from pydantic import Field

from footnoted.gateway.tools import Dollars, Record, ToolGroup, Webhook


class DiffTools(ToolGroup):
    async def diff_research(
        self,
        old: Annotated[str, Field(description="The id of the earlier run.")],
        new: Annotated[str, Field(description="The id of the later run.")],
        max_cost: Dollars = None,
        webhook: Webhook = None,
    ) -> Record:
        """Tell what changed between two finished reports, or two tables. Rewording is no change.

        It returns a new run's id at once. Follow it like any other, and read it with get_report.
        """
        return {"id": (await self._client.diff(old, new, max_cost=max_cost, webhook=webhook)).id}

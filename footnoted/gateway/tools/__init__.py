"""The MCP server's tools. Each public method is one, and the assistant reads its docstring."""

from typing import Annotated, Any

from pydantic import Field

from footnoted.client import ResearchClient

Record = dict[str, Any]
Instructions = Annotated[str | None, Field(description="Who the reader is, and what they want.")]
Words = Annotated[int | None, Field(description="The length; characters in Chinese or Japanese.")]
Sections = Annotated[list[str] | None, Field(description="Required headings, in order.")]
Dollars = Annotated[float | None, Field(description="In US dollars.")]
Webhook = Annotated[str | None, Field(description="An address that is sent a signed message.")]


class ToolGroup:
    def __init__(self, client: ResearchClient) -> None:
        self._client = client

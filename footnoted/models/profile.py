"""What a person prefers, and what they have asked."""

from datetime import datetime

from pydantic import ConfigDict, Field

from footnoted.models.base import Model
from footnoted.models.request import Instructions, PresetName, Style


class Profile(Model):
    """Options under the names that a request gives them. `None` leaves one to the preset."""

    model_config = ConfigDict(extra="forbid")

    style: Style | None = None
    research_strategy: PresetName | None = None
    language: str | None = None  # an ISO 639-1 code; unset, the question decides
    instructions: Instructions | None = Field(None, exclude_if=lambda value: value is None)
    preferred_domains: list[str] = []
    excluded_domains: list[str] = []


class Asked(Model):
    task_id: str
    query: str
    asked_at: datetime

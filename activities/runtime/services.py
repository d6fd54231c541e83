"""What a worker's activities share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from footnoted.llm.client import ChatClient
from footnoted.settings import Settings
from footnoted.sources.gather import Gatherer
from footnoted.store import Store


@dataclass(frozen=True)
class Services:
    settings: Settings
    store: Store
    chat: ChatClient
    gatherer: Gatherer


class Activities:
    """The base of a group of activities. Each public method of a subclass is an activity."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._settings, self._store = services.settings, services.store


def members(group: Activities) -> list[Callable[..., Any]]:
    return [getattr(group, name) for name in vars(type(group)) if not name.startswith("_")]

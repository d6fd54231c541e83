"""What a worker's activities share."""

from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import Any

from footnoted.llm.client import ChatClient
from footnoted.settings import Settings
from footnoted.settings.changes import EnvFileChanges
from footnoted.settings.groups import ModelSettings, SourceSettings
from footnoted.sources.gather import Gatherer
from footnoted.store import Store
from footnoted.telemetry import logs


class Services:
    def __init__(self, settings: Settings, store: Store) -> None:
        self.settings, self.store = settings, store
        self._changes, self._made = EnvFileChanges(), AsyncExitStack()
        self.chat, self.gatherer = self._new_chat(), self._new_gatherer()

    async def aclose(self) -> None:
        await self._made.aclose()

    def reload(self) -> None:
        """Take in what was corrected in the `.env` file. Steps under way keep what they have."""
        if changed := self._changes.of(self.settings):
            self.settings = self.settings.model_copy(update=changed)
            logs.hide(self.settings)
            if changed.keys() & ModelSettings.model_fields:
                self.chat = self._new_chat()
            if changed.keys() & SourceSettings.model_fields:
                self.gatherer = self._new_gatherer()

    def _new_chat(self) -> ChatClient:
        chat = ChatClient(self.settings, self.store.limits)
        self._made.push_async_callback(chat.aclose)
        return chat

    def _new_gatherer(self) -> Gatherer:
        gatherer = Gatherer(self.settings, self.store)
        self._made.push_async_callback(gatherer.aclose)
        return gatherer


class Activities:
    """The base of a group of activities. Each public method of a subclass is an activity."""

    def __init__(self, services: Services) -> None:
        self._services, self._store = services, services.store

    @property
    def _settings(self) -> Settings:
        return self._services.settings


def members(group: Activities) -> list[Callable[..., Any]]:
    return [getattr(group, name) for name in vars(type(group)) if not name.startswith("_")]

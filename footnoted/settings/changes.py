"""What a person has corrected in the `.env` file since a worker started."""

import logging
from typing import Any

from pydantic_settings import PydanticBaseSettingsSource

from footnoted.errors import UsageError
from footnoted.settings import Settings
from footnoted.settings.groups import ModelSettings, SourceSettings

# The others, such as the store's address, can't change under a worker.
_CHANGEABLE = (*ModelSettings.model_fields, *SourceSettings.model_fields)

log = logging.getLogger("footnoted.worker")


class _FileAlone(Settings):
    @classmethod
    def settings_customise_sources(
        cls, *_: Any, **sources: Any
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return (sources["dotenv_settings"],)


class EnvFileChanges:
    def __init__(self) -> None:
        self._seen = self._read()

    def of(self, settings: Settings) -> dict[str, Any]:
        """Return the values that are new since the last look.

        A setting that did not have the file's old value was set elsewhere, and that still wins.
        """
        before, now = self._seen, self._read()
        self._seen = now or before
        if before is None or now is None:
            return {}
        return {
            name: getattr(now, name)
            for name in _CHANGEABLE
            if getattr(settings, name) == getattr(before, name) != getattr(now, name)
        }

    def _read(self) -> Settings | None:
        try:
            return _FileAlone.load()
        except UsageError as error:
            log.warning("The .env file can't be used: %s", error)
            return None

"""The log of a worker or a gateway: each line names its run, and none holds a key."""

import asyncio
import logging
import os
import re
from urllib.parse import unquote

from pydantic import SecretStr
from temporalio import activity
from temporalio.exceptions import ApplicationError

from footnoted.errors import FootnotedError
from footnoted.settings import Settings

# Shorter secrets are not masked, since masking a placeholder such as "x" would garble every line.
_SHORTEST_SECRET = 6
_EXPLAINED = (ApplicationError, FootnotedError, asyncio.CancelledError)
_PASSWORD = re.compile(r"://[^:/@]*:([^@]+)@")


def set_up(settings: Settings, *, verbose: bool = False) -> None:
    """Set up logging.

    Other libraries stay at WARNING, because below that level they log URLs, which may hold a key.
    """
    handler = logging.StreamHandler()
    handler.setFormatter(Lines(settings))
    logging.basicConfig(handlers=[handler], force=True)
    logging.getLogger("footnoted").setLevel(logging.INFO if verbose else logging.WARNING)
    # A malformed upload is the caller's fault, and the caller is told.
    logging.getLogger("python_multipart").setLevel(logging.ERROR)


def hide(settings: Settings) -> None:
    """Keep the secrets of these settings out of the log too."""
    for handler in logging.getLogger().handlers:
        if isinstance(handler.formatter, Lines):
            handler.formatter.hide(settings)


class Lines(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s run=%(run)s %(message)s")
        self._secrets: list[str] = []
        self.hide(settings)

    def hide(self, settings: Settings) -> None:
        long_enough = (text for text in _secrets(settings) if len(text) >= _SHORTEST_SECRET)
        self._secrets = sorted({*self._secrets, *long_enough}, key=len, reverse=True)

    def format(self, record: logging.LogRecord) -> str:
        record.run = _run_of(record) or "-"
        # These errors are raised on purpose, and their message says all that there is to say.
        if record.exc_info and isinstance(error := record.exc_info[1], _EXPLAINED):
            record.exc_info, record.exc_text = None, str(error)
        text = super().format(record)
        for secret in self._secrets:
            text = text.replace(secret, "***")
        # Later lines are indented, so that text from outside cannot pass for a new log entry.
        return "\n  ".join(text.splitlines())


def _run_of(record: logging.LogRecord) -> str | None:
    """Return the id of the record's workflow. A sub-task's id has the form "run/sub-task"."""
    if activity.in_activity():
        return activity.info().workflow_id
    told = getattr(record, "temporal_workflow", None) or getattr(record, "temporal_activity", {})
    return told.get("workflow_id") or getattr(record, "run", None)


def _secrets(settings: Settings) -> set[str]:
    found = {value.get_secret_value() for _, value in settings if isinstance(value, SecretStr)}
    passwords = [password for text in found for password in _PASSWORD.findall(text)]
    entries = re.split(r"[,\n]", settings.api_keys.get_secret_value()) if settings.api_keys else []
    return {
        *found,
        *settings.llm_secrets(),
        *passwords,
        *map(unquote, passwords),
        *(entry.split(":", 1)[-1].strip() for entry in entries),
        *(os.environ.get(name, "") for name in ("PGPASSWORD", "TEMPORAL_API_KEY")),
    }

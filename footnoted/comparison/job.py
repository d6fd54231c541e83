"""The job of a run that compares two others."""

from collections.abc import Mapping
from typing import Any

from footnoted.models.request import Job
from footnoted.settings import Settings
from footnoted.store import RunRecord, Store


def diff_job(
    store: Store,
    old: RunRecord,
    new: RunRecord,
    options: Mapping[str, Any],
    settings: Settings,
    *,
    id: str,
) -> Job:
    raise NotImplementedError

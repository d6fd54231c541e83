"""The part of a job that ties it to a watch."""

from typing import Literal

from footnoted.models.base import Model


class Watched(Model):
    id: str  # the watch's
    key: str
    # A check looks for changes. If it finds any, it starts research, which is a run of its own.
    role: Literal["check", "research"]
    research_share: float = 0.85  # of a check's budget. The rest is kept for comparing.
    # The ids of the new passages that each sub-task's researcher is shown first.
    leads: dict[str, list[str]] = {}

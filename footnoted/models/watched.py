"""The part of a job that ties it to a watch."""

from typing import Literal

from footnoted.models.base import Model


class Watched(Model):
    id: str  # the watch's
    key: str
    # A check looks for changes. If it finds any, it starts research, which is a run of its own.
    role: Literal["check", "research"]

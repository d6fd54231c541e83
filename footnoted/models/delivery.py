"""A webhook's message, as its owner sees it."""

from datetime import datetime
from typing import Literal
from urllib.parse import urlsplit

from footnoted.models.base import Model

# A message is `waiting` until its run has ended, and `pending` until its next attempt.
DeliveryState = Literal["waiting", "pending", "sending", "delivered", "failed"]


class Delivery(Model):
    id: str  # the header webhook-id
    task_id: str
    type: str | None  # It is None until the run has ended.
    host: str
    state: DeliveryState
    attempts: int
    last_error: str | None
    next_attempt_at: datetime | None


def host_of(url: str) -> str:
    """Return the host and the port. The rest of an address often holds a token."""
    return urlsplit(url).netloc.rpartition("@")[2].lower()

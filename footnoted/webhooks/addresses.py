"""Checking a webhook's address when it is given. No error shows more of one than its host."""

import asyncio
import re
from contextlib import suppress

import httpx

from footnoted.errors import UsageError
from footnoted.models.delivery import host_of
from footnoted.settings import Settings
from footnoted.sources.web.guard import Guard, Private
from footnoted.store.runs import Attached

MAX_CHARACTERS = 2000
# A name that takes longer to resolve is accepted, since each connection is checked again.
_LOOKUP_SECONDS = 5


def checked_webhook(url: str, settings: Settings, option: str = "webhook") -> str:
    """Return the address as it is to be stored, or raise `UsageError`.

    This resolves the host's name, so async code calls it in a thread.
    """
    request = _request(url.strip(), option)
    try:
        asyncio.run(_check(request, settings))
    except Private:
        host = host_of(url.strip())
        raise UsageError(f"{option}: {refusal(host)}", code="webhook_private", host=host) from None
    return url.strip()


def attached_for(attached: Attached, settings: Settings) -> Attached:
    """Check a new run's webhook, and add the operator's. This blocks as `checked_webhook` does."""
    url = checked_webhook(attached.webhook, settings) if attached.webhook else None
    addresses = {"webhook": url, "operator_webhook": settings.operator_webhook}
    return attached.model_copy(update=addresses)


def check_operator_webhook(settings: Settings) -> None:
    if url := settings.operator_webhook:
        checked_webhook(url, settings, "FOOTNOTED_WEBHOOK_URL")


def refusal(host: str) -> str:
    return (
        f"{host} is a private address. To send to it, add it to FOOTNOTED_ALLOWED_PRIVATE_HOSTS, "
        "or allow all with FOOTNOTED_ALLOW_PRIVATE_URLS=1."
    )


def _request(url: str, option: str) -> httpx.Request:
    with suppress(httpx.InvalidURL, ValueError):
        request = httpx.Request("POST", url)
        target = request.url
        if target.userinfo:
            raise UsageError(
                f"{option}: the address can't hold a user name or a password. "
                "Check the message's signature instead.",
                code="webhook_password",
            )
        is_named = re.fullmatch(rb"[\w.:-]{1,253}", target.raw_host) and host_of(url)
        target.raw_host.decode().encode("idna")  # The resolver refuses an empty or a long label.
        fits = len(url) <= MAX_CHARACTERS and (target.port is None or 0 < target.port <= 65535)
        if target.scheme in ("http", "https") and is_named and fits:
            return request
    raise UsageError(
        f"{option}: give an address that begins with https:// or http://, such as "
        f"https://example.com/hook, of at most {MAX_CHARACTERS:,} characters.",
        code="webhook_address",
    )


async def _check(request: httpx.Request, settings: Settings) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(Guard(settings).check(request, {}), _LOOKUP_SECONDS)

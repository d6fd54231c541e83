"""One attempt to deliver a message."""

import asyncio
import logging
import ssl
import time
from contextlib import aclosing
from contextvars import ContextVar
from dataclasses import dataclass

import httpx

from footnoted.errors import UsageError
from footnoted.network import connection_advice, http_client, retry_after
from footnoted.settings import Settings
from footnoted.sources.http import USER_AGENT
from footnoted.sources.web.guard import Guard, Private
from footnoted.store.deliveries import Attempt
from footnoted.webhooks.addresses import refusal
from footnoted.webhooks.signing import signed_headers

ATTEMPT_SECONDS = 15
_HEADERS = {"User-Agent": USER_AGENT, "Content-Type": "application/json"}
_BUSY = (408, 429)

# httpx logs each request's whole address, and a program that uses the client may keep that log.
_is_posting = ContextVar("is_posting", default=False)
logging.getLogger("httpx").addFilter(lambda _: not _is_posting.get())


@dataclass(frozen=True)
class Failure:
    reason: str
    is_final: bool = False
    retry_after: float | None = None


async def post(attempt: Attempt, key: bytes, settings: Settings) -> Failure | None:
    """Return why the message was not accepted, in words that quote neither address nor reply."""
    posting = _is_posting.set(True)
    try:
        async with asyncio.timeout(ATTEMPT_SECONDS):
            return _judged(await _reply(attempt, key, settings))
    except TimeoutError:
        return Failure(f"No answer within {ATTEMPT_SECONDS} s.")
    except Private:  # It is tried again, since the operator may yet allow the host.
        return Failure(refusal(attempt.host))
    except UsageError as error:
        return Failure(str(error))
    except (httpx.HTTPError, httpx.InvalidURL, ssl.SSLError, ValueError) as error:
        is_unreached = isinstance(error, httpx.ConnectError | httpx.ProxyError)
        plain = "Could not connect." if is_unreached else "No valid HTTP answer."
        return Failure(connection_advice(error) or plain)
    finally:
        _is_posting.reset(posting)


async def _reply(attempt: Attempt, key: bytes, settings: Settings) -> httpx.Response:
    """Return the reply, whose body is never read."""
    body = attempt.message.payload.encode()
    headers = _HEADERS | signed_headers(key, attempt.id, int(time.time()), body)
    # Each attempt has a client of its own, so that no cookie passes from one owner to another.
    async with http_client(timeout=None) as client:
        request = client.build_request("POST", attempt.message.url, content=body, headers=headers)
        await Guard(settings).check(request, {})
        async with aclosing(await client.send(request, stream=True)) as reply:
            return reply


def _judged(reply: httpx.Response) -> Failure | None:
    if reply.is_success:
        return None
    status = reply.status_code
    if reply.is_redirect:
        return Failure(f"HTTP {status}. Redirects are not followed.", is_final=True)
    is_final = reply.is_client_error and status not in _BUSY
    return Failure(f"HTTP {status}.", is_final, retry_after(reply.headers))

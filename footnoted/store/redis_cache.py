"""The cache in Redis. When Redis is down or slow, every look-up is a miss, and nothing fails."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from footnoted.errors import Unavailable, UsageError
from footnoted.store.cache import Cache
from footnoted.store.schema import digest

TIMEOUT_SECONDS = 1
# After a failure Redis is left alone for this long, so that a run does not wait for a timeout on
# each of its pages.
REST_SECONDS = 15
_AT_ONCE = 1000  # keys in one command

log = logging.getLogger(__name__)


class RedisCache(Cache):
    """Each entry is a key that expires. A sorted set for each kind orders them by last use."""

    def __init__(self, url: str) -> None:
        try:
            self._redis: Any = Redis.from_url(
                url,
                socket_timeout=TIMEOUT_SECONDS,
                socket_connect_timeout=TIMEOUT_SECONDS,
                retry=Retry(NoBackoff(), 0),
            )
            # This makes no connection yet, but refuses an option that the address has wrong.
            pool = self._redis.connection_pool
            pool.connection_class(**pool.connection_kwargs)
        except (ValueError, TypeError, RedisError):
            raise UsageError("FOOTNOTED_REDIS_URL must be redis://HOST:PORT/NUMBER.") from None
        self._rests_until = 0.0

    def close(self) -> None:
        self._redis.close()

    def clear(self, owner: str) -> None:
        try:
            names = list(self._redis.scan_iter(_uses(owner, "*"), count=_AT_ONCE))
            for start in range(0, len(names), _AT_ONCE):
                self._redis.delete(*names[start : start + _AT_ONCE])
        except RedisError as error:
            raise Unavailable(_failure(error)) from None

    def _get(self, owner: str, kind: str, name: str) -> bytes | None:
        uses = _uses(owner, kind)
        pipeline = self._redis.pipeline().get(f"{uses}:{name}")
        pipeline.zadd(uses, {f"{uses}:{name}": time.time()}, xx=True)
        value: bytes | None = self._tried(lambda: pipeline.execute()[0])
        return value

    def _put(
        self, owner: str, kind: str, name: str, value: bytes, life: timedelta, keep: int
    ) -> None:
        uses, life = _uses(owner, kind), max(life, timedelta(milliseconds=1))
        pipeline = self._redis.pipeline().set(f"{uses}:{name}", value, px=life)
        pipeline.zadd(uses, {f"{uses}:{name}": time.time()}).pexpire(uses, life)
        pipeline.zrange(uses, 0, -keep - 1).zremrangebyrank(uses, 0, -keep - 1)
        if surplus := self._tried(lambda: pipeline.execute()[-2]):
            self._tried(lambda: self._redis.delete(*surplus))

    def _tried(self, command: Callable[[], Any]) -> Any:
        if time.monotonic() < self._rests_until:
            return None
        try:
            result = command()
        except RedisError as error:
            self._rests_until = time.monotonic() + REST_SECONDS
            self.trouble = _failure(error)
            log.warning("%s", self.trouble)
            return None
        self.trouble = None
        return result


def _failure(error: RedisError) -> str:
    return f"Redis failed: {str(error).rstrip('.')}. Check FOOTNOTED_REDIS_URL."


def _uses(owner: str, kind: str) -> str:
    return f"footnoted:{digest(owner)}:{kind}"

"""Who is calling: the owner that a request's key stands for."""

import hashlib
import re

from pydantic import SecretStr
from starlette.requests import HTTPConnection

from footnoted.errors import UsageError
from footnoted.gateway.errors import HttpError
from footnoted.jobs.options import is_identifier
from footnoted.models.request import LOCAL_OWNER

_KEY = re.compile(r"[!-~]+")  # the characters that an HTTP header can carry


class Keys:
    def __init__(self, setting: SecretStr | None) -> None:
        self.required = setting is not None
        # Keys are looked up by their digest, so that the time taken reveals nothing about a key.
        self._owners: dict[bytes, str] = {}
        entries = re.split(r"[,\n]", setting.get_secret_value()) if setting is not None else []
        for number, entry in enumerate(filter(str.strip, entries), 1):
            owner, key = _parsed(entry, number)
            if self._owners.setdefault(_digest(key), owner) != owner:
                raise UsageError(f"FOOTNOTED_API_KEYS: entry {number} repeats another's key.")
        if self.required and not self._owners:
            raise UsageError("FOOTNOTED_API_KEYS is set, but holds no key.")

    def owner(self, request: HTTPConnection, *, in_query: bool) -> str:
        """Return the owner of the request's key, or raise a 401 error.

        `in_query` also accepts the key in the URL. Streams need this, because a browser's
        EventSource can't set a header.
        """
        if not self.required:
            return LOCAL_OWNER
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        key = request.headers.get("x-api-key") or (token if scheme.lower() == "bearer" else None)
        if not key and in_query:
            key = request.query_params.get("api_key") or request.query_params.get("token")
        if key and (owner := self._owners.get(_digest(key.strip()))):
            return owner
        problem = "The API key is not valid." if key else "An API key is required, in X-API-Key."
        raise HttpError(401, problem, {"WWW-Authenticate": "Bearer"})


def _parsed(entry: str, number: int) -> tuple[str, str]:
    *name, key = (part.strip() for part in entry.split(":", 1))
    if not _KEY.fullmatch(key) or not all(map(is_identifier, name)):
        raise UsageError(
            f"FOOTNOTED_API_KEYS: write entry {number} as KEY or NAME:KEY, in ASCII with no spaces."
        )
    return name[0] if name else _name_for(key), key


def _name_for(key: str) -> str:
    """Derive an owner's name from a key.

    The name is written in histories, so the hash is a slow one, to make guessing the key costly.
    """
    return "key-" + hashlib.pbkdf2_hmac("sha256", key.encode(), b"footnoted", 50_000, 8).hex()


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()

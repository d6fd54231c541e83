"""Check and normalise the preferences that a person types, and apply them to a profile."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import ValidationError

from footnoted.errors import UsageError
from footnoted.models.base import explain
from footnoted.models.profile import Profile
from footnoted.text.language import code_of

# Each list of domains is capped because it is sent in every run's input.
MAX_DOMAINS = 500
DOMAIN_LISTS = ("preferred_domains", "excluded_domains")
_OTHER_NAMES = {"depth": "research_strategy", "strategy": "research_strategy"}
_HOST = re.compile(r"(?=.{1,253}$)[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*|[0-9a-f:]+")


def changed(profile: Profile, changes: Mapping[str, Any]) -> Profile:
    """Return the profile with the changes applied. A domain put on one list leaves the other."""
    given = {_OTHER_NAMES.get(name, name): value for name, value in changes.items()}
    values = profile.model_dump()
    for name, value in given.items():
        text = value.strip().lower() if isinstance(value, str) else value
        if name in DOMAIN_LISTS:
            values[name] = [text] if isinstance(text, str) else [] if text is None else text
        else:
            values[name] = None if text == "" else text
    try:
        typed = Profile.model_validate(values)
    except ValidationError as error:
        raise UsageError(explain(error).replace("research_strategy", "depth")) from None
    preferred, excluded = domains(typed.preferred_domains), domains(typed.excluded_domains)
    if "excluded_domains" not in given:
        excluded = [name for name in excluded if name not in preferred]
    return typed.model_copy(
        update={
            "language": typed.language and language_code(typed.language),
            "preferred_domains": [name for name in preferred if name not in excluded],
            "excluded_domains": excluded,
        }
    )


def language_code(name: str) -> str:
    if code := code_of(name):
        return code
    raise UsageError(f"language: {name!r} is not known. Give a code or a name, such as zh.")


def domains(entries: Iterable[str]) -> list[str]:
    """Return the entries' hosts in lower-case ASCII, without "www.".

    An entry may hold several hosts, or whole URLs.
    """
    parts = [part for entry in entries for part in re.split(r"[\s,;，；、\ufeff]+", entry) if part]
    if len(parts) > MAX_DOMAINS:
        raise UsageError(f"A list may hold {MAX_DOMAINS} domains, not {len(parts):,}.")
    return list(dict.fromkeys(map(_domain, parts)))


def _domain(typed: str) -> str:
    import httpx

    bare = re.sub(r"^(?:\w+://|site:)?(?:\*?\.)?", "", typed.lower())
    try:
        host = httpx.URL(f"http://{bare}").raw_host.decode().rstrip(".").removeprefix("www.")
    except (httpx.InvalidURL, UnicodeError):
        host = ""
    if not _HOST.fullmatch(host):
        raise UsageError(f"{typed[:100]!r} is not a domain. Write it as example.org.")
    return host

"""Check and normalise the preferences that a person types, and apply them to a profile."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from footnoted.errors import UsageError
from footnoted.evidence.scope import is_within
from footnoted.jobs.domain_names import ENDINGS, SHARED_SITES
from footnoted.models.base import explain
from footnoted.models.profile import Profile
from footnoted.text.language import code_of

# Each list of domains is capped because it is sent in every run's input.
MAX_DOMAINS = 500
DOMAIN_LISTS = ("preferred_domains", "excluded_domains")
_OTHER_NAMES = {"depth": "research_strategy", "strategy": "research_strategy"}
_HOST = re.compile(r"(?=.{1,253}$)[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*|[0-9a-f:]+")
_IPV6 = re.compile(r"[\da-f]*(?::[\da-f]*){2,}")
_SEPARATORS = re.compile(r"[\s,;，；、\ufeff]+")
_WORDS = re.compile(r"\w+(?: \w+)+")
_START = re.compile(r"(?:(?P<scheme>\w+://)|site:)?(?:\*?\.)?")
_HOME_PAGE = re.compile(r"/*\*?|/(?:(?:index|default)\.\w+|home/?)")
_ACCOUNT = re.compile(r"/(?:[@~]|(?:u|users?|people|profiles?|authors?|channel|groups?)/.)")


def changed(profile: Profile, changes: Mapping[str, Any]) -> Profile:
    """Return the profile with the changes applied. A domain put on one list leaves the other."""
    given = {_OTHER_NAMES.get(name, name): value for name, value in changes.items()}
    values = profile.model_dump()
    for name, value in given.items():
        text = value.strip() if isinstance(value, str) else value
        if isinstance(text, str) and name not in (*DOMAIN_LISTS, "instructions"):
            text = text.lower()
        if name in DOMAIN_LISTS:
            values[name] = [text] if isinstance(text, str) else [] if text is None else text
        else:
            values[name] = None if text == "" else text
    try:
        typed = Profile.model_validate(values)
    except ValidationError as error:
        raise UsageError(explain(error).replace("research_strategy", "depth")) from None
    known = listed_domains(profile.model_dump())
    preferred, excluded = (domains(getattr(typed, name), known) for name in DOMAIN_LISTS)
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


def domains(entries: Iterable[str], known: Collection[str] = ()) -> list[str]:
    """Return the entries' hosts in lower-case ASCII, without "www.".

    An entry may hold several hosts, or whole URLs. Those in `known` are stored already, and pass
    unchecked, so that a profile that was saved under looser rules can still be used and changed.
    """
    parts = [(part, entry) for entry in entries for part in _SEPARATORS.split(entry) if part]
    if len(parts) > MAX_DOMAINS:
        raise UsageError(f"A list may hold {MAX_DOMAINS} domains, not {len(parts):,}.")
    hosts = (
        part if part in known and not _WORDS.fullmatch(entry) else _domain(part, entry)
        for part, entry in parts
    )
    return list(dict.fromkeys(hosts))


def listed_domains(profile: Mapping[str, Any]) -> list[str]:
    return [name for field in DOMAIN_LISTS for name in profile.get(field, [])]


def only_domains(entries: Iterable[str], excluded: Sequence[str]) -> list[str]:
    """Return the sites that a request is held to. It must not exclude one of them as well."""
    allowed = domains(entries)
    for name in allowed:
        if clash := next((other for other in excluded if is_within(name, [other])), None):
            raise UsageError(
                f"only_domains: {name} is allowed, but the same request excludes {clash}. "
                "Take one of them off its list.",
                code="site_excluded",
                name=name,
                excluded=clash,
            )
    return allowed


def _domain(typed: str, entry: str) -> str:
    import httpx

    start = _START.match(typed.lower())
    assert start  # Every part of the pattern is optional.
    bare = typed.lower()[start.end() :]
    try:
        url = httpx.URL(f"http://[{bare}]" if _IPV6.fullmatch(bare) else f"http://{bare}")
        host = url.raw_host.decode().rstrip(".").removeprefix("www.")
    except (httpx.InvalidURL, UnicodeError):
        host = ""
    # Words with a slash between them, such as "and/or", are no part of a site.
    is_words = bool(re.match(r"[^.:/]+/\w", typed))
    if is_words or not _HOST.fullmatch(host) or (url.userinfo and not start["scheme"]):
        raise UsageError(
            f"{typed[:100]!r} is not a domain. Write it as example.org.",
            code="not_a_domain",
            typed=typed[:100],
        )
    if _is_part_of_a_site(host, url.path, is_pasted=bool(start["scheme"])):
        raise UsageError(
            f"{typed[:100]!r} is only a part of {host}, and a list of domains holds whole sites. "
            f"If you mean all of that site, write {host}.",
            code="part_of_a_site",
            typed=typed[:100],
            host=host,
        )
    if "." in host or ":" in host or host in ENDINGS:
        return host
    if start[0] or url.port:
        return f".{host}"  # With the dot, it is not taken for a name when it is given again.
    name = entry.strip() if "." not in entry else typed
    raise UsageError(
        f"{name[:100]!r} is a name, not a domain. Write the site's address, as in example.org. "
        "An ending, or a host of one word, takes a dot before it, as in .wiki.",
        code="not_a_domain",
        typed=name[:100],
    )


def _is_part_of_a_site(host: str, path: str, *, is_pasted: bool) -> bool:
    """A page's whole URL stands for its site, unless the site's parts have different authors."""
    if _HOME_PAGE.fullmatch(path):
        return False
    return not is_pasted or bool(_ACCOUNT.match(path)) or is_within(host, SHARED_SITES)

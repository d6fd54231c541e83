"""The sources that a run must read: those given as options, and the addresses in its question."""

import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from footnoted.errors import UsageError
from footnoted.hosts import address_of
from footnoted.models.request import ResearchRequest
from footnoted.models.research import is_web_address
from footnoted.store.uploads import upload_id
from footnoted.text.addresses import addresses_in

MAX_SOURCES = 20
MAX_SOURCE_CHARACTERS = 2_000
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")
# Without a scheme, a host needs "www.", a port or a path to tell it from a file's name.
_TYPED_ADDRESS = re.compile(
    r"(?i)www\.\w|(?:localhost|[\w.-]+\.\w+):\d+(?:/|$)|(?:[\w-]+\.)+(?:[a-z]{2,}|\d{1,3})[/?]"
    r"|(?:[\w-]+\.)+(?:com|net|edu|gov|io|cn|uk|de|org)$"
)
_WRAPPED = re.compile(r"\"(.*)\"|'(.*)'|<(.*)>|“(.*)”", re.DOTALL)


def given_sources(request: ResearchRequest) -> dict[str, list[str]]:
    """Return the job's `sources` and `warnings`. Raises `UsageError` for a source that is wrong.

    A source becomes a web address, an absolute path or `upload:ID`.
    """
    _check_number(request.sources)
    named = [_remote(typed) or _file_or_address(typed) for typed in map(_bare, request.sources)]
    for written in addresses_in(f"{request.query}\n{request.instructions or ''}"):
        # A question may be about a malformed address, so that is no reason to refuse it.
        with suppress(UsageError):
            named.append(_web_address(_bare(written)))
    sources, warnings = list(dict.fromkeys(named)), [*request.warnings]
    if left := sources[MAX_SOURCES:]:
        warnings.append(
            f"A run reads at most {MAX_SOURCES} given sources, so the question's addresses from "
            f"{left[0]} on were not read."
        )
    return {"sources": sources[:MAX_SOURCES], "warnings": warnings}


def remote_sources(sources: list[str]) -> list[str]:
    """Check the sources of a caller who may name no file. This never looks at the disk."""
    _check_number(sources)
    return [_remote(typed) or _typed_address(typed) for typed in map(_bare, sources)]


def one_source(typed: str, *, may_be_file: bool) -> str:
    """Check one source, and return it as a web address, an absolute path or `upload:ID`."""
    bare = _bare(typed)
    return _remote(bare) or (_file_or_address(bare) if may_be_file else _typed_address(bare))


def _check_number(sources: list[str]) -> None:
    if (count := len(set(sources))) > MAX_SOURCES:
        raise UsageError(
            f"sources: a run takes at most {MAX_SOURCES}, and {count} were given.",
            code="too_many_sources",
            limit=MAX_SOURCES,
            n=count,
        )


def _bare(source: str) -> str:
    """Take off the quotation marks or angle brackets that come with a pasted source."""
    if len(source) > MAX_SOURCE_CHARACTERS:
        raise UsageError(
            f"sources: one is longer than {MAX_SOURCE_CHARACTERS:,} characters.",
            code="entry_too_long",
            field="sources",
            max_length=MAX_SOURCE_CHARACTERS,
        )
    typed = source.strip().lstrip("\ufeff")
    if wrapped := _WRAPPED.fullmatch(typed):
        typed = "".join(filter(None, wrapped.groups())).strip()
    if not typed:
        raise UsageError("sources: one is empty.", code="invalid", field="sources")
    return typed


def _remote(typed: str) -> str | None:
    if (id := upload_id(typed)) is not None:
        return f"upload:{id}"
    return _web_address(typed) if is_web_address(typed.lower()) else None


def _typed_address(typed: str) -> str:
    if not _TYPED_ADDRESS.match(typed):
        raise UsageError(
            "sources: give a web address, or the id of a file that you have uploaded.",
            code="not_an_address",
            typed=typed[:100],
        )
    return _web_address(typed)


def _web_address(typed: str) -> str:
    if re.match(r"(?:\w+://)?[^/?#]*@", typed):
        raise UsageError(
            "sources: an address with a password is not read. Save the page instead.",
            code="address_with_password",
        )
    has_scheme = is_web_address(typed.lower())
    try:
        parts = urlsplit(typed if has_scheme else f"//{typed}")
        host, _ = parts.hostname or "", parts.port
    except ValueError:
        host = ""
    if not host or " " in parts.netloc or not typed.isprintable():
        raise UsageError(
            f"sources: {typed!r} is not a valid web address.",
            code="not_an_address",
            typed=typed[:100],
        )
    # A server that is known by its number, or as localhost, seldom has a certificate.
    scheme = parts.scheme or ("http" if host == "localhost" or address_of(host) else "https")
    url = parts._replace(scheme=scheme, netloc=parts.netloc.lower(), fragment="").geturl()
    return url.replace(" ", "%20")


def _file_or_address(typed: str) -> str:
    if typed.lower().startswith("file:"):
        typed = url2pathname(re.sub(r"(?i)^file:(?://(?:localhost)?)?", "", typed))
    elif _SCHEME.match(typed):
        raise UsageError("sources: an address must begin with http or https.")
    try:
        path = Path(typed).expanduser().resolve(strict=True)
    except FileNotFoundError:
        if _TYPED_ADDRESS.match(typed) and not Path(Path(typed).parts[0]).is_dir():
            return _web_address(typed)
        raise UsageError(f"sources: {typed} does not exist.") from None
    except (OSError, RuntimeError, ValueError) as error:
        raise UsageError(f"sources: can't open {typed!r}: {error}") from None
    if path.is_dir():
        raise UsageError(f"sources: {typed} is a folder. To search it, give it with --docs.")
    if not path.is_file():
        raise UsageError(f"sources: {typed} is not a regular file.")
    return str(path)

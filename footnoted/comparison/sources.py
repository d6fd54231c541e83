"""How a source changed between two readings, and what is known of one that was not read again."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from footnoted.models.diff import SourceCause, SourceChange
from footnoted.models.evidence import Document, Source
from footnoted.models.request import SearchScope
from footnoted.render.diff import diff_phrase
from footnoted.text.inline import in_force

_NOT_FOUND = re.compile(r"HTTP 4(?:04|10)\b")


def source_change(
    old: Document, new: Document, quotes: Iterable[str] = (), *, is_quoted: bool = False
) -> SourceChange | None:
    """Return how a source changed, if it did. `quotes` are what was quoted of either text.

    `is_quoted` is for a caller that knows already that a quoted part has changed.
    """
    if new.source.retracted and not old.source.retracted:
        return _change(new.source, "retracted")
    # A search engine's excerpt differs from one query to the next.
    if "excerpt" in (old.source.form, new.source.form):
        return None
    before, after = _words(old.text), _words(new.text)
    if before == after:
        return None
    is_quoted |= any((words in before) != (words in after) for words in map(_words, quotes))
    return _change(new.source, "quoted_part" if is_quoted else "other_part")


def vanished(source: Source, skipped: Mapping[str, str], scope: SearchScope) -> SourceChange:
    """Say what is known of a source that a later run does not hold.

    `skipped` has that run's reasons by address, and `scope` is where it looked.
    """
    why = skipped.get(source.url, "")
    if status := _NOT_FOUND.search(why):
        return _change(source, "not_found", status[0])
    if _is_deleted(source, scope):
        return _change(source, "deleted")
    return _change(source, "unreadable" if why else "not_seen", why)


def _is_deleted(source: Source, scope: SearchScope) -> bool:
    """Whether the scope's folders lack the file. One that is not there itself tells nothing."""
    if not source.url.startswith("file:///"):
        return False
    path = Path(url2pathname(urlsplit(source.url).path))
    roots = [Path(root).expanduser() for root in scope.docs]
    holders = [root for root in roots if path.is_relative_to(root)]
    if str(path) in scope.sources:
        holders.append(path.parent)
    if holders:
        return any(map(os.path.isdir, holders)) and _is_missing(path)
    # The later run was given another folder, such as a newer copy of the first.
    name = source.file_name or path.name
    return bool(roots) and all(os.path.isdir(r) and _is_missing(r / name) for r in roots)  # noqa: PTH112 (it never raises)


def _is_missing(path: Path) -> bool:
    try:
        path.stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _words(text: str) -> str:
    """Return a text without what a reader does not see: its spacing and its links' targets."""
    return "".join(in_force(text).split())


def _change(source: Source, cause: SourceCause, detail: str = "") -> SourceChange:
    is_edit = cause in ("quoted_part", "other_part")
    return SourceChange(
        kind="changed" if is_edit else "retracted" if cause == "retracted" else "vanished",
        url=source.url,
        title=source.title,
        cause=cause,
        detail=detail,
        reason=diff_phrase(cause, detail=detail),
    )

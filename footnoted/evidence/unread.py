"""Telling the reader which files, or parts of files, were not read and may bear on the answer."""

from footnoted.models.caveat import Caveat
from footnoted.models.evidence import Skipped, Source

_MAX_PARTS = 3


def not_read(name: str, skipped: Skipped) -> Caveat:
    return _caveat(skipped.warning, name, skipped.reason)


def partly_read(source: Source) -> Caveat:
    name = source.file_name or source.title or source.url
    parts = [f"{unread.part}: {unread.reason}" for unread in source.unread]
    shown = "; ".join(parts[:_MAX_PARTS] + ["…"] * (len(parts) > _MAX_PARTS))
    return _caveat(f"Part of {name} was not read ({'; '.join(parts)}).", name, shown)


def _caveat(warning: str, name: str, reason: str) -> Caveat:
    # The report shows a subject as plain text, where the backticks around a name would be noise.
    return Caveat(text=warning, kind="unread", subject=f"{name} ({reason.replace('`', '')})")

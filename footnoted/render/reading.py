"""What a researcher reads, and why, in words, from one of its events."""

from collections.abc import Sequence
from typing import Any

from footnoted.models.event import Event

_BRIEF = 140  # characters


def reading(event: Event) -> list[str]:
    """Return each source that is read next, with the parts of it that are."""
    return [_source(source) for source in event.payload.get("reading") or ()]


def in_brief(sources: Sequence[str]) -> str:
    """Name as many sources as fit on a line, and count the rest."""
    named = list(sources[:1])
    for source in sources[1:]:
        if len("; ".join([*named, source])) > _BRIEF:
            break
        named.append(source)
    text, rest = "; ".join(named), len(sources) - len(named)
    text = text if len(text) <= _BRIEF else f"{text[:_BRIEF]}…"
    return text + f", and {rest} more" * bool(rest)


def why(event: Event) -> str:
    return str(event.payload.get("why") or "")


def _source(source: dict[str, Any]) -> str:
    title = str(source["title"] or source["url"])
    sections = (name for name in source["sections"] if name != title)
    extent = "whole" if source["whole"] else ", ".join(sections)
    return title + f" ({extent})" * bool(extent)

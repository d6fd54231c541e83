"""Markdown and plain text. The wording stays as it is, so that a quote can be found in the file.

Only what a reader of the rendered file would not see is changed: front matter goes to the card,
comments, a terminal's colour codes and the source of diagrams are left out, and HTML, tick boxes
and list numbers are written as they would be shown.
"""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import replace

import yaml

from footnoted.documents import markup
from footnoted.documents.card import stated_date
from footnoted.documents.content import (
    MAX_PROPERTIES,
    MAX_PROPERTY_CHARACTERS,
    Content,
    Unreadable,
    read_date,
)
from footnoted.documents.paper import own_doi, split_names
from footnoted.evidence.identity import find_doi
from footnoted.text.layout import blocks
from footnoted.text.outline import heading_of

# A rule followed by prose is not front matter: the first line must be a field.
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\n((?:#.*\n|\n)*[\w\"'][\w \"'-]{0,40}[:=](?s:.*?))"
    r"\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)"
)
_FIELD = re.compile(r"^([\w-]+)[ \t]*[:=][ \t]*(.*)", re.MULTILINE)
_MAX_FRONT_MATTER = 20_000  # characters; anything longer is read as text
_CARD_FIELDS = {"title", "author", "authors", "date", "year", "doi"}
_TITLE_LINE = re.compile(r"(\w.{0,100}[^\s.,:;!?。，：；！？])[ \t]*\n[ \t]*\n")
_FIRST_ITEM = re.compile(r"^ *1\. ", re.MULTILINE)
_HEAD_CHARACTERS = 3000  # a heading further down names a section, not the file
# Code is matched first, so that HTML which is only quoted stays as it is.
_MARKED_UP = re.compile(
    r"^[ \t]*(?P<fence>`{3,}+|~{3,}+)[ \t{.]*+(?P<language>[\w-]*+)[^`\n]*+\n"
    r"(?s:.*?)(?:^[ \t]*(?P=fence)[ \t`~]*$|\Z)"
    r"|`[^`\n]++`"
    r"|(?P<hidden><!--(?:(?!<!--)(?s:.))*?-->|\x1b\[[0-9;]*m)"
    r"|(?P<item>^[ \t]*+(?:[-*+]|\d{1,3}[.)]) )\[(?P<task>[ xX])\] |(?P<box>[☐☑☒]) ?+(?!\()"
    r"|<(?P<tag>del|s|strike|sup|sub)(?: [^<>]{0,200})?>"
    r"(?P<words>(?:[^<]|<(?!/?(?P=tag)>)){1,2000}+)</(?P=tag)>"
    r"|(?P<table>^<table\b(?:(?!^<table\b)(?s:.))*?</table>)",
    re.MULTILINE,
)


def read_plain(text: str) -> Content:
    text, fields = text.lstrip("\n"), {}
    if matter := _FRONT_MATTER.match(text, 0, _MAX_FRONT_MATTER):
        fields = _fields(matter[2], is_toml=matter[1] == "+++")
        body = text[matter.end() :]
        fits = len(fields) <= MAX_PROPERTIES and all(
            len(value) <= MAX_PROPERTY_CHARACTERS for value in fields.values()
        )
        # Nothing is lost: front matter that the card can't hold, or that is all there is, stays.
        text = body if fits and body.strip() else f"{matter[2]}\n\n{body}"
    text = _renumbered(_MARKED_UP.sub(_as_rendered, text)).strip()
    if not text:
        raise Unreadable("it is empty")
    known = {name.lower(): value for name, value in fields.items()}
    dated = known.get("date") or known.get("year") or ""
    content = Content(
        text,
        published=stated_date(dated) or read_date(dated),
        authors=split_names(known.get("author") or known.get("authors") or ""),
        doi=find_doi(known.get("doi", "")) or own_doi(text[:_HEAD_CHARACTERS]),
        properties={name: v for name, v in fields.items() if name.lower() not in _CARD_FIELDS},
    )
    if known.get("draft", "").lower() == "true":
        content = replace(content, status="Draft")
    return replace(content, title=_title(text, known.get("title", "")))


def _fields(matter: str, *, is_toml: bool) -> dict[str, str]:
    """Parse front matter. People type it by hand, so if it is not valid it is read line by line."""
    try:
        # This loader leaves every value as it was typed: "1.10" and "no" stay what they are.
        parsed = tomllib.loads(matter) if is_toml else yaml.load(matter, _NoAliases)
    except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        parsed = {name: value.strip(" \t\"'") for name, value in _FIELD.findall(matter)}
    flat = {str(name): "; ".join(_values(value)) for name, value in parsed.items()}
    return {name: value for name, value in flat.items() if value}


class _NoAliases(yaml.BaseLoader):
    """Refuses aliases, with which a few lines can stand for gigabytes."""

    def fetch_alias(self) -> None:
        raise yaml.YAMLError


def _values(value: object) -> Iterator[str]:
    if isinstance(value, list):
        yield from (text for inner in value for text in _values(inner))
    elif isinstance(value, dict):
        named = {"name": value["name"]} if "name" in value else value
        for name, inner in named.items():
            yield from (text if name == "name" else f"{name}: {text}" for text in _values(inner))
    elif value != "":
        yield str(value)


def _as_rendered(found: re.Match[str]) -> str:
    if found["hidden"] or (found["fence"] and markup.is_diagram(found["language"])):
        return ""
    if box := found["task"] or found["box"]:
        # The box is spelled out, or its label would read as a fact.
        return f"{found['item'] or ''}{markup.NOT_TICKED if box in ' ☐' else markup.TICKED} "
    if found["tag"]:
        shown = {"sup": markup.superscript, "sub": markup.subscript}
        return shown.get(found["tag"], markup.struck)(found["words"])
    if found["table"]:
        from footnoted.documents.html import to_markdown  # It is slow to import.

        return to_markdown(found["table"])
    return found[0]


def _renumbered(text: str) -> str:
    """Count the items of a list that was typed as "1." throughout, as Markdown does."""
    if len(_FIRST_ITEM.findall(text)) < 2:
        return text
    counts: dict[int, int] = {}  # for each open list of ones, by its indentation
    pieces, done = [], 0
    for block in blocks(text):
        indent = block.start - text.rfind("\n", 0, block.start) - 1
        is_one = block.kind == "item" and text.startswith("1. ", block.start)
        counts = {depth: count for depth, count in counts.items() if depth < indent + is_one}
        if is_one:
            counts[indent] = counts.get(indent, 0) + 1
            pieces += [text[done : block.start], str(counts[indent])]
            done = block.start + 1
    return "".join(pieces) + text[done:]


def _title(text: str, declared: str) -> str:
    """Take the first heading for the title if it opens the file, or if none other is its equal."""
    head = text[:_HEAD_CHARACTERS]
    first = next((block for block in blocks(head) if block.kind == "heading"), None)
    if not first or first.start > 0:
        if declared:
            return declared
        if line := _TITLE_LINE.match(head):
            return line[1]
    if not first:
        return ""
    level, words = heading_of(head, first)
    if first.start > 0 or level > 1:
        later = (b for b in blocks(text) if b.kind == "heading" and b.start > first.start)
        if any(heading_of(text, block)[0] <= level for block in later):
            return declared
    return words

"""Finding a list of sources that a writer added. Only code may write that list."""

import html
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from markdown_it.token import Token

from footnoted.models.evidence import Passage

# Any of these may also head real content: sources of cost, or references in a language.
_TITLE = re.compile(
    r"(?:[\d一二三四五六七八九十]{1,2}[.、)] ?)?(?:(?P<common>sources?|来源)|references?"
    r"|bibliography|citations|works cited|sources (?:cited|used|consulted)"
    r"|参考(?:文献|资料|来源)|资料来源)",
    re.I,
)
_BULLET = re.compile(r"^[\s>|]*(?:[-*+] |\d{1,3}[.)] )?\s*")
_OPENS_WITH_A_LABEL = re.compile(r"[\[【]\^?p?\d+[\]】]|p\d+\b", re.I)
_ADDRESS = re.compile(r"://|\bwww\.|\]\([^()\s]*[/.]|\b10\.\d{4,9}/|\(\d{4}\)\.")
_LABEL = re.compile(r"\bp\d+\b", re.I | re.A)
_CODE = re.compile(r"`[^`]*`")


class SourceLists(NamedTuple):
    lines: set[int]
    invented: int  # how many of the entries name no passage that the writer was shown


class _Entry(NamedTuple):
    lines: range
    text: str
    is_prose: bool  # a paragraph or code, unlike a list's item or a table's row


def source_lists(
    tokens: Sequence[Token], lines: Sequence[str], issued: Mapping[str, Passage]
) -> SourceLists:
    """Return the lines of the references under a heading such as "Sources".

    The heading goes too, unless real content is left under it.
    """
    titles = {passage.source.title.casefold() for passage in issued.values()} - {""}
    headings = [at for at in range(len(tokens)) if _is_heading(tokens, at)]
    found, invented = set[int](), 0
    for at, end in zip(headings, [*headings[1:], len(tokens)], strict=False):
        first, last = tokens[at].map or (0, 0)
        is_real_heading = tokens[at].type == "heading_open"
        title = _TITLE.fullmatch(_words(tokens[at + 1].content.partition("\n")[0]))
        if not title:
            continue
        entries = [] if is_real_heading else _by_line(range(first + 1, last), lines)
        entries += _entries(tokens[at + 3 : end], lines)
        gone = [entry for entry in entries if _is_reference(entry.text, titles, issued)]
        rest = set(entries) - set(gone)
        is_content = any(entry.is_prose or _cites(entry.text, issued) for entry in rest)
        is_followed = end < len(tokens) and not entries
        if not (is_content or is_followed or (rest and title["common"] and not gone)):
            gone = entries
            stop = (tokens[end].map or (0, 0))[0] if end < len(tokens) else len(lines)
            found.update(range(first, stop))
        found.update(line for entry in gone for line in entry.lines)
        invented += sum(not _cites(entry.text, issued) for entry in gone)
    return SourceLists(found, invented)


def _is_heading(tokens: Sequence[Token], at: int) -> bool:
    """A line such as "**Sources:**" serves as a heading too."""
    token = tokens[at]
    if token.type != "paragraph_open":
        return token.type == "heading_open"
    opening = tokens[at + 1].content.partition("\n")[0].strip()
    is_bold = re.fullmatch(r"\*\*[^*]{1,60}\*\*[:：]?", opening)
    return not token.hidden and bool(is_bold or _TITLE.fullmatch(_words(opening)))


def _words(markdown: str) -> str:
    return html.unescape(markdown).strip(" *_:：\t")


def _entries(tokens: Sequence[Token], lines: Sequence[str]) -> list[_Entry]:
    entries, taken = [], 0
    for token in tokens:
        if not token.map or token.map[0] < taken:
            continue
        span = range(*token.map)
        text = "\n".join(lines[span.start : span.stop])
        if token.type in ("paragraph_open", "definition"):
            entries += _by_line(span, lines)
        elif token.type in ("list_item_open", "tr_open"):
            entries.append(_Entry(span, _unescaped(text), False))
        elif token.type in ("fence", "code_block"):
            entries.append(_Entry(span, "", True))
        elif token.type != "thead_open":
            continue
        taken = span.stop
    return entries


def _by_line(span: range, lines: Sequence[str]) -> list[_Entry]:
    return [_Entry(range(at, at + 1), _unescaped(lines[at]), True) for at in span]


def _unescaped(markdown: str) -> str:
    return html.unescape(_BULLET.sub("", markdown, count=1)).replace("\\", "").strip("* ")


def _cites(text: str, issued: Mapping[str, Passage]) -> bool:
    return any(label.lower() in issued for label in _LABEL.findall(text))


def _is_reference(text: str, titles: set[str], issued: Mapping[str, Passage]) -> bool:
    name = _LABEL.sub("", text).strip("[]【】*_.。, \n").casefold()
    has_address = _ADDRESS.search(_CODE.sub("", text)) and not _cites(text, issued)
    return bool(_OPENS_WITH_A_LABEL.match(text) or has_address or name in titles)

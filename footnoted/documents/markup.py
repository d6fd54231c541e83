"""The Markdown that every reader writes, so that all formats have one shape.

Blocks are separated by a blank line, and a paragraph is one line. Bold and italic type are not
kept. Text is escaped only where it would be mistaken for structure, so that it stays quotable.
"""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from footnoted.documents.content import one_line
from footnoted.text import inline

_RAISED = dict(zip("0123456789+-−–=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿⁱ", strict=True))
_LOWERED = dict(zip("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎", strict=True))
# These mean the same whether or not they are raised.
_ORDINAL_OR_SIGN = re.compile(r"st|nd|rd|th|er|re|ème|e|[®™℠©°ªº*†‡§¶]+")
_OPENS_BLOCK = re.compile(r"#{1,6}(?: |$)|[|>]|```|~~~|(?:[-=*_] *){3,}$")
_SAFE_LINK = re.compile(r"(?:https?://|mailto:|(?![^/?#]*:))", re.IGNORECASE)
_DIAGRAMS = {"mermaid", "plantuml", "puml", "graphviz", "dot", "d2", "svg", "tikz", "wavedrom"}
TICKED, NOT_TICKED = inline.TICKED, inline.NOT_TICKED


def joined(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks))


def heading(level: int, text: str) -> str:
    words = one_line(text)
    return f"{'#' * max(1, min(level, 6))} {words}" if words else ""


def paragraph(text: str) -> str:
    words = one_line(text)
    return f"\\{words}" if _OPENS_BLOCK.match(words) else words


def item(text: str, marker: str = "-", depth: int = 0) -> str:
    """Format a list's item. A numbered one keeps its printed marker, such as "2.1" or "(a)"."""
    words = one_line(text)
    if not re.fullmatch(r"-|\d{1,9}[.)]", marker):
        marker = f"- {marker}"
    return f"{'   ' * depth}{marker} {words}" if words else ""


def note(label: str, text: str) -> str:
    """Format a note, a warning or a comment, such as `> Warning: Back up first.`"""
    words = one_line(text)
    return f"> {one_line(label).rstrip(':：')}: {words}" if words else ""


def footnote(mark: str, text: str) -> str:
    """Format a footnote. It follows the block that has its `[^mark]`, to share a passage."""
    return f"[^{mark}]: {one_line(text)}"


def code(text: str, language: str = "") -> str:
    """Fence a listing, and keep its indentation. A diagram's source gives nothing."""
    if is_diagram(language) or not text.strip():
        return ""
    fence = "`" * max([2, *map(len, re.findall("`+", text))]) + "`"
    name = re.sub(r"[^\w+#-]", "", language)
    return f"{fence}{name}\n" + text.strip("\n").rstrip() + f"\n{fence}"


def is_diagram(language: str) -> bool:
    return language.lower().strip("{}. ") in _DIAGRAMS


def table(rows: Sequence[Sequence[str]], header_rows: int = 1) -> str:
    """Format a grid, in which a merged cell is repeated in every place that it covers.

    Several header rows become one, as in "2023 Sales". With none, the header is left blank.
    """
    width = max(map(len, rows), default=0)
    grid = [[*map(one_line, row), *[""] * (width - len(row))] for row in rows]
    body = [row for row in grid[header_rows:] if any(row)]
    header = [
        " ".join(dict.fromkeys(filter(None, (row[column] for row in grid[:header_rows]))))
        for column in range(width)
    ]
    used = [n for n in range(width) if header[n] or any(row[n] for row in body)]
    lines = ([row[n].replace("|", r"\|") for n in used] for row in (header, ["---"] * width, *body))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines) if used else ""


def superscript(text: str) -> str:
    """Raise the text, as in 10⁵, so that it can't join the number before it."""
    words = text.strip()
    if not words or _ORDINAL_OR_SIGN.fullmatch(words) or re.fullmatch(r"\[.*\]", words):
        return text
    return text.replace(words, _shifted(words, _RAISED) or f"^({words})")


def subscript(text: str) -> str:
    words = text.strip()
    return text.replace(words, _shifted(words, _LOWERED) or f"_({words})") if words else text


def struck(text: str) -> str:
    """Mark text that is struck out. Searching, quoting and checking all leave such text out."""
    words = text.strip()
    return text.replace(words, f"~~{one_line(words)}~~") if words else text


def link(text: str, url: str) -> str:
    """Keep a link's target, unless it is a script, embedded data or a place in the same page."""
    words, url = text.strip(), url.strip()
    if not words or not url or url == words or url[0] == "#" or not _SAFE_LINK.match(url):
        return text
    if len(url) > 500 or "[" in words or "]" in words:
        return text
    address = quote(url, safe="%/:?#@!$&'*+,;=~", errors="replace")
    return text.replace(words, f"[{words}]({address})")


def _shifted(text: str, forms: dict[str, str]) -> str:
    return "".join(map(forms.__getitem__, text)) if forms.keys() >= set(text) else ""

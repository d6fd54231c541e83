"""The README and the pages under docs/, as a reader's tools see them."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
NOT_RUN = re.compile(r"<!-- not run: \S.* -->\s*")


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    code: str
    runs: bool


def read(page):
    return page.read_text(encoding="utf-8")


def tokens(text):
    return MarkdownIt().enable("table").parse(text)


def blocks(page):
    return [
        Block(
            f"{page.name}:{token.map[0] + 1}",
            token.info,
            token.content,
            runs=not NOT_RUN.fullmatch(before.content),
        )
        for before, token in pairwise(tokens(read(page)))
        if token.type in ("fence", "code_block")
    ]


def links(text):
    inline = (child for token in tokens(text) for child in token.children or ())
    return [target for child in inline if (target := child.attrGet("href") or child.attrGet("src"))]


def sections(page):
    """The text from each heading to the next, by the anchor that GitHub gives it."""
    lines = read(page).splitlines()
    headings = [
        (title.map[0], re.sub(r"[^\w -]", "", title.content.lower()).replace(" ", "-"))
        for opening, title in pairwise(tokens(read(page)))
        if opening.type == "heading_open"
    ]
    return {
        anchor: "\n".join(lines[start:end])
        for (start, anchor), (end, _) in pairwise([*headings, (None, None)])
    }


def rows(text):
    """The cells of each row of a table that begins with code."""
    lines = (line for line in text.splitlines() if line.startswith(("| `", "| [`")))
    return [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]

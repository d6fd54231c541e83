"""reStructuredText, with the directives and roles of Sphinx, read by docutils."""

import html
import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Any

from docutils import nodes
from docutils.core import publish_doctree, publish_from_doctree
from docutils.parsers.rst import Parser
from docutils.parsers.rst.states import Inliner

from footnoted.documents import markup
from footnoted.documents.card import stated_date
from footnoted.documents.content import Content, Unreadable, one_line
from footnoted.documents.html import to_markdown
from footnoted.documents.rst.sphinx import STRUCK_CLASSES, sphinx_names
from footnoted.models.evidence import Unread

MAX_CHARACTERS = 1_000_000  # docutils is slow, so a longer file is read as plain paragraphs
_MAX_GRID_CELLS = 10_000  # and it takes quadratic time over a table that is drawn as a grid
_MAX_WORK = 100_000_000  # characters that docutils may search for inline markup
# reStructuredText has no struck text, so pandoc writes this.
_STRIKEOUT = re.compile(r"\[STRIKEOUT:([^\[\]]*)\]")
_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": True,
    "report_level": 5,
    "halt_level": 5,
    "warning_stream": False,
    "traceback": True,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "syntax_highlight": "none",
    "strip_comments": True,
    "stylesheet_path": [],
    "embed_stylesheet": False,
    "initial_header_level": 1,
    "output_encoding": "unicode",
}

log = logging.getLogger(__name__)


def read_rst(text: str) -> Content:
    # Text that was pasted in may have no-break spaces and colour codes, which hide its markup.
    text = re.sub(r"\x1b\[[0-9;]*m", "", text).replace("\xa0", " ")
    content = None
    if len(text) <= MAX_CHARACTERS and text.count("-+") <= _MAX_GRID_CELLS:
        try:
            content = _read(text)
        except Exception:  # docutils fails in many ways on text that is not well formed
            log.debug("docutils raised", exc_info=True)
    if content and (content.text or content.unread):
        return content
    if not (plain := markup.joined(map(markup.paragraph, re.split(r"\n[ \t]*\n", text)))):
        raise Unreadable("it is empty")
    return Content(plain)


def _read(text: str) -> Content:
    settings = {**_SETTINGS, "line_length_limit": max(10_000, *map(len, text.split("\n"))) + 1}
    with sphinx_names(text):
        parser = Parser(rfc2822=text.startswith("PEP: "), inliner=_bounded_inliner())
        tree = publish_doctree(text, parser=parser, settings_overrides=settings)
    unread = list(_tidy(tree))
    card = _card(tree)
    page = publish_from_doctree(tree, writer="html5", settings_overrides=_SETTINGS)
    return replace(card, text=to_markdown(_STRIKEOUT.sub(r"<del>\1</del>", page)), unread=unread)


def _bounded_inliner() -> Inliner:
    """Make docutils give up on huge paragraphs and words, for which its time is quadratic."""
    inliner, work = Inliner(), 0
    parse = inliner.parse

    def counted(text: str, *arguments: Any) -> Any:
        nonlocal work
        work += len(text) * len(re.findall(r"[*`|]|_\b", text))
        work += sum(len(word) ** 2 for word in text.split())
        if work > _MAX_WORK:
            raise Unreadable("too much inline markup")
        return parse(text, *arguments)

    vars(inliner)["parse"] = counted
    return inliner


def _tidy(tree: nodes.document) -> Iterator[Unread]:
    """Replace what the writer would show as an error or read from a file. Yield what is unread."""
    for node in list(tree.findall(nodes.Element)):
        if "unread" in node:
            yield Unread(part=node["unread"][0], reason=node["unread"][1])
        if not STRUCK_CLASSES.isdisjoint(node["classes"]):
            node["classes"] = ["del"]
        if isinstance(node, nodes.system_message) and "deactivated" in node.astext():
            yield Unread(
                part=f"the table at line {node.get('line')}", reason="it is in another file"
            )
        if isinstance(node, nodes.reference) and "refname" in node:
            node["refid"] = node["refname"]
        for number, child in enumerate(node.children):
            if (other := _replacement(child)) is not None:
                node[number] = other


def _replacement(node: nodes.Node) -> nodes.Node | None:
    if isinstance(node, nodes.system_message):
        # The message quotes the text that could not be parsed, such as a table that is askew.
        quoted = [child for child in node.children if isinstance(child, nodes.literal_block)]
        is_lost = node["level"] > 2 and "ubstitution" not in node.children[0].astext()
        return nodes.container("", *(quoted if is_lost else []))
    if isinstance(node, nodes.problematic):
        text = node.astext()
        return nodes.Text(text.rstrip("_").strip("`") if text.endswith("_") else text)
    if isinstance(node, nodes.image):
        alt, source = html.escape(node.get("alt", "")), html.escape(node["uri"])
        return nodes.raw("", f'<img alt="{alt}" src="{source}">', format="html")
    if isinstance(node, nodes.math | nodes.math_block):
        tag = "span" if isinstance(node, nodes.math) else "p"
        return nodes.raw(
            "", f"<{tag}><tex>${html.escape(node.astext().strip())}$</tex></{tag}>", format="html"
        )
    return None


def _card(tree: nodes.document) -> Content:
    """Read the title, and the list of fields that comes before any of the text."""
    fields: dict[str, str] = {}
    top = takewhile(lambda part: not _is_text(part), tree.findall(nodes.Element))
    for field in [part for part in top if isinstance(part, nodes.field)]:
        name, body = field.children
        if name.astext() in ("orphan", "tocdepth", "nosearch", "nocomments"):
            field.parent.remove(field)
        else:
            values = [one_line(paragraph.astext()) for paragraph in body.findall(nodes.paragraph)]
            label = name.astext().capitalize()
            fields[label] = "; ".join(filter(None, [fields.get(label), *values]))
    title = tree.next_node(
        lambda n: isinstance(n, nodes.title) and isinstance(n.parent, nodes.section)
    )
    authors = fields.pop("Authors", "") or fields.pop("Author", "")
    stated = fields.pop("Date", "") or fields.get("Created", "")
    return Content(
        "",
        title=fields.pop("Title", "") or (title.astext() if title else ""),
        authors=list(filter(None, map(one_line, authors.split(";")))),
        published=stated_date(stated),
        identifier=f"PEP {fields.pop('Pep')}" if "Pep" in fields else None,
        status=fields.pop("Status", None),
        version=fields.pop("Version", None) or fields.pop("Revision", None),
        properties=fields,
    )


def _is_text(node: nodes.Element) -> bool:
    """Tell whether this is a block of the text itself, and no part of the fields or the header."""
    is_block = isinstance(node, nodes.paragraph | nodes.list_item | nodes.definition_list)
    return is_block and isinstance(node.parent, nodes.document | nodes.section | nodes.bullet_list)

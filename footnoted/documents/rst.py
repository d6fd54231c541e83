"""reStructuredText, with the directives and roles of Sphinx, read by docutils."""

import html
import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile
from typing import Any

from docutils import nodes
from docutils.core import publish_doctree, publish_from_doctree
from docutils.parsers.rst import Directive, Parser, directives, roles
from docutils.parsers.rst.languages import en
from docutils.parsers.rst.states import Inliner

from footnoted.documents import markup
from footnoted.documents.card import stated_date
from footnoted.documents.content import Content, Unreadable, one_line
from footnoted.documents.html import to_markdown
from footnoted.models.evidence import Unread

MAX_CHARACTERS = 1_000_000  # docutils is slow, so a longer file is read as plain paragraphs
_MAX_GRID_CELLS = 10_000  # and it takes quadratic time over a table that is drawn as a grid
_MAX_WORK = 100_000_000  # characters that docutils may search for inline markup
_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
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
_DIRECTIVE = re.compile(r"\.\. +(?:\|[^|\n]{1,100}\| +)?([\w.:+-]{1,60}?) ?::")
_ROLE = re.compile(r":([\w.:+-]{1,60}):`")
_OPTION = re.compile(r":([\w -]+):(?: +(.*)|$)")
_LISTINGS = {"code", "code-block", "sourcecode", "doctest", "testcode", "testoutput", "testsetup"}
_LISTINGS |= {"ipython", "productionlist", "prompt", "plot", "jupyter-execute"}
_UNSEEN = {"index", "highlight", "currentmodule", "tabularcolumns", "contents", "meta", "date"}
_UNSEEN |= {"default-domain", "cssclass", "rst-class", "uml", "digraph", "graph", "target-notes"}
_INCLUDES = {"include", "literalinclude", "mdinclude"}
_NOTES = {
    "versionadded": "Added in version {}",
    "versionchanged": "Changed in version {}",
    "versionremoved": "Removed in version {}",
    "deprecated": "Deprecated since version {}",
    "seealso": "See also",
    "todo": "To do",
}
_NAMED = {
    "only": "Only for {}",
    "ifconfig": "Only if {}",
    "module": "Module {}",
    "class": "class {}",
}
# These options set how a directive looks. The others say something.
_LAYOUT = re.compile(
    r"line|depth|class|name$|width|height|align|scale|index|columns|members|dedent"
)
_STRUCK = {"strike", "strikethrough", "strikeout", "line-through", "del", "s"}
_CODE_ROLES = {
    "func",
    "meth",
    "class",
    "mod",
    "attr",
    "data",
    "exc",
    "obj",
    "const",
    "file",
    "samp",
}
# docutils keeps directives and roles in tables that the whole process shares.
_LOCK = threading.Lock()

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
    with _LOCK, _sphinx_names(text):
        parser = Parser(rfc2822=text.startswith("PEP: "), inliner=_bounded_inliner())
        tree = publish_doctree(text, parser=parser, settings_overrides=settings)
    unread = list(_tidy(tree))
    card = _card(tree)
    page = publish_from_doctree(tree, writer="html5", settings_overrides=_SETTINGS)
    return replace(card, text=to_markdown(page), unread=unread)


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


@contextmanager
def _sphinx_names(text: str) -> Iterator[None]:
    """Define every directive and role that the text uses and docutils lacks, for one parse."""
    tables: list[dict[str, Any]] = [vars(directives)["_directives"], vars(roles)["_roles"]]
    saved = [dict(table) for table in tables]
    replaced = {*_LISTINGS, *_UNSEEN, *_INCLUDES, "raw", "class", "math"}
    for name in set(_DIRECTIVE.findall(text.lower())):
        if name in replaced or name not in en.directives:
            tables[0][name] = _AnyDirective
    tables[1] |= dict.fromkeys(set(_ROLE.findall(text.lower())) - en.roles.keys(), _any_role)
    tables[1] |= dict.fromkeys(("pep", "rfc", "code"), _any_role)
    try:
        yield
    finally:
        for table, before in zip(tables, saved, strict=True):
            table.clear()
            table.update(before)


def _any_role(name: str, _: str, text: str, *__: Any) -> tuple[list[nodes.Node], list[nodes.Node]]:
    """Give the words that Sphinx would show for a role such as :ref:`the limits <limits>`."""
    kind, words = name.lower().rpartition(":")[2], nodes.unescape(text)
    if kind == "code":
        return [nodes.literal("", words)], []
    title, bracket, _ = one_line(words).rpartition(" <")
    if bracket and words.endswith(">"):
        words = title
    elif kind in ("pep", "rfc"):
        words = f"{kind.upper()} {words}"
    elif words.startswith(("~", "!")) and kind in _CODE_ROLES:
        words = words[1:].rpartition(".")[2] if words[0] == "~" else words[1:]
    node = nodes.literal if kind in _CODE_ROLES else nodes.inline
    return [node("", words, classes=[kind] if kind in _STRUCK else [])], []


class _AnyDirective(Directive):
    """Stands for any directive, and keeps its arguments and its content."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        name = self.name.lower().rpartition(":")[2]
        argument, options, start = self._head(name)
        body = "\n".join(self.content[start:])
        if name in _UNSEEN or markup.is_diagram(name):
            return []
        if name in _INCLUDES:
            return [_unread(f"the included file {argument}", "included files are not followed")]
        if name == "raw":
            is_text = "file" in options or "url" in options or _has_words(argument, body)
            return [
                _unread(f"raw {argument} at line {self.lineno}", "raw blocks are not read")
            ] * is_text
        if name == "math":
            return [nodes.math_block("", f"{argument} {body}")]
        shown = [
            nodes.paragraph("", f"{k.capitalize()}: {v or 'yes'}")
            for k, v in options.items()
            if (v or k == "deprecated") and not _LAYOUT.search(k)
        ]
        if name in _LISTINGS:
            language = argument if re.fullmatch(r"[\w+#-]+", argument) else ""
            listing = body if language else f"{argument}\n{body}"
            tag = f'<pre data-lang="{language}">{html.escape(listing)}</pre>'
            return [*shown, nodes.raw("", tag, format="html")]
        box = nodes.container("", *shown)
        self.state.nested_parse(self.content[start:], self.content_offset + start, box)
        if name.startswith("auto") and name != "autosummary":
            box += _unread(f"the description of {argument}", "it is generated from source code")
        return self._labelled(name, argument, box)

    def _head(self, name: str) -> tuple[str, dict[str, str], int]:
        """Return the argument, the options, and the line of the content at which they end."""
        lines = self.block_text.split("\n")
        first = lines[0].partition("::")[2].strip()
        arguments, options, count = [first], {}, int(bool(first))
        for line in map(str.strip, lines[1:]):
            if option := _OPTION.fullmatch(line):
                options[option[1]] = option[2] or ""
            elif not line or not first or options or name in _LISTINGS:
                break
            else:
                arguments.append(line)
            count += 1
        return "\n".join(arguments), options, count

    def _labelled(self, name: str, argument: str, box: nodes.Element) -> list[nodes.Node]:
        if name in _NOTES:
            version, _, rest = one_line(argument).partition(" ")
            words = rest if "{}" in _NOTES[name] else argument
            box.insert(0, nodes.paragraph("", "", *self._inline(words)))
            label = _NOTES[name].format(version)
            if not box.astext().strip():
                return [nodes.paragraph("", f"{label}.")]
            return [nodes.admonition("", nodes.title("", label), *box.children)]
        if not argument:
            return list(box.children)
        label = _NAMED.get(name, "{}").format(argument.replace("\\\n", "").replace("\n", "; "))
        # A signature is full of asterisks that are not markup.
        is_signature = re.match(r"[^`]*\(", label)
        term = nodes.term("", "", *([nodes.Text(label)] if is_signature else self._inline(label)))
        if not box.astext().strip():
            return [nodes.paragraph("", "", *term.children), *box.children]
        item = nodes.definition_list_item("", term, nodes.definition("", *box.children))
        return [nodes.definition_list("", item)]

    def _inline(self, text: str) -> list[nodes.Node]:
        return list(self.state.inline_text(text, self.lineno)[0])


def _has_words(kind: str, body: str) -> bool:
    return kind == "html" and bool(to_markdown(body))


def _unread(part: str, reason: str) -> nodes.Node:
    return nodes.inline(unread=(part, reason))


def _tidy(tree: nodes.document) -> Iterator[Unread]:
    """Replace what the writer would show as an error or read from a file. Yield what is unread."""
    for node in list(tree.findall(nodes.Element)):
        if "unread" in node:
            yield Unread(part=node["unread"][0], reason=node["unread"][1])
        if not _STRUCK.isdisjoint(node["classes"]):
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
            fields[name.astext().capitalize()] = "; ".join(values)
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

"""Stand-ins for the directives and roles that Sphinx and its extensions add to docutils."""

import html
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from docutils import nodes
from docutils.parsers.rst import Directive, directives, roles
from docutils.parsers.rst.languages import en

from footnoted.documents import markup
from footnoted.documents.content import one_line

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
STRUCK_CLASSES = {"strike", "strikethrough", "strikeout", "line-through", "del", "s"}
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


@contextmanager
def sphinx_names(text: str) -> Iterator[None]:
    """Define every directive and role that the text uses and docutils lacks, for one parse.

    docutils has no public way to undo a definition, and one file's roles must not reach the next.
    So its tables are saved and put back, as Sphinx itself does.
    """
    tables: list[dict[str, Any]] = [vars(directives)["_directives"], vars(roles)["_roles"]]
    with _LOCK:
        saved = [dict(table) for table in tables]
        try:
            _register(text.lower())
            yield
        finally:
            for table, before in zip(tables, saved, strict=True):
                table.clear()
                table.update(before)


def _register(text: str) -> None:
    replaced = {*_LISTINGS, *_UNSEEN, *_INCLUDES, "raw", "class", "math"}
    for name in set(_DIRECTIVE.findall(text)):
        if name in replaced or name not in en.directives:
            directives.register_directive(name, _AnyDirective)
    for name in (set(_ROLE.findall(text)) - en.roles.keys()) | {"pep", "rfc", "code"}:
        roles.register_local_role(name, _any_role)


def _any_role(name: str, _: str, text: str, *__: Any) -> tuple[list[Any], list[Any]]:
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
    return [node("", words, classes=[kind] if kind in STRUCK_CLASSES else [])], []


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
            if "file" in options or "url" in options:
                return [_unread(f"raw {argument} at line {self.lineno}", "it is in another file")]
            return [nodes.raw("", body, format="html")] if argument == "html" else []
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


def _unread(part: str, reason: str) -> nodes.Node:
    return nodes.inline(unread=(part, reason))

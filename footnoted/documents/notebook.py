"""A Jupyter notebook: its text, its code, and the output that was saved with the code."""

import json
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from markdown_it import MarkdownIt

from footnoted.documents import markup
from footnoted.documents.content import Content, Unreadable, check_text_size
from footnoted.documents.html import to_markdown
from footnoted.documents.plain import read_plain
from footnoted.models.evidence import Unread

MAX_OUTPUT_CHARACTERS = 20_000  # of one cell
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[ -/]*[@-~]|[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]")
_PICTURE = re.compile(r"!\[([^\[\]]*)\]\([^()]*\)|<img\b[^<>]*>")
# Python prints these for a chart or a widget, and they say nothing of it.
_PLACEHOLDER = re.compile(r"\[?<(?:Figure|Axes|IPython\.|matplotlib\.|seaborn\.|[\w. ]+ at 0x).*")
_CHART = re.compile(r"image/|png$|jpeg$|application/vnd\.(?:plotly|vega)")
_PARSER = MarkdownIt().disable("inline")


def read_notebook(text: str) -> Content:
    if not text.strip():
        raise Unreadable("it is empty")
    try:
        notebook = json.loads(text)
    except json.JSONDecodeError as error:
        raise Unreadable(f"not a valid notebook: its JSON breaks at line {error.lineno}") from None
    except (RecursionError, ValueError):
        raise Unreadable("not a valid notebook: its JSON is too deep or too large") from None
    try:
        return _read(notebook)
    except (AttributeError, KeyError, TypeError):
        raise Unreadable("not a valid notebook: its cells are missing or malformed") from None


def _read(notebook: dict[str, Any]) -> Content:
    metadata = notebook.get("metadata") or {}
    kernel = metadata.get("kernelspec", {}).get("language")
    language = metadata.get("language_info", {}).get("name") or kernel or ""
    # The third version of the format kept its cells in worksheets.
    cells = [cell for sheet in notebook.get("worksheets", [notebook]) for cell in sheet["cells"]]
    blocks: list[str] = []
    unread: list[Unread] = []
    card = Content("")
    for number, cell in enumerate(cells, 1):
        source = _text(cell.get("source") or cell.get("input"))
        if cell["cell_type"] == "code":
            outputs, reasons = _outputs(cell.get("outputs") or [])
            blocks += [markup.code(source, language), *outputs]
            unread += [Unread(part=f"the output of cell {number}", reason=why) for why in reasons]
        elif cell["cell_type"] == "heading":
            blocks.append(markup.heading(cell.get("level", 1), source))
        elif number == 1:
            card = _markdown(source, is_first=True)
            blocks.append(card.text)
        else:
            blocks.append(_markdown(source).text)
    if not (text := markup.joined(blocks)):
        raise Unreadable("it is empty")
    check_text_size(len(text))
    authors = [a["name"] if isinstance(a, dict) else a for a in metadata.get("authors") or []]
    return replace(
        card,
        text=text,
        title=str(metadata.get("title") or card.title),
        authors=list(map(str, authors)) or card.authors,
        unread=unread,
    )


def _text(value: str | list[str] | None) -> str:
    return _TERMINAL_CODE.sub("", "".join(value or "")).replace("\r\n", "\n")


def _markdown(source: str, *, is_first: bool = False) -> Content:
    """Read a cell as a Markdown file. Only the first cell can have front matter."""
    source = _with_html_converted(_PICTURE.sub("", source))
    # A fence that is left open ends with its cell.
    last = _PARSER.parse(source)[-1:] if "```" in source or "~~~" in source else []
    if last and last[0].type == "fence" and not source.rstrip().endswith(last[0].markup):
        source = f"{source}\n{last[0].markup}"
    with suppress(Unreadable):  # it is empty
        return read_plain(source if is_first else source.lstrip("\n").removeprefix("---\n"))
    return Content("")


def _with_html_converted(source: str) -> str:
    """Convert the blocks of HTML, in which notebooks write their notes and warnings."""
    lines = source.split("\n")
    for block in reversed(_PARSER.parse(source) if "<" in source else []):
        if block.type == "html_block" and block.map and not block.level:
            lines[slice(*block.map)] = [f"\n{to_markdown(block.content)}"]
    return "\n".join(lines)


def _outputs(outputs: list[dict[str, Any]]) -> tuple[list[str], list[str]]:
    """Return a cell's output, and the reasons why any of it was left out."""
    blocks, reasons = [], []
    room = MAX_OUTPUT_CHARACTERS
    for output in outputs:
        try:
            label, text, is_markdown = _output(output)
        except Unreadable as error:
            reasons.append(str(error))
            continue
        is_cut = len(text) > room
        if is_cut:
            # Half a line could end in half a number.
            text = text[:room].rpartition("\n")[0] or text[:room].rpartition(" ")[0]
        if text.strip():
            blocks += [f"{label}:", text if is_markdown else markup.code(text)]
        room -= len(text)
        if is_cut:
            reasons.append(f"it was cut after {MAX_OUTPUT_CHARACTERS:,} characters")
            break
    return blocks, list(dict.fromkeys(reasons))


def _output(output: dict[str, Any]) -> tuple[str, str, bool]:
    """Return an output's label, its text, and whether that is Markdown."""
    if "ename" in output:
        return "Error", _text(f"{output['ename']}: {output.get('evalue', '')}"), False
    data = output.get("data", output)
    page = _text(data.get("text/html") or data.get("html"))
    if rich := to_markdown(page) if page else "":
        return "Output", rich, True
    if "text/latex" not in data and any(map(_CHART.match, data)):
        raise Unreadable("text and figures in pictures are not read")
    if rich := _text(data.get("text/markdown") or data.get("text/latex")):
        return "Output", _markdown(rich).text, True
    # A progress bar draws its line again and again, and only the last one shows.
    lines = _text(data.get("text/plain") or data.get("text")).split("\n")
    text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines)
    return "Output", "" if _PLACEHOLDER.fullmatch(text.strip()) else text, False

"""`read`: a source as the pipeline sees it."""

import json
import os
import re
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from footnoted.cli import terminal
from footnoted.errors import FootnotedError, UsageError

if TYPE_CHECKING:
    from footnoted.models.evidence import Document

commands = typer.Typer()


@commands.command()
def read(
    source: Annotated[str, typer.Argument(metavar="URL_OR_FILE", show_default=False)],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print text and metadata as JSON.")
    ] = False,
) -> None:
    """Print a page or a file as the pipeline sees it."""
    from footnoted.documents.content import Unreadable

    try:
        document = _page(source) if re.match(r"(?i)(?!file:)\w+://", source) else _file(source)
    except Unreadable as error:
        raise FootnotedError(f"{terminal.one_line(source)} was not read: {error}.") from None
    if as_json:
        internal = {"relevance", "sketch", "form", "anchors"}
        about = document.source.model_dump(mode="json", exclude=internal)
        fields = about | {"text": document.text, "page_starts": document.page_starts}
        print(terminal.inert_json(json.dumps(fields, ensure_ascii=False, indent=2)))
        return
    card = document.source
    lines = [
        ("Title", card.title),
        *card.details,
        ("Retracted", card.retracted),
        ("Credibility", card.credibility),
        *(("Not read", f"{unread.part} ({unread.reason})") for unread in card.unread),
    ]
    head = [f"{label}: {value}" for label, value in lines if value]
    print(terminal.inert("\n".join([*head, "", _paged(document)])))


def _page(url: str) -> "Document":
    from footnoted.settings import Settings
    from footnoted.sources.web.reader import Reader

    reader = Reader(Settings.load())
    try:
        return terminal.run(reader.page(url))
    finally:
        reader.close()


def _file(name: str) -> "Document":
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    from footnoted.settings import Settings
    from footnoted.sources.choice import ratings_of
    from footnoted.sources.folders.files import read_file

    # A report cites a file by its file: URL, so users can paste that URL here.
    path = Path(url2pathname(urlsplit(name).path) if name.startswith("file:") else name)
    if os.path.isdir(path):  # noqa: PTH112 (pathlib raises for a name that is too long)
        raise UsageError(f"{name} is a folder. Name one file, or pass the folder to `ask --docs`.")
    if not os.path.lexists(path):
        raise UsageError(f"There is no file {name}. A web address starts with https://.")
    rating = ratings_of(Settings.load()).local
    return read_file(path.resolve()).with_source(credibility=rating)


def _paged(document: "Document") -> str:
    spans = pairwise([*document.page_starts, len(document.text)])
    marks = dict.fromkeys(document.source.ocr_pages, ", read by OCR")
    pages = (
        f"[Page {n}{marks.get(n, '')}]\n\n{document.text[start:end]}"
        for n, (start, end) in enumerate(spans, 1)
    )
    return "".join(pages) or document.text

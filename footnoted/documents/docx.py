"""A Word document's headings, paragraphs and tables, with its tracked changes accepted."""

import io
import re
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

import docx
from docx.oxml.ns import qn

from footnoted.documents.content import Content, Unreadable, check_text_size, one_line
from footnoted.documents.paper import own_doi, split_names
from footnoted.evidence.identity import find_doi

MAX_UNPACKED_BYTES = 200_000_000
MAX_XML_BYTES = 40_000_000  # parsed XML takes ten times this much memory
_HEADING = re.compile(r"heading ([1-6])|title", re.IGNORECASE)
# A text box is stored twice, the second time as a fallback for old programs.
_RUNS = ".//w:r[not(ancestor::w:del|ancestor::w:moveFrom|ancestor::*[local-name()='Fallback'])]"


def read_docx(data: bytes) -> Content:
    parts = ZipFile(io.BytesIO(data)).infolist()
    xml = sum(part.file_size for part in parts if part.filename.endswith(".xml"))
    if xml > MAX_XML_BYTES or sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
        raise Unreadable("the Word document is too large once unpacked")
    document = docx.Document(io.BytesIO(data))
    styles = {style.style_id: style.name or "" for style in document.styles}
    text = "\n\n".join(filter(None, _blocks(document.element.body, styles)))
    check_text_size(len(text))
    if not text:
        raise Unreadable("it has no text")
    about = document.core_properties
    heading = re.match(r"#+ (.*)", text)
    # A file made by python-docx carries the author and the date of that library's template.
    generated = about.author == "python-docx"
    return Content(
        text,
        title=about.title or (heading[1] if heading else ""),
        published=about.created.date() if about.created and not generated else None,
        authors=[] if generated else split_names(about.author),
        doi=find_doi(about.identifier) or own_doi(text[:3000]),
    )


def _blocks(parent: Any, styles: dict[str, str]) -> Iterator[str]:
    for element in parent:
        if element.tag == qn("w:tbl"):
            rows = ([_cell(cell) for cell in row.tc_lst] for row in element.tr_lst)
            yield "\n".join(f"| {' | '.join(cells)} |" for cells in rows if any(cells))
        elif element.tag != qn("w:p"):
            yield from _blocks(element, styles)  # a content control wraps paragraphs
        elif words := _words(element):
            style = styles.get(element.style, "")
            if heading := _HEADING.fullmatch(style):
                yield f"{'#' * int(heading[1] or 1)} {words}"
            else:
                yield f"- {words}" if "List" in style or element.xpath("w:pPr/w:numPr") else words


def _cell(cell: Any) -> str:
    return " ".join(filter(None, map(_words, cell.iter(qn("w:p")))))


def _words(paragraph: Any) -> str:
    return one_line("".join(run.text for run in paragraph.xpath(_RUNS)))

"""Detect the format of some bytes, and pass them to the reader for that format."""

import io
import logging
import re
from typing import BinaryIO
from zipfile import BadZipFile, ZipFile

from frostwork.encoding import autodetect_encoding
from w3lib.encoding import html_to_unicode

from footnoted.documents import records
from footnoted.documents.content import Content, Unreadable, check_text_size
from footnoted.documents.plain import read_plain

_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-")
_HTML = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)*<(?:!doctype html|html|head|body)\b", re.IGNORECASE
)
_TAG = re.compile(r"<[a-zA-Z][^<>]{0,500}>")
_HEAD_BYTES = 8192

log = logging.getLogger(__name__)


def parse(data: bytes, content_type: str = "", url: str = "") -> Content:
    """Read the bytes, trusting them over `content_type`, which is often wrong.

    Relative links are resolved against `url`. Raises `Unreadable`.
    """
    try:
        return _parse(data, content_type.lower(), url)
    except Unreadable:
        raise
    except Exception as error:  # a parser that fails on one source must not fail the run
        log.debug("Parsing raised", exc_info=True)
        raise Unreadable(f"could not be read ({type(error).__name__})") from error


def is_document(file: BinaryIO, *, or_text: bool) -> bool:
    """Tell whether a file with no known extension is a document, without reading all of it."""
    head = file.read(_HEAD_BYTES)
    if _PDF.match(head) or (head.startswith(b"PK") and _is_docx(file)):
        return True
    text = _decode(head, "")
    if "\x00" in text or "PRIVATE KEY-----" in text:
        return False
    return or_text or bool(_HTML.match(text)) or (records.is_json_lines(text) and "}\n{" in text)


def _parse(data: bytes, content_type: str, url: str) -> Content:
    # These libraries are slow to import, and a folder of Markdown needs none of them.
    if _PDF.match(data):
        from footnoted.documents.pdf import read_pdf

        return read_pdf(data)
    if data.startswith(b"PK") and _is_docx(io.BytesIO(data)):
        from footnoted.documents.docx import read_docx

        return read_docx(data)
    check_text_size(len(data) // 4)
    text = _decode(data, content_type)
    check_text_size(len(text))
    if not text.strip():
        raise Unreadable("it is empty")
    if text.count("\x00") > max(1, len(text) / 1000):  # a stray NUL does not make a file binary
        raise Unreadable("it is not text, HTML, PDF or DOCX")
    text = text.replace("\x00", "")
    if _HTML.match(text) or ("html" in content_type and _TAG.search(text)):
        from footnoted.documents.html import read_html

        return read_html(text, url)
    if records.is_json_lines(text) or "jsonl" in content_type:
        return records.read_json_lines(text)
    if "csv" in content_type or records.is_table(text):
        return records.read_csv(text)
    return read_plain(text)


def _decode(data: bytes, content_type: str) -> str:
    is_html = "html" in content_type or _HTML.match(data[:_HEAD_BYTES].decode("latin-1"))
    if not is_html and "charset=" not in content_type:
        # Name a charset, or w3lib would obey a <meta charset> that a Markdown file merely quotes.
        content_type += f"; charset={autodetect_encoding(data)}"
    _, text = html_to_unicode(content_type, data)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _is_docx(file: BinaryIO) -> bool:
    try:
        return any(name.startswith("word/document") for name in ZipFile(file).namelist())
    except BadZipFile:
        return False

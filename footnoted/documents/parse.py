"""Detect the format of some bytes, and pass them to the reader for that format."""

import logging
import re
from typing import BinaryIO

from frostwork.encoding import autodetect_encoding
from w3lib.encoding import html_to_unicode

from footnoted.documents import records
from footnoted.documents.card import completed
from footnoted.documents.content import Content, Unreadable, check_text_size
from footnoted.documents.plain import read_plain

_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-")
# These are the first bytes of a ZIP archive, of an older Microsoft Office file, and of RTF.
_OFFICE = re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0|(?:\xef\xbb\xbf)?\s*\{\\rtf")
_HTML = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)*<(?:!doctype html|html|head|body)\b", re.IGNORECASE
)
_NOTEBOOK = re.compile(r'\s*\{\s*"(?:cells"\s*:\s*\[\s*\{|nbformat(?:_minor)?"\s*:)')
_TAG = re.compile(r"<[a-zA-Z][^<>]{0,500}>")
_HEAD_BYTES = 8192

log = logging.getLogger(__name__)


def parse(data: bytes, content_type: str = "", url: str = "") -> Content:
    """Read the bytes, trusting them over `content_type`, which is often wrong.

    Relative links are resolved against `url`. Raises `Unreadable`.
    """
    try:
        content = _parse(data, content_type.lower(), url)
        # An office file's own date is mostly the day on which it was first saved.
        return completed(content, printed_date_wins=bool(_OFFICE.match(data)))
    except Unreadable:
        raise
    except Exception as error:  # a parser that fails on one source must not fail the run
        log.debug("Parsing raised", exc_info=True)
        raise Unreadable(f"could not be read ({type(error).__name__})") from error


def is_document(file: BinaryIO, *, or_text: bool) -> bool:
    """Tell whether a file with no known extension is a document, without reading all of it."""
    head = file.read(_HEAD_BYTES)
    if _OFFICE.match(head):
        from footnoted.documents.office import is_office

        return is_office(file)
    if _PDF.match(head):
        return True
    text = decode(head, "")
    if "\x00" in text or "PRIVATE KEY-----" in text:
        return False
    return or_text or bool(_HTML.match(text)) or (records.is_json_lines(text) and "}\n{" in text)


def _parse(data: bytes, content_type: str, url: str) -> Content:
    # The readers' libraries are slow to import, and a folder of Markdown needs none of them.
    if _PDF.match(data):
        from footnoted.documents.pdf import read_pdf

        return read_pdf(data)
    if _OFFICE.match(data):
        from footnoted.documents.office import read_office

        return read_office(data)
    if "message/rfc822" in content_type:
        from footnoted.documents.mail import read_mail

        return read_mail(data, parse)
    check_text_size(len(data) // 4)
    text = decode(data, content_type)
    if "ipynb" in content_type or _NOTEBOOK.match(text):
        from footnoted.documents.notebook import read_notebook

        return read_notebook(text)
    check_text_size(len(text))
    if not text.strip():
        raise Unreadable("it is empty")
    if text.count("\x00") > max(1, len(text) / 1000):  # a stray NUL does not make a file binary
        raise Unreadable("it is not text, or a kind of document that can be read")
    return _parse_text(text.replace("\x00", ""), content_type, url)


def _parse_text(text: str, content_type: str, url: str) -> Content:
    if _HTML.match(text) or ("html" in content_type and _TAG.search(text)):
        from footnoted.documents.html import read_html

        return read_html(text, url)
    if "x-rst" in content_type or url.lower().endswith((".rst", ".rst.txt")):
        from footnoted.documents.rst import read_rst

        return read_rst(text)
    if records.is_json_lines(text) or "jsonl" in content_type:
        return records.read_json_lines(text)
    if "csv" in content_type or records.is_table(text):
        return records.read_csv(text)
    return read_plain(text)


def decode(data: bytes, content_type: str) -> str:
    is_html = "html" in content_type or _HTML.match(data[:_HEAD_BYTES].decode("latin-1"))
    if not is_html and "charset=" not in content_type:
        # Name a charset, or w3lib would obey a <meta charset> that a Markdown file merely quotes.
        content_type += f"; charset={autodetect_encoding(data)}"
    _, text = html_to_unicode(content_type, data)
    return text.replace("\r\n", "\n").replace("\r", "\n")

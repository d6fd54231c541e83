"""Tell what some bytes are, and read them."""

import re

from frostwork.encoding import autodetect_encoding
from w3lib.encoding import html_to_unicode

from footnoted.sources.formats.content import Content, Unreadable
from footnoted.sources.formats.plain import read_plain

_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-")
_HTML = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body)\b", re.IGNORECASE
)


def parse(data: bytes, content_type: str = "") -> Content:
    """Raises `Unreadable`. The bytes count for more than the type, which is often wrong."""
    if not data.strip():
        raise Unreadable("it is empty")
    # The two libraries are slow to import, and a folder of Markdown needs neither.
    if _PDF.match(data):
        from footnoted.sources.formats.pdf import read_pdf

        return read_pdf(data)
    content_type = content_type.lower()
    is_html = "html" in content_type or _HTML.match(data)
    if not is_html and "charset=" not in content_type:
        # Or else a <meta charset> that a Markdown file merely quotes would be obeyed.
        content_type += f"; charset={autodetect_encoding(data)}"
    _, text = html_to_unicode(content_type, data)
    if "\x00" in text:
        raise Unreadable("it is not text, HTML or PDF")
    if is_html:
        from footnoted.sources.formats.html import read_html

        return read_html(text)
    if "pdf" in content_type:
        raise Unreadable("it is not a valid PDF")
    return read_plain(text)

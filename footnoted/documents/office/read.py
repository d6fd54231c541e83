"""Tell the kinds of office file apart, and read each with anydoc and what that needs beside it."""

import re
import struct
import zlib
from dataclasses import replace
from typing import BinaryIO
from zipfile import BadZipFile, ZipFile

import anydoc
from lxml import etree

from footnoted.documents import markup
from footnoted.documents.content import Content, Unreadable, check_text_size
from footnoted.documents.office import marks
from footnoted.documents.office.binary_word import prepare_binary_word
from footnoted.documents.office.card import Properties, card, ooxml_properties
from footnoted.documents.office.epub import epub_properties, read_epub
from footnoted.documents.office.extras import Extras
from footnoted.documents.office.odf import odf_properties, prepare_odf
from footnoted.documents.office.package import PASSWORD, TOO_COMPLEX, Package
from footnoted.documents.office.render import Layout, render
from footnoted.documents.office.rtf import prepare_rtf
from footnoted.documents.office.slides import prepare_slides
from footnoted.documents.office.word import prepare_word
from footnoted.documents.office.workbook import read_workbook
from footnoted.documents.paper import own_doi

_OLE = b"\xd0\xcf\x11\xe0"
_RTF = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?=\{\\rtf)")
_MAIN_PART = re.compile(r"word/document|xl/workbook\.|ppt/presentation\.|META-INF/container\.xml")
_OPENDOCUMENT = re.compile(rb"application/vnd\.oasis\.opendocument\.(?:text|spreadsheet|presenta)")
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_OLE_STREAMS = ("WordDocument", "Workbook", "PowerPoint Document", "EncryptedPackage")
_LAYOUTS: dict[str, Layout] = {
    **dict.fromkeys(("xlsx", "ods"), "sheets"),
    **dict.fromkeys(("pptx", "ppt", "odp"), "slides"),
    "doc": "binary text",
}
# anydoc reads the binary formats as they are, so nothing can be marked in them beforehand.
_NOT_IN_BINARY = {
    "doc": "any page headers, comments, text boxes, equations, tick boxes and symbols",
    "xlsx": "any hidden sheets and cells, comments, charts, strike-through, superscripts, "
    "and minus signs that are shown only by a colour",
    "ppt": "any charts, comments, strike-through, superscripts, list numbers and tables' layout, "
    "and which slides are hidden",
}
_DAMAGED = "the file is damaged or incomplete"
_BLANK = re.compile(r"(?:## Slide \d+(?: \(hidden\))?\s*)*+")
_TITLE = re.compile(r"#+ (?!Sheet: |Slide \d+(?: \(hidden\))?$)(?:Slide \d+: )?(.*)", re.MULTILINE)


def is_office(file: BinaryIO) -> bool:
    """Tell whether a file is one that `read_office` reads, from its table of contents alone."""
    file.seek(0)
    head = file.read(512)
    if head.startswith(_OLE) and len(head) == 512:
        (shift,), (sector,) = struct.unpack_from("<H", head, 30), struct.unpack_from("<I", head, 48)
        file.seek((sector + 1) << min(shift, 12))
        directory = file.read(65536)
        return any(name.encode("utf-16-le") in directory for name in _OLE_STREAMS)
    if _RTF.match(head) or _OPENDOCUMENT.search(head):
        return True
    try:
        names = ZipFile(file).namelist()
    except (BadZipFile, NotImplementedError, ValueError):
        return False
    return any(map(_MAIN_PART.match, names)) or {"mimetype", "content.xml"} <= set(names)


def read_office(data: bytes) -> Content:
    extras = Extras()
    try:
        text, properties = _read(data, extras)
        properties = list(properties)  # Reading them can fail as reading the text can.
    except anydoc.EncryptedError as error:
        raise Unreadable(PASSWORD) from error
    except (anydoc.ResourceLimitError, RecursionError) as error:
        raise Unreadable(TOO_COMPLEX) from error
    except etree.XMLSyntaxError as error:
        is_limit = re.search("depth|amplification|huge", error.msg, re.IGNORECASE)
        raise Unreadable(TOO_COMPLEX if is_limit else _DAMAGED) from error
    except (anydoc.ConvertError, BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise Unreadable(_DAMAGED) from error
    heading = _TITLE.match(text)
    text = marks.stripped(markup.joined([*extras.margins.values(), text]))
    check_text_size(len(text))
    if _BLANK.fullmatch(text):
        left_out = " and ".join(f"{part.part}: {part.reason}" for part in extras.unread()[:1])
        raise Unreadable(f"it has no text apart from {left_out}" if left_out else "it has no text")
    about = card(properties, text)
    return replace(
        about,
        title=about.title or (re.sub(r"\[\^\w+\]", "", heading[1]) if heading else ""),
        doi=about.doi or own_doi(text[:3000]),
        unread=extras.unread(),
    )


def _read(data: bytes, extras: Extras) -> tuple[str, Properties]:
    if start := _RTF.match(data):
        marked, properties = prepare_rtf(data[start.end() :], extras)
        return _converted(marked, "rtf", extras), properties
    if data.startswith(_OLE):
        return _read_binary(data, extras), []
    package = Package(data)
    kind = anydoc.format_from_bytes(data)
    if kind == "epub":
        return read_epub(package, extras), epub_properties(package)
    if kind in ("odt", "ods", "odp"):
        prepare_odf(package, extras)
        return _converted(package.saved(), kind, extras), odf_properties(package)
    if kind == "xlsx":
        is_binary = "xl/workbook.bin" in package.sizes
        text = _read_binary(data, extras) if is_binary else read_workbook(package, extras)
        return text, ooxml_properties(package)
    if kind not in ("docx", "pptx"):
        raise Unreadable("it is a ZIP archive, and not a kind of document that can be read")
    (prepare_word if kind == "docx" else prepare_slides)(package, extras)
    return _converted(package.saved(), kind, extras), ooxml_properties(package)


def _read_binary(data: bytes, extras: Extras) -> str:
    kind = anydoc.format_from_bytes(data)
    if kind is None or kind not in _NOT_IN_BINARY:
        unknown = "it is damaged, or is not a kind of document that can be read"
        raise Unreadable(PASSWORD if _ENCRYPTED in data else unknown)
    newer = "XLSX" if kind == "xlsx" else f"{kind.upper()}X"
    extras.leave_out(_NOT_IN_BINARY[kind], f"they are read only if the file is saved as {newer}")
    return _converted(prepare_binary_word(data) if kind == "doc" else data, kind, extras)


def _converted(data: bytes, kind: anydoc.Format, extras: Extras) -> str:
    return render(anydoc.to_document(data, kind), extras.asides, _LAYOUTS.get(kind, "text"))

"""The ZIP archive of XML parts in which OOXML, OpenDocument and EPUB files are stored."""

import io
import posixpath
import re
from collections.abc import Iterable
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from lxml import etree

from footnoted.documents.content import Unreadable

MAX_UNPACKED_BYTES = 200_000_000
MAX_XML_BYTES = 40_000_000  # parsed XML takes ten times this much memory
PASSWORD = "it is protected by a password"
TOO_LARGE = "it is too large once unpacked"
TOO_COMPLEX = "it is too large, or too deeply nested, to be read safely"
RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_XML_NAMES = (".xml", ".rels", ".xhtml", ".html", ".htm", ".opf")
_STRICT = re.compile(rb"(?<=[\"'])http://purl\.oclc\.org/ooxml/(\w+)/")
_MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"

Element = etree._Element


class Package:
    """An archive whose parts are parsed once, so that `saved` includes the edits made to them."""

    def __init__(self, data: bytes) -> None:
        self._archive = ZipFile(io.BytesIO(data))
        entries = self._archive.infolist()
        xml = sum(entry.file_size for entry in entries if entry.filename.endswith(_XML_NAMES))
        if xml > MAX_XML_BYTES or sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
            raise Unreadable(TOO_LARGE)
        if any(entry.flag_bits & 1 for entry in entries):
            raise Unreadable(PASSWORD)
        if any(entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for entry in entries):
            raise Unreadable("it is compressed in a way that documents do not use")
        self.sizes = {entry.filename: entry.file_size for entry in entries}
        # A part's name is the same in any case, and whether or not it is percent-encoded.
        self._names = {unquote(name).lower(): name for name in self.sizes}
        self._trees: dict[str, Element] = {}
        self._read: set[str] = set()
        self._taken: set[str] = set()
        self._bytes_read = 0

    def read(self, name: str) -> bytes:
        """Return a part's bytes, or none if it is missing."""
        if name not in self.sizes:
            return b""
        # A part that is not named as XML escapes the first check, so what is read is counted too.
        self._bytes_read += 0 if name in self._read else self.sizes[name]
        self._read.add(name)
        if self._bytes_read > MAX_XML_BYTES:
            raise Unreadable(TOO_LARGE)
        with self._archive.open(name) as part:
            return part.read(self.sizes[name])

    def xml(self, name: str) -> Element:
        """Return a part's root, with strict OOXML's namespaces replaced by the usual ones."""
        if not self.sizes.get(name):
            return etree.Element("missing")
        if name not in self._trees:
            data = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", self.read(name))
            parser = etree.XMLParser(remove_comments=True, remove_pis=True, no_network=True)
            self._trees[name] = root = etree.fromstring(data.lstrip(), parser)
            _choose_alternatives(root)
        return self._trees[name]

    def related(self, name: str, *kinds: str) -> dict[str, str]:
        """Map the ids of a part's relationships, of these kinds or of all, to their targets."""
        folder, file = posixpath.split(name)
        return {
            link.get("Id", ""): link.get("Target", "")
            if link.get("TargetMode") == "External"
            else self._names.get(resolve(name, link.get("Target", "")).lower(), "")
            for link in self.xml(posixpath.join(folder, "_rels", f"{file}.rels"))
            if not kinds or link.get("Type", "").rpartition("/")[2] in kinds
        }

    def part(self, name: str, kind: str) -> str:
        """Return the name of the first part of a kind that a part refers to, or an empty one."""
        return next(iter(self.related(name, kind).values()), "")

    def once(self, name: str) -> str:
        """Return a part's name only the first time, so that references can't multiply the work."""
        is_new = name not in self._taken
        self._taken.add(name)
        return name if is_new else ""

    def saved(self) -> bytes:
        """Pack the XML parts again. Pictures and embedded files are left out."""
        with ZipFile(saved := io.BytesIO(), "w") as archive:
            for name in self.sizes:
                if name in self._trees:
                    archive.writestr(name, etree.tostring(self._trees[name], encoding="utf-8"))
                elif name.endswith(_XML_NAMES):
                    archive.writestr(name, self.read(name))
        return saved.getvalue()


def resolve(base: str, target: str) -> str:
    """Return the name of the part that `target` stands for in the part `base`."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(target))).lstrip("/")


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str, default: str = "") -> str:
    return default if element is None else element.get(name, default)


def integer(text: str | None, default: int = 0) -> int:
    return int(text) if text and re.fullmatch(r"\s*-?[0-9]{1,10}\s*", text) else default


def is_true(text: str | None) -> bool:
    return text in ("1", "true", "on")


def all_text(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext())


def remove(elements: Iterable[Element]) -> None:
    """Remove elements that stand between others, and so have no text after them."""
    for element in list(elements):
        # lxml takes quadratic time to detach a large element, but not to empty it.
        element.clear()
        if (parent := element.getparent()) is not None:
            parent.remove(element)


def _choose_alternatives(root: Element) -> None:
    """Keep one copy of content that is stored twice, the second time for older programs."""
    for choices in list(root.iter(f"{_MC}AlternateContent")):
        with_text = (
            choice
            for choice in choices
            if choice.find(".//{*}t") is not None or choice.find(".//{*}chart") is not None
        )
        kept = next(with_text, choices[-1] if len(choices) else None)
        remove(choice for choice in choices if choice is not kept)
    etree.strip_tags(root, f"{_MC}AlternateContent", f"{_MC}Choice", f"{_MC}Fallback")

"""An EPUB book: its chapters in reading order, each converted as a web page is."""

import posixpath
import re
from collections.abc import Iterator
from copy import deepcopy

from lxml.html import HtmlElement, tostring
from w3lib.encoding import html_to_unicode

from footnoted.documents import markup
from footnoted.documents.content import Unreadable, check_text_size
from footnoted.documents.html import to_markdown
from footnoted.documents.html.tree import parse_html
from footnoted.documents.office.card import is_descriptive
from footnoted.documents.office.extras import Extras
from footnoted.documents.office.package import (
    MAX_XML_BYTES,
    TOO_LARGE,
    Package,
    all_text,
    attribute,
    local_name,
    resolve,
)

# An HTML parser would take XHTML's empty elements for ones that are never closed.
_EMPTY = re.compile(r"<(?!(?:br|hr|img|link|meta|input|col)\b)([\w:]++)([^<>]*+)(?<=/)>")
_NOTE_MARK = re.compile(r"\s*[\[(]?(?:\d{1,4}|[*†‡]+)[\])]?\s*")
_PICTURE_BYTES = 10_000  # a smaller picture is taken for an ornament
_LONGEST_NOTE = 5000


def epub_properties(package: Package) -> Iterator[tuple[str, str]]:
    for element in package.xml(_contents(package)).iterfind("{*}metadata//*"):
        name, event = local_name(element), attribute(element, "{http://www.idpf.org/2007/opf}event")
        if name == "date" and "publication" not in (event or "publication"):
            continue
        if is_descriptive(name):
            yield name, re.sub("<[^<>]*>", " ", all_text(element)).removeprefix("urn:")


def read_epub(package: Package, extras: Extras) -> str:
    chapters = _chapters(package, extras)
    notes = {
        f"{name}#{element.get('id')}": element
        for name, page in chapters.items()
        for element in page.iterfind(".//*[@id]")
    }
    for name, page in chapters.items():
        _gather_notes(name, page, notes)
    texts, size = [], 0
    for name, page in chapters.items():
        _link_files(package, name, page, extras)
        html = tostring(page, encoding="unicode")
        if (size := size + len(html)) > 2 * MAX_XML_BYTES:  # A style sheet counts once a chapter.
            raise Unreadable(TOO_LARGE)
        texts.append(to_markdown(html))
    check_text_size(sum(map(len, texts)))
    return markup.joined(texts)


def _contents(package: Package) -> str:
    return attribute(package.xml("META-INF/container.xml").find(".//{*}rootfile"), "full-path")


def _chapters(package: Package, extras: Extras) -> dict[str, HtmlElement]:
    contents = _contents(package)
    items = {item.get("id"): item for item in package.xml(contents).iterfind("{*}manifest/{*}item")}
    locked = {
        resolve("", reference.get("URI", ""))
        for reference in package.xml("META-INF/encryption.xml").iter("{*}CipherReference")
    }
    chapters = {}
    for entry in package.xml(contents).iterfind("{*}spine/{*}itemref"):
        item = items.get(entry.get("idref"))
        name = resolve(contents, attribute(item, "href"))
        if name in locked:
            raise Unreadable("it is locked against copying (DRM)")
        if name not in package.sizes:
            extras.leave_out(
                f"the chapter {posixpath.basename(name)}", "it is missing from the file"
            )
        elif attribute(item, "media-type").startswith("image/"):
            extras.skip("picture")
        elif name not in chapters and "nav" not in attribute(item, "properties").split():
            _, text = html_to_unicode(None, package.read(name))
            chapters[name] = parse_html(_EMPTY.sub(lambda n: f"<{n[1]}{n[2][:-1]}></{n[1]}>", text))
    return chapters


def _gather_notes(name: str, page: HtmlElement, notes: dict[str, HtmlElement]) -> None:
    """Move into a chapter the notes that it refers to, and unlink its links within the book."""
    for number, link in enumerate(page.findall(".//a[@href]")):
        file, _, anchor = link.get("href", "").partition("#")
        if ":" in file:
            continue
        key = f"{resolve(name, file) if file else name}#{anchor}"
        is_declared = "noteref" in f"{link.get('epub:type')} {link.get('role')}"
        is_raised = link.find("sup") is not None or next(link.iterancestors()).tag == "sup"
        is_reference = is_declared or (is_raised and _NOTE_MARK.fullmatch(link.text_content()))
        link.set("href", f"#{anchor}")
        if not is_reference or key not in notes:
            continue
        link.set("role", "doc-noteref")
        note = notes[key]
        if note.tag in ("a", "span", "sup"):
            note = next(note.iterancestors("p", "li", "div", "aside"), note)
        if not key.startswith(f"{name}#") and 0 < len(note.text_content()) < _LONGEST_NOTE:
            moved = deepcopy(note)
            moved.tag, moved.tail = "div", None
            moved.set("id", f"moved-footnote-{number}")
            link.set("href", f"#moved-footnote-{number}")
            next(page.iter("body"), page).append(moved)
            note.clear(keep_tail=True)
        del notes[key]


def _link_files(package: Package, name: str, page: HtmlElement, extras: Extras) -> None:
    """Write the book's style sheets into a chapter, and record the pictures that it shows."""
    sheets = {
        resolve(name, n.get("href", "")): n for n in page.iterfind(".//link[@rel='stylesheet']")
    }
    for sheet, link in sheets.items():
        link.clear()
        link.tag = "style"
        link.text = re.sub(r"[^ -~]|<", " ", package.read(sheet).decode("latin-1"))
    for picture in page.iter("img", "image"):
        source = resolve(name, picture.get("src") or picture.get("xlink:href") or "")
        if (
            package.sizes.get(source, 0) >= _PICTURE_BYTES
            and "cover" not in f"{name} {source}".lower()
        ):
            extras.skip("picture")

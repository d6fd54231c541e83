"""List the documents under some paths, and read a file into a document."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from footnoted.documents.content import Unreadable, one_line
from footnoted.documents.parse import is_document, parse
from footnoted.models.evidence import Document, Skipped, Source

MAX_FILE_BYTES = 200_000_000
# A file's extension gives a content type, which is used only when the content is ambiguous.
TYPES = {
    **dict.fromkeys((".md", ".markdown", ".mdx", ".txt", ".text"), "text/plain"),
    ".rst": "text/x-rst",
    ".eml": "message/rfc822",
    ".ipynb": "application/x-ipynb+json",
    **dict.fromkeys((".html", ".htm", ".xhtml"), "text/html"),
    **dict.fromkeys((".csv", ".tsv"), "text/csv"),
    **dict.fromkeys((".jsonl", ".ndjson"), "application/jsonl"),
    **dict.fromkeys((".pdf", ".epub", ".rtf", ".odt", ".ods", ".odp"), ""),
    **dict.fromkeys((".docx", ".docm", ".doc", ".xlsx", ".xlsm", ".xls", ".pptx", ".ppt"), ""),
}
# Nobody expects these to be read, so leaving them out is worth no warning.
_ASSETS = {".svg", ".ico", ".css", ".js", ".map", ".woff", ".woff2", ".ttf", ".pyc"}
# These seldom hold an answer. A file of any other kind that is left out might.
_UNLIKELY = frozenset(
    """.png .jpg .jpeg .gif .webp .py .pyi .ts .tsx .jsx .c .h .cc .cpp .go .rs .java .kt .cs .rb
    .php .sh .bat .ps1 .sql .toml .yaml .yml .ini .cfg .conf .json .lock .log .pem .so .dll
    .exe .o .class .jar .bak .tmp .swp""".split()  # noqa: SIM905
)
_ROTATED_LOG = re.compile(r"\.log(?:[.-]\d+)+$")
MAX_DEPTH = 100  # folders
# Word keeps a lock file whose name starts with "~$" beside each open document.
_HIDDEN = (".", "~$")
_GENERATED = {"node_modules", "__pycache__", "__MACOSX", "site-packages"}


@dataclass(frozen=True)
class File:
    path: Path
    name: str  # its path within the folder that was given
    stamp: str  # changes whenever the file changes


@dataclass
class Listing:
    files: dict[str, File] = field(default_factory=dict)  # by URL
    skipped: list[Skipped] = field(default_factory=list)
    other_kinds: list[Path] = field(default_factory=list)  # such as pictures and programs
    partly_read: list[Source] = field(default_factory=list)

    def skip(self, path: Path, reason: str) -> None:
        self.skipped.append(Skipped(url=path.as_uri(), reason=reason))


def list_files(roots: list[Path]) -> Listing:
    """List the documents under the roots, leaving out hidden files and folders.

    A root that is itself a file is listed whatever its name.
    """
    listing = Listing()
    for root in roots:
        for path in _walk(root, listing) if root.is_dir() else [root]:
            try:
                _check(status := path.stat())
            except OSError as error:
                listing.skip(path, _reason(error))
            except Unreadable as error:
                listing.skip(path, str(error))
            else:
                # The ctime is included because it also changes when a copy preserves the
                # modification time, or when a file's permissions are corrected.
                stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
                listing.files[path.as_uri()] = File(path, name_within(roots, path), stamp)
    return listing


def name_within(roots: list[Path], path: Path) -> str:
    """Return a file's path from the folder that holds it, or its name if it was given itself."""
    text = str(path)
    inside = (text.removeprefix(f"{root}{os.sep}") for root in roots)
    name = min(inside, key=len, default=text)
    return os.fsencode(path.name if name == text else name).decode(errors="replace")


def _walk(root: Path, listing: Listing) -> Iterator[Path]:
    def refused(error: OSError) -> None:
        listing.skip(Path(error.filename), _reason(error))

    for folder, folders, names in os.walk(root, onerror=refused):
        if len(parts := Path(folder).relative_to(root).parts) > MAX_DEPTH:
            listing.skip(root / parts[0], f"it has folders more than {MAX_DEPTH} levels deep")
            folders.clear()
            continue
        folders[:] = sorted(n for n in folders if not n.startswith(".") and n not in _GENERATED)
        for path in (Path(folder, name) for name in folders):
            if path.is_symlink() and not path.resolve().is_relative_to(root):
                listing.skip(path, "a link to another folder (pass it with --docs to read it)")
        for path in (Path(folder, name) for name in sorted(names) if not name.startswith(_HIDDEN)):
            suffix = ".log" if _ROTATED_LOG.search(path.name) else path.suffix.lower()
            if suffix in TYPES or (suffix != ".log" and _is_document(path)):
                yield path
            elif suffix in _UNLIKELY or not suffix:
                listing.other_kinds.append(path)
            elif suffix not in _ASSETS:
                listing.skip(path, "this kind of file is not read")


def _is_document(path: Path) -> bool:
    """Tell from its content whether a file with an unknown extension is a document.

    Plain text counts only if the extension is missing or is not all letters. Under any other
    extension it is probably a program, a log or a secret.
    """
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return is_document(file, or_text=not path.suffix[1:].isalpha())
    return False


def read_file(path: Path, name: str = "") -> Document:
    """Raises `Unreadable`."""
    try:
        _check(path.stat())
        content = parse(path.read_bytes(), TYPES.get(path.suffix.lower(), ""))
    except OSError as error:
        raise Unreadable(_reason(error)) from None
    document = replace(content, title=content.title or path.stem).document(path.as_uri(), "file")
    return document.with_source(file_name=one_line(name or path.name))


def _check(status: os.stat_result) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise Unreadable("not a regular file")
    if status.st_size > MAX_FILE_BYTES:
        raise Unreadable(f"larger than {MAX_FILE_BYTES / 1e6:g} MB")


def _reason(error: OSError) -> str:
    return (error.strerror or type(error).__name__).lower()

"""List the documents under some paths, and read a file into a document."""

import os
import stat
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from footnoted.documents.content import Unreadable
from footnoted.documents.parse import is_document, parse
from footnoted.models.evidence import Document, Skipped

MAX_FILE_BYTES = 200_000_000
# A file's extension gives a content type, which is used only when the content is ambiguous.
_TYPES = {
    **dict.fromkeys((".md", ".markdown", ".mdx", ".txt", ".text", ".rst"), "text/plain"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "text/html"),
    **dict.fromkeys((".csv", ".tsv"), "text/csv"),
    **dict.fromkeys((".jsonl", ".ndjson"), "application/jsonl"),
    **dict.fromkeys((".pdf", ".docx"), ""),
}
# Nobody expects these to be read, so leaving them out is worth no warning.
_ASSETS = {".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".ico", ".css", ".js", ".woff2"}
# Word keeps a lock file whose name starts with "~$" beside each open document.
_HIDDEN = (".", "~$")
_GENERATED = {"node_modules", "__pycache__", "__MACOSX", "site-packages"}


@dataclass(frozen=True)
class File:
    path: Path
    stamp: str  # changes whenever the file changes


@dataclass
class Listing:
    files: dict[str, File] = field(default_factory=dict)  # by URL
    skipped: list[Skipped] = field(default_factory=list)
    other_kinds: Counter[str] = field(default_factory=Counter)  # by extension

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
                listing.files[path.as_uri()] = File(path, stamp)
    return listing


def _walk(root: Path, listing: Listing) -> Iterator[Path]:
    def refused(error: OSError) -> None:
        listing.skip(Path(error.filename), _reason(error))

    for folder, folders, names in os.walk(root, onerror=refused):
        folders[:] = sorted(n for n in folders if not n.startswith(".") and n not in _GENERATED)
        for path in (Path(folder, name) for name in folders):
            if path.is_symlink() and not path.resolve().is_relative_to(root):
                listing.skip(path, "a link to another folder (pass it with --docs to read it)")
        for path in (Path(folder, name) for name in sorted(names) if not name.startswith(_HIDDEN)):
            suffix = path.suffix.lower()
            if suffix in _TYPES or _is_document(path):
                yield path
            elif suffix not in _ASSETS:
                listing.other_kinds[suffix] += 1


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


def read_file(path: Path) -> Document:
    """Raises `Unreadable`."""
    try:
        _check(path.stat())
        content = parse(path.read_bytes(), _TYPES.get(path.suffix.lower(), ""))
    except OSError as error:
        raise Unreadable(_reason(error)) from None
    return replace(content, title=content.title or path.stem).document(path.as_uri(), "file")


def _check(status: os.stat_result) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise Unreadable("not a regular file")
    if status.st_size > MAX_FILE_BYTES:
        raise Unreadable(f"larger than {MAX_FILE_BYTES / 1e6:g} MB")


def _reason(error: OSError) -> str:
    return (error.strerror or type(error).__name__).lower()

"""Decide which files can be uploaded, and read an upload into a document."""

import re
import unicodedata
from dataclasses import replace
from io import BytesIO
from pathlib import PurePosixPath
from urllib.parse import quote

from footnoted.documents.content import Content, Unreadable, one_line
from footnoted.documents.parse import is_document, parse
from footnoted.errors import NotFound, UsageError
from footnoted.models.evidence import Document
from footnoted.settings import Settings
from footnoted.sources.folders.files import TYPES
from footnoted.store import Store
from footnoted.store.uploads import Upload, in_units, upload_id

EXTENSIONS = sorted(TYPES)
MAX_NAME_CHARACTERS = 200
# These controls don't show. Those that set the direction of text could disguise an extension.
_UNSEEN = re.compile("[\x80-\x9f\u200e\u200f\u202a-\u202e\u2066-\u2069]")
# A file with only white space and a byte order mark, in UTF-8 or UTF-16, is empty too.
_BLANK = re.compile(rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*")
# The first bytes of a file show whether it is text. A ZIP or OLE container is judged as a whole.
_HEAD_BYTES, _CONTAINERS = 64 * 1024, (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def is_upload(source: str) -> bool:
    """Tell whether a source is `upload:ID`, or a bare id."""
    return upload_id(source) is not None


def read_upload(store: Store, owner: str, source: str, settings: Settings) -> Document:
    """Read one of the owner's uploads. This blocks, and raises `Unreadable`."""
    try:
        upload, data = store.uploads.get(owner, source), store.uploads.read(owner, source)
    except NotFound:
        hours = settings.upload_seconds / 3600
        raise Unreadable(f"no such upload (an unused one expires after {hours:g} hours)") from None
    try:
        content = _parse(upload.name, data)
    except Unreadable as error:
        # The caller knows the upload only by its id, which tells a reader nothing.
        raise Unreadable(f"{upload.name}: {error}") from None
    titled = replace(content, title=content.title or PurePosixPath(upload.name).stem)
    return titled.document(address_of(upload), "file").with_source(file_name=upload.name)


def address_of(upload: Upload) -> str:
    """Return the address under which an upload is cited.

    Its scheme makes it a person's own file. It has no root, so it is on no disk and gets no link.
    """
    return f"file:uploads/{upload.id}/{quote(upload.name, safe='')}"


def file_name(given: str) -> str:
    """Return a name as one line of visible text, without the folders that some clients send."""
    last = re.split(r"[/\\]", given)[-1]
    name = unicodedata.normalize("NFC", one_line(_UNSEEN.sub("", last)))
    if len(name) > MAX_NAME_CHARACTERS:
        # The end is kept, because the extension can decide how the file is read.
        name = f"{name[: MAX_NAME_CHARACTERS - 21]}…{name[-20:]}"
    return name if name.strip(".") else "upload"


def too_large(settings: Settings) -> str:
    return f"The file is over the limit of {in_units(settings.upload_max_bytes)}."


def check_file(name: str, data: bytes, settings: Settings) -> None:
    """Raise `UsageError` unless a reader takes this kind of file. Its content decides that."""
    if len(data) > settings.upload_max_bytes:
        raise UsageError(too_large(settings))
    if _BLANK.fullmatch(data):
        raise UsageError(f"Can't read {name}: it is empty.", code="empty_upload")
    # Reading a document can take minutes, so one that is recognised is left to the worker.
    if is_document(BytesIO(data), or_text=True):
        return
    try:
        _parse(name, data if data.startswith(_CONTAINERS) else data[:_HEAD_BYTES])
    except Unreadable as error:
        raise UsageError(
            f"Can't read {name}: {error}.", code="unreadable_upload", detail=str(error)
        ) from None


def _parse(name: str, data: bytes) -> Content:
    return parse(data, TYPES.get(PurePosixPath(name).suffix.lower(), ""))

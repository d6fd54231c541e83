"""Rows as people give them: names, addresses, objects, and lists of them in files or folders."""

import asyncio
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from footnoted.documents.content import Unreadable, one_line
from footnoted.errors import NotFound, UsageError
from footnoted.jobs.sources import one_source
from footnoted.models.columns import MAX_NAME_CHARACTERS, MAX_ROWS, Row
from footnoted.models.table_request import TableRequest
from footnoted.settings import Settings
from footnoted.sources.folders.files import TYPES
from footnoted.store import Store
from footnoted.store.uploads import upload_id
from footnoted.tables.folder_rows import document_row, folder_rows, is_storable
from footnoted.tables.given_columns import comparable
from footnoted.tables.row_files import MAX_BYTES, MAX_LINES, read_sheet
from footnoted.tables.row_sheets import Hints, is_id, understand

# A row's details go into each of its prompts.
MAX_DETAILS, MAX_DETAIL_CHARACTERS = 20, 300

_REMOTE = re.compile(r"(?i)<?(?:https?://|www\.)\S+$|upload:\S+$|upl-[0-9a-f]{24}$")
_PATH = re.compile(r"(?i)file:[/\\\w]|(?:~|\.\.?)?/\S|[a-z]:[/\\]|\\\\")
_NAMED_IN_WARNING = 5


@dataclass
class GivenRows:
    rows: list[Row] = field(default_factory=list)
    heading: str = ""
    read_as: list[str] = field(default_factory=list)  # a sentence for each list
    warnings: list[str] = field(default_factory=list)


def checked_rows(
    rows: object, lists: object = (), *, may_name_files: bool
) -> tuple[list[Row], list[str]]:
    """Return the rows that are given one by one, and the places of the lists of further rows.

    `rows` may itself be such a place. Without `may_name_files`, no disk is looked at.
    """
    places = list(lists) if isinstance(lists, list | tuple) else [lists]
    if isinstance(rows, str | os.PathLike):
        rows, places = (), [rows, *places]
    # Iterating over a mapping or a data frame would give the names of its fields.
    is_keyed = isinstance(rows, Mapping) or hasattr(rows, "columns")
    if not isinstance(rows, Iterable) or isinstance(rows, bytes) or is_keyed:
        raise _invalid("give a list of names or objects, or else where such a list is")
    if len(entries := list(islice(rows, MAX_LINES + 1))) > MAX_LINES:
        raise _too_many()
    listed = [_row(entry, may_name_files) for entry in entries]
    if not all(row.name for row in listed):
        raise _invalid("one has no name")
    return listed, [_place(place, may_name_files) for place in places]


def all_rows(request: TableRequest, store: Store, owner: str, settings: Settings) -> GivenRows:
    """Read the request's lists, and return each of its rows once, under a name of its own."""
    given = GivenRows(list(request.rows))
    columns = [column.name for column in request.columns]
    hints = Hints(request.query, columns, request.name_column, request.header)
    for where in request.row_lists:
        is_local = "\n" not in where and Path(where).is_absolute()
        try:
            if is_local and Path(where).is_dir():
                _add_folder(given, Path(where))
            else:
                _add_list(given, *_fetched(where, store, owner, settings), hints, is_local=is_local)
        except Unreadable as error:
            name = "the list" if "\n" in where else where
            raise UsageError(
                f"rows: can't take rows from {name}: {error}.",
                code="unreadable_rows",
                detail=str(error),
            ) from None
    rows = [_with_upload_name(row, store, owner) for row in _merged(given.rows, given.warnings)]
    given.rows = _with_short_details(_told_apart(rows), columns, given.warnings)
    if len(rows) == 1 and rows[0].source and rows[0].name.lower().endswith((".csv", ".tsv")):
        given.warnings.append(
            f"The only row is about the file {rows[0].name}. For a row from each of its lines, "
            "give it with --rows, or as `rows` itself rather than within a list."
        )
    return given


def _place(given: object, may_name_files: bool) -> str:
    """Check where a list of rows is. Text with a line break is the list itself."""
    if not isinstance(given, str | os.PathLike):
        raise _invalid("a list of rows is a file, a folder or a web address")
    typed = os.fspath(given)
    if "\n" in typed and isinstance(given, str):
        return typed
    if _REMOTE.match(typed.strip()):
        with _as_rows():
            return one_source(typed, may_be_file=False)
    if not may_name_files:
        raise _no_paths(typed)
    # An unset shell variable gives an empty path, which must not be taken for the current folder.
    path = os.path.expanduser(typed)  # noqa: PTH111
    if not typed.strip() or not os.path.exists(path):  # noqa: PTH110 (pathlib raises for some)
        raise _invalid(f"there is no file or folder {typed[:200]!r}. For a name, use --row")
    return str(Path(path).absolute())


def _row(given: object, may_name_files: bool) -> Row:
    if isinstance(given, os.PathLike):
        given = {"source": os.fspath(given)}
    if isinstance(given, str | int | float) and not isinstance(given, bool):
        return _typed_row(str(given), {}, may_name_files)
    fields = given.model_dump(include={*Row.model_fields}) if isinstance(given, Row) else given
    if not isinstance(fields, Mapping) or not isinstance(fields.get("details") or {}, Mapping):
        raise _invalid("each is a name, or an object with name, details and source")
    others = {key: value for key, value in fields.items() if key not in Row.model_fields}
    pairs = {**others, **(fields.get("details") or {})}.items()
    details = {one_line(str(k)): one_line(str(v)) for k, v in pairs if v not in (None, "")}
    name = "" if fields.get("name") is None else str(fields["name"])
    if isinstance(given, Row) and not given.source and not _REMOTE.match(name):
        # A checked name must not be taken for a file when it is checked again with more trust.
        return Row(name=_short_enough(one_line(name)), details=details)
    if not fields.get("source"):
        return _typed_row(name, details, may_name_files)
    row = _document_row(str(fields["source"]), may_name_files)
    return Row(name=_short_enough(one_line(name)) or row.name, details=details, source=row.source)


def _typed_row(typed: str, details: dict[str, str], may_name_files: bool) -> Row:
    name = one_line(typed)
    is_document = PurePosixPath(name).suffix.lower() in TYPES
    # A name that is like a path, such as "/r/python", needs an extension to be taken for one.
    is_file = bool(_PATH.match(name)) and (is_document or not may_name_files or ":/" in name)
    if may_name_files and is_document and not is_file:
        is_file = os.path.isfile(typed.strip())  # noqa: PTH113
    if _REMOTE.match(name) or is_file:
        return _document_row(typed, may_name_files).model_copy(update={"details": details})
    return Row(name=_short_enough(name), details=details)


def _document_row(typed: str, may_name_files: bool) -> Row:
    if not may_name_files and _PATH.match(typed.strip()):
        raise _no_paths(typed)
    with _as_rows():
        source = one_source(typed, may_be_file=may_name_files)
    if not is_storable(source):
        raise _invalid(f"the name {typed[:200]!r} is not in UTF-8. Rename the file")
    return document_row(Path(source).name if Path(source).is_absolute() else source, source)


def _short_enough(name: str) -> str:
    if len(name) > MAX_NAME_CHARACTERS:
        raise UsageError(
            f"rows: the name {name[:40]!r}… is longer than {MAX_NAME_CHARACTERS} characters. "
            "A list has one name to a line.",
            code="entry_too_long",
            field="rows",
            max_length=MAX_NAME_CHARACTERS,
        )
    return name


@contextmanager
def _as_rows() -> Iterator[None]:
    """Put the right option's name on the errors of sources and uploads."""
    try:
        yield
    except NotFound as error:
        raise UsageError(f"rows: {error}", code="upload_gone") from None
    except UsageError as error:
        why = str(error).removeprefix("sources: ").replace("search it", "list its files")
        error.args = (f"rows: {why.replace('--docs', '--rows')}",)
        raise


def _invalid(why: str) -> UsageError:
    return UsageError(f"rows: {why}.", code="invalid", field="rows", detail=why)


def _no_paths(typed: str) -> UsageError:
    return UsageError(
        "rows: give a list of names, a web address, or the id of a file that you have uploaded. "
        "A path is not read.",
        code="not_an_address",
        typed=typed[:100],
    )


def _too_many() -> UsageError:
    return UsageError(
        f"rows: a table has at most {MAX_ROWS:,}. Split them among several tables.",
        code="too_many_rows",
        limit=MAX_ROWS,
    )


def _fetched(where: str, store: Store, owner: str, settings: Settings) -> tuple[str, bytes, str]:
    """Return a list's name, its bytes and its content type."""
    if "\n" in where:
        return "the list", where.encode(errors="replace"), "text/plain; charset=utf-8"
    if upload_id(where) is not None:
        with _as_rows():
            return store.uploads.get(owner, where).name, store.uploads.read(owner, where), ""
    if _REMOTE.match(where):
        from footnoted.sources.web.download import Downloader

        page = asyncio.run(Downloader(settings).get(where))
        name = PurePosixPath(urlsplit(where).path).name or "the list"
        return name, page.data, page.content_type.lower()
    try:
        with Path(where).open("rb") as file:
            return one_line(Path(where).name), file.read(MAX_BYTES + 1), ""
    except OSError as error:
        raise Unreadable((error.strerror or "it can't be read").lower()) from None


def _add_folder(given: GivenRows, folder: Path) -> None:
    rows, skipped = folder_rows([folder.resolve()])
    if not rows:
        raise Unreadable("it has no documents")
    given.rows += rows
    given.read_as.append(f"Each document in {one_line(folder.name)} is a row: {_sample(rows)}.")
    if skipped:
        names = [f"{unquote(PurePosixPath(each.url).name)} ({each.reason})" for each in skipped]
        given.warnings.append(f"These files got no row: {_some(names)}.")


def _add_list(
    given: GivenRows, name: str, data: bytes, content_type: str, hints: Hints, *, is_local: bool
) -> None:
    sheet = read_sheet(name, data, content_type)
    found = understand(sheet.lines, hints)
    rows = [_typed_row(row.name, row.details, is_local) for row in found.rows if row.name]
    if not rows:
        raise Unreadable("it has no names")
    if nameless := [", ".join(row.details.values()) for row in found.rows if not row.name]:
        found.warnings.append(f"These lines have no name, and got no row: {_some(nameless)}.")
    if titles := [*sheet.titles, *found.titles]:
        found.how.append(f"left out {_some(titles)}")
    given.rows += rows
    given.heading = given.heading or found.heading
    given.read_as.append(f"Read {name} as {'; '.join([sheet.form, *found.how])}: {_sample(rows)}.")
    given.warnings += [*sheet.warnings, *found.warnings]


def _sample(rows: list[Row]) -> str:
    first, last = rows[0].name[:60], rows[-1].name[:60]
    return f"{len(rows):,} rows, from {first!r} to {last!r}" if rows[1:] else f"1 row, {first!r}"


def _some(names: list[str]) -> str:
    shown = ", ".join(repr(name[:80]) for name in names[:_NAMED_IN_WARNING])
    more = len(names) - _NAMED_IN_WARNING
    return f"{shown} and {more:,} more" if more > 0 else shown


def _telling(row: Row) -> dict[str, str]:
    """Return the details by which a reader could tell two rows of one name apart."""
    return {
        label: value
        for label, value in row.details.items()
        if not (value.isdecimal() and (is_id(label) or label == "column 1"))
    }


def _merged(rows: list[Row], warnings: list[str]) -> list[Row]:
    kept: dict[object, Row] = {}
    repeated: dict[str, None] = {}
    for row in rows:
        details = frozenset((label, comparable(value)) for label, value in _telling(row).items())
        key = (comparable(row.name), row.source, details)
        if key in kept:
            repeated[kept[key].name] = None
        kept.setdefault(key, row)
        if len(kept) > MAX_ROWS:
            raise _too_many()
    if repeated:
        warnings.append(f"These rows were given more than once: {_some(list(repeated))}.")
    return list(kept.values())


def _with_upload_name(row: Row, store: Store, owner: str) -> Row:
    if not row.source or upload_id(row.source) is None:
        return row
    with _as_rows():
        upload = store.uploads.get(owner, row.source)
    return row.model_copy(update={"name": upload.name}) if row.name == row.source else row


def _told_apart(rows: list[Row]) -> list[Row]:
    """Give rows that share a name the first detail in which they differ, or else a number."""
    namesakes = Counter(comparable(row.name) for row in rows)
    shared = Counter((comparable(row.name), *pair) for row in rows for pair in row.details.items())
    taken = {name for name, count in namesakes.items() if count == 1}
    named = []
    for row in rows:
        if (count := namesakes[key := comparable(row.name)]) > 1:
            own = (v for label, v in _telling(row).items() if shared[key, label, v] < count)
            name = first = f"{row.name} ({mark[:40]})" if (mark := next(own, "")) else row.name
            number = 1
            while comparable(name) in taken:
                name = f"{first} ({(number := number + 1)})"
            taken.add(comparable(name))
            row = row.model_copy(update={"name": name})
        named.append(row)
    return named


def _with_short_details(rows: list[Row], columns: list[str], warnings: list[str]) -> list[Row]:
    """Cut long details, and keep them from being taken for the columns that research fills in."""
    taken = set(map(comparable, columns))
    cut: dict[str, None] = {}
    shortened = []
    for row in rows:
        details = {}
        for n, (label, value) in enumerate(row.details.items()):
            if n >= MAX_DETAILS or len(value) > MAX_DETAIL_CHARACTERS:
                cut[label] = None
            if n < MAX_DETAILS:
                name = f"{label} (given)" if comparable(label) in taken else label
                details[name[:MAX_DETAIL_CHARACTERS]] = value[:MAX_DETAIL_CHARACTERS]
        shortened.append(row.model_copy(update={"details": details}))
    if cut:
        warnings.append(
            f"A row keeps {MAX_DETAILS} other fields of up to {MAX_DETAIL_CHARACTERS} characters, "
            f"so these were cut or left out: {_some(list(cut))}."
        )
    return shortened

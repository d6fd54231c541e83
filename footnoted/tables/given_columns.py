"""Columns as people give them: as `NAME:TYPE:DESCRIPTION`, as objects, or as a schema."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from itertools import islice
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from footnoted.documents.content import one_line
from footnoted.errors import UsageError
from footnoted.models.base import explain
from footnoted.models.columns import MAX_COLUMN_CHARACTERS, MAX_COLUMNS, Column, ColumnType
from footnoted.tables.json_schema import (
    MAX_CHOICES,
    bad_column,
    model_schema,
    schema_columns,
    schema_key,
)

MAX_DESCRIPTION_CHARACTERS = 1_000
# The columns travel in the input of every step, so their size in all is limited too.
MAX_CHARACTERS_IN_ALL = 16_000

_NAMES: dict[ColumnType, str] = {
    "text": "text str string choice choices enum 文本 文字 字符串",
    "number": "number float num numeric decimal double 数字 数值 小数",
    "integer": "integer int 整数",
    "boolean": "boolean bool yes/no y/n yesno true/false 布尔 是否 是/否",
    "date": "date datetime 日期",
    "list": "list array list[str] string[] 列表",
}
# These say more than a type does, so the word is kept in the description.
_TELLING: dict[ColumnType, str] = {
    "text": "url link 网址",
    "number": "percent percentage % money currency amount 百分比 金额",
    "integer": "year count 年份",
}
_TYPES = {word: kind for of in (_NAMES, _TELLING) for kind in of for word in of[kind].split()}
# A colon within brackets, in a ratio or a time, or after a scheme parts nothing.
_PART = re.compile(r"(?:[(（][^()（）]*[)）]|(?<=\d)[:：](?=\d)|://|[^:：])*")
_WITH_BRACKETS = re.compile(r"([^\s(（]+) ?[(（](.*)[)）]")
_BAR = re.compile("[|｜]")


def given_columns(given: object, row_field: str | None) -> tuple[list[Column], str | None]:
    """Return the columns, and the field of a record that holds the row's name, if one does."""
    if isinstance(given, type) and issubclass(given, BaseModel):
        row_field = row_field and schema_key(given, row_field)
        given = model_schema(given)
    if isinstance(given, Mapping):
        columns, row_field = schema_columns(given, row_field)
    else:
        columns = [_column(each) for each in _entries(given)]
        row_field = row_field or name_field(columns)
    columns = [_checked(column) for column in columns]
    _check_together(columns)
    if any(column.name == row_field for column in columns):
        raise bad_column(row_field or "", "it is the row_field, which holds a row's name")
    return columns, row_field


def name_field(columns: Iterable[Column]) -> str:
    """Return the key under which a record of plain columns has the row's name."""
    taken, field = {column.name for column in columns}, "name"
    while field in taken:
        field = f"row_{field}"
    return field


def comparable(name: str) -> str:
    """Return a name without the differences that a reader would overlook."""
    return unicodedata.normalize("NFKC", one_line(name)).casefold()


def parse_column(typed: str) -> Column:
    """Read `NAME`, `NAME:TYPE`, `NAME:DESCRIPTION` or `NAME:TYPE:DESCRIPTION`."""
    if len(typed) > MAX_CHARACTERS_IN_ALL:
        raise bad_column(typed, f"it is longer than {MAX_CHARACTERS_IN_ALL:,} characters")
    name, rest = _split(typed)
    second, description = _split(rest)
    if not second:
        return Column(name=name, description=description)
    if column := _typed(name, second, description):
        return column
    # Before a description, a lone word in lower case can only have been meant as a type.
    word = re.split("[(（]", second)[0].strip()
    is_in_place = description and re.fullmatch("[a-z]+", second)
    if is_in_place or (" " not in word and _likely_type(word)):
        raise _no_such_type(name, word, f" For a description, write {name}:text:{rest}")
    return Column(name=name, description=rest)


def _split(text: str) -> tuple[str, str]:
    end = found.end() if (found := _PART.match(text)) else 0
    return text[:end].strip(), text[end + 1 :].strip()


def _typed(name: str, kind: str, description: str) -> Column | None:
    """Read a type, such as `int`, `number(USD)`, `low|high` or `list(wind|solar)`."""
    word, inside = found.groups() if (found := _WITH_BRACKETS.fullmatch(kind)) else (kind, "")
    word = word.lower()
    if word not in _TYPES:
        is_choice = _BAR.search(kind)
        return (
            Column(name=name, description=description, choices=_BAR.split(kind))
            if is_choice
            else None
        )
    has_choices = _BAR.search(inside) or word in ("choice", "choices", "enum")
    choices = (_BAR.split(inside) if _BAR.search(inside) else inside.split(",")) if inside else []
    if has_choices and not choices:
        raise bad_column(name, f"give its choices, as in {name}:low|medium|high")
    is_telling = word in _TELLING.get(_TYPES[word], "").split()
    said = [word * is_telling, "" if has_choices else inside, description]
    return Column(
        name=name,
        type=_TYPES[word],
        description="; ".join(filter(None, said)),
        choices=choices if has_choices else [],
    )


def _likely_type(word: str) -> str | None:
    known = [each for names in _NAMES.values() for each in names.split() if each.isascii()]
    if swapped := [each for each in known if sorted(each) == sorted(word.lower())]:
        return swapped[0]
    return next(iter(get_close_matches(word.lower(), known, 1, 0.75)), None)


def _no_such_type(name: str, word: str, advice: str = "") -> UsageError:
    likely, types = _likely_type(word), ", ".join(get_args(ColumnType))
    hint = f"Did you mean {_TYPES[likely]}?" if likely else f"The types are {types}."
    return UsageError(
        f"columns: {word[:60]!r}, in {name[:60]!r}, is not a type. {hint}{advice[:200]}",
        code="no_such_type",
        name=name[:60],
        typed=word[:60],
    )


def _entries(given: object) -> list[Any]:
    if given is None or isinstance(given, str | Column):
        return [given] if given else []
    if not isinstance(given, Iterable) or isinstance(given, bytes):
        raise UsageError("columns: give a list, the JSON Schema of an object, or a pydantic model.")
    return list(islice(given, MAX_COLUMNS + 1))


def _column(given: object) -> Column:
    if isinstance(given, Column):
        return given
    if isinstance(given, str):
        return parse_column(given)
    if not isinstance(given, Mapping):
        raise UsageError("columns: each is a string, or an object with a name.")
    fields = {key: value for key, value in given.items() if value not in (None, "")}
    name, kind = str(fields.get("name", "")), str(fields.pop("type", "text")).strip()
    if unknown := [str(key) for key in fields if key not in Column.model_fields]:
        known = ", ".join(Column.model_fields)
        raise bad_column(name, f"it can't have {unknown[0][:60]!r}, but only {known}")
    try:
        column = Column.model_validate(fields)
    except ValidationError as error:
        raise bad_column(name, explain(error)) from None
    if column.choices and kind.lower() in ("choice", "choices", "enum"):
        return column
    if not (typed := _typed(column.name, kind[:MAX_DESCRIPTION_CHARACTERS], column.description)):
        raise _no_such_type(name, kind)
    return typed.model_copy(update={"choices": column.choices or typed.choices})


def _checked(column: Column) -> Column:
    name, description = one_line(column.name), one_line(column.description)
    choices = list(dict.fromkeys(filter(None, map(one_line, column.choices))))
    if not name:
        raise UsageError("columns: one has no name.", code="invalid", field="columns")
    if len(name) > MAX_COLUMN_CHARACTERS:
        advice = "Put the rest in its description, as in NAME:DESCRIPTION"
        raise bad_column(
            name, f"its name is longer than {MAX_COLUMN_CHARACTERS} characters. {advice}"
        )
    if len(description) > MAX_DESCRIPTION_CHARACTERS:
        raise bad_column(name, f"its description is over {MAX_DESCRIPTION_CHARACTERS:,} characters")
    if len(choices) > MAX_CHOICES:
        raise bad_column(name, f"it has more than {MAX_CHOICES} choices")
    if choices and column.type not in ("text", "list"):
        raise bad_column(name, "only a text or a list can have choices")
    return Column(name=name, type=column.type, description=description, choices=choices)


def _check_together(columns: list[Column]) -> None:
    if not columns:
        raise UsageError(
            "columns: a table needs at least one, such as --column Revenue:number.",
            code="missing",
            field="columns",
        )
    if len(columns) > MAX_COLUMNS:
        raise UsageError(
            f"columns: a table has at most {MAX_COLUMNS}. Split them among several tables.",
            code="too_many_columns",
            limit=MAX_COLUMNS,
        )
    names = [comparable(column.name) for column in columns]
    if twice := [column.name for n, column in enumerate(columns) if names[n] in names[:n]]:
        raise UsageError(
            f"columns: {twice[0]!r} is given twice. Give each a name of its own.",
            code="column_twice",
            name=twice[0],
        )
    if sum(len(c.name + c.description + "".join(c.choices)) for c in columns) > (
        MAX_CHARACTERS_IN_ALL
    ):
        raise UsageError(
            f"columns: their descriptions and choices are over {MAX_CHARACTERS_IN_ALL:,} "
            "characters in all."
        )

"""The columns that the JSON Schema of an object, or a pydantic model, stands for."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any
from urllib.parse import unquote

from pydantic import AliasChoices, BaseModel, PydanticUserError

from footnoted.documents.content import one_line
from footnoted.errors import UsageError
from footnoted.models.columns import MAX_COLUMNS, Column, ColumnType

MAX_DEPTH = 10  # references and alternatives within one another
MAX_CHOICES = 50
# A few references to one another can stand for millions of alternatives.
MAX_PARTS = MAX_CHOICES + 10
ROW_FIELD = "name"

Schema = Mapping[str, Any]

_TYPES: dict[str, ColumnType] = {
    "string": "text",
    "number": "number",
    "integer": "integer",
    "boolean": "boolean",
    "array": "list",
}
_TYPE_OF_VALUE = {str: "string", float: "number", int: "integer", bool: "boolean"}
_KEYWORDS = ("type", "format", "enum", "const", "items", "properties", "description")
_FLAT = "A cell holds one value or a list of texts, so give each of its fields a column"


class _Unfit(Exception):
    """The message says why a part of a schema can't be used."""


def model_schema(model: type[BaseModel]) -> Schema:
    try:
        return model.model_json_schema()
    except PydanticUserError as error:
        raise UsageError(f"columns: {model.__name__} has no JSON Schema: {error.message}") from None


def schema_key(model: type[BaseModel], name: str) -> str:
    """Return the name under which a model's field stands in its schema."""
    alias = field.validation_alias if (field := model.model_fields.get(name)) else None
    aliases = alias.choices if isinstance(alias, AliasChoices) else [alias]
    is_used = model.model_config.get("validate_by_alias", True)
    return next((each for each in aliases if isinstance(each, str) and is_used), name)


def schema_columns(schema: Schema, row_field: str | None) -> tuple[list[Column], str | None]:
    """Return a column for each property, and the property that takes the row's name instead."""
    properties = _properties(schema)
    if row_field and row_field not in properties:
        raise UsageError(f"row_field: the columns have no field {row_field[:60]!r}.")
    columns = []
    for name, part in islice(properties.items(), MAX_COLUMNS + 2):
        try:
            columns.append(_column(str(name), part, schema))
        except _Unfit as error:
            raise bad_column(str(name), str(error)) from None
    if not row_field and Column(name=ROW_FIELD) in columns:
        row_field = ROW_FIELD
    return [column for column in columns if column.name != row_field], row_field


def bad_column(name: str, why: str) -> UsageError:
    return UsageError(
        f"columns: {name[:60]!r} can't be a column: {why}.",
        code="bad_column",
        name=name[:60],
        detail=why,
    )


def _properties(schema: Schema) -> Schema:
    """Return the properties of the object, which may be the item of an array."""
    try:
        forms = _forms(schema, schema)
        if len(forms) == 1 and forms[0].get("type") == "array":
            forms = _forms(forms[0].get("items", {}), schema)
    except _Unfit as error:
        raise _bad_schema(str(error)) from None
    if len(forms) != 1 or not isinstance(properties := forms[0].get("properties"), Mapping):
        raise _bad_schema("it must describe one object, with `properties`. Or give a list")
    return properties


def _bad_schema(why: str) -> UsageError:
    return UsageError(f"columns: the schema can't be used: {why}.", code="bad_schema", detail=why)


def _column(name: str, part: object, root: Schema) -> Column:
    if name != one_line(name):
        raise _Unfit("its name has spaces at an end, or characters that don't show")
    forms = _forms(part, root)
    kinds = {_kind(form) for form in forms}
    # A Decimal's schema allows a number or a string.
    is_number = "number" in kinds and kinds <= {"number", "integer", "text"}
    if "list" in kinds and len(kinds) > 1:
        raise _Unfit("it may be a list or a single value. Choose one")
    kind: ColumnType = "number" if is_number else kinds.pop() if len(kinds) == 1 else "text"
    values = forms
    if kind == "list":
        values = [item for form in forms for item in _forms(form.get("items", {}), root)]
        if any(_kind(item) not in ("text", "date") for item in values):
            raise _Unfit("a list can only hold strings")
    if sum(len(_choices(form)) for form in values) > MAX_CHOICES:
        raise _Unfit(f"it has more than {MAX_CHOICES} choices")
    choices = [str(choice) for form in values for choice in _choices(form)]
    choices = choices if all(map(_choices, values)) else []
    said = [_title(name, part), next(filter(None, (_text(f, "description") for f in forms)), "")]
    if choices and kind not in ("text", "list"):
        said, choices = [*said, f"one of {', '.join(choices)}"], []
    return Column(name=name, type=kind, description="; ".join(filter(None, said)), choices=choices)


def _forms(part: object, root: Schema) -> list[Schema]:
    """Return the forms that a value may take, other than null, with references followed."""
    forms = list(islice(_alternatives(part, root, ()), MAX_PARTS + 1))
    if len(forms) > MAX_PARTS:
        raise _Unfit(f"it has more than {MAX_PARTS} alternatives")
    return [form for form in forms if form.get("type") != "null"]


def _alternatives(part: object, root: Schema, path: tuple[str, ...]) -> Iterator[Schema]:
    part = {} if part is True else part
    if not isinstance(part, Mapping):
        raise _Unfit('its schema must be an object, such as {"type": "number"}')
    if len(path) > MAX_DEPTH:
        raise _Unfit(f"its schema is more than {MAX_DEPTH} levels deep")
    key = next((key for key in ("$ref", "anyOf", "oneOf", "allOf") if key in part), "type")
    inner = part.get(key)
    if key == "$ref":
        if inner in path:
            raise _Unfit(f"{str(inner)[:60]} refers to itself")
        step, inner = str(inner), [_referred(str(inner), root)]
    elif key == "type" and not isinstance(inner, list):
        yield {name: part[name] for name in _KEYWORDS if name in part}
        return
    elif not isinstance(inner, list) or not inner or (key == "allOf" and len(inner) > 1):
        raise _Unfit(f"its {key} must be a list of {'one entry' if key == 'allOf' else 'entries'}")
    else:
        step, inner = "", ({"type": str(each)} for each in inner) if key == "type" else inner
    around = {name: part[name] for name in _KEYWORDS if name in part and name != key}
    for each in inner:
        for form in _alternatives(each, root, (*path, step)):
            yield {**form, **around}


def _referred(reference: str, root: Schema) -> object:
    """Follow a reference within the schema. No other is ever fetched."""
    start, *steps = reference.split("/")
    found: object = root if start == "#" else None
    for step in steps:
        name = unquote(step).replace("~1", "/").replace("~0", "~")
        found = found.get(name) if isinstance(found, Mapping) else None
    if found is None:
        raise _Unfit(f"the reference {reference[:60]!r} leads to nothing within the schema")
    return found


def _kind(form: Schema) -> ColumnType:
    implied = {_TYPE_OF_VALUE.get(type(choice), "object") for choice in _choices(form)}
    usual = "array" if "items" in form else implied.pop() if len(implied) == 1 else "string"
    name = str(form.get("type", usual))
    if name == "object" or "properties" in form:
        raise _Unfit(f"it is a nested object. {_FLAT}")
    if name not in _TYPES:
        raise _Unfit(f"{name[:60]!r} is not one of the types {', '.join(_TYPES)}")
    is_date = name == "string" and form.get("format") in ("date", "date-time")
    return "date" if is_date else _TYPES[name]


def _choices(form: Schema) -> list[object]:
    listed = [form["const"]] if "const" in form else form.get("enum", [])
    if not isinstance(listed, list):
        raise _Unfit("its enum must be a list")
    if len(listed) > MAX_PARTS:
        raise _Unfit(f"it has more than {MAX_CHOICES} choices")
    return [choice for choice in listed if choice is not None]


def _title(name: str, part: object) -> str:
    """Return a property's title, unless it only spells the name, as those of pydantic do."""
    title = _text(part, "title")
    return "" if title.lower().split() == name.replace("_", " ").lower().split() else title


def _text(part: object, key: str) -> str:
    text = part.get(key) if isinstance(part, Mapping) else None
    return text if isinstance(text, str) else ""

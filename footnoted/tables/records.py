"""A table's values alone: as plain records, or as instances of the caller's pydantic model."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError, ValidationInfo, create_model, field_validator

from footnoted.models.table import Cell, Table, TableRow

M = TypeVar("M", bound=BaseModel)
Record = dict[str, Any]
Validate = Callable[[object], object]

_FULL_DATE = len("2000-01-01")


def record(table: Table, row: TableRow, row_field: str | None) -> Record:
    """Return a row's values. One that its quotes don't support is None, as an empty one is."""
    values = {column.name: _supported(row.cells.get(column.name)) for column in table.columns}
    return {row_field: row.name, **values} if row_field else values


def _supported(cell: Cell | None) -> object:
    return cell.value if cell and cell.verdict == "supported" else None


def without_partial_dates(table: Table, values: Record) -> tuple[Record, list[str]]:
    """Empty each date that has no day, since no schema's date can hold it. Also name those."""
    dates = (column.name for column in table.columns if column.type == "date")
    partial = [name for name in dates if values[name] and len(str(values[name])) < _FULL_DATE]
    return values | dict.fromkeys(partial), partial


class Instances(Generic[M]):
    """Makes instances in which a field is None if it has no value, or one that it refuses."""

    def __init__(self, model: type[M]) -> None:
        self._model = model
        self._fields: Record = {}
        self._refusals: list[str] = []

        def or_none(value: object, validate: Validate, info: ValidationInfo) -> object:
            return self._checked(info.field_name or "", value, validate)

        # In a subclass, this validator stands around all of the model's own.
        validators: dict[str, Any] = {"or_none_": field_validator("*", mode="wrap")(or_none)}
        self._lenient = create_model(model.__name__, __base__=model, __validators__=validators)

    def of(self, values: Record) -> tuple[M, list[str]]:
        """Return the instance, and a line for each thing that the model refused."""
        self._fields, self._refusals = {}, []
        try:
            made = self._lenient.model_validate(values, strict=False, by_name=True)
            self._fields = {name: getattr(made, name) for name in self._model.model_fields}
        except Exception as error:  # A validator of the whole model may not expect a None.
            self._refusals.append(_why(error))
        fields = dict.fromkeys(self._model.model_fields) | self._fields
        return self._model.model_construct(**fields), self._refusals

    def _checked(self, name: str, value: object, validate: Validate) -> object:
        self._fields[name] = None
        try:
            self._fields[name] = None if value is None else validate(value)
        except Exception as error:  # A validator may read another field, which is None.
            self._refusals.append(f"{name}: {value!r}: {_why(error)}")
        return self._fields[name]


def _why(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return error.errors()[0]["msg"].removeprefix("Value error, ")
    return f"{type(error).__name__}: {error}"

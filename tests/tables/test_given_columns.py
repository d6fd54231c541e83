"""Columns as strings, as objects and as schemas."""

from datetime import date
from decimal import Decimal
from enum import Enum
from typing import Literal

import pytest
from pydantic import BaseModel, Field

from footnoted import Column, UsageError
from footnoted.tables.given_columns import given_columns


def one(given):
    (column,), _ = given_columns([given], None)
    return column.name, column.type, column.description, column.choices


def schema(**properties):
    return {"type": "object", "properties": properties}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (" Head of  finance ", ("Head of finance", "text", "", [])),
        ("Staff:INT", ("Staff", "integer", "", [])),
        ("Revenue: float : FY23: in USD", ("Revenue", "number", "FY23: in USD", [])),
        ("Staff:number of employees", ("Staff", "text", "number of employees", [])),
        ("CFO:Note: the current one", ("CFO", "text", "Note: the current one", [])),
        ("营收：数字：2023年，亿元", ("营收", "number", "2023年，亿元", [])),
        ("Revenue:number(USD)", ("Revenue", "number", "USD", [])),
        ("Margin:percent:operating", ("Margin", "number", "percent; operating", [])),
        ("Time (h:mm):str", ("Time (h:mm)", "text", "", [])),
        ("Odds of 3:1", ("Odds of 3:1", "text", "", [])),
        ("Licence:see https://a.test", ("Licence", "text", "see https://a.test", [])),
        ("Risk:low | high:of bias", ("Risk", "text", "of bias", ["low", "high"])),
        ("Fuels:list(gas|coal)", ("Fuels", "list", "", ["gas", "coal"])),
        ("Kind:enum(a, b)", ("Kind", "text", "", ["a", "b"])),
        ("Source:text:data", ("Source", "text", "data", [])),
        ({"name": "a:b", "type": "bool", "description": None}, ("a:b", "boolean", "", [])),
    ],
)
def test_a_column_is_read_as_it_was_meant(given, expected):
    assert one(given) == expected


CYCLE = schema(a={"$ref": "#/$defs/A"}) | {"$defs": {"A": {"anyOf": [{"$ref": "#/$defs/A"}]}}}
WIDE = schema(a={"$ref": "#/$defs/0"}) | {
    "$defs": {str(n): {"anyOf": [{"$ref": f"#/$defs/{n + 1}"}] * 500} for n in range(4)} | {"4": {}}
}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (None, "at least one"),
        (["Revenue:nubmer"], "Did you mean number"),
        (["Founded:dtae"], "Did you mean date"),
        (["Revenue:dollars:FY23"], "The types are"),
        ([{"name": "a", "type": "blob"}], "not a type"),
        ([{"name": "a", "unit": "m"}], "'unit'"),
        ([{"name": "a", "type": "int", "choices": ["1"]}], "only a text or a list"),
        ([":int"], "no name"),
        (["Revenue", "ｒevenue:int"], "given twice"),
        (["x" * 101], "longer than 100"),
        ([f"c{n}" for n in range(31)], "at most 30"),
        (schema(**{f"c{n}": {} for n in range(5000)}), "at most 30"),
        ({"revenue": "number"}, "properties"),
        (schema(a="number"), "'a'.*must be an object"),
        (schema(ceo=schema(name={})), "'ceo'.*nested object"),
        (schema(board={"type": "array", "items": schema()}), "'board'.*nested object"),
        (schema(parent={"$ref": "#"}), "'parent'.*nested object"),
        (schema(a={"$ref": "other.json#/a"}), "'a'.*leads to nothing"),
        (CYCLE, "'a'.*refers to itself"),
        (WIDE, "'a'.*alternatives"),
    ],
)
def test_bad_columns_are_refused_with_their_cause(given, cause):
    with pytest.raises(UsageError, match=cause):
        given_columns(given, None)


class Stage(Enum):
    PLANNED = "planned"
    BUILT = "built"


class Plant(BaseModel):
    name: str
    head_of_site: str | None
    cost: Decimal = Field(alias="Cost (EUR)", description="in 2023")
    opened: date | None = Field(None, title="First power")
    stage: Stage | None = Field(description="today")
    fuels: list[Literal["wind", "tide"]]
    phase: Literal[1, 2]


def test_a_model_gives_a_column_for_each_field_but_the_rows_name():
    assert given_columns(Plant, None) == (
        [
            Column(name="head_of_site"),
            Column(name="Cost (EUR)", type="number", description="in 2023"),
            Column(name="opened", type="date", description="First power"),
            Column(name="stage", description="today", choices=["planned", "built"]),
            Column(name="fuels", type="list", choices=["wind", "tide"]),
            Column(name="phase", type="integer", description="one of 1, 2"),
        ],
        "name",
    )
    columns, field = given_columns(Plant, "cost")
    assert (columns[0].name, field) == ("name", "Cost (EUR)")


def test_a_described_name_is_a_column_and_an_array_stands_for_its_item():
    item = schema(name={"description": "legal"}, n={"type": ["integer", "null"]})
    assert given_columns({"type": "array", "items": item}, None) == (
        [Column(name="name", description="legal"), Column(name="n", type="integer")],
        None,
    )
    assert given_columns(["name"], None)[1] == "row_name"

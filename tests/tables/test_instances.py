"""A table's rows as instances of the caller's model."""

import pickle
from datetime import UTC, date, datetime
from decimal import Decimal
from enum import Enum

import pytest
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from footnoted import Cell, Column, Report, Status, Table, TableRow, UsageError, table_result
from footnoted.models.report import Metadata


class Stage(Enum):
    BUILT = "built"


class Plant(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")

    site: str = Field(alias="Site")
    cost: Decimal = Field(alias="Cost (EUR)")
    turbines: int = Field(gt=0)
    opened: datetime
    stage: Stage
    owner: str = "nobody"

    @field_validator("owner")
    @classmethod
    def _shouted(cls, owner):
        return owner.upper()


def report_of(columns, **rows):
    def cell(value):
        return value if isinstance(value, Cell) else Cell(value=value, verdict="supported")

    table = Table(
        columns=[Column(name=name) for name in columns],
        rows=[
            TableRow(number=n, name=name, cells=dict(zip(columns, map(cell, values), strict=True)))
            for n, (name, values) in enumerate(rows.items(), 1)
        ],
    )
    times = dict.fromkeys(("created_at", "updated_at"), datetime.now(UTC))
    about = {"task_id": "t", "workflow_id": "t", "query": "Plants", "status": Status.COMPLETED}
    return Report(**about, **times, metadata=Metadata(table=table))


REPORT = report_of(
    ["Cost (EUR)", "turbines", "opened", "stage", "owner"],
    Orrin=[1.1, 12, "2021-03-04", "built", "Halvard"],
    Brannock=[Cell(value=9, verdict="contradicted"), -3, "2021", "built", Cell(empty="not_found")],
)


def test_values_take_their_fields_types_and_a_bad_one_costs_only_itself():
    good, bad = plants = table_result(REPORT, Plant, row_field="site")

    assert type(good) is type(bad) is Plant
    assert (good.site, good.cost, good.owner) == ("Orrin", Decimal("1.1"), "HALVARD")
    assert (good.opened.date(), good.stage) == (date(2021, 3, 4), Stage.BUILT)
    assert dict(bad) == dict.fromkeys(Plant.model_fields) | {
        "site": "Brannock",
        "stage": Stage.BUILT,
    }
    assert plants.refused == [
        "Brannock: turbines: -3: Input should be greater than 0",
        "Brannock: opened: '2021': it names no day",
    ]
    assert plants.cells[1]["Cost (EUR)"].value == 9
    assert pickle.loads(pickle.dumps(plants)).report == REPORT


def test_a_validator_of_the_whole_model_that_meets_none_loses_no_value():
    class Checked(BaseModel):
        name: str
        owner: str
        stage: Stage

        @model_validator(mode="after")
        def _tidy(self):
            self.owner = self.owner.lower()
            return self

    good, bad = rows = table_result(REPORT, Checked)

    assert good.owner == "halvard"
    assert (bad.name, bad.owner, bad.stage) == ("Brannock", None, Stage.BUILT)
    assert rows.refused[0].startswith("Brannock: AttributeError")


def test_without_a_model_rows_are_dicts_and_an_unfit_model_is_refused():
    assert list(table_result(REPORT)[1].values()) == ["Brannock", None, -3, "2021", "built", None]
    with pytest.raises(UsageError, match=r"no column 'Site'.*row_field"):
        table_result(REPORT, Plant)

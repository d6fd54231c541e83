"""`footnoted.table`."""

from decimal import Decimal

from pydantic import BaseModel, Field

import footnoted
from tests.support.stations import stations_in


class Station(BaseModel):
    name: str
    capacity: Decimal = Field(description="in megawatts")
    mascot: str


async def test_a_model_gives_instances_even_within_a_running_loop(keyless_worker, tmp_path):
    docs = stations_in(tmp_path)
    rows = (name for name in ("Brannock Bank", "Orrin Sound"))

    stations = footnoted.table("Power stations", rows=rows, columns=Station, docs=docs)

    assert all(isinstance(station, Station) for station in stations)
    assert [dict(station) for station in stations] == [
        {"name": "Brannock Bank", "capacity": Decimal(896), "mascot": None},
        {"name": "Orrin Sound", "capacity": Decimal(18), "mascot": None},
    ]
    assert "896 megawatts" in stations.cells[0]["capacity"].quotes[0].text
    assert stations.cells[0]["mascot"].empty == "not_found"
    assert stations.report.metadata.table == stations.table


def test_plain_columns_give_dicts_for_the_files_of_a_folder(keyless_worker, tmp_path):
    folder, columns = stations_in(tmp_path), ["Capacity:number:in megawatts"]

    assert footnoted.table("Power stations", rows=folder, columns=columns) == [
        {"name": "Brannock Bank.md", "Capacity": 896},
        {"name": "Orrin Sound.md", "Capacity": 18},
        {"name": "Tessaly.md", "Capacity": 300},
    ]

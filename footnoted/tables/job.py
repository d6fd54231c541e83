"""Turn a request for a table into a job, and the rows that are stored with it."""

from collections.abc import Mapping
from typing import Any

from footnoted.jobs.options import request_from
from footnoted.jobs.presets import resolve
from footnoted.models.columns import TableSpec
from footnoted.models.request import LOCAL_OWNER, Job, ResearchRequest
from footnoted.models.table_request import TableRequest
from footnoted.settings import Settings
from footnoted.store import Store
from footnoted.store.runs import Attached


def table_request(topic: str, options: Mapping[str, Any]) -> TableRequest:
    rest = dict(options)
    rows, columns = (
        [{"name": each} if isinstance(each, str) else each for each in rest.pop(name, None) or ()]
        for name in ("rows", "columns")
    )
    asked = request_from(topic, rest).model_dump()
    return TableRequest.model_validate(asked | {"rows": rows, "columns": columns})


def table_job(
    store: Store,
    request: TableRequest,
    settings: Settings,
    *,
    id: str,
    key: str,
    owner: str = LOCAL_OWNER,
) -> tuple[Job, Attached]:
    asked = ResearchRequest(**request.model_dump(include={*ResearchRequest.model_fields}))
    profile = store.profiles.get(owner).model_dump()
    job = resolve(asked, settings, id=id, key=key, owner=owner, profile=profile)
    spec = TableSpec(columns=request.columns, finds_rows=not request.rows)
    attached = Attached(rows=request.rows, webhook=request.webhook)
    return job.model_copy(update={"table": spec}), attached

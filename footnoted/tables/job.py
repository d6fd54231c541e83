"""Turn a request for a table into a job, and the rows that are stored with it."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from footnoted.documents.content import one_line
from footnoted.errors import UsageError
from footnoted.jobs.options import request_from
from footnoted.jobs.presets import resolve
from footnoted.models.base import explain
from footnoted.models.brief import Brief
from footnoted.models.columns import MAX_COLUMN_CHARACTERS, TableSpec
from footnoted.models.request import LOCAL_OWNER, Job, ResearchRequest
from footnoted.models.table_request import TableRequest
from footnoted.settings import Settings
from footnoted.store import Store
from footnoted.store.runs import Attached
from footnoted.tables.given_columns import comparable, given_columns
from footnoted.tables.given_rows import GivenRows, all_rows, checked_rows

# A row waits for the model and the web nearly all of its time, and there may be a thousand.
ROWS_AT_ONCE = 8

_OWN = TableRequest.model_fields.keys() - ResearchRequest.model_fields.keys()
_FOR_REPORTS = (
    *("words", "sections", "style", "report_mode", "max_iterations"),
    *("review_plan", "review_timeout", "follows", "selection", "session_id"),
)


def table_request(topic: str, options: Mapping[str, Any]) -> TableRequest:
    """Check all that can be checked without reading a list of rows."""
    if not isinstance(topic, str) or not topic.strip():
        raise UsageError("topic: say what the table is about.", code="missing", field="topic")
    own = {name: value for name, value in options.items() if name in _OWN and value is not None}
    asked = request_from(topic, {k: value for k, value in options.items() if k not in _OWN})
    _refuse_report_options(asked)
    if not isinstance(own.get("row_field", ""), str):
        raise UsageError("row_field: give the name of a field.")
    own["columns"], own["row_field"] = given_columns(own.get("columns"), own.get("row_field"))
    own["rows"], own["row_lists"] = checked_rows(
        own.get("rows", ()), own.get("row_lists", ()), may_name_files=True
    )
    try:
        request = TableRequest.model_validate(asked.model_dump() | own)
    except ValidationError as error:
        raise UsageError(explain(error)) from None
    _refuse_idle_options(request)
    return request


def table_job(
    store: Store,
    request: TableRequest,
    settings: Settings,
    *,
    id: str,
    key: str,
    owner: str = LOCAL_OWNER,
) -> tuple[Job, Attached]:
    """Read the rows and resolve the options. This blocks, so call it in a thread."""
    asked = ResearchRequest(**request.model_dump(include={*ResearchRequest.model_fields}))
    profile = store.profiles.get(owner).model_dump()
    job = resolve(asked, settings, id=id, key=key, owner=owner, profile=profile)
    given = all_rows(request, store, owner, settings)
    spec = TableSpec(
        columns=request.columns,
        row_heading=_row_heading(request, given),
        rows_read_as=" ".join(given.read_as),
        row_field=request.row_field,
        finds_rows=not given.rows,
        **request.model_dump(include={"max_rows"}, exclude_none=True),
    )
    is_chosen = request.max_concurrent_agents or "max_concurrent_agents" in request.context
    # The profile and the preset may ask things of a report that a table can't do.
    changes = {
        "table": spec,
        "max_concurrent_agents": job.max_concurrent_agents
        if is_chosen or job.preset
        else ROWS_AT_ONCE,
        "enable_verification": True,
        "review_plan": False,
        "brief": Brief(),
        "warnings": [*job.warnings, *given.warnings],
    }
    return job.model_copy(update=changes), Attached(rows=given.rows, webhook=request.webhook)


def _refuse_report_options(asked: ResearchRequest) -> None:
    named = [name for name in _FOR_REPORTS if getattr(asked, name)]
    if named or asked.enable_verification is False:
        name = named[0] if named else "enable_verification"
        why = "that is an option of reports" if named else "every cell is checked"
        raise UsageError(
            f"{name}: a table can't take it, since {why}.", code="not_for_tables", field=name
        )


def _refuse_idle_options(request: TableRequest) -> None:
    if request.max_rows and (request.rows or request.row_lists):
        raise UsageError(
            "max_rows: it limits the rows that research finds. Leave out either that or the rows.",
            code="max_rows_with_rows",
        )
    for name in ("name_column", "header"):
        if getattr(request, name) is not None and not request.row_lists:
            raise UsageError(f"{name}: it tells how to read a file of rows, and none is given.")


def _row_heading(request: TableRequest, given: GivenRows) -> str:
    heading = one_line(request.row_heading or given.heading)[:MAX_COLUMN_CHARACTERS]
    names = {comparable(column.name) for column in request.columns}
    if comparable(heading) in names:
        raise UsageError(
            f"columns: {heading!r} is already the heading of the rows' names. Leave that column "
            "out, or give the names another heading with --row-heading. In a schema, name the "
            "field with row_field.",
            code="column_is_heading",
            name=heading,
        )
    field = request.row_field or ""
    is_fit = not field.endswith("name") and comparable(field) not in names
    return heading or (field if is_fit else "")

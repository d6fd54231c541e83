"""`table`, which fills in a research table."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from footnoted.cli import terminal
from footnoted.cli.ask import AsJson, OwnWorker, Quiet, RunName
from footnoted.cli.estimate import OnlyEstimate, print_estimate
from footnoted.cli.research_options import with_research_options

if TYPE_CHECKING:
    from footnoted.client import ResearchClient, Run

commands = typer.Typer()

Names = Annotated[
    list[str] | None,
    Option("--row", metavar="NAME", help="A subject, or a page or file to read alone. Repeatable."),
]
Lists = Annotated[
    list[str] | None,
    Option(
        "--rows",
        metavar="FILE_OR_FOLDER",
        help="A list with one name to a line, a CSV or a workbook; - for stdin. "
        "In a folder, each document is a row.",
    ),
]
Columns = Annotated[
    list[str] | None,
    Option(
        "--column",
        metavar="NAME[:TYPE][:DESCRIPTION]",
        help="TYPE is text, number, integer, boolean, date, list, or choices such as low|high. "
        "Repeatable.",
    ),
]
NameColumn = Annotated[
    str | None, Option(metavar="HEADING_OR_N", help="The column of --rows that has the names.")
]
Header = Annotated[
    bool | None, Option("--header/--no-header", help="Whether --rows begins with a header.")
]
RowHeading = Annotated[
    str | None, Option(metavar="TEXT", help="The heading over the rows' names, such as Company.")
]
MaxRows = Annotated[
    int | None, Option(metavar="N", help="With no rows given, find at most this many (25).")
]
TableFile = Annotated[
    Path | None,
    Option("-o", "--output", metavar="FILE", help="Save it as .csv, .xlsx, .json, .md or .html."),
]


@commands.command()
@with_research_options(
    without=[
        *("words", "sections", "style", "report_mode", "verification", "max_iterations"),
        *("session", "follows", "selection", "review_plan"),
    ],
    help={
        "strategy": "A preset, which sets how much is read at a time, and where.",
        "instructions": "What holds for every cell, such as the year or the currency.",
        "language": "Of the table; by default the topic's.",
        "max_concurrent_agents": "Most rows at once (8).",
        "no_cache": "Use no cached search or page.",
    },
)
def table(
    topic: Annotated[str, typer.Argument(metavar="TOPIC", help="What the table is about.")],
    *,
    row: Names = None,
    rows: Lists = None,
    column: Columns = None,
    name_column: NameColumn = None,
    header: Header = None,
    row_heading: RowHeading = None,
    max_rows: MaxRows = None,
    options: dict[str, Any],
    estimate: OnlyEstimate = False,
    id: RunName = None,
    as_json: AsJson = False,
    output: TableFile = None,
    quiet: Quiet = False,
    worker: OwnWorker = None,
) -> None:
    """Fill in a table, in which each cell has a quote and a verdict.

    With no --row or --rows, research finds the rows. After Ctrl-C or a crash, `resume` goes on
    from where the run stopped.
    """
    from footnoted.cli.follow import follow
    from footnoted.cli.output import Output
    from footnoted.jobs.options import run_id
    from footnoted.tables.job import table_request

    lists = ["/dev/stdin" if place == "-" else place for place in rows or ()]
    options |= {"rows": row, "row_lists": lists, "columns": column, "max_rows": max_rows}
    options |= {"name_column": name_column, "header": header, "row_heading": row_heading}
    request, name = table_request(topic, options), run_id(id)
    if estimate:
        if print_estimate(topic, options, as_json=as_json) and not (row or lists):
            terminal.say("The rows have yet to be found. This assumes as many as --max-rows.")
        return
    destination = Output(as_json, output, "table")
    if not quiet:
        terminal.say(f"Starting {name}: {terminal.one_line(request.query, 200)}")

    async def begin(client: "ResearchClient") -> "Run":
        run = await client.table(topic, id=name, **options)
        if (spec := run.job.table) and spec.rows_read_as and not quiet:
            terminal.say(spec.rows_read_as)
        return run

    follow(begin, destination, quiet=quiet, worker=worker)

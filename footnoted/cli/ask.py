"""`ask` and `resume`: the commands that follow a run to its report."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from footnoted.cli import terminal

commands = typer.Typer()

RunId = Annotated[str, typer.Argument(metavar="ID", help="The run, as `list` names it.")]
AsJson = Annotated[bool, Option("--json", help="Print the whole result as JSON.")]
OutputFile = Annotated[
    Path | None,
    Option(
        "-o", "--output", metavar="FILE", help="Save it as .md, .html, .docx, .json, .bib or .ris."
    ),
]
Quiet = Annotated[bool, Option("-q", "--quiet", help="Show no progress.")]
Instructions = Annotated[
    str | None, Option(metavar="TEXT", help="Who the reader is, and what they want.")
]
Words = Annotated[
    int | None, Option(metavar="N", help="The report's length; characters in Chinese or Japanese.")
]
Sections = Annotated[
    list[str] | None,
    Option("--section", metavar="HEADING", help="A required section, in this order. Repeatable."),
]
Webhook = Annotated[
    str | None, Option(metavar="URL", help="Send a signed message here when the run ends.")
]
OwnWorker = Annotated[
    bool | None,
    Option(
        "--worker/--no-worker",
        help="Do the work here, with these settings, or leave it to running workers. "
        "By default it is done here unless TEMPORAL_ADDRESS is set.",
    ),
]


@commands.command()
def ask(
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="In any language.")],
    strategy: Annotated[
        str | None,
        Option(
            "--strategy",
            "--research-strategy",
            metavar="NAME",
            help="quick, standard (the default), deep, academic, or one of your own presets.",
        ),
    ] = None,
    instructions: Instructions = None,
    words: Words = None,
    sections: Sections = None,
    source: Annotated[
        list[str] | None,
        Option(metavar="URL_OR_FILE", help="Read this, beside the search. Repeatable."),
    ] = None,
    docs: Annotated[
        list[str] | None,
        Option(metavar="PATH", help="Search this folder; alone, not the web. Repeatable."),
    ] = None,
    search: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Search this back end, such as searxng. Repeatable."),
    ] = None,
    search_type: Annotated[
        str | None, Option(metavar="KIND", help="auto, web, news or academic.")
    ] = None,
    since: Annotated[
        str | None, Option(metavar="YYYY-MM-DD", help="Use sources from this day on.")
    ] = None,
    prefer_domain: Annotated[
        list[str] | None, Option(metavar="DOMAIN", help="Rank this site higher. Repeatable.")
    ] = None,
    exclude_domain: Annotated[
        list[str] | None, Option(metavar="DOMAIN", help="Never use this site. Repeatable.")
    ] = None,
    only_domain: Annotated[
        list[str] | None, Option(metavar="DOMAIN", help="Use no other site. Repeatable.")
    ] = None,
    language: Annotated[
        str | None, Option(metavar="NAME", help="Of the report; by default the question's.")
    ] = None,
    style: Annotated[
        str | None, Option(metavar="NAME", help="academic, analytical or brief.")
    ] = None,
    report_mode: Annotated[
        bool | None,
        Option("--report-mode/--no-report-mode", help="A report in sections, or a short answer."),
    ] = None,
    verification: Annotated[
        bool | None,
        Option("--enable-verification/--disable-verification", help="Check each claim."),
    ] = None,
    max_iterations: Annotated[
        int | None, Option(metavar="1..50", help="Most rounds of writing.")
    ] = None,
    max_concurrent_agents: Annotated[
        int | None, Option(metavar="1..20", help="Most sub-tasks at once.")
    ] = None,
    session: Annotated[
        str | None, Option(metavar="NAME", help="Follow up on this session's earlier questions.")
    ] = None,
    follows: Annotated[
        str | None, Option(metavar="ID", help="Follow up on this run's report.")
    ] = None,
    selection: Annotated[
        str | None, Option(metavar="TEXT", help="The passage of that report that you ask about.")
    ] = None,
    review_plan: Annotated[
        bool, Option("--review-plan", help="Show the plan, to be edited or approved.")
    ] = False,
    max_cost: Annotated[
        float | None, Option(metavar="USD", help="Spend no more than this on the model.")
    ] = None,
    max_tokens: Annotated[
        int | None, Option(metavar="N", help="Use no more tokens than this, in and out.")
    ] = None,
    on_fault: Annotated[
        str | None,
        Option(metavar="WHAT", help="If a fault lasts: pause, or finish with what the run has."),
    ] = None,
    no_cache: Annotated[
        bool, Option("--no-cache", help="Use no cached answer, search or page.")
    ] = False,
    webhook: Webhook = None,
    id: Annotated[str | None, Option("--id", metavar="ID", help="Name the run.")] = None,
    as_json: AsJson = False,
    output: OutputFile = None,
    quiet: Quiet = False,
    worker: OwnWorker = None,
) -> None:
    """Research a question and print a cited report.

    Progress goes to stderr and the report to stdout. After Ctrl-C or a crash, `resume` goes on
    from where the run stopped.
    """
    from footnoted.cli.output import Output
    from footnoted.jobs.options import request_from, run_id

    options = {
        "strategy": strategy,
        "instructions": instructions,
        "words": words,
        "sections": sections,
        "sources": source,
        "docs": docs,
        "search": search,
        "search_type": search_type,
        "since": since,
        "preferred_domains": prefer_domain,
        "excluded_domains": exclude_domain,
        "only_domains": only_domain,
        "language": language,
        "style": style,
        "report_mode": report_mode,
        "enable_verification": verification,
        "max_iterations": max_iterations,
        "max_concurrent_agents": max_concurrent_agents,
        "session": session,
        "follows": follows,
        "selection": selection,
        "review_plan": review_plan,
        "max_cost": max_cost,
        "max_tokens": max_tokens,
        "on_fault": on_fault,
        "use_cache": not no_cache,
        "webhook": webhook,
    }
    request, name = request_from(question, options), run_id(id)
    destination = Output(as_json, output)
    if not quiet:
        terminal.say(f"Starting {name}: {terminal.one_line(request.query, 200)}")

    from footnoted.cli.follow import follow

    follow(lambda client: client.submit(request, id=name), destination, quiet=quiet, worker=worker)


@commands.command()
def resume(
    id: RunId,
    finish: Annotated[
        bool, Option("--finish", help="Research no further, and write from what the run has.")
    ] = False,
    as_json: AsJson = False,
    output: OutputFile = None,
    quiet: Quiet = False,
    worker: OwnWorker = None,
) -> None:
    """Finish an interrupted or paused run, and print its report.

    No finished call is made again. The model and the keys are those that are set now.
    """
    from footnoted.cli.output import Output

    destination = Output(as_json, output)
    if not quiet:
        terminal.say(f"Resuming {terminal.one_line(id)}")

    from footnoted.cli.follow import follow

    follow(lambda client: client.resume(id, finish=finish), destination, quiet=quiet, worker=worker)

"""The options of research, which `ask` shares with other commands."""

import inspect
from collections.abc import Callable, Collection, Mapping
from copy import copy
from functools import wraps
from typing import Annotated, Any, get_args

from typer import Option

Command = Callable[..., None]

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
MaxCost = Annotated[
    float | None, Option(metavar="USD", help="Spend no more than this on the model.")
]
MaxTokens = Annotated[
    int | None, Option(metavar="N", help="Use no more tokens than this, in and out.")
]
Webhook = Annotated[
    str | None, Option(metavar="URL", help="Send a signed message here when the run ends.")
]


def _request_options(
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
    max_cost: MaxCost = None,
    max_tokens: MaxTokens = None,
    on_fault: Annotated[
        str | None,
        Option(metavar="WHAT", help="If a fault lasts: pause, or finish with what the run has."),
    ] = None,
    no_cache: Annotated[
        bool, Option("--no-cache", help="Use no cached answer, search or page.")
    ] = False,
    webhook: Webhook = None,
) -> dict[str, Any]:
    """Declare the options, and return them under the names that a request has for them."""
    return {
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


def with_research_options(
    *, without: Collection[str] = (), help: Mapping[str, str] = {}, hidden: Collection[str] = ()
) -> Callable[[Command], Command]:
    """Put the options in the place of a command's parameter `options`, which gets their values.

    Options are named as the parameters above are. `help` rewords some. A `hidden` one is accepted
    but not listed, so that the command can say why it refuses it.
    """
    declared = inspect.signature(_request_options).parameters
    if unknown := {*without, *help, *hidden} - declared.keys():
        raise ValueError(f"No such options: {sorted(unknown)}")
    shared = [
        _reworded(parameter, help.get(name), hidden=name in hidden)
        for name, parameter in declared.items()
        if name not in without
    ]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            options = _request_options(**{each.name: given.pop(each.name) for each in shared})
            command(options=options, **given)

        parameters = [
            each.replace(kind=each.KEYWORD_ONLY)
            for own in inspect.signature(command).parameters.values()
            for each in (shared if own.name == "options" else [own])
        ]
        # Typer reads both the signature and the annotations.
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate


def _reworded(parameter: inspect.Parameter, help: str | None, *, hidden: bool) -> inspect.Parameter:
    kind, declared = get_args(parameter.annotation)
    option = copy(declared)
    option.help, option.hidden = help or declared.help, hidden
    return parameter.replace(annotation=Annotated[kind, option])

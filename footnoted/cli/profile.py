"""`profile`: a person's preferences, and their history of questions."""

import json
import sys
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from footnoted.cli import terminal
from footnoted.cli.runs import with_client
from footnoted.errors import UsageError

if TYPE_CHECKING:
    from footnoted.client import ResearchClient
    from footnoted.models.profile import Profile

commands = typer.Typer()
profile = typer.Typer(rich_markup_mode=None)
commands.add_typer(profile, name="profile")

# Each name that a user types maps to the profile's field, and to what is shown while it is unset.
_PREFERENCES = {
    "style": ("style", "the preset decides"),
    "depth": ("research_strategy", "the default preset"),
    "language": ("language", "the question decides"),
    "instructions": ("instructions", "none"),
    "prefer-domain": ("preferred_domains", "none"),
    "exclude-domain": ("excluded_domains", "none"),
}
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


@profile.callback(invoke_without_command=True)
def show(context: typer.Context, as_json: AsJson = False) -> None:
    """Show or set your preferences, and see or clear your questions.

    An option of `ask` beats the profile, which beats the preset.
    """
    if context.invoked_subcommand is None:
        _print(with_client(lambda client: client.profile.get()), as_json)


@profile.command("set")
def set_preferences(
    style: Annotated[
        str | None, Option(metavar="NAME", help="academic, analytical or brief.")
    ] = None,
    depth: Annotated[
        str | None,
        Option("--depth", "--strategy", metavar="NAME", help="One of `footnoted presets`."),
    ] = None,
    language: Annotated[str | None, Option(metavar="NAME", help="Of every report.")] = None,
    instructions: Annotated[
        str | None, Option(metavar="TEXT", help="Who you are, and what you want of every report.")
    ] = None,
    prefer_domain: Annotated[
        list[str] | None, Option(metavar="DOMAIN", help="Add a site to rank higher. Repeatable.")
    ] = None,
    exclude_domain: Annotated[
        list[str] | None, Option(metavar="DOMAIN", help="Add a site never to use. Repeatable.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Set the preferences that are named, and keep the rest."""
    named = {"style": style, "depth": depth, "language": language, "instructions": instructions}
    # An unset shell variable gives an empty value, which must not wipe a preference.
    given = {name: value for name, value in named.items() if value}
    lists = {"preferred_domains": prefer_domain, "excluded_domains": exclude_domain}
    if not any([*given.values(), *lists.values()]):
        raise UsageError("Name a preference, as in: footnoted profile set --style brief")

    async def change(client: "ResearchClient") -> "Profile":
        old = await client.profile.get()
        added = {name: [*getattr(old, name), *new] for name, new in lists.items() if new}
        # When both lists are given, an exclusion beats a preference. So a newly preferred site is
        # first taken out of the old exclusions.
        if len(added) == len(lists):
            from footnoted.jobs.profile import domains

            liked = domains(prefer_domain or [], old.excluded_domains)
            kept = [d for d in old.excluded_domains if d not in liked]
            added["excluded_domains"] = [*kept, *(exclude_domain or [])]
        return await client.profile.update(given | added)

    _print(with_client(change), as_json)


@profile.command()
def unset(
    names: Annotated[
        list[str],
        Argument(
            metavar="NAME...",
            help=f"{', '.join(_PREFERENCES)}, all, or a domain to take off its list.",
        ),
    ],
    as_json: AsJson = False,
) -> None:
    """Unset preferences, or take domains off their lists."""
    from footnoted.jobs.profile import DOMAIN_LISTS, domains

    async def change(client: "ResearchClient") -> "Profile":
        old = await client.profile.get()
        listed = {*old.preferred_domains, *old.excluded_domains}
        typed = [name.lower() for name in names if name not in (*_PREFERENCES, "all")]
        # A single word may be a misspelt preference, for which the error below is the clearer.
        sites = domains(typed, {*listed, *(name for name in typed if "." not in name)})
        if absent := set(sites) - listed:
            raise UsageError(
                f"{min(absent)} is on neither list of domains, and is none of "
                f"{', '.join(_PREFERENCES)} or all."
            )
        lists = {name: [d for d in getattr(old, name) if d not in sites] for name in DOMAIN_LISTS}
        fields = (field for name, (field, _) in _PREFERENCES.items() if {name, "all"} & {*names})
        return await client.profile.update(lists | dict.fromkeys(fields))

    _print(with_client(change), as_json)


@profile.command()
def history(
    limit: Annotated[int, Option("-n", "--limit", min=1, max=10**6, help="How many.")] = 20,
    clear: Annotated[bool, Option("--clear", help="Empty the history. Runs are kept.")] = False,
    delete_runs: Annotated[
        bool, Option("--delete-runs", help="With --clear, delete every ended run and its report.")
    ] = False,
    yes: Annotated[bool, Option("-y", "--yes", help="Delete without asking.")] = False,
    as_json: AsJson = False,
) -> None:
    """List your questions, newest first, or clear them."""
    if delete_runs and not clear:
        raise UsageError("--delete-runs goes with --clear.")
    if delete_runs and not yes:
        if not sys.stdin.isatty():
            raise UsageError("--delete-runs deletes reports for good. Confirm it with --yes.")
        typer.confirm("Delete every ended run and its report for good?", abort=True, err=True)
    if clear:
        _clear(delete_runs)
        return
    asked = with_client(lambda client: client.profile.history(limit))
    if as_json:
        entries = [entry.model_dump(mode="json") for entry in asked]
        print(terminal.inert_json(json.dumps(entries, ensure_ascii=False, indent=2)))
        return
    for entry in asked:
        when = f"{entry.asked_at.astimezone():%Y-%m-%d %H:%M}"
        print(when, entry.task_id, terminal.one_line(entry.query), sep="\t")
    if not asked:
        terminal.say("The history is empty.")


def _clear(delete_runs: bool) -> None:
    cleared = with_client(lambda client: client.profile.clear_history())
    terminal.say(f"Cleared {terminal.counted(cleared, 'question')}.")
    if delete_runs:
        _delete_ended_runs()
    if kept := with_client(lambda client: client.count()):
        how = (
            "only ended runs are deleted" if delete_runs else "add --delete-runs to delete them too"
        )
        terminal.say(f"`footnoted list` still has {terminal.counted(kept, 'run')}: {how}.")


def _delete_ended_runs() -> None:
    from footnoted.cli.removal import print_what_is_left, remove
    from footnoted.client import removal

    async def delete(client: "ResearchClient") -> removal.Removal:
        ended = [run for run in await client.list(limit=None) if run.status.ended]
        return await removal.delete(client.backend, ended)

    done = remove(delete)
    terminal.say(f"Deleted {terminal.counted(len(done.deleted), 'run')}.")
    print_what_is_left(done, "The next `footnoted prune` finishes it.")


def _print(preferences: "Profile", as_json: bool) -> None:
    if as_json:
        print(terminal.inert_json(preferences.model_dump_json(indent=2)))
        return
    for name, (field, otherwise) in _PREFERENCES.items():
        value = getattr(preferences, field)
        shown = ", ".join(value) if isinstance(value, list) else value
        lines = terminal.inert(shown or f"({otherwise})").split("\n")
        print(f"{name:<16}" + f"\n{'':<16}".join(lines))

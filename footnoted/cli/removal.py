"""What `delete`, `prune` and `profile history --delete-runs` do and print."""

import asyncio
from collections.abc import Awaitable, Callable

from footnoted.cli import terminal
from footnoted.cli.terminal import counted, one_line, say
from footnoted.client import ResearchClient
from footnoted.client.removal import Removal

_NAMED = 20  # the most dependents that are named


def remove(
    work: Callable[[ResearchClient], Awaitable[Removal]], *, thorough: bool = False
) -> Removal:
    from footnoted.temporal.deletion import compact_embedded

    async def connected() -> Removal:
        async with ResearchClient.connect() as client:
            removal = await work(client)
        # The embedded server's file can be compacted only now that this command has let go of it.
        with removal.noting_faults():
            home = client.backend.settings.home
            await asyncio.to_thread(compact_embedded, home, thorough=thorough)
        return removal

    return terminal.run(connected())


def print_what_is_left(removal: Removal, remedy: str) -> None:
    """Tell of the indexes and the dependents, and raise an error if the work is not finished."""
    for folder in dict.fromkeys(removal.deleted_indexes):
        say(f"Deleted the index of {one_line(folder)}")
    for folder in dict.fromkeys(removal.kept_indexes):
        say(
            f"Other runs use the index of {one_line(folder)}, so it is kept. "
            "`footnoted delete-index FOLDER` deletes it."
        )
    if names := removal.dependents:
        more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
        say(
            "Parts remain in follow-ups, forks or cache hits: "
            f"{one_line(', '.join(names[:_NAMED]))}{more}. "
            "Delete each with: footnoted delete ID --with-dependents"
        )
    if unknown := removal.unknown_to_temporal:
        say(
            f"Temporal had no history of {counted(unknown, 'run')}. It has expired or been "
            "deleted, unless TEMPORAL_ADDRESS named another server at the time."
        )
    if not removal.compacted:
        say(
            "The store's file has not shrunk, though new runs will use the freed space. "
            "`footnoted prune` shrinks it when the disk has room for two copies of it."
        )
    removal.check(remedy)

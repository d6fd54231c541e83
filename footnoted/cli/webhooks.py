"""`webhook`: the secret that signs webhooks, and what became of them."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from footnoted.cli import terminal
from footnoted.cli.ask import RunId
from footnoted.cli.profile import AsJson
from footnoted.cli.runs import with_client
from footnoted.errors import Conflict

if TYPE_CHECKING:
    from footnoted.models.delivery import Delivery

commands = typer.Typer()
webhook = typer.Typer(
    help="Get the secret that signs webhooks, and see what became of them.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
commands.add_typer(webhook, name="webhook")


@webhook.command()
def secret() -> None:
    """Print the secret with which a receiver checks messages."""
    print(with_client(lambda client: client.webhooks.secret()))


@webhook.command("list")
def list_messages(
    id: Annotated[str | None, Argument(metavar="[ID]", help="Only this run's.")] = None,
    limit: Annotated[int, Option(min=1, max=1_000_000, metavar="N", help="At most so many.")] = 20,
    as_json: AsJson = False,
) -> None:
    """List messages with their state, attempts and last error."""
    messages = with_client(lambda client: client.webhooks.list(id, limit=limit + 1))
    if as_json:
        entries = [message.model_dump(mode="json") for message in messages[:limit]]
        print(terminal.inert_json(json.dumps(entries, ensure_ascii=False, indent=2)))
    elif messages:
        _print(messages[:limit])
    else:
        terminal.say("No messages. Give a run --webhook URL, or set FOOTNOTED_WEBHOOK_URL.")
    if len(messages) > limit:
        terminal.say("Earlier messages are not shown. Raise --limit to see more.")


@webhook.command()
def retry(id: RunId) -> None:
    """Send a run's undelivered messages now. The exit status is 1 if one still does not arrive."""
    messages = with_client(lambda client: client.webhooks.retry(id))
    if all(message.state == "waiting" for message in messages):
        why = "has not ended" if messages else "has no webhook"
        raise Conflict(f"The run {id} {why}, so there is nothing to send.")
    _print(messages)
    if any(message.state != "delivered" for message in messages):
        raise typer.Exit(terminal.FAILED)


def _print(messages: Sequence["Delivery"]) -> None:
    for each in messages:
        note = each.last_error or ""
        if each.state == "pending" and each.next_attempt_at:
            note += f" Next attempt: {each.next_attempt_at.astimezone():%Y-%m-%d %H:%M:%S}."
        attempts = terminal.counted(each.attempts, "attempt")
        cells = [each.task_id, each.type or "-", each.host, each.state, attempts, note]
        print("\t".join(map(terminal.one_line, cells)).rstrip())

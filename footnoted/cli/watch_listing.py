"""What `watch list` and `watch show` print."""

import sys
from collections.abc import Sequence
from datetime import UTC, datetime

from pydantic_core import to_json

from footnoted.cli.terminal import counted, inert_json, one_line, say
from footnoted.models.watch import Check, Watch

_HEADINGS = ("ID", "Every", "State", "Last check", "Last change", "Next", "Question")


def print_json(value: object) -> None:
    print(inert_json(to_json(value, indent=2).decode()))


def print_watches(watches: Sequence[Watch]) -> None:
    rows = list(map(_row, watches))
    if not rows:
        say('No watches yet. Try: footnoted watch add "QUESTION" --every 1d')
    elif sys.stdout.isatty():
        _print_table(rows)
    else:
        print("\n".join("\t".join(row) for row in rows))
    for watch in watches:
        if watch.state == "unscheduled":
            say(f"{watch.id} has no Schedule. Make one with: footnoted watch resume {watch.id}")
        if watch.check_state in ("paused", "interrupted"):
            say(f"Go on with the {watch.check_state} check: footnoted watch run {watch.id}")
    if any(_is_due(watch) and not watch.checking for watch in watches):
        say("A check that is due starts once `footnoted serve` or `footnoted worker` is running.")


def print_watch(watch: Watch, changes: Sequence[Check]) -> None:
    limits = [
        watch.max_cost and f"${watch.max_cost:g}",
        watch.max_tokens and counted(watch.max_tokens, "token"),
    ]
    facts = {
        "Watch": watch.id,
        "Question": watch.query,
        "Every": watch.every,
        "State": watch.state,
        "Budget": " and ".join(limit for limit in limits if limit),
        "Webhook": watch.webhook_host,
        "Report": watch.report,
        "Checks": f"{watch.checks:,}, of which {watch.changes:,} found changes",
        "Last check": _last_check(watch),
        "Cause": watch.last_error,
        "Under way": watch.checking and f"{watch.checking} ({watch.check_state})",
        "Next check": next_check(watch),
    }
    for name, value in facts.items():
        if value and value != "-":
            print(f"{name:<12}{one_line(value)}")
    for check in changes:
        print(f"\n{_local(check.checked_at)}  footnoted show {one_line(check.task_id)}")
        for line in check.summary:
            print(f"  - {one_line(line)}")


def next_check(watch: Watch) -> str:
    return "due now" if _is_due(watch) else _local(watch.next_check_at)


def _is_due(watch: Watch) -> bool:
    return bool(watch.next_check_at and watch.next_check_at <= datetime.now(UTC))


def _last_check(watch: Watch) -> str:
    outcome = "first report" if watch.last_outcome == "first" else watch.last_outcome
    return f"{_local(watch.last_checked_at)} {outcome}" if outcome else "-"


def _row(watch: Watch) -> tuple[str, ...]:
    return (
        watch.id,
        watch.every,
        watch.state,
        _last_check(watch),
        _local(watch.last_changed_at),
        f"check {watch.check_state}" if watch.checking else next_check(watch),
        one_line(watch.query),
    )


def _local(moment: datetime | None) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}" if moment else "-"


def _print_table(rows: Sequence[tuple[str, ...]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    # The times and the question wrap in a narrow terminal, but an id must stay whole.
    columns = (Column(name, no_wrap=at < 3, overflow="fold") for at, name in enumerate(_HEADINGS))
    table = Table(*columns, box=None, pad_edge=False)
    for *fields, question in rows:
        table.add_row(*map(Text, fields), Text(one_line(question, 60)))
    Console().print(table)

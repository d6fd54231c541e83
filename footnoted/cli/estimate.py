"""`--estimate`, which prints what a run is likely to cost and starts nothing."""

from typing import Annotated, Any

from typer import Option

from footnoted.cli import terminal

OnlyEstimate = Annotated[
    bool, Option("--estimate", help="Print what it is likely to cost, and start nothing.")
]


def print_estimate(question: str, options: dict[str, Any], *, as_json: bool) -> bool:
    """Return whether there is an estimate."""
    from footnoted.client import estimate

    found = estimate(question, **options)
    if as_json:
        print(found.model_dump_json(indent=2) if found else "null")
    elif found:
        print(found)
    if not found:
        terminal.say("There is no estimate, since no model is set here (FOOTNOTED_LLM_MODEL).")
    return found is not None

"""`verify` and `audit`: check claims against given evidence, or against linked sources."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from footnoted.cli import terminal
from footnoted.cli.ask import AsJson, OutputFile, OwnWorker, Quiet, RunName, Webhook
from footnoted.cli.research_options import MaxCost, MaxTokens
from footnoted.errors import UsageError

if TYPE_CHECKING:
    from footnoted.models.report import Report
    from footnoted.settings import Settings

commands = typer.Typer()
Record = dict[str, Any]

FOUND_FAULT = 4
# This many lines are judged and printed before the next batch begins, so a failure loses little.
_AT_ONCE = 100


class JudgeName(StrEnum):
    rules = "rules"
    nli = "nli"
    llm = "llm"


@commands.command()
def verify(
    file: Annotated[
        typer.FileBinaryRead,
        typer.Argument(metavar="FILE.jsonl", help="Lines of {claim, evidence}; - is stdin."),
    ] = "-",  # type: ignore[assignment]
    judge: Annotated[
        JudgeName | None,
        typer.Option(help="Default: llm if a model is set, else nli if installed, else rules."),
    ] = None,
) -> None:
    """Check each claim against its evidence, and print its line again with a verdict and a kind."""
    from footnoted.settings import Settings

    if file.isatty():
        raise UsageError("Name a file of {claim, evidence} lines, or pipe them in.")
    records = _records(file.read())
    settings = Settings.load()
    if judge:
        settings = settings.model_copy(update={"judge": judge.value})
    terminal.run(_verify(records, settings))


def _records(data: bytes) -> list[Record]:
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"Line {line} is not valid UTF-8. Save the file as UTF-8.") from None
    # splitlines() would also split at U+2028, which a JSON string may hold.
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    records = [_record(line, number) for number, line in enumerate(lines, 1) if line.strip()]
    if not records:
        raise UsageError("There is no line to check. Each needs a claim and its evidence.")
    return records


def _record(line: str, number: int) -> Record:
    from footnoted.verification.judges.choice import MAX_CLAIM

    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        fault = getattr(error, "msg", "too large or too deeply nested")
        raise UsageError(f"Line {number} is not JSON ({fault}). Write one object a line.") from None
    if not isinstance(record, dict):
        raise UsageError(f"Line {number} is not an object. Write one object a line.")
    claim, evidence = record.get("claim"), record.get("evidence")
    if not isinstance(claim, str) or not claim.strip():
        raise UsageError(f'Line {number} needs "claim", a sentence.')
    if len(claim) > MAX_CLAIM:
        raise UsageError(f"Line {number} has a claim of over {MAX_CLAIM:,} characters. Split it.")
    if not all(isinstance(text, str) for text in _texts(evidence)):
        raise UsageError(f'Line {number} needs "evidence", a text or a list of texts.')
    return record


def _texts(evidence: Any) -> list[Any]:
    return evidence if isinstance(evidence, list) else [evidence]


async def _verify(records: list[Record], settings: "Settings") -> None:
    from footnoted.verification.judges.base import Case
    from footnoted.verification.judges.choice import as_record, chosen_judge

    async with chosen_judge(settings) as judge:
        for start in range(0, len(records), _AT_ONCE):
            lot = records[start : start + _AT_ONCE]
            cases = [Case.of_texts(record["claim"], *_texts(record["evidence"])) for record in lot]
            for record, judged in zip(lot, await judge.judge(cases), strict=True):
                print(
                    terminal.inert_json(json.dumps(record | as_record(judged), ensure_ascii=False))
                )
            sys.stdout.flush()


@commands.command()
def audit(
    report: Annotated[Path, typer.Argument(metavar="REPORT.md", help="Anyone's Markdown.")],
    strict: Annotated[
        bool,
        Option("--strict", help="Exit with 4 if a link is dead or a sentence fails its check."),
    ] = False,
    max_cost: MaxCost = None,
    max_tokens: MaxTokens = None,
    webhook: Webhook = None,
    id: RunName = None,
    as_json: AsJson = False,
    output: OutputFile = None,
    quiet: Quiet = False,
    worker: OwnWorker = None,
) -> None:
    """Check a report's claims against the sources that it links.

    Prints the dead links, and a verdict with a quote for each claim. The report may cite by
    inline links, reference links, footnotes or a numbered list. After Ctrl-C or a crash, `resume`
    goes on from where the audit stopped.
    """
    from footnoted.cli.follow import follow
    from footnoted.cli.output import Output
    from footnoted.jobs.options import request_from, run_id
    from footnoted.render.messages import translated
    from footnoted.settings import Settings
    from footnoted.store.runs import Attached
    from footnoted.verification.audit.job import audit_job

    class Watched(Output):
        faulty = False

        def deliver(self, report: "Report") -> None:
            super().deliver(report)
            checked = report.metadata.verification
            failed = checked and any(s.verdict != "supported" for s in checked.sentences)
            self.faulty = bool(report.metadata.skipped or failed)

    destination = Watched(as_json, output)
    title = f"Audit of {terminal.one_line(report.name)}"
    request = request_from(title, {"max_cost": max_cost, "max_tokens": max_tokens})
    job = audit_job(report.expanduser(), request, Settings.load(), run_id(id))
    # The report's language is known only now that it has been read.
    job = job.model_copy(update={"query": translated("audit", job.query, job.language)})
    if not quiet:
        terminal.say(f"Starting {job.id}: {title}")
    told = Attached(webhook=webhook)
    try:
        follow(
            lambda client: client.launch(job, attached=told),
            destination,
            quiet=quiet,
            worker=worker,
        )
    except typer.Exit as ending:
        if strict and destination.faulty and not ending.exit_code:
            raise typer.Exit(FOUND_FAULT) from None
        raise

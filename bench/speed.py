"""footnoted and GPT Researcher side by side, against the mock world.

    python bench/speed.py DATA/qa/multihop_en --peer FOLDER [--python python3.12] [--runs 5]

FOLDER is the peer's own environment. It is made if it is missing, with a Python of 3.12 or newer.
The measuring is then done in a network namespace that has only loopback, which needs Linux,
`unshare` and `ip`. The `temporal` program must be on PATH or downloaded already.
"""

import argparse
import asyncio
import contextlib
import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from critical_path import critical_path, outside_wait
from harness import (
    FOOTNOTED,
    REALISTIC,
    Cost,
    Record,
    World,
    family,
    installation,
    measured,
    mock_world,
    records,
)

from footnoted import ResearchClient
from footnoted.text.sentences import count_words

PEER = "gpt-researcher==0.16.1"
OURS: dict[str, Record] = {
    "quick --report-mode": {"strategy": "quick", "report_mode": True},
    "standard --max-iterations 1": {"strategy": "standard", "max_iterations": 1},
    "standard": {"strategy": "standard"},
    "deep": {"strategy": "deep"},
}
THEIRS = {"peer standard": "research_report", "peer deep": "deep"}
WHOLE, PEER_WHOLE = "quick, whole process", "peer standard, whole process"
RATIOS = {
    "quick --report-mode": "peer standard",
    "standard --max-iterations 1": "peer standard",
    "deep": "peer deep",
    WHOLE: PEER_WHOLE,
}


def figures(cost: Cost, world: World, report: str) -> Record:
    stats, body = world.stats(), report.split("\n## Sources")[0]
    return {
        "s": cost.seconds,
        "CPU s": cost.cpu,
        "peak MB": cost.peak_mb,
        **{kind: stats["calls"].get(kind, 0) for kind in ("chat", "search", "page")},
        **{f"tokens {way}": stats["tokens"][way] for way in ("in", "out")},
        "words": count_words(body),
    }


async def ours_warm(
    world: World, questions: list[str], names: list[str]
) -> dict[str, list[Record]]:
    """CPU and memory are those of the client, the worker and the Temporal server together."""
    rows: dict[str, list[Record]] = {name: [] for name in names}
    async with ResearchClient.connect() as client:
        await (await client.submit(questions[-1], strategy="standard", use_cache=False)).result()
        temporal = (await client.backend.temporal()).service.client
        for name, question in ((name, question) for name in names for question in questions):
            world.reset()
            began = time.time()
            with measured(partial(family, without=world.pid)) as cost:
                run = await client.submit(question, use_cache=False, **OURS[name])
                report = await run.result()
            path = await critical_path(temporal, run.id, outside_wait(world.stats()["log"], began))
            row = figures(cost, world, report.result or "")
            sections = (report.result or "").split("\n## ")[1:-1]
            row["a section"] = sum(map(count_words, sections)) / len(sections)
            rows[name].append(row | {"% over path": 100 * (cost.seconds / path - 1)})
    return rows


def ours_whole(world: World, question: str) -> Record:
    command = [*FOOTNOTED, "ask", question, "--strategy=quick", "--no-cache", "--quiet"]
    world.reset()
    with (
        installation(**world.env),
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process,
        measured(partial(family, process.pid)) as cost,
    ):
        report, _ = process.communicate()
    return figures(cost, world, report)


@contextlib.contextmanager
def peer(folder: Path, world: World) -> Iterator[tuple[int, Callable[[str, str], str]]]:
    env = os.environ | {
        "OPENAI_API_KEY": "mock",
        "OPENAI_BASE_URL": f"{world.url}/v1",
        "RETRIEVER": "searx",
        "SEARX_URL": world.url,
        "ALLOW_PRIVATE_URLS": "true",
        "LANGSMITH_TRACING": "false",
        "DO_NOT_TRACK": "true",
    }
    command = [folder / "bin/python", Path(__file__).with_name("peer.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=env, text=True, **pipes) as process:

        def ask(question: str, report_type: str) -> str:
            print(json.dumps([question, report_type]), file=process.stdin, flush=True)
            return str(json.loads(process.stdout.readline()))

        yield process.pid, ask


def theirs_warm(folder: Path, world: World, questions: list[str]) -> dict[str, list[Record]]:
    rows: dict[str, list[Record]] = {name: [] for name in THEIRS}
    with peer(folder, world) as (pid, ask):
        ask(questions[-1], "research_report")
        for name, question in ((name, question) for name in THEIRS for question in questions):
            world.reset()
            with measured(partial(family, pid)) as cost:
                report = ask(question, THEIRS[name])
            rows[name].append(figures(cost, world, report))
    return rows


def theirs_whole(folder: Path, world: World, question: str) -> Record:
    world.reset()
    with peer(folder, world) as (pid, ask), measured(partial(family, pid)) as cost:
        report = ask(question, "research_report")
    return figures(cost, world, report)


def print_medians(rows: dict[str, list[Record]]) -> None:
    medians = {
        name: {column: median(run[column] for run in runs) for column in runs[0]}
        for name, runs in rows.items()
    }
    columns = list(dict.fromkeys(column for row in medians.values() for column in row))
    print(f"{'Medians':30}", *(f"{column:>{max(len(column), 7)}}" for column in columns))
    for name, row in medians.items():
        cells = (f"{v:{max(len(c), 7)}.{1 if v < 100 and v % 1 else 0}f}" for c, v in row.items())
        print(f"{name:30}", *cells)
    for ours, theirs in RATIOS.items():
        if ours in medians and theirs in medians:
            print(f"{ours} / {theirs}: {medians[ours]['s'] / medians[theirs]['s']:.2f}")


def enter_loopback_namespace() -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        again = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", sys.executable, *sys.argv]
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", *again])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path, help="holds corpus.jsonl and questions.jsonl")
    parser.add_argument("--peer", type=lambda path: Path(path).resolve(), help="else ours alone")
    parser.add_argument("--python", default=sys.executable, help="for a new peer environment")
    parser.add_argument("--runs", type=int, default=5, help="the first questions, once each")
    parser.add_argument("--only", action="append", choices=OURS, help="repeatable; default: all")
    options = parser.parse_args()
    if options.peer and not options.peer.exists():
        subprocess.run([options.python, "-m", "venv", options.peer], check=True)
        subprocess.run([options.peer / "bin/pip", "install", "--quiet", PEER], check=True)
    enter_loopback_namespace()

    corpus = options.data.resolve() / "corpus.jsonl"
    questions = [r["question"] for r in records(options.data / "questions.jsonl")[: options.runs]]
    with mock_world(corpus, **REALISTIC) as world, installation(**world.env):
        rows = asyncio.run(ours_warm(world, questions, options.only or list(OURS)))
        rows |= theirs_warm(options.peer, world, questions) if options.peer else {}
    with mock_world(corpus) as world, installation():
        rows[WHOLE] = [ours_whole(world, question) for question in questions]
        if options.peer:
            rows[PEER_WHOLE] = [theirs_whole(options.peer, world, q) for q in questions]
    print_medians(rows)


if __name__ == "__main__":
    main()

"""footnoted, GPT Researcher and an earlier release side by side, against the mock world.

    python bench/speed.py DATA/qa/multihop_en [--peer FOLDER] [--release FOLDER] [--plain]
    python bench/speed.py DATA/libraries --pages UNPACKED/rust-rfcs ...

The first reads the short pages of `corpus.jsonl` for the first of `questions.jsonl`. The second
reads a library's Markdown files as long pages, for that library's requests in `briefs.jsonl`.

Each FOLDER is a Python environment. The peer's is made if it is missing, with a Python of 3.12 or
newer. The measuring is then done in a network namespace that has only loopback, which needs Linux,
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
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from critical_path import critical_path, outside_wait
from harness import (
    ANALYST,
    FOOTNOTED,
    REALISTIC,
    Cost,
    Record,
    World,
    absolute,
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
    "standard": {"strategy": "standard"},
    "deep": {"strategy": "deep"},
}
THEIRS = {"standard": "research_report", "deep": "deep"}
COLD, COLD_RUNS = "cold", 5
# Each of our kinds of run is held against this one of the peer's.
RATIOS = {"quick --report-mode": "standard", "standard": "standard", "deep": "deep", COLD: COLD}
ON_ITS_OWN = {"PYTHONPATH": ""}  # Another environment must not import this checkout.
Rows = dict[str, list[Record]]
Ask = Callable[[str, object], str]


def figures(cost: Cost, world: World, report: str) -> Record:
    stats, body = world.stats(), report.split("\n## Sources")[0]
    return {
        "s": cost.seconds,
        "CPU s": cost.cpu,
        "peak MB": cost.peak_mb,
        **{kind: stats["calls"].get(kind, 0) for kind in ("chat", "search", "page")},
        **{f"tokens {way}": stats["tokens"].get(way, 0) for way in ("in", "cached", "out")},
        "words": count_words(body),
    }


async def ours_warm(world: World, questions: list[str], names: list[str]) -> Rows:
    """CPU and memory are those of the client, the worker and the Temporal server together."""
    rows: Rows = {name: [] for name in names}
    async with ResearchClient.connect() as client:
        await (await client.submit(questions[-1], strategy="quick", use_cache=False)).result()
        temporal = (await client.backend.temporal()).service.client
        for name, question in ((name, question) for name in names for question in questions):
            world.reset()
            began = time.time()
            with measured(partial(family, without=world.pid)) as cost:
                run = await client.submit(question, use_cache=False, **OURS[name])
                report = await run.result()
            path = await critical_path(temporal, run.id, outside_wait(world.stats()["log"], began))
            over = {"% over path": 100 * (cost.seconds / path - 1)}
            rows[name].append(figures(cost, world, report.result or "") | over)
    return rows


def ours_cold(program: Sequence[str | Path], world: World, question: str, **env: str) -> Record:
    command = [*program, "ask", question, "--strategy=quick", "--no-cache", "--quiet"]
    world.reset()
    with (
        installation(**world.env, **env),
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process,
        measured(partial(family, process.pid)) as cost,
    ):
        report, _ = process.communicate()
    return figures(cost, world, report)


@contextlib.contextmanager
def driven(folder: Path, script: str, env: dict[str, str]) -> Iterator[tuple[int, Ask]]:
    """Run a script of this folder in another environment. It answers each line with a report."""
    command = [folder / "bin/python", Path(__file__).with_name(script)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        installation(**env, **ON_ITS_OWN) as scratch,
        (scratch / "log").open("w") as log,
        subprocess.Popen(command, stderr=log, **pipes) as process,
    ):

        def ask(question: str, kind: object) -> str:
            print(json.dumps([question, kind]), file=process.stdin, flush=True)
            if not (line := process.stdout.readline()):
                sys.exit(f"{script} ended:\n{(scratch / 'log').read_text()[-2000:]}")
            return str(json.loads(line))

        yield process.pid, ask


def peer(folder: Path, world: World) -> contextlib.AbstractContextManager[tuple[int, Ask]]:
    env = {
        "OPENAI_API_KEY": "mock",
        "OPENAI_BASE_URL": f"{world.url}/v1",
        "RETRIEVER": "searx",
        "SEARX_URL": world.url,
        "ALLOW_PRIVATE_URLS": "true",
        "LANGSMITH_TRACING": "false",
        "DO_NOT_TRACK": "true",
    }
    return driven(folder, "peer.py", env)


def one_run(world: World, pid: int, ask: Ask, question: str, kind: object) -> Record:
    world.reset()
    with measured(partial(family, pid)) as cost:
        report = ask(question, kind)
    return figures(cost, world, report)


def theirs_warm(world: World, pid: int, ask: Ask, questions: list[str], kinds: Record) -> Rows:
    ask(questions[-1], next(iter(kinds.values())))
    return {
        name: [one_run(world, pid, ask, question, kind) for question in questions]
        for name, kind in kinds.items()
    }


def peer_cold(folder: Path, world: World, question: str) -> Record:
    with peer(folder, world) as (pid, ask):
        return one_run(world, pid, ask, question, THEIRS["standard"])


def warm(world: World, questions: list[str], options: argparse.Namespace) -> dict[str, Rows]:
    kinds = {name: OURS[name] for name in options.only or OURS if name != COLD}
    if not kinds:
        return {}
    with installation(**world.env):
        rows = {"footnoted": asyncio.run(ours_warm(world, questions, list(kinds)))}
    if options.release:
        with driven(options.release, "release.py", world.env) as release:
            rows["release"] = theirs_warm(world, *release, questions, kinds)
    if options.peer:
        wanted = {RATIOS[name]: THEIRS[RATIOS[name]] for name in kinds}
        with peer(options.peer, world) as theirs:
            rows["peer"] = theirs_warm(world, *theirs, questions, wanted)
    return rows


def cold(world: World, questions: list[str], options: argparse.Namespace) -> Rows:
    """The systems take turns, so that a busy moment of the machine falls on all of them."""
    systems = {"footnoted": partial(ours_cold, FOOTNOTED)}
    if options.release:
        systems["release"] = partial(ours_cold, [options.release / "bin/footnoted"], **ON_ITS_OWN)
    if options.peer:
        systems["peer"] = partial(peer_cold, options.peer)
    rows: Rows = {name: [] for name in systems}
    for question in islice(cycle(questions), COLD_RUNS):
        for name, run in systems.items():
            rows[name].append(run(world, question))
    return rows


def print_medians(rows: dict[str, Rows]) -> None:
    medians = {
        (system, name): {column: median(run[column] for run in runs) for column in runs[0]}
        for system, kinds in rows.items()
        for name, runs in kinds.items()
    }
    columns = list(dict.fromkeys(column for row in medians.values() for column in row))
    print(f"{'Medians':30}", *(f"{column:>{max(len(column), 7)}}" for column in columns))
    for names, row in medians.items():
        cells = (f"{v:{max(len(c), 7)}.{1 if v < 100 and v % 1 else 0}f}" for c, v in row.items())
        print(f"{' '.join(names):30}", *cells)
    for (system, name), row in medians.items():
        if system != "peer" and (theirs := medians.get(("peer", RATIOS[name]))):
            print(f"{system} {name} / peer {RATIOS[name]}: {row['s'] / theirs['s']:.2f}")


def enter_loopback_namespace() -> None:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        again = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", sys.executable, *sys.argv]
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", *again])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=absolute)
    parser.add_argument("--pages", type=absolute, help="a folder of Markdown files")
    parser.add_argument("--peer", type=absolute, help="GPT Researcher's environment")
    parser.add_argument("--python", default=sys.executable, help="for a new peer environment")
    parser.add_argument("--release", type=absolute, help="an earlier release's environment")
    parser.add_argument("--plain", action="store_true", help="the mock that asks for little")
    parser.add_argument("--runs", type=int, default=3, help="the first questions, once each")
    parser.add_argument("--only", action="append", choices=RATIOS, help="repeatable; default: all")
    options = parser.parse_args()
    if options.peer and not options.peer.exists():
        subprocess.run([options.python, "-m", "venv", options.peer], check=True)
        subprocess.run([options.peer / "bin/pip", "install", "--quiet", PEER], check=True)
    enter_loopback_namespace()

    corpus, sizes = options.pages or options.data / "corpus.jsonl", {} if options.plain else ANALYST
    asked = records(options.data / ("briefs.jsonl" if options.pages else "questions.jsonl"))
    asked = [each for each in asked if each.get("library", corpus.name) == corpus.name]
    questions = [each["question"] for each in asked[: options.runs]]
    with mock_world(corpus, **REALISTIC, **sizes) as world:
        rows = warm(world, questions, options)
    if COLD in (options.only or RATIOS):
        with mock_world(corpus, empty=REALISTIC["empty"], **sizes) as world:
            for system, runs in cold(world, questions, options).items():
                rows.setdefault(system, {})[COLD] = runs
    print_medians(rows)


if __name__ == "__main__":
    main()

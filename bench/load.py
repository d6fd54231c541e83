"""Many runs on one installation: throughput, the worker's memory, and growth with the job.

    python bench/load.py DATA/qa/multihop_en [--runs 500] [--at-once 30] [--plain]

The runs are `quick`, with caches off, against the mock world at its realistic latencies.
"""

import argparse
import asyncio
import time
from functools import partial
from pathlib import Path

import psutil
from harness import (
    ANALYST,
    REALISTIC,
    World,
    absolute,
    family,
    installation,
    measured,
    mock_world,
    records,
)

from footnoted import ResearchClient

LAPS = 10


def worker() -> psutil.Process:
    return next(process for process in family() if "--exit-with-stdin" in process.cmdline())


async def under_load(world: World, questions: list[str], runs: int, at_once: int) -> None:
    """A line for each tenth of the runs. `list` shows what the stored runs cost a reader."""
    slots = asyncio.Semaphore(at_once)

    async def ask(number: int) -> None:
        async with slots:
            question = questions[number % len(questions)]
            run = await client.submit(question, strategy="quick", use_cache=False)
            assert (await run.result()).metadata.outcome == "complete"

    async with ResearchClient.connect() as client:
        await ask(0)
        print("   runs  a minute  worker MB  list ms")
        with measured(partial(family, without=world.pid)) as cost:
            began = time.monotonic()
            for done, run in enumerate(asyncio.as_completed(map(ask, range(runs))), 1):
                await run
                if done % max(runs // LAPS, 1) == 0:
                    now = time.monotonic()
                    await client.list()
                    listing, resident = time.monotonic() - now, worker().memory_info().rss
                    rate = 60 * done / (now - began)
                    print(f"{done:7} {rate:9.0f} {resident / 1e6:10.0f} {1000 * listing:8.0f}")
    print(f"{cost.cpu / runs:.2f} CPU s a run; {cost.peak_mb:.0f} MB at most, Temporal included")


async def with_more_sources(corpus: Path, scratch: Path, question: str) -> None:
    """One run over a tenth of the corpus as a folder, and one over all of it, indexing included."""
    documents = records(corpus)
    async with ResearchClient.connect() as client:
        await (await client.submit(question, strategy="quick")).result()
        for count in (len(documents) // 10, len(documents)):
            (folder := scratch / str(count)).mkdir()
            for document in documents[:count]:
                text = f"# {document['title']}\n\n{document['text']}\n"
                (folder / f"{document['id']}.md").write_text(text, "utf-8")
            with measured(partial(family, worker().pid)) as cost:
                await (await client.submit(question, strategy="quick", docs=folder)).result()
            print(f"{count} files: the worker took {cost.cpu:.1f} CPU s and {cost.peak_mb:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=absolute)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--at-once", type=int, default=30)
    parser.add_argument("--plain", action="store_true", help="the mock that asks for little")
    options = parser.parse_args()
    corpus = options.data / "corpus.jsonl"
    questions = [record["question"] for record in records(options.data / "questions.jsonl")]
    # The mock's one host stands for the many of the real web.
    with mock_world(corpus, **REALISTIC, **{} if options.plain else ANALYST) as world:
        with installation(**world.env, FOOTNOTED_PAGES_PER_HOST="48"):
            asyncio.run(under_load(world, questions, options.runs, options.at_once))
        with installation(**world.env) as scratch:
            asyncio.run(with_more_sources(corpus, scratch, questions[0]))


if __name__ == "__main__":
    main()

"""A workload in which 30% of the questions are repeats, with no crash and no fault.

    python bench/repeats.py [--runs 100]

The repeats must make no outside call, and the reported tokens must equal the mock world's count.
"""

import argparse
import asyncio
import json
import random
import statistics
import sys
import time

from harness import ROOT, Record, World, installation, mock_world, records

from footnoted import ResearchClient
from footnoted.models.report import Report

CORPUS = ROOT / "tests/support/corpus.jsonl"
NEW, REPEATED = 7, 3  # in each wave. Apart, so that each call is known to be of one or the other.


async def workload(world: World, runs: int, rng: random.Random) -> Record:
    titles = [document["title"] for document in records(CORPUS)]
    asked: list[str] = []
    reports: dict[str, list[tuple[Report, float]]] = {"new": [], "repeated": []}
    calls = dict.fromkeys(reports, 0)
    async with ResearchClient.connect() as client:

        async def ask(question: str) -> tuple[Report, float]:
            started = time.monotonic()
            report = await (await client.submit(question, strategy="quick")).result()
            return report, time.monotonic() - started

        for _ in range(runs // (NEW + REPEATED)):
            numbers = range(len(asked), len(asked) + NEW)
            asked += (new := [f"{rng.choice(titles)}: what is known? (case {n})" for n in numbers])
            for kind, questions in {"new": new, "repeated": rng.choices(asked, k=REPEATED)}.items():
                before = len(world.stats()["log"])
                reports[kind] += await asyncio.gather(*map(ask, questions))
                calls[kind] += len(world.stats()["log"]) - before
    figures = {
        kind: {
            "runs": len(done),
            "hits": sum(bool(report.metadata.cached_from) for report, _ in done),
            "outside_calls": calls[kind],
            "tokens": sum(report.usage.total_tokens for report, _ in done),
            "median_seconds": round(statistics.median(seconds for _, seconds in done), 2),
        }
        for kind, done in reports.items()
    }
    return figures | {"tokens_by_the_mock": sum(world.stats()["tokens"].values())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with mock_world(CORPUS) as world, installation(**world.env):
        figures = asyncio.run(workload(world, options.runs, random.Random(options.seed)))
    print(json.dumps(figures, indent=2))
    reported = figures["new"]["tokens"] + figures["repeated"]["tokens"]
    sys.exit(figures["repeated"]["outside_calls"] > 0 or reported != figures["tokens_by_the_mock"])


if __name__ == "__main__":
    main()

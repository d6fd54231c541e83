"""Answer DeepResearch Bench's prompts, in the format that its evaluator reads.

    python bench/research_bench.py PROMPTS.jsonl -o articles.jsonl [--strategy deep]

It uses your settings, so it spends your keys; `--max-cost` limits each run. Prompts that the output
holds already are skipped, and an interrupted run is resumed. `--mock CORPUS.jsonl` is a smoke test
against the mock world instead. The exit status is 1 if a run fails or its language is wrong.
"""

import argparse
import asyncio
import contextlib
import hashlib
import json
from collections import Counter
from pathlib import Path

from harness import Record, absolute, installation, mock_world, records

from footnoted import FootnotedError, NotFound, Report, ResearchClient


async def answer(client: ResearchClient, prompt: Record, options: argparse.Namespace) -> Report:
    batch = hashlib.sha256(f"{options.output} {options.strategy}".encode()).hexdigest()[:8]
    id = f"bench-{batch}-{prompt['id']}"
    with contextlib.suppress(NotFound):
        run = await client.resume(id)
        if not (report := await run.report()).status.ended or report.result:
            return await run.result()
    chosen = {"strategy": options.strategy, "max_cost": options.max_cost, "report_mode": True}
    return await (await client.submit(prompt["prompt"], id=id, **chosen)).result()


async def answer_all(prompts: list[Record], options: argparse.Namespace) -> Counter[str]:
    slots, tally = asyncio.Semaphore(options.jobs), Counter[str]()

    async def one(client: ResearchClient, prompt: Record) -> None:
        try:
            async with slots:
                report = await answer(client, prompt, options)
        except FootnotedError as error:
            tally["failed"] += 1
            print(f"{prompt['id']}: {error}")
            return
        article = {"id": prompt["id"], "prompt": prompt["prompt"], "article": report.result}
        with options.output.open("a", encoding="utf-8") as output:
            print(json.dumps(article, ensure_ascii=False), file=output)
        tally[str(report.metadata.outcome)] += 1
        language = report.metadata.language
        tally["wrong language"] += prompt.get("language", language) != language

    async with ResearchClient.connect() as client:
        await asyncio.gather(*(one(client, prompt) for prompt in prompts))
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("prompts", type=Path, help="JSON Lines of {id, prompt, language}")
    parser.add_argument("-o", "--output", type=absolute, required=True)
    parser.add_argument("--strategy", default="deep")
    parser.add_argument("--max-cost", type=float, metavar="USD")
    parser.add_argument("--jobs", type=int, default=2, help="runs at once")
    parser.add_argument("--mock", type=Path, metavar="CORPUS")
    options = parser.parse_args()
    done = {article["id"] for article in records(options.output)} if options.output.exists() else ()
    prompts = [prompt for prompt in records(options.prompts) if prompt["id"] not in done]
    with contextlib.ExitStack() as stack:
        if options.mock:
            world = stack.enter_context(mock_world(options.mock))
            stack.enter_context(installation(**world.env))
        tally = asyncio.run(answer_all(prompts, options))
    print(f"{len(prompts)} prompts:", ", ".join(f"{n} {name}" for name, n in tally.items()))
    return 1 if tally["failed"] or tally["wrong language"] else 0


if __name__ == "__main__":
    raise SystemExit(main())

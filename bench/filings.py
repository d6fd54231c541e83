"""How much of the evidence for questions on company filings reaches a prompt.

    python bench/filings.py LIBRARIES [--indexes FOLDER] [--every N] [--verbose]

LIBRARIES holds `filings/` and `filings.jsonl`. Each question is a `standard` run over the whole
folder, with the mock model, which chooses nothing well. `--indexes` is a home's folder of indexes,
to save building one.

A piece of the annotators' evidence has reached a prompt if the passages of its file that the run's
prompts show have half of its runs of three words or figures. The exit status is 1 if under half do.
"""

import argparse
import asyncio
import html
import os
import re
import shutil
import sys
import zlib
from pathlib import Path
from statistics import fmean

from harness import Record, installation, mock_world, records
from sqlalchemy import select

import footnoted
from footnoted.store import Store
from footnoted.store.schema import transcripts
from footnoted.store.transcripts import Transcript

TARGET = 0.5
SOURCE = re.compile(r"<source ([^>]*)>(.*?)</source>", re.DOTALL)


def runs_of_three(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[a-z]+|\d[\d,.]*\d|\d", html.unescape(text).casefold())
    return set(zip(words, words[1:], words[2:], strict=False))


def reached(store: Store, key: str, question: Record) -> list[bool]:
    with store.database.read() as connection:
        bodies = connection.scalars(select(transcripts.c.body).where(transcripts.c.run_key == key))
        prompts = [Transcript.model_validate_json(zlib.decompress(b)).prompt for b in bodies]
    shown = [found for prompt in prompts for found in SOURCE.findall(prompt)]
    results = []
    for evidence in question["evidence"]:
        name = Path(evidence["file"]).stem
        text = " ".join(re.sub("<[^>]*>", " ", body) for card, body in shown if name in card)
        wanted = runs_of_three(evidence["text"])
        results.append(len(wanted & runs_of_three(text)) >= len(wanted) / 2)
    return results


async def measure(folder: Path, questions: list[Record], verbose: bool) -> list[bool]:
    results = []
    async with footnoted.ResearchClient.connect() as client:
        for question in questions:
            run = await client.submit(
                question["question"], docs=[str(folder)], enable_verification=False
            )
            await run.result()
            results += (own := reached(client.backend.store, run.job.key, question))
            if verbose:
                print(own, question["question"][:100], flush=True)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("libraries", type=Path)
    parser.add_argument("--indexes", type=Path)
    parser.add_argument("--every", type=int, default=1, help="Ask only every Nth question.")
    parser.add_argument("--verbose", action="store_true")
    args = parser.parse_args()
    libraries, indexes = args.libraries.resolve(), args.indexes and args.indexes.resolve()
    questions = records(libraries / "filings.jsonl")[:: args.every]
    with mock_world() as world, installation(**world.env):
        if indexes:
            shutil.copytree(indexes, Path(os.environ["FOOTNOTED_HOME"], "indexes"))
        results = asyncio.run(measure(libraries / "filings", questions, args.verbose))
    print(f"{sum(results)} of {len(results)} pieces of evidence reached a prompt.")
    sys.exit(fmean(results) < TARGET)


if __name__ == "__main__":
    main()

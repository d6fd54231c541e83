"""The cost of indexing a folder of long documents, of searching it, and of a keyless run over it.

    python bench/folder.py LIBRARIES [--questions 10]

LIBRARIES holds `filings/`, a folder of PDFs, and `filings.jsonl`, whose questions are asked.
A search is the index lookup and the ranking of passages for one query. A run is a whole `ask`
command and its worker, with the start of both, but without the Temporal server. The exit status is
1 if a target is missed.
"""

import argparse
import random
import resource
import subprocess
import sys
import time
from datetime import date
from pathlib import Path
from statistics import mean

import pypdfium2
from harness import FOOTNOTED, installation, records

from footnoted.evidence.ranking import rank
from footnoted.jobs.presets import resolve
from footnoted.models.plan import PlanDraft
from footnoted.models.request import ResearchRequest
from footnoted.models.steps import ObserveStep
from footnoted.reasoning.planning import make_plan
from footnoted.settings import Settings
from footnoted.sources.folders.index import FolderIndex, IndexProgress

PAGE_MS, SEARCH_SECONDS, RUN_SECONDS = 50, 0.3, 4


def search_seconds(index: FolderIndex, question: str) -> float:
    job = resolve(ResearchRequest(query=question), Settings(), id="bench", key="bench")
    subtask = make_plan(PlanDraft(query_type="simple", title="", angles=[]), job).subtasks[0]
    today = date.fromisoformat("2025-01-01")
    step = ObserveStep(job=job, today=today, subtask=subtask, queries=[question])
    started = time.process_time()
    if not rank(step, index.search([question])).passages:
        raise SystemExit(f"Nothing was found for: {question}")
    return time.process_time() - started


def run_seconds(folder: Path, question: str) -> float:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = spent()
    ask = ["ask", question, "--docs", folder, "--strategy", "standard", "--no-cache"]
    if (done := subprocess.run([*FOOTNOTED, *ask], capture_output=True)).stdout == b"":
        raise SystemExit(done.stderr.decode())
    return spent() - before


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("libraries", type=Path)
    parser.add_argument("--questions", type=int, default=10, help="how many to run whole")
    options = parser.parse_args()
    folder = options.libraries.resolve() / "filings"
    questions = [row["question"] for row in records(folder.with_suffix(".jsonl"))]
    pages = sum(len(pypdfium2.PdfDocument(path)) for path in folder.glob("*.pdf"))
    with installation(FOOTNOTED_RERANKER="off", FOOTNOTED_NLI_MODEL="off"):
        index, started = FolderIndex(Settings().home, [str(folder)]), time.process_time()
        files = len(index.update(IndexProgress()).files)
        page_ms = 1000 * (time.process_time() - started) / pages
        print(f"Indexing {files} files of {pages:,} pages: {page_ms:.0f} CPU ms a page")
        searches = [search_seconds(index, question) for question in questions]
        print(
            f"{len(searches)} searches: mean {mean(searches):.2f} CPU s, most {max(searches):.2f}"
        )
        run_seconds(folder, questions[0])  # The first run also creates the store.
        runs = [
            run_seconds(folder, q) for q in random.Random(1).sample(questions, options.questions)
        ]
        print(
            f"{len(runs)} keyless standard runs: mean {mean(runs):.1f} CPU s, most {max(runs):.1f}"
        )
    return int(page_ms > PAGE_MS or mean(searches) >= SEARCH_SECONDS or mean(runs) >= RUN_SECONDS)


if __name__ == "__main__":
    sys.exit(main())

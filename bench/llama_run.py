"""A whole run against a real llama.cpp server, with SmolLM2-135M at a 4,096-token context.

The model is poor, which is the point: the report must still cite only what was read.
It searches the mock world, and exits 1 if the report holds an invented source.
"""

import argparse
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from harness import FOOTNOTED, ROOT, Record, family, installation, measured, mock_world, records

sys.path.insert(0, str(ROOT))
from tests.support import CORPUS
from tests.support.llama import running_llama

CONTEXT = 4096


def inventions(report: Record, pages: dict[str, str]) -> list[str]:
    """Links, reference numbers and quotes that lead to no page of the corpus."""
    citations, text = report["metadata"]["citations"], report["result"]
    links = {*re.findall(r"https?://[^\s<>)\]]+", text), *(c["url"] for c in citations)}
    numbers = {int(number) for number in re.findall(r"(?<!\\)\[(\d+)\]", text)}
    return [
        *(link for link in links if link not in pages),
        *(f"[{number}]" for number in numbers if not 1 <= number <= len(citations)),
        *(
            line
            for citation in citations
            for passage in citation["passages"]
            for line in passage["text"].splitlines()
            if line.strip("# ") not in pages.get(citation["url"], "")
        ),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question", nargs="?", default="What does tidal power cost?")
    parser.add_argument("--corpus", type=Path, default=CORPUS, help="JSONL of {id, title, text}")
    parser.add_argument("--strategy", default="quick")
    parser.add_argument("--threads", type=int, default=1, help="of llama.cpp")
    parser.add_argument("--max-output", default="4096", help="tokens a call; 256 is much quicker")
    options = parser.parse_args()
    documents = records(options.corpus)
    # On one core, reading a full context takes minutes in which the server says nothing.
    limits = {
        "FOOTNOTED_LLM_TIMEOUT": "900",
        "FOOTNOTED_LLM_CONTEXT_TOKENS": str(CONTEXT),
        "FOOTNOTED_LLM_MAX_OUTPUT_TOKENS": options.max_output,
    }
    with (
        running_llama(CONTEXT, options.threads) as model,
        mock_world(options.corpus) as world,
        installation(**world.env | model | limits),
        measured(family) as cost,
    ):
        ask = [*FOOTNOTED, "ask", options.question, "--strategy", options.strategy, "--json"]
        report = json.loads(subprocess.run(ask, stdout=subprocess.PIPE, check=True).stdout)
    pages = {f"{world.url}/page/{d['id']}": f"{d['title']}\n{d['text']}" for d in documents}
    metadata, invented = report["metadata"], inventions(report, pages)
    print(report["result"], *(f"warning: {text}" for text in metadata["warnings"]), sep="\n")
    print(f"outcome: {metadata['outcome']}, in {cost.seconds:.0f} s and {cost.cpu:.0f} CPU s")
    print(f"calls: {dict(Counter(call['step'] for call in metadata['calls']))}, {report['usage']}")
    print(f"sources: {len(metadata['citations'])}, invented: {invented or 'none'}")
    sys.exit(bool(invented) or not metadata["calls"])


if __name__ == "__main__":
    main()

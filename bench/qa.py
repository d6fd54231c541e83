"""Question answering over a folder, through the whole keyless pipeline.

    python bench/qa.py DATA [--set cmrc_zh] [--limit 20] [--reports FOLDER] [--reranker off]

DATA holds a folder for each set, with `corpus.jsonl` ({id, title, text}) and `questions.jsonl`
({id, question, answers, gold_ids}, and optionally answer_groups and gold_groups). Each corpus is
written out as Markdown files. The exit status is 1 if a run fails or a passage isn't verbatim.
"""

import argparse
import asyncio
import re
import time
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from harness import absolute, installation, records

import footnoted
from footnoted.models.report import Report
from footnoted.text.sentences import count_words, sentences

STRATEGIES = {"cmrc_zh": "quick", "multihop_en": "standard", "rgb_zh": "standard"}
Record = dict[str, Any]


@dataclass(frozen=True)
class Score:
    answered: bool | None  # None for a yes/no question, which extraction can't be seen to answer
    answered_first: bool | None
    recall: float
    words: int


def write_corpus(corpus: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for document in records(corpus):
        heading = f"# {document['title']}\n\n" if document["title"] else ""
        (folder / f"{document['id']}.md").write_text(f"{heading}{document['text']}\n", "utf-8")


def prose(markdown: str) -> str:
    """The report before its Sources, less headings and notices, which echo the question."""
    lines = markdown.split("\n## Sources")[0].splitlines()
    text = "\n".join(line for line in lines if not line.startswith(("#", ">")))
    return re.sub(r"\\(.)|\*\*| ?\[\d+\]", lambda found: found[1] or "", text).strip()


def holds(text: str, groups: list[list[str]]) -> bool:
    """Whether the text has a spelling from every group. "Mar" is not found in "Market"."""

    def folded(words: str) -> str:
        spaced = " ".join(unicodedata.normalize("NFKC", words).casefold().split())
        return re.sub(r" ?([\u3400-\u9fff]) ?", r"\1", spaced)

    return all(
        any(
            re.search(rf"(?<![a-z]){re.escape(folded(one))}(?![a-z])", folded(text))
            for one in group
        )
        for group in groups
    )


def score(question: Record, markdown: str, urls: list[str]) -> Score:
    """`urls` are the result's citations, followed by what it consulted."""
    text = prose(markdown)
    answers = question.get("answer_groups") or [question["answers"]]
    gold = question.get("gold_groups") or [[id] for id in question["gold_ids"]]
    first_ten = {path_of(url).stem for url in urls[:10]}
    yes_or_no = question["answers"][0].lower() in ("yes", "no")
    return Score(
        answered=None if yes_or_no else holds(text, answers),
        answered_first=None if yes_or_no else holds(" ".join(sentences(text)[:2]), answers),
        recall=mean(not first_ten.isdisjoint(group) for group in gold),
        words=count_words(markdown.split("\n## Sources")[0]),
    )


def path_of(url: str) -> Path:
    return Path(url2pathname(urlsplit(url).path))


def summary(scores: list[Score]) -> str:
    def percent(values: list[bool | None] | list[float]) -> str:
        counted = [value for value in values if value is not None]
        return f"{100 * mean(counted):.1f}% of {len(counted)}" if counted else "none to count"

    return (
        f"  answer in the report:         {percent([s.answered for s in scores])}\n"
        f"  in its first two sentences:   {percent([s.answered_first for s in scores])}\n"
        f"  recall in the first 10:       {percent([s.recall for s in scores])}\n"
        f"  words before Sources:         mean {mean(s.words for s in scores):.0f},"
        f" most {max(s.words for s in scores)}"
    )


async def run_set(name: str, options: argparse.Namespace, scratch: Path) -> bool:
    """Print a set's figures, and say whether every run was sound."""
    folder = scratch / name
    write_corpus(options.data / name / "corpus.jsonl", folder)
    questions = records(options.data / name / "questions.jsonl")[: options.limit]
    strategy = options.strategy or STRATEGIES.get(name, "standard")
    slots = asyncio.Semaphore(options.jobs)
    started = time.monotonic()

    async with footnoted.ResearchClient.connect() as client:

        async def ask(question: Record) -> Report:
            async with slots:
                run = await client.submit(
                    question["question"], strategy=strategy, docs=[str(folder)]
                )
                return await run.result()

        reports = await asyncio.gather(*map(ask, questions))

    scores, verbatim = [], []
    for question, report in zip(questions, reports, strict=True):
        cited, consulted = report.metadata.citations, report.metadata.consulted
        urls = [source.url for source in cited] + [source.url for source in consulted]
        scores.append(score(question, report.result or "", urls))
        for source in cited:
            text = path_of(source.url).read_text("utf-8")
            verbatim += [passage.text in text for passage in source.passages]
        if options.reports:
            options.reports.mkdir(parents=True, exist_ok=True)
            (options.reports / f"{name}-{question['id']}.md").write_text(
                report.result or "", "utf-8"
            )
    failed = sum(report.result is None for report in reports)
    seconds = time.monotonic() - started
    print(f"{name}, {strategy}: {len(reports)} runs, {failed} failed, {seconds:.0f} s")
    print(summary(scores))
    for half, part in (("odd", scores[::2]), ("even", scores[1::2])) if options.halves else ():
        print(f" {half} questions\n{summary(part)}")
    print(f" passages verbatim in a file:   {sum(verbatim)} of {len(verbatim)}", flush=True)
    for warning in sorted({text for report in reports for text in report.metadata.warnings})[:5]:
        print(f" warning: {warning}")
    return all(verbatim) and not failed


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder that holds the sets")
    parser.add_argument("--set", action="append", dest="sets", help="repeatable; default: all")
    parser.add_argument("--strategy", help="default: quick for cmrc_zh, otherwise standard")
    parser.add_argument("--limit", type=int, help="only the first questions of each set")
    parser.add_argument("--jobs", type=int, default=4, help="runs at once")
    parser.add_argument("--reports", type=absolute, help="keep them here")
    parser.add_argument("--reranker", default="", help="as FOOTNOTED_RERANKER: a model, or off")
    parser.add_argument("--halves", action="store_true", help="also odd and even questions apart")
    options = parser.parse_args()
    options.data = options.data.resolve()
    present = sorted(path.parent.name for path in options.data.glob("*/questions.jsonl"))
    if not present or not set(options.sets or []) <= set(present):
        parser.error(f"the sets in {options.data} are: {', '.join(present) or 'none'}")

    with installation(FOOTNOTED_RERANKER=options.reranker) as scratch:
        sound = [asyncio.run(run_set(name, options, scratch)) for name in options.sets or present]
    return 0 if all(sound) else 1


if __name__ == "__main__":
    raise SystemExit(main())

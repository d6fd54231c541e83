"""The model-labelled sentences in `sentence_set/`, put back together as reports.

A file is one report. Its first line names the brief, the library's files that the run had fetched,
and each citation as a file and the hash of a sentence in it. Every other line is a heading, or a
piece of the text in order. A piece with a `kind` is a true sentence or cell, and its `error`, if it
has one, is a false version of it. A piece without a kind is not scored.
"""

import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from harness import Record, records

from footnoted.evidence.passages import split
from footnoted.models.draft import Draft, Section
from footnoted.models.evidence import Document, Passage
from footnoted.sources.folders.files import read_file
from footnoted.verification.judges.llm import cards_of

FOLDER = Path(__file__).with_name("sentence_set")
_CITATION = re.compile(r"\[@(q\d+)\]")


@dataclass(frozen=True)
class Labelled:
    section: str
    start: int
    end: int
    kind: str
    error: str | None  # the type of the error that was planted


@dataclass(frozen=True)
class Report:
    question: str
    draft: Draft
    labels: list[Labelled]
    documents: list[Document]
    passages: list[Passage]  # of all the documents, with their cards


@cache
def hashes(text: str) -> list[str]:
    """Hash each sentence's letters, so that a reader may change its markup or its passages."""
    sentences = (re.sub(r"[\W_]", "", one) for one in re.split(r"\n|。|\. ", text))
    return [hashlib.sha256(letters.encode()).hexdigest()[:10] for letters in sentences if letters]


@cache
def read(library: Path, name: str) -> tuple[Document, list[Passage]]:
    document = read_file((library / name).resolve(), name)
    passages = split(document)
    return document, [*passages, *cards_of(passages)]


def report(path: Path, libraries: Path, unpacked: Path, *, with_errors: bool) -> Report:
    head, *rows = records(path)
    brief: Record = next(b for b in records(libraries / "briefs.jsonl") if b["id"] == head["brief"])
    library = (libraries if brief["library"] == "filings" else unpacked) / brief["library"]

    def cited(found: re.Match[str]) -> str:
        name, wanted, count = head["quotes"][found[1]]
        holders = [one for one in read(library, name)[1] if wanted in hashes(one.text)]
        if len(holders) <= count:
            raise SystemExit(f"{name} is no longer read with the sentence {wanted}.")
        return f"[@{holders[count].id}]"

    headings, texts, labels = {}, defaultdict[str, str](str), []
    for row in rows:
        if "heading" in row:
            headings[section := row["section"]] = row["heading"]
            continue
        error = row.get("error") if with_errors else None
        start = len(texts[section] + row["before"])
        texts[section] += _CITATION.sub(cited, row["before"] + (error or row)["text"])
        if "kind" in row:
            planted = error and error["type"]
            labels.append(Labelled(section, start, len(texts[section]), row["kind"], planted))
    fetched = [read(library, name) for name in head["fetched"]]
    return Report(
        brief["question"],
        Draft(sections=[Section(id=id, heading=h, text=texts[id]) for id, h in headings.items()]),
        labels,
        [document for document, _ in fetched],
        [passage for _, passages in fetched for passage in passages],
    )

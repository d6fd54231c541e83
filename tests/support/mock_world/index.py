"""The mock world's documents, and its search engine."""

import json
import math
import random
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt

Json = dict[str, Any]
SENTENCE = re.compile(r"(?<=[.!?])\s+|(?<=。)|\n|\\n")
WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")


def read_corpus(path: str | Path) -> list[Json]:
    if Path(path).is_dir():
        texts = {file.stem: file.read_text("utf-8") for file in sorted(Path(path).rglob("*.md"))}
        render = MarkdownIt().enable("table").render
        return [
            {"id": name, "title": name.replace("-", " "), "text": text, "html": render(text)}
            for name, text in texts.items()
        ]
    return [json.loads(row) for row in Path(path).read_bytes().splitlines() if row.strip()]


def generated_corpus() -> list[Json]:  # 400 documents of about 1,500 words on 20 subjects
    rng, docs = random.Random(0), []
    subjects = WORD.findall("""battery solar wind hydrogen nuclear geothermal tidal biogas steel
        cement rail shipping aviation fertiliser lithium copper water recycling forestry grid""")
    aspects = WORD.findall("cost safety efficiency lifetime supply policy waste demand yield jobs")
    for i in range(400):
        subject, aspect = subjects[i % 20], aspects[i // 20 % 10]
        lines = [
            f"A {rng.randint(2005, 2024)} survey of {rng.randint(9, 900)} {subject} projects found "
            f"that {rng.choice([aspect, *aspects])} changed by {rng.randint(1, 60)} percent."
            + rng.choice([" ", " ", " ", "\n\n"])
            for _ in range(105)
        ]
        docs.append({"id": f"d{i}", "title": f"{subject} {aspect} {i}", "text": "".join(lines)})
    return docs


class Index:  # BM25 over title and text
    def __init__(self, docs: list[Json]) -> None:
        self.docs = {str(d["id"]): d for d in docs}
        self.postings: dict[str, list[tuple[str, float]]] = defaultdict(list)
        texts = {i: f"{d['title']}\n{d['text']}" for i, d in self.docs.items()}
        self.home = {s: i for i, t in texts.items() for s in SENTENCE.split(t) if len(s) > 30}
        counts = {i: Counter(WORD.findall(t.lower())) for i, t in texts.items()}
        mean = sum(c.total() for c in counts.values()) / len(counts)
        for i, count in counts.items():
            norm = 1.2 * (0.25 + 0.75 * count.total() / mean)
            for term, tf in count.items():
                self.postings[term].append((i, tf * 2.2 / (tf + norm)))

    def search(self, query: str, limit: int) -> list[tuple[Json, float]]:
        scores: dict[str, float] = defaultdict(float)
        for term in sorted(set(WORD.findall(query.lower()))):
            rows = self.postings.get(term, [])
            idf = math.log(1 + (len(self.docs) - len(rows) + 0.5) / (len(rows) + 0.5))
            for i, weight in rows:
                scores[i] += idf * weight
        return [(self.docs[i], s) for i, s in sorted(scores.items(), key=lambda x: -x[1])[:limit]]

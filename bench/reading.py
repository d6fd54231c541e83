"""Reading saved pages and PDFs, and recorded replies of search services.

    python bench/reading.py DATA

DATA holds `pages/` and `pdfs/`, each with an `expected.json`, and optionally `api-replies/`.
The exit status is 1 if a target is missed.
"""

import argparse
import asyncio
import json
import sys
from collections import defaultdict
from pathlib import Path

import httpx

from footnoted.settings import Settings
from footnoted.sources.backends.arxiv import Arxiv
from footnoted.sources.backends.base import Query, SearchFailed
from footnoted.sources.backends.crossref import Crossref
from footnoted.sources.backends.openalex import OpenAlex
from footnoted.sources.backends.tavily import Tavily
from footnoted.sources.folders.files import read_file
from footnoted.text.inline import readable

TARGETS = {
    "kept": 0.95,
    "dropped": 0.95,
    "in_order": 1,
    "dehyphenated": 1,
    "pages": 1,
    "replies": 1,
}
# File, its HTTP status, who reads it, and the number of hits or the verdict on a retraction.
REPLIES = [
    ("arxiv-search.xml", 200, Arxiv, 10),
    ("arxiv-empty.xml", 200, Arxiv, 0),
    ("arxiv-error.xml", 400, Arxiv, "failed"),
    ("arxiv-error.xml", 200, Arxiv, "failed"),
    ("tavily-search.json", 200, Tavily, 5),
    ("openalex-search.json", 200, OpenAlex, 1),
    ("openalex-not-found.html", 404, OpenAlex, False),
    ("crossref-work-updated-by.json", 200, Crossref, False),
]
Checks = dict[str, list[tuple[bool, str]]]


def flat(text: str) -> str:
    """Return the words that a reader sees, on one line."""
    return " ".join(readable(text).replace("`", "").split())


def check_files(folder: Path, checks: Checks) -> None:
    for case in json.loads((folder / "expected.json").read_bytes()):
        document = read_file(folder / case["file"])
        text, source, name = flat(document.text), document.source, case["file"]
        for kind, field in [("kept", "must_contain"), ("dehyphenated", "dehyphenated")]:
            checks[kind] += [(flat(s) in text, f"{name}: {s}") for s in case.get(field, [])]
        for snippet in case.get("must_not_contain", []):
            checks["dropped"].append((flat(snippet) not in text, f"{name}: {snippet}"))
        if places := [text.find(flat(snippet)) for snippet in case.get("in_order", [])]:
            checks["in_order"].append((min(places) >= 0 and places == sorted(places), name))
        found = {
            "pages": len(document.page_starts),
            "title": source.title,
            "date": str(source.published),
            "doi": source.doi,
        }
        for field in found.keys() & case.keys():
            checks[field].append((found[field] == case[field], f"{name}: {found[field]}"))


async def check_replies(folder: Path, checks: Checks) -> None:
    for name, status, kind, expected in REPLIES:
        reply = httpx.Response(status, content=(folder / name).read_bytes())
        transport = httpx.MockTransport(lambda _, reply=reply: reply)
        async with httpx.AsyncClient(transport=transport) as http:
            service = kind(Settings(), http)
            try:
                if expected is False:
                    got = await service.is_retracted("10.1073/pnas.1414271111")
                else:
                    hits = (await service.search(Query("testing", "en"))).hits
                    got = sum(bool(hit.url and hit.title and hit.excerpt) for hit in hits)
            except SearchFailed:
                got = "failed"
        checks["replies"].append((got == expected, f"{name}: {got}"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    data, checks = parser.parse_args().data.resolve(), defaultdict(list)
    for kind in ("pages", "pdfs"):
        check_files(data / kind, checks)
    if (data / "api-replies").is_dir():
        asyncio.run(check_replies(data / "api-replies", checks))
    missed = False
    for kind, results in sorted(checks.items()):
        passed = sum(holds for holds, _ in results)
        missed |= passed < TARGETS.get(kind, 0) * len(results)
        print(f"{kind}: {passed} of {len(results)}{'' if kind in TARGETS else ' (no target)'}")
        print("".join(f"  not {what}\n" for holds, what in results if not holds), end="")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())

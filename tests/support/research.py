"""Running research from a test, and scripting the model's part in it."""

import re

from footnoted import ResearchClient
from footnoted.jobs.presets import resolve
from footnoted.models.evidence import Document, Passage, Source
from footnoted.models.request import ResearchRequest
from footnoted.settings import Settings

TIDAL = "What does tidal power cost?"


async def research(question=TIDAL, **options):
    """A report from the worker that the test's environment names."""
    async with ResearchClient.connect() as client:
        run = await client.submit(question, **{"strategy": "quick", **options})
        return await run.result()


def angle(name, *queries, complexity="simple", scope=""):
    return {
        "name": name,
        "question": f"What about {name}?",
        "queries": list(queries) or [name],
        "scope": scope,
        "complexity": complexity,
    }


def plan_of(*angles, query_type="breadth_first", closing=""):
    return {
        "query_type": query_type,
        "title": "Tidal power",
        "angles": list(angles),
        "closing_heading": closing,
    }


def review_of(score, *gaps, changes=()):
    scores = ["completeness", "depth", "source_quality", "coherence", "relevance"]
    return dict.fromkeys(scores, score) | {"gaps": list(gaps), "changes": list(changes)}


def step_is(name, pattern=""):
    """Picks the requests of one step, and of those the ones whose prompt matches."""

    def matches(request):
        return (request.schema or "write") == name and re.search(pattern, request.prompt)

    return matches


def body_of(report):
    return report.result.split("\n## Sources\n")[0]


def sections_of(report):
    """Each section's text by its heading, which is "" for all that comes before the first."""
    opening, *rest = re.split(r"^## (.*)\n", body_of(report), flags=re.MULTILINE)
    return {"": opening, **dict(zip(rest[::2], rest[1::2], strict=True))}


def job_for(question=TIDAL, **options):
    request = ResearchRequest(query=question, **options)
    return resolve(request, Settings(), id="task-1", key="task-1.a")


def passage_of(text, url="https://example.org/a", **source):
    document = Document(source=Source(url=url, domain="example.org", **source), text=text)
    return Passage(
        snapshot=document.snapshot, start=0, end=len(text), text=text, source=document.source
    )

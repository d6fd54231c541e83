"""The events of a run whose researchers choose what to read, and a way to store them."""

from footnoted.jobs.presets import resolve
from footnoted.models.event import NewEvent
from footnoted.models.plan import Plan, SectionPlan, SubTask
from footnoted.models.request import ResearchRequest
from footnoted.settings import Settings

GUIDE = {"url": "https://docs.example/guide", "title": "Backup guide"}
PRICES = {"url": "https://docs.example/prices", "title": "<b>Prices</b>\x1b"}


def plan(*headings, more=()):
    words = ("description", "expected_output", "scope_boundaries", "research_objective")
    rest = dict.fromkeys(words, "") | {"search_queries": [], "expected_sources": []}
    tasks = [
        SubTask(id=f"t{n}", name=name, priority=1, complexity="simple", **rest)
        for n, name in enumerate(["Retention", "Cost", *more], 1)
    ]
    sections = [SectionPlan(id=name.lower(), heading=name, subtask_ids=[]) for name in headings]
    whole = Plan(
        query_type="simple", title="T", report_structure=sections, worker_count=2, subtasks=tasks
    )
    return {"plan": whole.model_dump()}


def turn(why, queries, *reading, agent="t1"):
    observed = {"sources": [GUIDE] * bool(queries), "skipped": [], "reading": list(reading)}
    return [
        ("TOOL_INVOKED", agent, {"queries": queries, "why": why}),
        ("TOOL_OBSERVATION", agent, observed | {"why": why}),
    ]


def parts(source, *sections):
    return source | {"sections": list(sections), "whole": not sections}


RESEARCHING = [
    *turn("", ["How should we back up?"], parts(GUIDE, "Backup guide", "Scope"), agent=None),
    ("DELEGATION", None, plan()),
    ("AGENT_STARTED", "t1", {"name": "Retention"}),
    *turn("How long are they kept?", ["retention"], parts(GUIDE, "Expiry", "Limits")),
    *turn("The limit depends on the tier.", [], parts(PRICES)),
]
OUTLINING = [
    *turn("Is there a third tier?", ["tiers"]),
    ("AGENT_COMPLETED", "t1", {"findings": 3, "failed": False}),
    ("PROGRESS", None, {"step": "take_stock"}, "Taking stock"),
    ("DELEGATION", None, plan(more=["Restores"])),
    ("PROGRESS", None, {"step": "outline"}, "Outlining"),
    ("DELEGATION", None, plan("Tiers", "Advice", more=["Restores"])),
]


def start(store, id, query="How should we back up?"):
    job = resolve(ResearchRequest(query=query), Settings(), id=id, key=id)
    store.runs.create(job, "queue")


def add(store, id, happenings):
    """Each happening is a type, an agent and a payload, and perhaps a message."""
    fields = ("type", "agent_id", "payload", "message")
    events = [NewEvent(key=repr(h), **dict(zip(fields, h, strict=False))) for h in happenings]
    store.events.append(id, events)

import asyncio
from dataclasses import dataclass
from datetime import date

import pytest

from footnoted.evidence.ranking import rank
from footnoted.jobs.presets import resolve
from footnoted.models.draft import OPENING
from footnoted.models.evidence import Document, Source
from footnoted.models.plan import SectionPlan
from footnoted.models.request import ResearchRequest
from footnoted.models.steps import ObserveStep, OrientStep, PlanStep, WriteStep
from footnoted.reasoning import outlining
from footnoted.reasoning.extractive import Extractive
from footnoted.reasoning.extractive.revising import revise
from footnoted.reasoning.planning import make_plan
from footnoted.settings import Settings
from footnoted.text.markdown import unmarked
from footnoted.text.outline import passage_of


@dataclass
class Written:
    findings: list
    queries: list
    sections: dict  # by heading, with markers

    @property
    def text(self):
        return unmarked("\n\n".join(self.sections.values()))


def _step(question, strategy):
    request = ResearchRequest(query=question, research_strategy=strategy)
    return {"job": resolve(request, Settings(), id="run", key="run"), "today": date(2025, 1, 1)}


@pytest.fixture
def plan():
    def plan(question, strategy="standard", **more):
        return asyncio.run(Extractive().plan(PlanStep(**_step(question, strategy), **more)))

    return plan


@pytest.fixture
def revised(plan):
    """The plan after each piece of feedback in turn."""

    def revised(question, *feedback):
        job = _step(question, "standard")["job"]
        current = make_plan(plan(question), job)
        for words in feedback:
            current = revise(current, words, PlanStep(**_step(question, "standard")))
        return current

    return revised


@pytest.fixture
def research():
    """Drives the reasoner as the workflow does, over pages given as {title: text}."""
    return lambda question, pages, strategy="quick", **card: asyncio.run(
        _research(_step(question, strategy), pages, card)
    )


async def _research(step, pages, card):
    job, reasoner = step["job"], Extractive()
    documents = [
        Document(source=Source(url=f"file:///{number}.md", title=title, **card), text=text)
        for number, (title, text) in enumerate(pages.items())
    ]
    stored = {document.snapshot: document for document in documents}
    plan = make_plan(await reasoner.plan(PlanStep(**step)), job)
    findings, all_queries, read = [], [], []
    for subtask in plan.subtasks:
        effort, queries = job.effort[subtask.complexity], subtask.search_queries
        known, tried, seen = [], [], []
        for cycle in range(1, effort.cycles + 1):
            observe = ObserveStep(**step, subtask=subtask, queries=queries, cycle=cycle, seen=seen)
            passages = [
                hit if hit.is_card else passage_of(stored[hit.snapshot], hit.start, hit.end)
                for hit in rank(observe, documents).passages
            ]
            ids = [passage.id for passage in passages]
            tried, seen, read = tried + queries, seen + ids, read + passages
            orient = OrientStep(
                **step,
                subtask=subtask,
                passage_ids=ids,
                known=known,
                tried=tried,
                queries_left=effort.queries - len(tried),
            )
            found = await reasoner.orient(orient, passages)
            known, queries = known + found.findings, found.next_queries
            seen = [id for id in seen if id not in found.unread]
        findings, all_queries = findings + known, all_queries + tried
    outline = outlining.from_plan(plan, findings, job)
    parts = outlining.structure(outline, findings) if job.report_mode else []
    opening = SectionPlan(id=OPENING, heading=plan.title, subtask_ids=[])
    sections = {}
    for part in [opening, *parts] if findings else []:
        write = WriteStep(**step, section=part, outline=parts, findings=findings, words=300)
        sections[part.heading] = await reasoner.write(write, read)
    return Written(findings, all_queries, sections)

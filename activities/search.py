"""The `read` step, which searches, fetches and stores sources, and chooses what to show of them."""

import asyncio
from collections.abc import Sequence
from typing import Any

from temporalio import activity
from temporalio.exceptions import ApplicationError

from activities.runtime.context import EventLog, heartbeating
from activities.runtime.given import given_documents, given_urls, keep_given
from activities.runtime.model_calls import missing_model
from activities.runtime.papers import Papers, passage_ids
from activities.runtime.searches import search_patiently
from activities.runtime.services import Activities, Services
from activities.runtime.waiting import Waiter, is_finishing
from footnoted.evidence.identity import url_key
from footnoted.evidence.local_models import Reranker, embedder_warnings
from footnoted.evidence.ranking import MAX_PASSAGES, rank
from footnoted.evidence.scope import admits
from footnoted.evidence.unread import partly_read
from footnoted.jobs.services import what_is_lacking
from footnoted.llm.choice import model_for
from footnoted.models.caveat import Caveat
from footnoted.models.event import EventType
from footnoted.models.evidence import Document, Gathered, Passage, locate
from footnoted.models.names import FailureType
from footnoted.models.plan import Angle
from footnoted.models.request import Job
from footnoted.models.research import Lookup, Reading, ReadResult, ReadStep, standing_notes
from footnoted.models.steps import ObserveStep, Step, Wait
from footnoted.reasoning.contents import contents_of
from footnoted.reasoning.given import sources_of
from footnoted.reasoning.planning import make_subtask, new_queries
from footnoted.reasoning.queries import searchable
from footnoted.reasoning.reading import choose, choose_given, given_turns, reading_tokens
from footnoted.store import Store
from footnoted.text.outline import passage_of
from footnoted.text.reading_requests import subject_words

_AT_HAND = 16  # documents whose contents a researcher can be offered
_SECTIONS_TOLD = 8  # for each source, in the run's log
_WITHOUT_MODEL = 30_000  # tokens of given sources that a turn with no model reads


class Searching(Activities):
    @activity.defn(name="read_given")
    async def read_given(self, step: Step) -> ReadResult:
        """Store the given sources, so that every later step has the text as it is now."""
        job = step.job
        may_pause = job.on_fault != "finish" and not await is_finishing(self._store, step)
        if may_pause and (lacking := what_is_lacking(job, self._settings, for_model=False)):
            raise ApplicationError(lacking, type=FailureType.SEARCH_FAULT, non_retryable=True)
        async with heartbeating():
            gathered = await self._services.gatherer.read_given(job)
            documents = await asyncio.to_thread(keep_given, self._store, step, gathered.documents)
            turns = await asyncio.to_thread(given_turns, documents, self._given_tokens(job))
            if job.scope.sources:
                await tell_sources(self._services, job, None, gathered, why="the given sources")
        return ReadResult(
            reading=None, given=turns, skipped=gathered.skipped, caveats=caveats_of(gathered, [])
        )

    @activity.defn(name="read")
    async def read(self, step: ReadStep) -> ReadResult:
        # The model decides how much is read, but a run that is to finish reads without it.
        gone = await missing_model(self._services, step.job)
        if gone and step.job.on_fault != "finish" and not await is_finishing(self._store, step):
            raise gone
        model = model_for(step.job, self._settings, writes=False)
        if not (step.subtask or model):
            return ReadResult(reading=None)  # Only a model can plan from a first search.
        agent_id = step.subtask.id if step.subtask else None
        if step.lookup.given:
            return await self._show_given(step, agent_id)
        if not step.subtask:
            lookup = Lookup(queries=new_queries(searchable([step.job.query], step), []))
            if lookup.is_empty:
                return ReadResult(reading=None)
            step = step.model_copy(update={"lookup": lookup})
        searched = searchable(step.lookup.queries, step)
        if not (model or searched) and step.lookup.queries and sources_of(step):
            # The question is only about the given sources, whose notes have been taken.
            return ReadResult(reading=None, searched=[])
        async with heartbeating():
            gathered, waits = await gather(self._services, step, agent_id, step.lookup, step.turn)
            context = self._services.chat.traits[model].context if model else None
            result, told = await asyncio.to_thread(self._choose, step, gathered, context)
            await tell_sources(self._services, step.job, agent_id, gathered, **told)
        return result.model_copy(update={"waits": waits, "searched": searched})

    def _given_tokens(self, job: Job) -> int:
        model = model_for(job, self._settings, writes=False)
        if not model:
            return _WITHOUT_MODEL
        return reading_tokens(job, self._services.chat.traits[model].context)

    async def _show_given(self, step: ReadStep, agent_id: str | None) -> ReadResult:
        job, urls, papers = step.job, step.lookup.given, Papers(self._store, step.job.key)

        def store_reading() -> tuple[ReadResult, list[dict[str, Any]]]:
            held = self._store.evidence.documents(job.key, urls)
            documents = [held[url].with_source(relevance=1) for url in urls]
            self._store.evidence.add(job.key, documents)
            subject = subject_words(f"{job.query} {job.instructions}")
            reading = choose_given(documents, subject, self._given_tokens(job))
            if job.watch:
                leads = papers.passages(id for ids in job.watch.leads.values() for id in ids)
                ids = [*(p.id for p in leads if p.source.url in urls), *reading.passage_ids]
                reading = reading.model_copy(update={"passage_ids": list(dict.fromkeys(ids))})
            shown = papers.passages(reading.passage_ids)
            name = documents[0].source.file_name or urls[0]
            cut = Caveat(text=f"{name} is too long for one turn, so it was read in chosen parts.")
            result = ReadResult(
                reading=papers.put(reading.model_copy(update={"urls": urls})) if shown else None,
                is_cut=reading.is_cut,
                caveats=[*caveats_of(Gathered(), shown), *[cut] * reading.is_cut],
            )
            return result, _described(shown, documents)

        async with heartbeating():
            result, parts = await asyncio.to_thread(store_reading)
            why = step.lookup.why
            await tell_sources(self._services, job, agent_id, Gathered(), why=why, reading=parts)
        return result

    def _choose(
        self, step: ReadStep, gathered: Gathered, context: int | None
    ) -> tuple[ReadResult, dict[str, Any]]:
        """Store what the turn is to be shown. `context` is the model's size, if there is one."""
        job, lookup, papers = step.job, step.lookup, Papers(self._store, step.job.key)
        whole = Angle(name=job.query, objective=job.query, queries=lookup.queries)
        subtask = step.subtask or make_subtask(whole, 0, job)
        is_deep = bool(context and job.chase_gaps)
        notebooks = papers.notebooks(step.notebooks, with_others=is_deep and step.turn > 1)
        own = [notebook for notebook in notebooks if notebook.subtask_id == subtask.id]
        seen = [id for notebook in own for id in notebook.shown]
        noted = passage_ids(standing_notes(notebooks))
        urls = [url for notebook in reversed(own) for url in notebook.urls] * is_deep
        if is_deep and subtask.round > 1:
            snapshots = {locate(id)[0] for id in noted}
            held = self._store.evidence.sources(job.key)
            urls += [source.url for source, snapshot in held if snapshot in snapshots]
        # The planner saw only a few of the question's own hits, so the first researcher gets them.
        own_hits = [job.query] * (is_deep and step.turn == 1 and subtask.priority == 1)
        asked = ObserveStep(
            **step.model_dump(include={"job", "today", "earlier"}),
            subtask=subtask,
            queries=[*(lookup.queries or subtask.search_queries), *own_hits],
            cycle=step.turn,
            seen=[*seen, *noted],
            held=[*step.held, *urls],
        )
        documents = with_held(self._store, asked, gathered.documents)
        ranked: list[Passage] = []
        caveats: list[Caveat] = []
        if lookup.queries or step.turn == 1:
            ranked, caveats = rank_and_store(self._services, asked, documents, in_depth=is_deep)
        ranked = _after_leads(step, papers, ranked)
        usable = [document for document in documents if not document.source.retracted]
        hits = [passage for passage in ranked if not passage.source.retracted]
        reading = Reading(passage_ids=[hit.id for hit in hits])
        if context:
            aim = " ".join([subtask.research_objective, *lookup.queries])
            tokens = reading_tokens(job, context)
            reading = choose(lookup, hits, usable, objective=aim, seen=seen, tokens=tokens)
        shown = papers.passages(reading.passage_ids)
        sources = {passage.source.url: passage.source for passage in shown}
        cards = [Document(source=s, text=s.card) for s in sources.values() if s.status or s.version]
        citable = [passage_of(card, 0, len(card.text)) for card in cards] * bool(context)
        papers.keep_cards(citable)
        at_hand = list(dict.fromkeys([*sources, *(d.source.url for d in usable)]))[:_AT_HAND]
        reading = reading.model_copy(
            update={
                "passage_ids": list(
                    dict.fromkeys([*reading.passage_ids, *(c.id for c in citable)])
                ),
                "hits": [hit.id for hit in hits[:MAX_PASSAGES]],
                "urls": at_hand,
            }
        )
        result = ReadResult(
            reading=papers.put(reading) if shown else None,
            queries=[] if step.subtask else lookup.queries,
            urls=at_hand,
            retracted=retracted_among(ranked[:MAX_PASSAGES]),
            answered=gathered.answered,
            problem=gathered.problem,
            skipped=gathered.skipped,
            files=gathered.files,
            caveats=[*caveats_of(gathered, shown), *caveats],
        )
        return result, {"why": lookup.why, "reading": _described(shown, usable)}


def _after_leads(step: ReadStep, papers: Papers, ranked: list[Passage]) -> list[Passage]:
    """Put first the passages that set a watch's research off, whatever its searches find."""
    if not (step.job.watch and step.subtask and step.turn == 1):
        return ranked
    leads = step.job.watch.leads.get(step.subtask.id, [])
    return [*papers.passages(leads), *(passage for passage in ranked if passage.id not in leads)]


async def gather(
    services: Services, step: Step, agent_id: str | None, lookup: Lookup, turn: int
) -> tuple[Gathered, list[Wait]]:
    """Search and fetch, and tell the run's log of it."""
    job, waiter = step.job, Waiter(services, step, "the search")
    lookup = lookup.model_copy(update={"queries": searchable(lookup.queries, step)})
    if lookup.is_empty and sources_of(step):
        return Gathered(), []
    searching = "Searching: " + "; ".join(lookup.queries)
    message = searching if lookup.queries or lookup.is_empty else f"Reading on: {lookup.why}"
    # Crashes can use up every attempt, and the same search is then run as a new activity.
    # Giving a `subject` keeps that activity from logging these events again.
    once = EventLog(services.store, job.key, agent_id, subject=f"{turn}/{searching}")

    async def on_index(done: int, total: int) -> None:
        message = f"Indexed {done} of {total} files"
        await once.add(f"index/{done}", EventType.PROGRESS, message, done=done, total=total)

    await once.add(
        "search", EventType.TOOL_INVOKED, message, queries=lookup.queries, why=lookup.why
    )

    async def search() -> Gathered:
        return await services.gatherer.gather(
            job, lookup.queries, links=lookup.links, on_index=on_index, on_wait=waiter.tell
        )

    given = await asyncio.to_thread(given_urls, services.store, step)
    found = await search_patiently(
        services, step, waiter, search, has_queries=bool(lookup.queries), given=given
    )
    return found, waiter.waits


async def tell_sources(
    services: Services, job: Job, agent_id: str | None, gathered: Gathered, **more: Any
) -> None:
    count = len(gathered.documents) or len(more.get("reading", ()))
    await EventLog(services.store, job.key, agent_id).add(
        "read",
        EventType.TOOL_OBSERVATION,
        f"Read {count} sources",
        sources=[d.source.model_dump(include={"url", "title"}) for d in gathered.documents],
        skipped=[skipped.model_dump() for skipped in gathered.skipped],
        **more,
    )


def with_held(store: Store, step: ObserveStep, found: list[Document]) -> list[Document]:
    """Add to the documents found those that the run holds already, and may still use."""
    # A search may find a given source again, perhaps under another address or with a newer text.
    given = given_documents(store, step)
    works = {url_key(document.source.url) for document in given}
    found = [*given, *(d for d in found if not works or url_key(d.source.url) not in works)]
    fresh = {document.source.url for document in found}
    held = store.evidence.documents(step.job.key, [url for url in step.held if url not in fresh])
    kept = (held[url] for url in dict.fromkeys(step.held) if url in held)
    return [*found, *(old for old in kept if admits(old.source, step.job.scope))]


def rank_and_store(
    services: Services, step: ObserveStep, documents: list[Document], *, in_depth: bool = False
) -> tuple[list[Passage], list[Caveat]]:
    """Store the documents with their relevance. Returns their best passages, and caveats."""
    evidence, settings = services.store.evidence, services.settings
    queries = step.queries or step.subtask.search_queries
    reranker = Reranker(settings)
    ranked = rank(
        step.model_copy(update={"queries": queries}), documents, reranker, in_depth=in_depth
    )
    rated = [d.with_source(relevance=ranked.relevance.get(d.source.url, 0)) for d in documents]
    evidence.add(step.job.key, rated)
    # A card is a further text of its source, so it must be added after the source's own.
    Papers(services.store, step.job.key).keep_cards(ranked.passages)
    # The embedder is used only on passages for a chat model, so it can't warn without one.
    shown = ranked.passages[:MAX_PASSAGES] if settings.llm_model else []
    warnings = reranker.warnings + embedder_warnings(shown, settings)
    return ranked.passages, [Caveat(text=warning) for warning in warnings]


def retracted_among(passages: Sequence[Passage]) -> list[str]:
    """Return the best passage of each retracted paper."""
    return list({p.source.url: p.id for p in passages[::-1] if p.source.retracted}.values())


def caveats_of(gathered: Gathered, shown: Sequence[Passage]) -> list[Caveat]:
    sources = {passage.source.url: passage.source for passage in shown}.values()
    return [
        *(Caveat(text=warning) for warning in gathered.warnings),
        *gathered.caveats,
        *(partly_read(source) for source in sources if source.unread),
    ]


def _described(shown: Sequence[Passage], documents: Sequence[Document]) -> list[dict[str, Any]]:
    """Say which parts of which sources are being read."""
    ids, by_url = {p.id for p in shown}, {d.source.url: d for d in documents}
    parts: dict[str, list[Passage]] = {}
    for passage in shown:
        parts.setdefault(passage.source.url, []).append(passage)
    return [
        {
            "url": url,
            "title": passages[0].source.title,
            "sections": list(dict.fromkeys(p.section[-1] for p in passages if p.section))[
                :_SECTIONS_TOLD
            ],
            "whole": url in by_url and ids.issuperset(contents_of(by_url[url]).ids),
        }
        for url, passages in parts.items()
    ]

"""The `observe` step, which searches, reads and stores the sources, and ranks their passages."""

import asyncio

from temporalio import activity

from activities.runtime.context import EventLog, heartbeating
from activities.runtime.services import Activities
from footnoted.evidence.local_models import Reranker, embedder_warnings
from footnoted.evidence.ranking import rank
from footnoted.evidence.scope import admits
from footnoted.evidence.unread import partly_read
from footnoted.models.caveat import Caveat
from footnoted.models.event import EventType
from footnoted.models.evidence import Document, Passage
from footnoted.models.steps import Observation, ObserveStep


class Searching(Activities):
    @activity.defn(name="observe")
    async def observe(self, step: ObserveStep) -> Observation:
        searching = "Searching: " + "; ".join(step.queries)
        log = EventLog(self._store, step.job.key, step.subtask.id)
        # Crashes can use up every attempt, and the same search is then run as a new activity.
        # Giving a `subject` keeps that activity from logging these events again.
        once = EventLog(self._store, step.job.key, step.subtask.id, subject=searching)

        async def on_index(done: int, total: int) -> None:
            message = f"Indexed {done} of {total} files"
            await once.add(f"index/{done}", EventType.PROGRESS, message, done=done, total=total)

        async with heartbeating():
            await once.add("search", EventType.TOOL_INVOKED, searching, queries=step.queries)
            gathered = await self._services.gatherer.gather(
                step.job, step.queries, on_index=on_index
            )
            passages, caveats = await asyncio.to_thread(
                self._rank_and_store, step, gathered.documents
            )
            await log.add(
                "read",
                EventType.TOOL_OBSERVATION,
                f"Read {len(gathered.documents)} sources",
                sources=[d.source.model_dump(include={"url", "title"}) for d in gathered.documents],
                skipped=[skipped.model_dump() for skipped in gathered.skipped],
            )
        return Observation(
            passage_ids=[passage.id for passage in passages if not passage.source.retracted],
            retracted=list(
                {p.source.url: p.id for p in passages[::-1] if p.source.retracted}.values()
            ),
            answered=gathered.answered,
            skipped=gathered.skipped,
            caveats=[
                *(Caveat(text=warning) for warning in gathered.warnings),
                *gathered.caveats,
                *caveats,
            ],
            files=gathered.files,
        )

    def _rank_and_store(
        self, step: ObserveStep, found: list[Document]
    ) -> tuple[list[Passage], list[Caveat]]:
        """Store the documents with their relevance. Returns their best passages, and caveats."""
        held = self._store.evidence.documents(step.job.key, step.held)
        held = {url: old for url, old in held.items() if admits(old.source, step.job.scope)}
        documents = list((held | {document.source.url: document for document in found}).values())
        queries = step.queries or step.subtask.search_queries
        reranker = Reranker(self._settings)
        ranked = rank(step.model_copy(update={"queries": queries}), documents, reranker)
        rated = [
            document.model_copy(update={"source": document.source.model_copy(update=relevance)})
            for document in documents
            for relevance in [{"relevance": ranked.relevance.get(document.source.url, 0)}]
        ]
        # A card is a further text of its source, so it must be added after the source's own.
        cards = [Document(source=p.source, text=p.text) for p in ranked.passages if p.is_card]
        self._store.evidence.add(step.job.key, [*rated, *cards])
        # The embedder is used only on passages for a chat model, so it can't warn without one.
        shown = ranked.passages if self._settings.llm_model else []
        warnings = reranker.warnings + embedder_warnings(shown, self._settings)
        sources = {passage.source.url: passage.source for passage in ranked.passages}.values()
        partly = [partly_read(source) for source in sources if source.unread]
        return ranked.passages, [*(Caveat(text=warning) for warning in warnings), *partly]

"""A follow-up that names the report that it is asked from."""

import json
import uuid
from datetime import date

import pytest
from temporalio.client import WorkflowFailureError

from footnoted import ResearchClient
from footnoted.errors import Conflict, NotFound, UsageError
from footnoted.jobs.follow_ups import resolve_following
from footnoted.models.evidence import Document, Source
from footnoted.models.request import ResearchRequest
from tests.support.research import TIDAL, body_of

ORRIN, BRANNOCK = "Who runs the Orrin Sound array?", "How long was the calm at Brannock Bank?"
CAPACITY = "What is its capacity?"


@pytest.fixture
async def client(keyless_worker):
    async with ResearchClient.connect(owner=uuid.uuid4().hex) as client:
        yield client


async def ask(client, question, **options):
    run = await client.submit(question, strategy="quick", **options)
    await run.result()
    return run


def state_of(client, run):
    return client.backend.store.runs.state(run.job.key)


async def job_after(client, old, question="And why?", **options):
    return resolve_following(
        client.backend.store,
        ResearchRequest(query=question, follows=old.id, **options),
        client.backend.settings,
        id="next",
        key="next.a",
        owner=client.owner,
        profile=(await client.profile.get()).model_dump(),
    )


async def test_a_follow_up_builds_on_the_report_that_it_was_asked_from(client):
    a = await ask(client, ORRIN, session="energy")
    b = await ask(client, BRANNOCK, session="energy")
    of_a = await ask(client, CAPACITY, follows=a.id)
    later = await ask(client, "When did it begin supplying the grid?", follows=of_a.id)

    text = body_of(await of_a.result())
    assert "18 megawatts" in text
    assert "896" not in text
    assert (of_a.job.follows, of_a.job.session_id) == (a.job.key, "energy")
    assert [one.question for one in state_of(client, later).memory.earlier] == [ORRIN, CAPACITY]
    assert "March 2021" in body_of(await later.result())
    assert [run.job.id for run in await client.dependents(a.id)] == [b.id, of_a.id, later.id]
    assert await client.dependents(b.id) == []
    with pytest.raises(UsageError, match="in its session, energy"):
        await client.submit(CAPACITY, follows=a.id, session="other")


async def test_a_chain_needs_no_session_and_leaves_out_what_was_deleted(client):
    a = await ask(client, ORRIN)
    b = await ask(client, BRANNOCK, follows=a.id)
    c = await ask(client, CAPACITY, follows=b.id)
    await client.delete(b.id)
    d = await ask(client, TIDAL, follows=c.id)

    assert [one.question for one in state_of(client, d).memory.earlier] == [ORRIN, CAPACITY]
    assert [run.job.id for run in await client.dependents(a.id)] == [c.id, d.id]


async def test_only_the_owners_finished_run_can_be_followed(client):
    held = await client.submit(TIDAL, review_plan=True)
    with pytest.raises(Conflict, match="no finished report"):
        await client.submit(CAPACITY, follows=held.id)
    with pytest.raises(NotFound, match="no run"):
        await client.for_owner("another").submit(CAPACITY, follows=held.id)
    with pytest.raises(UsageError, match="with follows"):
        await client.submit(CAPACITY, selection="Orrin Sound")
    assert await client.count() == 1
    await held.cancel()


async def test_todays_profile_applies_and_the_rest_carries_over(client, tmp_path):
    (tmp_path / "bid.md").write_text("In our own bid, tidal power costs 150 euros a megawatt-hour.")
    await client.profile.update(
        {
            "style": "academic",
            "preferred_domains": ["127.0.0.1"],
            "excluded_domains": ["once.example"],
        }
    )
    places = {"docs": [str(tmp_path)], "search": ["searxng", "docs"], "since": date(2001, 1, 1)}
    first = await ask(client, TIDAL, language="de", excluded_domains=["own.example"], **places)
    assert any(c.url.startswith("http") for c in (await first.result()).metadata.citations)
    await client.profile.update(
        {"style": "brief", "language": "fr", "excluded_domains": ["127.0.0.1"]}
    )
    second = await ask(client, "Why did its cost fall?", follows=first.id)

    job, reused = second.job, state_of(client, second).memory.urls
    assert (job.style, job.language) == ("brief", "de")
    assert job.scope.excluded_domains == ["127.0.0.1", "own.example"]
    assert job.scope.model_dump(include=set(places)) == places
    assert reused
    cited = [citation.url for citation in (await second.result()).metadata.citations]
    assert {url.split(":")[0] for url in [*reused, *cited]} == {"file"}

    elsewhere = await ask(client, "Why did its cost fall?", follows=first.id, search="searxng")
    assert (elsewhere.job.scope.docs, state_of(client, elsewhere).memory.urls) == ([], [])


async def test_a_file_that_was_given_stays_usable_though_nothing_cited_it(client):
    first = await ask(client, TIDAL)
    source = Source(url="file:///given/bid.md", title="The Kestrel bid", form="file")
    given = Document(source=source, text="The Kestrel bid promises 40 megawatts by 2030.")
    client.backend.store.evidence.add(first.job.key, [given])
    second = await ask(client, "What does the Kestrel bid promise?", follows=first.id)

    assert "40 megawatts" in body_of(await second.result())


async def test_the_language_is_kept_unless_the_reader_plainly_changes_it(client):
    chinese, chosen = (
        await ask(client, "潮汐发电的成本是多少？"),
        await ask(client, TIDAL, language="zh"),
    )
    for old, question, options, language in (
        (chinese, "LCOE?", {}, "zh"),
        (chinese, "Orrin Sound array", {}, "zh"),
        (chinese, "What is its capacity?", {}, "en"),
        (chinese, "Quel est le coût de la centrale ?", {}, "fr"),
        (chinese, "为什么？", {"language": "French"}, "fr"),
        (chosen, "What is its capacity?", {}, "zh"),
    ):
        assert (await job_after(client, old, question, **options)).language == language, question


async def test_a_selection_is_followed_up_from_the_terminal_and_from_temporal(
    keyless_worker, cli, temporal_client
):
    async with ResearchClient.connect() as client:
        first = await ask(client, "Compare tidal power and offshore wind")
    passage = "The longest calm at Brannock Bank lasted nine days. [2]"
    options = ["--strategy=quick", "--json", "--follows", first.id, "--selection", passage]
    done = cli("ask", CAPACITY, *options)
    assert done.returncode == 0, done.stderr
    assert "896 megawatts" in json.loads(done.stdout)["result"].split("[1]")[0]

    async def from_temporal(**given):
        return await temporal_client.execute_workflow(
            "ResearchWorkflow",
            {"query": CAPACITY, "research_strategy": "quick", **given},
            id=uuid.uuid4().hex,
            task_queue=keyless_worker.task_queue,
        )

    report = await from_temporal(follows=first.id, selection="Orrin Sound")
    assert "18 megawatts" in report["result"]
    assert "896" not in report["result"]
    with pytest.raises(WorkflowFailureError) as failed:
        await from_temporal(follows="nothing")
    assert "follows: there is no run" in failed.value.cause.message

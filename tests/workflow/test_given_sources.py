"""Sources that a person gives are read, whatever else the run does."""

import uuid
from urllib.parse import parse_qs, urlsplit

import pytest

from footnoted import ResearchClient
from footnoted.store import Store
from tests.support.research import angle, body_of, plan_of, research, step_is

SUMMARISE = "Read this page and summarise it in at most 150 words: {}"
SEALS = "no collision between a seal and a turbine"
MEMO = """# Quarry memo

The Brindlewick quarry employs 412 masons. The quarry was bought by Ottoline Farrow in 2019.

Dredging the quarry's canal will cost 73 million crowns. The masons have asked for a new crane.
"""


@pytest.fixture
def memo(tmp_path):
    (path := tmp_path / "Board memo.md").write_text(MEMO, encoding="utf-8")
    return path


def searches(world):
    paths = (urlsplit(entry["path"]) for entry in world.stats()["log"])
    return [parse_qs(path.query)["q"][0] for path in paths if path.path == "/search"]


def shown_to_researchers(world):
    return "\n".join(request.prompt for request in world.requests if step_is("orient")(request))


@pytest.mark.parametrize("strategy", ["quick", "standard"])
async def test_a_page_in_the_question_is_summarised_with_no_model(keyless_worker, world, strategy):
    url = world.page_url("tidal-wildlife")
    report = await research(SUMMARISE.format(url), strategy=strategy)

    assert SEALS in report.result
    assert [citation.url for citation in report.metadata.citations] == [url]
    assert searches(world) == report.metadata.queries == []
    assert report.metadata.outcome == "complete"


async def test_the_planner_and_a_researcher_see_each_source(worker, world, memo):
    url = world.page_url("tidal-wildlife")
    world.reply(plan_of(angle("Wind", f"offshore wind {url} {memo}")), when=step_is("plan"))
    report = await research(f"请总结{url}的内容", sources=[memo], strategy="standard")

    [plan] = filter(step_is("plan"), world.requests)
    assert SEALS in plan.prompt
    assert "412 masons" in plan.prompt
    assert "salmon is still unknown" in shown_to_researchers(world)
    assert "a new crane" in shown_to_researchers(world)
    assert searches(world)[0] == report.metadata.queries[0] == "offshore wind"
    assert report.metadata.language == "zh"


async def test_a_quick_researcher_can_read_on_in_a_long_source(worker, world, tmp_path):
    parts = (
        f"## Chapter {n}\n\n" + f"Ledger {n} lists the granite that was cut that year. " * 40
        for n in range(30)
    )
    (path := tmp_path / "long.md").write_text("\n\n".join(parts) + "\n\nThe vault holds nine keys.")
    world.reply({"notes": [], "read": ["s1.30"]}, when=step_is("orient"), times=1)
    report = await research("Summarise this file", sources=[path])

    first, second, *_ = (r.prompt for r in world.requests if step_is("orient")(r))
    assert "<contents" in first
    assert "nine keys" not in first
    assert "nine keys" in second
    assert any("long.md is too long" in warning for warning in report.metadata.warnings)


async def test_plan_review_reads_the_source_and_searches_nothing(worker, world, memo):
    async with ResearchClient.connect() as client:
        run = await client.submit(
            "What does tidal power cost?", strategy="quick", sources=[memo], review_plan=True
        )
        async for event in run.events():
            if event.type == "RESEARCH_PLAN_READY":
                break
        await run.give_feedback("Add wind")
        assert searches(world) == []
        assert ["412 masons" in request.prompt for request in world.requests] == [True, True]
        memo.write_text("Something else.")
        await run.approve()
        await run.result()

    assert "a new crane" in shown_to_researchers(world)


async def test_a_given_page_beats_the_scope_and_a_dead_one_is_named(keyless_worker, world, docs):
    (docs / "tidal-wildlife.md").unlink()
    url, dead = world.page_url("tidal-wildlife"), world.page_url("gone")
    report = await research(
        "Do tidal turbines harm a seal?",
        sources=[dead, url],
        docs=[docs],
        excluded_domains=["127.0.0.1"],
        only_domains=["example.org"],
    )

    assert SEALS in report.result
    assert "could not be read" in body_of(report).split(SEALS)[0]
    assert f"Skipped {dead}: HTTP 404" in " ".join(report.metadata.warnings)
    assert searches(world) == []


async def test_the_guard_on_private_addresses_holds(worker_with, world):
    worker_with(world.search_env | {"FOOTNOTED_ALLOW_PRIVATE_URLS": "false"})
    report = await research(SUMMARISE.format(world.page_url("tidal-wildlife")))

    assert "a private address" in report.result
    assert world.stats()["log"] == []


async def test_a_given_file_is_reported_on_when_every_search_is_down(keyless_worker, world, memo):
    world.faults(down="search")
    report = await research("How many masons does Brindlewick employ?", sources=[memo])

    assert "412 masons" in report.result
    assert any("Searches failed" in warning for warning in report.metadata.warnings)


async def test_given_and_found_sources_are_both_noted_when_the_model_is_down(worker, world, memo):
    world.faults(down="chat")
    memo.write_text("Tidal power will cost our quarry 73 million crowns.")
    report = await research("What does tidal power cost?", sources=[memo])

    assert "178 euros" in report.result
    assert "73 million" in report.result


async def test_a_files_text_is_not_searched_for_and_it_can_be_the_file(keyless_worker, world, memo):
    options = {"session": uuid.uuid4().hex}
    asked = "Describe how masons are employed"
    first = await research(asked, sources=[memo], strategy="standard", **options)
    second = await research("Summarise it", **options)
    third = await research("What does the file say about the cost?", **options)

    assert "412 masons" in first.result
    assert "Ottoline Farrow" in second.result
    assert "73 million crowns" in third.result
    assert searches(world)
    assert [q for q in searches(world) if "Brindlewick" in q or "quarry" in q] == []


async def test_a_changed_file_is_read_anew(worker_with, world, memo):
    worker_with(world.search_env | {"FOOTNOTED_CACHE_SECONDS": "600"})
    options = {"question": "Summarise this file", "sources": [memo]}
    first = await research(**options, session=(session := uuid.uuid4().hex))
    same = await research(**options)
    memo.write_text(MEMO.replace("412", "977"), encoding="utf-8")
    changed, follow_up = await research(**options), await research(**options, session=session)

    assert same.metadata.cached_from == first.task_id
    for report in (changed, follow_up):
        assert "977 masons" in report.result
        assert "412" not in report.result


async def test_a_report_that_lacks_a_given_page_is_not_cached(worker_with, world, memo):
    worker_with(world.search_env | {"FOOTNOTED_CACHE_SECONDS": "600"})
    options = {"question": "Summarise these", "sources": [memo, world.page_url("gone")]}
    await research(**options)

    assert (await research(**options)).metadata.cached_from is None


async def test_an_upload_is_read(keyless_worker, world):
    with Store.open(keyless_worker.settings) as store:
        upload = store.uploads.add("local", "memo.md", MEMO.encode(), keyless_worker.settings)
    session = uuid.uuid4().hex
    first = await research("请总结这份文件", sources=[upload.id], session=session)
    second = await research("Who bought the quarry, says the file?", session=session)

    assert "412 masons" in first.result
    assert "Ottoline Farrow" in second.result

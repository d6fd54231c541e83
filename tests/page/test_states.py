"""Steering a run, and what the page says when things go wrong."""

import re

import pytest
from playwright.async_api import expect

from tests.support.browser import assert_usable
from tests.support.gateway import finished, held, submit
from tests.support.research import step_is

pytestmark = pytest.mark.full


def press(page, name):
    return page.get_by_role("button", name=name, exact=True).last.press("Enter")


async def test_pause_resume_cancel_and_delete_by_keyboard(page, gateway, api, world):
    world.options(search_latency=30)
    task = submit(api, "Is tidal power steady?")
    await page.goto(f"{gateway.url}/runs/{task}")
    await press(page, "Pause")
    await expect(page.locator(".step")).to_have_text("Paused")
    await expect(page.get_by_role("button", name="Resume")).to_be_focused()
    await press(page, "Resume")
    await expect(page.locator(".step")).to_have_text("Searching and reading")
    await press(page, "Cancel")
    await expect(page.get_by_role("button", name="Go back")).to_be_focused()
    await press(page, "Cancel the run")
    await expect(page.locator(".step")).to_have_text("Cancelled")
    await press(page, "Delete")
    await expect(page.get_by_role("dialog")).to_contain_text("can’t be undone")
    await press(page, "Delete")
    await expect(page.locator("#question")).to_be_focused()
    await page.goto(f"{gateway.url}/runs/{task}/read")
    await expect(page.get_by_role("heading")).to_have_text("There is no such run")


async def test_a_lost_gateway_is_waited_for_and_no_event_is_missed(page, own_gateway, api):
    task = held(api)
    with own_gateway() as first:
        await page.goto(f"{first.url}/runs/{task}")
        await expect(page.get_by_role("button", name="Approve")).to_be_visible()
    await expect(page.locator("#connection")).to_contain_text("does not answer")
    api.post(f"/tasks/{task}/review", json={"action": "approve"})
    finished(api, task)
    with own_gateway(first.url.rpartition(":")[2]):
        await expect(page.locator("article.report")).to_be_visible()
        await expect(page.locator("#connection")).to_be_empty()


async def test_with_no_worker_the_page_says_so(page, own_gateway):
    with own_gateway(FOOTNOTED_TASK_QUEUE="nobody") as gateway, gateway.api() as api:
        await page.goto(f"{gateway.url}/runs/{(task := submit(api))}")
        await expect(page.locator(".notice")).to_contain_text("No worker is alive")
        await page.get_by_role("link", name="Ask").click()
        await expect(page.locator(".notice")).to_contain_text("A question will wait")
        api.delete(f"/tasks/{task}")


async def test_no_evidence_is_told_and_the_question_can_be_asked_again(page, gateway, api, world):
    world.faults(empty_search=True)
    finished(api, submit(api, "Do unicorns migrate?"))
    await page.goto(gateway.url)
    await page.get_by_role("searchbox").fill("unicorns")
    await expect(page).to_have_url(re.compile(r"\?q=unicorns$"))
    await page.reload()
    await expect(page.locator(".runs li")).to_contain_text(["No evidence"])
    await expect(page.locator(".runs li")).to_have_count(1)
    await page.get_by_role("link", name="Do unicorns migrate?").click()
    await expect(page.locator(".notice")).to_contain_text("No evidence was found")
    await assert_usable(page)
    await press(page, "Ask it again")
    await expect(page.locator("#question")).to_have_value("Do unicorns migrate?")


async def test_a_degraded_report_says_so_and_leads_to_the_cause(page, gateway, api, world):
    world.reply(status=503, when=step_is("write"), times=None)
    report = finished(api, submit(api))
    await page.goto(f"{gateway.url}/runs/{report['task_id']}")
    await expect(page.locator(".notice")).to_contain_text("weaker means")
    await page.get_by_role("link", name="See what happened").click()
    await expect(page.locator(".remarks").first).to_contain_text(report["metadata"]["warnings"][0])


async def test_a_run_that_ends_with_no_report_gives_the_cause(page, gateway, api):
    task = submit(api, review_plan=True, review_timeout=1)
    await page.goto(f"{gateway.url}/runs/{task}/read")
    await expect(page.locator(".notice")).to_contain_text(finished(api, task)["error"])
    await expect(page.get_by_role("button", name="Approve")).to_be_hidden()


async def test_a_follow_up_keeps_the_conversation(page, gateway, api, world):
    first = finished(api, submit(api))
    await page.goto(f"{gateway.url}/runs/{first['task_id']}")
    await page.get_by_label("Ask a follow-up").fill("And offshore wind?")
    async with page.expect_request(lambda request: request.method == "POST") as sent:
        await page.keyboard.press("Enter")
    assert (await sent.value).post_data_json["follows"] == first["task_id"]
    await expect(page.locator(".thread li")).to_have_text([first["query"], "And offshore wind?"])
    (planning,) = filter(step_is("plan", "And offshore wind"), world.requests)
    assert first["query"] in planning.prompt


async def test_an_audit_is_listed_and_read_like_any_run(page, gateway, world, cli, tmp_path):
    claim = "The Brannock Bank offshore wind farm has 94 turbines"
    (tmp_path / "theirs.md").write_text(f"{claim} ([a]({world.page_url('wind-overview')})).")
    cli("audit", tmp_path / "theirs.md", env={"FOOTNOTED_LLM_MODEL": ""})
    await page.goto(gateway.url)
    await expect(page.locator(".runs .facts").first).to_contain_text("Audit")
    await page.locator(".runs a").first.click()
    await page.get_by_role("button", name=claim).click()
    await expect(page.get_by_role("dialog").locator("mark")).to_contain_text(["64 turbines"])
    await expect(page.get_by_text("can’t be followed up")).to_be_visible()


async def test_a_key_is_asked_for_and_the_profile_is_its_owners(page, keyed):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    with keyed.api("anns-secret") as api:
        task = finished(api, submit(api))["task_id"]
    await page.goto(f"{keyed.url}/runs/{task}/watch")
    await page.get_by_label("API key").fill("wrong")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("alert")).to_have_text("That key is not valid.")
    await assert_usable(page)
    await page.get_by_label("API key").fill("anns-secret")
    await page.keyboard.press("Enter")
    await expect(page.locator(".tree .done").first).to_be_visible()

    await page.get_by_role("link", name="Profile").click()
    await page.get_by_label("Excluded domains").fill("not/a..domain\n@")
    await press(page, "Save")
    await expect(page.locator("form .problem")).to_contain_text("is not a domain")
    await page.get_by_label("Excluded domains").fill("https://www.Example.org/a")
    await page.get_by_label("Style").select_option("brief")
    await press(page, "Save")
    await expect(page.get_by_label("Excluded domains")).to_have_value("example.org")
    await assert_usable(page)
    await press(page, "Clear the history")
    await page.get_by_role("dialog").get_by_role("button", name="Clear").click()
    await expect(page.locator(".runs li")).to_have_count(0)
    await press(page, "中文")
    await page.reload()
    await expect(page.get_by_label("文风")).to_have_value("brief")
    await expect(page.get_by_text("没有提问记录")).to_be_visible()
    await press(page, "清除密钥")
    await expect(page.get_by_label("API 密钥")).to_be_focused()
    assert any("/stream" in address for address in addresses)
    assert not any("secret" in address for address in addresses)


async def test_a_wait_and_a_pause_are_shown_and_the_run_can_be_finished(page, gateway, api, world):
    world.faults(down="search", after=2)
    task = submit(api, research_strategy="standard", max_concurrent_agents=1)
    await page.goto(f"{gateway.url}/runs/{task}")
    await expect(page.locator(".notice")).to_contain_text("Waiting for the search", timeout=60_000)
    await expect(page.locator(".notice")).to_contain_text("A fault has paused", timeout=60_000)
    await page.set_viewport_size({"width": 360, "height": 700})
    await assert_usable(page)
    await press(page, "Finish with what it has")
    await expect(page.locator("article.report")).to_contain_text("ended early", timeout=60_000)


async def test_a_run_with_a_slash_in_its_id_opens_and_shows_its_waits(
    page, gateway, api, world, worker, temporal_client
):
    world.reply(status=429, headers={"Retry-After": "1"})
    asked = {"query": "Is tidal power a child's play?", "research_strategy": "quick"}
    await temporal_client.execute_workflow(
        "ResearchWorkflow", asked, id="p2/research", task_queue=worker.task_queue
    )
    await page.goto(gateway.url)
    await page.get_by_role("link", name=asked["query"]).click()
    await page.reload()
    await expect(page.locator("article.report")).to_be_visible()
    await page.get_by_role("link", name="Understand").click()
    await expect(page.locator(".waterfall .troubled")).to_contain_text("waited 1")

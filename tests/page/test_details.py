"""Small things that the page must get right: forms, lists, dates, Back and downloads."""

import re
from datetime import datetime
from email.message import EmailMessage
from urllib.parse import quote
from zoneinfo import ZoneInfo

import pytest
from playwright.async_api import expect

from footnoted.models.report import Status
from footnoted.settings import Settings
from footnoted.store import Store
from tests.support.browser import PHONE, button
from tests.support.gateway import finished, held, submit
from tests.support.reading import start
from tests.support.research import step_is

pytestmark = pytest.mark.full


@pytest.fixture
def two_sources(gateway_with, tmp_path_factory):
    folder = tmp_path_factory.getbasetemp() / "shared-documents"
    folder.mkdir(exist_ok=True)
    (folder / "tides.md").write_text("Tidal power is steady.")
    return gateway_with(requests_per_minute="0", docs=str(folder), search="searxng,docs")


async def test_with_no_place_to_search_nothing_starts(page, two_sources):
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    await page.goto(two_sources.url)
    await page.locator("#question").fill("Is tidal power steady?")
    await page.get_by_text("More options").click()
    for box in await page.get_by_role("group", name="Search in").get_by_role("checkbox").all():
        await box.uncheck()
    await button(page, "Research").click()
    await expect(page.get_by_role("alert")).to_contain_text("Tick at least one")
    await expect(page.locator(".uses")).not_to_contain_text("SearXNG")
    assert posts == []
    await page.get_by_label("SearXNG").check()
    await button(page, "Research").click()
    await expect(page).to_have_url(re.compile("/runs/"))
    assert [post.post_data_json["search"] for post in posts] == [["searxng"]]


async def test_asking_again_sends_the_same_options(page, two_sources):
    async def sent():
        async with page.expect_request(lambda request: request.method == "POST") as request:
            await button(page, "Research").click()
        await expect(button(page, "Approve")).to_be_visible()
        with two_sources.api() as api:
            api.post(f"/tasks/{page.url.split('/')[-2]}/cancel")
        return (await request.value).post_data_json

    await page.goto(two_sources.url)
    await page.locator("#question").fill("Is tidal power steady?")
    await page.get_by_role("radio", name="Quick").check()
    await page.get_by_text("More options").click()
    await page.get_by_label("Let me review the plan first").check()
    await page.get_by_label("Check the claims").check()
    await page.get_by_label("local documents").uncheck()
    await page.get_by_label("Report’s language").select_option("en")
    await page.get_by_label("Excluded domains").fill("a.example, b.example")
    await page.get_by_label("Published since").fill("2020-01-02")
    await page.get_by_label("Limit of rounds").fill("2")
    first = await sent()
    await button(page, "Ask it again").click()
    await expect(page.locator("#question")).to_have_value("Is tidal power steady?")
    assert await sent() == first | {"use_cache": False}


async def test_the_cancel_dialog_goes_when_its_run_ends(page, gateway, api):
    task = held(api)
    await page.goto(f"{gateway.url}/runs/{task}")
    await button(page, "Cancel").click()
    await expect(page.get_by_role("dialog")).to_contain_text("Cancel this run?")
    api.post(f"/tasks/{task}/review", json={"action": "approve"})
    await expect(page.locator("article.report")).to_be_visible()
    assert await page.get_by_text("Cancel this run?").count() == 0


async def test_earlier_runs_are_each_shown_once_though_a_run_was_added(page, gateway):
    with Store.open(Settings()) as store:

        def add_run(number):
            start(store, f"listed-{number}", f"Listed question {number}")
            store.runs.end(f"listed-{number}", Status.CANCELLED, "Cancelled.")

        for number in range(23):
            add_run(number)
        await page.goto(f"{gateway.url}/?q=Listed")
        await expect(page.locator(".runs li")).to_have_count(20)
        add_run(23)
    await button(page, "Show earlier runs").click()
    await expect(button(page, "Show earlier runs")).to_be_hidden()
    shown = await page.locator(".runs a").all_text_contents()
    assert shown == [f"Listed question {number}" for number in reversed(range(24))]
    await expect(page.get_by_role("link", name="Listed question 2", exact=True)).to_be_focused()


async def test_a_pause_by_a_fault_is_told_from_one_by_hand(page, gateway, api, world):
    by_hand = held(api, query="Halted by hand?")
    api.post(f"/tasks/{by_hand}/pause")
    world.reply(status=401, when=step_is("plan"))
    by_fault = submit(api, "Halted by a key?")
    await page.goto(f"{gateway.url}/runs/{by_fault}")
    await expect(page.locator(".notice")).to_contain_text("refused the key")
    assert await page.locator(".step").text_content() == "Paused by a fault"
    await page.goto(f"{gateway.url}/?q=Halted")
    await expect(page.locator(".runs b")).to_have_text(["Paused by a fault", "Paused"])
    for task in (by_hand, by_fault):
        api.post(f"/tasks/{task}/cancel")


async def test_a_wrong_key_leaves_remember_it_ticked(page, keyed):
    await page.goto(keyed.url)
    await page.get_by_label("Remember it").check()
    await page.get_by_label("API key").fill("wrong")
    await button(page, "Continue").click()
    await expect(page.get_by_role("alert")).to_have_text("That key is not valid.")
    assert await page.get_by_label("Remember it").is_checked()


async def test_a_refused_field_is_named_as_the_page_names_it(page, gateway):
    await page.goto(gateway.url)
    await page.locator("#question").fill("x" * 10_001)
    await button(page, "Research").click()
    await expect(page.get_by_role("alert")).not_to_be_empty()
    said = await page.get_by_role("alert").text_content()
    assert said == "“Question” is too long. It may have 10,000 characters."


async def test_dates_are_the_readers_own(browser, gateway, api):
    report = finished(api, submit(api, "When is tidal power steady?"))
    ended = datetime.fromisoformat(report["updated_at"])
    # At any hour, one of these two is on another day than UTC.
    zone = "Pacific/Kiritimati" if ended.hour >= 11 else "Etc/GMT+12"
    there = ended.astimezone(ZoneInfo(zone))
    page = await browser.new_page(timezone_id=zone, locale="en-US")
    await page.goto(f"{gateway.url}/runs/{report['task_id']}")
    day = f"{there:%b} {there.day}, {there.year}"
    assert await page.locator(".report .facts > span").first.text_content() == day
    await page.goto(f"{gateway.url}/?q=When")
    await expect(page.locator(".runs .facts").first).to_contain_text(day)


async def test_back_closes_the_evidence_and_then_leaves_the_report(page, gateway, api):
    finished(api, submit(api, "How dear is tidal power?", enable_verification=True))
    await page.set_viewport_size(PHONE)
    await page.goto(gateway.url)
    await page.get_by_role("link", name="How dear is tidal power?").click()
    claims, evidence = page.locator(".claim > [role=button]"), page.get_by_role("dialog")
    await claims.first.press("Enter")
    await claims.last.press("Enter")
    await page.evaluate("document.querySelector('.report').id = 'drawn-once'")
    await page.go_back()
    assert page.url.endswith("/read")
    await expect(evidence).to_be_hidden()
    await expect(page.locator("#drawn-once")).to_be_visible()
    await expect(claims.last).to_be_in_viewport()
    await page.go_forward()
    await evidence.locator("[data-close]").click()
    await expect(page).to_have_url(re.compile("/read$"))
    await page.go_back()  # Closing by hand has left no step behind.
    await expect(page.locator("#question")).to_be_visible()


async def test_a_download_has_the_name_that_the_gateway_gives(page, gateway, api):
    async def downloaded():
        await page.get_by_text("Export", exact=True).click()
        async with page.expect_download() as download:
            await page.get_by_role("button", name=".md").click()
        return (await download.value).suggested_filename

    task = finished(api, submit(api))["task_id"]
    await page.goto(f"{gateway.url}/runs/{task}")
    told = EmailMessage()
    told["Content-Disposition"] = api.get(f"/tasks/{task}/export").headers["Content-Disposition"]
    assert await downloaded() == told.get_filename()

    name = f"attachment; filename=\"report.md\"; filename*=UTF-8''{quote('潮汐 100%.md')}"
    headers = {"Content-Disposition": name}
    await page.route("**/export?*", lambda route: route.fulfill(body="#", headers=headers))
    assert await downloaded() == "潮汐 100%.md"

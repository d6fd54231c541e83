"""Watches and diffs on the page, over a folder whose files change."""

import re

import pytest
from playwright.async_api import expect

from tests.support.browser import PHONE, assert_usable, button, posted
from tests.support.gateway import finished, submit
from tests.support.research import TIDAL

pytestmark = pytest.mark.full

MARKUP = "<img src=x onerror=alert(document.domain)>"
COST = "Tidal stream power costs {} euros per megawatt hour in Scotland, says " + MARKUP + " today."
RANCE = "The tidal power barrage at La Rance cost 620 million francs to build."
FUNDY = "In the Bay of Fundy, tidal power will cost 530 dollars per megawatt hour."


def price(folder, euros):
    (folder / "cost.md").write_text(f"# Prices\n\n{COST.format(euros)}\n")


def change_sources(folder):
    price(folder, 150)
    (folder / "fundy.md").write_text(f"# Canada\n\n{FUNDY}\n")
    (folder / "rance.md").unlink()


@pytest.fixture
def gateway(own_gateway, tmp_path):
    price(tmp_path, 178)
    (tmp_path / "rance.md").write_text(f"# Barrages\n\n{RANCE}\n")
    variables = {"FOOTNOTED_SEARCH": "docs", "FOOTNOTED_REQUESTS_PER_MINUTE": "0"}
    with own_gateway(FOOTNOTED_DOCS=str(tmp_path), **variables) as running, running.api() as api:
        yield running
        for watch in api.get("/watches").json()["watches"]:
            api.delete(f"/watches/{watch['id']}")


async def assert_refused(control, words):
    """The error stands under its field, which has the focus."""
    slot = control.locator("xpath=ancestor::*[@class='slot']")
    await expect(slot.get_by_role("alert")).to_contain_text(words)
    await expect(control).to_be_focused()
    await expect(control).to_have_accessible_description(re.compile(words))


async def test_a_watch_from_its_form_to_its_removal(page, gateway, world, tmp_path):
    asked = f"{TIDAL} {MARKUP}"
    await page.goto(gateway.url)
    await page.get_by_role("link", name="Watches").click()
    await expect(page.locator(".lede")).to_contain_text("no watches yet")
    question, webhook = page.get_by_label("Question"), page.get_by_label("Webhook")
    every, add = page.get_by_label("Check every: number"), button(page, "Add the watch")
    await question.fill(" ")
    await add.click()
    await assert_refused(question, "be empty")
    await question.fill(asked)
    await page.get_by_role("radio", name="Quick").check()
    await every.fill("400")
    await add.click()
    await assert_refused(every, "366")
    await every.fill("2")
    await webhook.fill("nonsense")
    await add.click()
    await assert_refused(webhook, "address")
    await assert_usable(page)
    await webhook.clear()
    await page.reload()
    sent = await posted(page, add.click(), "/watches")
    assert sent == {"query": asked, "research_strategy": "quick", "every": "2d"}

    notice = page.locator(".watched .notice")
    await expect(notice).to_contain_text("wrote the report")
    await expect(page.locator("h1")).to_have_text(asked)
    change_sources(tmp_path)
    await button(page, "Check now").click()
    await expect(notice).to_contain_text("under way")
    await expect(page.locator(".changes")).to_contain_text("150")
    await expect(button(page, "Check now")).to_be_focused()
    await assert_usable(page)

    await page.get_by_role("link", name="Watches").click()
    await expect(page.locator(".watches > li")).to_contain_text("Every 2 days")
    await assert_usable(page)
    await page.get_by_role("link", name=re.compile("^Changed")).click()
    await expect(page.locator(".headline")).to_contain_text("1 source vanished")
    await expect(page.locator(".was blockquote")).to_have_text(COST.format(178))
    await expect(page.locator(".now blockquote")).to_have_text(COST.format(150))
    await expect(page.locator(".diff .question")).to_have_text(asked)
    await expect(page.locator("body :is(img, script, .follow, .fold)")).to_have_count(0)

    await page.get_by_role("link", name="Its watch").click()
    await button(page, "Pause").click()
    await expect(page.locator(".watches")).to_contain_text("Paused")
    price(tmp_path, 99)
    world.reply(status=402, body={"error": {"message": "Pay up now"}}, times=None)
    await button(page, "Check now").click()
    await expect(notice).to_contain_text("Pay up now")
    await button(page, "Resume").click()
    await expect(page.locator(".watches")).to_contain_text("Active")
    await button(page, "Remove").click()
    address = page.url
    await button(page.get_by_role("dialog"), "Remove").click()
    await expect(page.locator(".lede")).to_contain_text("no watches yet")
    await page.goto(address)
    await expect(page.locator("h1")).to_have_text("There is no such watch")


async def test_two_reports_are_compared_and_one_is_kept_up_to_date(page, gateway, api, tmp_path):
    asked = "What does tidal power cost today?"
    old = finished(api, submit(api, asked, use_cache=False))["task_id"]
    change_sources(tmp_path)
    new = finished(api, submit(api, asked, use_cache=False))["task_id"]
    finished(api, submit(api, "What did tidal power cost in Canada?"))
    await page.goto(f"{gateway.url}/runs/{old}")
    await page.get_by_text("Compare with…").click()
    sent = await posted(page, button(page, "Compare").click(), "/diffs")
    assert sent == {"old": old, "new": new}

    was, now = page.locator(".was"), page.locator(".now")
    await expect(was.locator(".value")).to_contain_text("178")
    await expect(now.locator(".value")).to_contain_text("150")
    assert (await was.bounding_box())["y"] == (await now.bounding_box())["y"]
    await was.get_by_role("link").press("Enter")
    await button(page, "Show more of the source").click()
    await expect(page.get_by_text("the whole of the stored source")).to_be_visible()
    await expect(page.locator(".evidence mark")).to_have_text(COST.format(178))
    await button(page, "Next claim").click()
    await expect(page.locator(".evidence mark")).to_have_text(COST.format(150))
    await assert_usable(page)
    await page.keyboard.press("Escape")
    await expect(now.get_by_role("link")).to_be_focused()

    api.delete(f"/tasks/{old}")
    await page.set_viewport_size(PHONE)
    await page.emulate_media(color_scheme="dark")
    await button(page, "中文").click()
    await expect(page.locator(".headline")).to_contain_text("1 项有变")
    await expect(page.locator(".diff > header")).to_contain_text("已删除")
    assert (await was.bounding_box())["x"] == (await now.bounding_box())["x"]
    await assert_usable(page)

    await page.get_by_role("link", name="较晚一次").click()
    await page.get_by_text("持续更新").click()
    await page.get_by_label("检查间隔：单位").select_option("w")
    sent = await posted(page, button(page, "开始追踪").click(), "/watches")
    assert sent == {"from_run": new, "every": "1w"}
    await expect(page.locator(".watched .notice")).to_contain_text("没有发现变化")
    await assert_usable(page)
    await page.get_by_role("link", name="阅读当前报告").click()
    await page.get_by_text("持续更新").click()
    await expect(page.get_by_role("link", name="已有一个追踪")).to_be_visible()

"""Real Chromium for tests marked `full`. Import the fixtures in a folder's `conftest.py`."""

import shutil
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import async_playwright, expect

DESKTOP, PHONE = {"width": 1280, "height": 860}, {"width": 390, "height": 800}
PATIENCE = 60_000  # milliseconds; a step may wait for a whole run


@pytest.fixture
async def browser():
    """The Chromium on PATH, or else the one from `playwright install chromium`."""
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    async with async_playwright() as playwright:
        launched = await playwright.chromium.launch(executable_path=next(found, None))
        yield launched
        await launched.close()


@pytest.fixture
async def page(browser):
    """The test fails on a script error, an alert, a breach of the CSP or a request to elsewhere."""
    context = await browser.new_context(viewport=DESKTOP)
    context.set_default_timeout(PATIENCE)
    opened, faults = await context.new_page(), []

    async def refuse(route):
        faults.append(f"requested {route.request.url}")
        await route.abort()

    async def dismiss(dialog):
        faults.append(f"a dialog said {dialog.message}")
        await dialog.dismiss()

    await context.route(lambda url: urlsplit(url).hostname not in (None, "127.0.0.1"), refuse)
    opened.on("dialog", dismiss)
    opened.on("pageerror", lambda error: faults.append(str(error)))
    opened.on("console", lambda m: "Content Security Policy" in m.text and faults.append(m.text))
    yield opened
    await context.close()
    assert not faults


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def posted(page, action, path="/tasks"):
    """The body of the request to that path which the action makes."""
    async with page.expect_request(lambda r: r.method == "POST" and r.url.endswith(path)) as sent:
        await action
    return (await sent.value).post_data_json


async def expect_topics(page, names):
    """The plan under review has these sub-tasks, in this order."""
    boxes = page.locator(".proposed textarea")
    await expect(boxes).to_have_count(len(names))
    for place, name in enumerate(names):
        await expect(boxes.nth(place)).to_have_value(name)


async def serious_violations(page):
    """What axe-core rates serious or critical, as (rule, the first element at fault)."""
    options = {"resultTypes": ["violations"], "preload": False}  # a preload would breach the CSP
    found = (await Axe().run(page, options=options)).response["violations"]
    serious = (fault for fault in found if fault["impact"] in ("serious", "critical"))
    return [(fault["id"], fault["nodes"][0]["html"]) for fault in serious]


async def assert_usable(page):
    """Nothing serious for axe-core, and nothing wider than the screen."""
    assert await serious_violations(page) == []
    assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")

"""The live view of a run, drawn from events that the test stores."""

import pytest
from playwright.async_api import expect

from footnoted.settings import Settings
from footnoted.store import Store
from tests.support.browser import assert_usable
from tests.support.reading import OUTLINING, RESEARCHING, add, start

pytestmark = pytest.mark.full


def written(section, heading, text):
    payload = {"section": section, "heading": heading, "attempt": 1, "offset": 0}
    return "LLM_PARTIAL", None, payload, text


async def test_what_is_read_and_why_and_then_the_draft_in_the_outlines_order(page, own_gateway):
    with own_gateway() as gateway, Store.open(Settings()) as store:
        start(store, "run")
        add(store, "run", RESEARCHING)
        await page.goto(f"{gateway.url}/runs/run")
        latest = page.locator(".tree > li > .turn").first
        await expect(latest).to_contain_text("The limit depends on the tier.<b>Prices</b>")
        await expect(latest).to_contain_text("the whole of it")
        await page.get_by_text("What was read, and why").first.click()
        await expect(page.locator(".turns > li").first).to_contain_text("guide Expiry · Limits")
        await assert_usable(page)
        draft = [
            written("advice", "Advice", "Buy 210 TB [@=35*6].\n\n```sh\na\n\n**b**\n```\n\nNow."),
            written("tiers", "Tiers", "There are two."),
            written("answer", "Backups", "Use cold [@=2*"),
        ]
        add(store, "run", [*OUTLINING, *draft])
        await expect(page.locator(".draft h3")).to_have_text(["Backups", "Tiers", "Advice"])
        await expect(page.locator(".draft p")).to_have_text(
            ["Use cold", "There are two.", "Buy 210 TB.", "Now."]
        )
        await expect(page.locator(".draft pre")).to_have_text("a\n\n**b**")
        await expect(latest).to_be_hidden()

"""From a report: a follow-up, a follow-up about a passage, and writing it again."""

import os
import re

import pytest
from playwright.async_api import expect

from tests.support.browser import PHONE, assert_usable, button, posted
from tests.support.gateway import finished, running_gateway, submit
from tests.support.research import step_is

pytestmark = pytest.mark.full

ORRIN, BRANNOCK = "Who runs the Orrin Sound array?", "How long was the calm at Brannock Bank?"
SELECT = "element => getSelection().selectAllChildren(element)"


@pytest.fixture
def address(gateway, api):
    return f"{gateway.url}/runs/{finished(api, submit(api, enable_verification=True))['task_id']}"


async def follow_up(page, question):
    await page.get_by_label("Ask a follow-up").fill(question)
    body = await posted(page, page.keyboard.press("Enter"))
    await expect(page.locator(".thread b")).to_have_text(question)
    return body


async def test_a_follow_up_builds_on_the_report_that_it_was_asked_from(page, keyless_worker):
    with running_gateway(os.environ) as gateway, gateway.api() as api:
        await page.goto(f"{gateway.url}/runs/{finished(api, submit(api, ORRIN))['task_id']}")
        await follow_up(page, BRANNOCK)
        await page.locator(".thread").get_by_role("link", name=ORRIN).click()
        await expect(page.locator(".thread b")).to_have_text(ORRIN)
        await follow_up(page, "What is its capacity?")
        await expect(page.locator(".prose")).to_contain_text("18 megawatts")
        await expect(page.locator(".prose")).not_to_contain_text("896")
        await page.get_by_role("link", name="Follows up on an earlier report").click()
        await expect(page.locator(".thread b")).to_have_text(ORRIN)


async def test_a_follow_up_has_todays_profile_and_its_reports_language(page, gateway, api):
    try:
        api.patch("/profile", json={"preferred_domains": ["127.0.0.1"], "style": "academic"})
        first = finished(api, submit(api, language="zh"))
        assert first["metadata"]["citations"]
        await page.goto(f"{gateway.url}/runs/{first['task_id']}")
        api.patch("/profile", json={"excluded_domains": ["127.0.0.1"], "style": "brief"})
        await follow_up(page, "Why did its cost fall?")
        await expect(page.locator("article.report")).to_have_attribute("lang", "zh")
        await expect(page.locator(".report .sources li")).to_have_count(0)
        await expect(button(page, "Rewrite")).to_have_count(0)  # It has no evidence to write from.
        assert "style" not in api.get(f"/tasks/{page.url.split('/')[-2]}/request").json()
    finally:
        api.patch(
            "/profile", json=dict.fromkeys(["style", "excluded_domains", "preferred_domains"])
        )


async def test_a_passage_is_selected_with_the_mouse_and_asked_about(page, address, world):
    await page.goto(address)
    claim, offer = page.locator(".prose .claim").first, button(page, "Ask about this")
    words = await claim.get_by_role("button").text_content()
    lines = await claim.evaluate("claim => [...claim.getClientRects()].map(r => r.toJSON())")
    await page.mouse.move(lines[0]["left"] + 1, lines[0]["top"] + 8)
    await page.mouse.down()
    await page.mouse.move(lines[-1]["right"] - 1, lines[-1]["top"] + 8, steps=4)
    await page.mouse.up()
    await expect(offer).to_be_in_viewport()
    await expect(page.get_by_role("dialog")).to_be_hidden()
    await offer.click()
    await expect(page.get_by_label("Ask a follow-up")).to_be_focused()
    await page.reload()
    await expect(page.locator(".follow .passage")).to_contain_text(words)
    await assert_usable(page)
    passage = (await follow_up(page, "Why is that?"))["selection"]
    assert passage.rstrip(".") == words.rstrip(".")
    assert passage in next(filter(step_is("plan", "Why is that"), world.requests)).prompt
    await expect(page.locator(".report header .passage")).to_have_text(passage)
    await page.get_by_role("link", name="Watch", exact=True).click()
    await expect(page.locator(".asked + .origin .passage")).to_have_text(passage)


async def test_the_keyboard_reaches_the_offer_and_a_click_still_opens_a_claim(page, address):
    await page.goto(address)
    claim, passage = page.locator(".claim > [role=button]").first, page.locator(".follow .passage")
    await page.locator(".prose").evaluate(SELECT)
    await expect(page.locator(".offer")).to_be_visible()
    await page.keyboard.press("Tab")
    await page.keyboard.press("Enter")
    await expect(passage).to_contain_text(await claim.text_content())
    assert not re.search(r"\[\d|\u2060", await passage.text_content())
    await button(page, "Remove the passage").press("Enter")
    await expect(passage).to_have_count(0)

    await claim.evaluate(SELECT)
    await claim.click(position={"x": 20, "y": 8})
    await page.get_by_role("dialog").get_by_role("button", name="Ask about this").press("Enter")
    await expect(page.get_by_role("dialog")).to_be_hidden()
    await expect(passage).to_contain_text(await claim.text_content())
    await expect(page.get_by_label("Ask a follow-up")).to_be_focused()
    await button(page, "Remove the passage").click()
    assert "selection" not in await follow_up(page, "And offshore wind?")


async def test_a_long_passage_is_tapped_on_a_phone_and_cut_to_the_limit(browser, address):
    page = await browser.new_page(viewport=PHONE, has_touch=True, is_mobile=True, locale="en")
    await page.goto(address)
    await page.locator(".prose").evaluate("prose => prose.append('𠮷潮 '.repeat(900))")
    await page.locator(".prose").evaluate(SELECT)
    await expect(page.locator(".offer")).to_be_in_viewport()
    await page.locator(".offer").tap()
    await expect(page.locator(".follow")).to_contain_text("the first 2,000 characters")
    await expect(page.get_by_label("Ask a follow-up")).to_be_in_viewport()
    assert len((await follow_up(page, "Why is that?"))["selection"]) == 2000


async def test_a_rewrite_sends_only_what_changed_and_names_its_origin(page, gateway, api, world):
    brief = {"instructions": "For engineers.", "words": 500, "sections": ["Cost", "Risks"]}
    first = finished(api, submit(api, "What is the price of tidal power?", **brief))["task_id"]
    await page.goto(f"{gateway.url}/runs/{first}")
    await button(page, "Rewrite").click()
    await expect(page.get_by_label("Instructions")).to_be_focused()
    await expect(page.get_by_label("Instructions")).to_have_value("For engineers.")
    await expect(page.get_by_label("Required sections")).to_have_value("Cost\nRisks")
    await button(page, "Rewrite it").click()
    await expect(page.locator(".rewrite .problem")).to_contain_text("Change the instructions")
    await assert_usable(page)
    await page.get_by_label("Instructions").fill("Shorter, for my board.")
    sent = await posted(page, button(page, "Rewrite it").click(), "/fork")
    assert sent == {"instructions": "Shorter, for my board."}
    await expect(page.locator(".report .origin")).to_have_text(f"Rewritten from {first}")

    await button(page, "Rewrite").click()
    await expect(page.get_by_label("Instructions")).to_have_value("Shorter, for my board.")
    await page.get_by_label("Required sections").fill("Price")
    await page.get_by_label("Length, in words").fill("150")
    sent = await posted(page, button(page, "Rewrite it").click(), "/fork")
    assert sent == {"sections": ["Price"], "words": 150}
    await expect(page.locator(".prose h2").first).to_have_text("Price")
    await page.goto(f"{gateway.url}/?q=price")
    await page.locator(".runs .facts").get_by_role("link", name=first).click()
    await expect(page.locator(".report > footer")).to_contain_text(first)


async def test_one_click_halves_a_report(page, gateway, api):
    report = finished(api, submit(api, research_strategy="standard"))
    await page.goto(f"{gateway.url}/runs/{report['task_id']}")
    await page.get_by_text("Rewrite this report").click()
    sent = await posted(page, page.get_by_role("button", name="Shorter").click(), "/fork")
    assert sent == {"words": pytest.approx(report["metadata"]["words"] / 2, abs=5)}
    await expect(page.locator(".report .origin")).to_contain_text("Rewritten from")
    await page.get_by_role("link", name="Watch", exact=True).click()
    await expect(page.locator(".draft p").first).to_be_visible()

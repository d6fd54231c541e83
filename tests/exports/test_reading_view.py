"""The exported HTML file, in Chromium."""

import pypdfium2
import pytest
from playwright.async_api import expect

from footnoted.render.export import export
from tests.support.browser import DESKTOP, PHONE, assert_usable, serious_violations
from tests.support.reports import chinese, english, every_kind, hostile, long_sections

pytestmark = pytest.mark.full


@pytest.fixture
def read(page, tmp_path):
    async def open_export(report):
        file = tmp_path / "report.html"
        file.write_bytes(export(report, "html").content)
        await page.goto(file.as_uri())
        return page.get_by_role("dialog")

    return open_export


async def test_the_keyboard_alone_leads_from_a_claim_to_its_quote(page, read):
    panel = await read(english())
    await page.keyboard.press("Tab")
    await page.keyboard.press("Enter")
    await expect(panel.locator("mark")).to_contain_text(["178 euros", "214 euros"])
    for fact in ("We examined four years", "high credibility (0.90)", "2025-02-11", "page 7"):
        await expect(panel).to_contain_text(fact)
    link = panel.get_by_role("link").first
    await expect(link).to_have_attribute("href", "https://journal.example/tidal-costs.pdf#page=7")
    assert await serious_violations(page) == []
    for key in ("Tab", "Tab", "Enter"):  # to the next claim
        await page.keyboard.press(key)
    await expect(panel.locator("mark")).to_contain_text(["62 euros"])
    await page.keyboard.press("Escape")
    await expect(panel).to_be_hidden()
    await expect(page.get_by_role("button", name="Offshore wind cost")).to_be_focused()


async def test_chinese_on_a_dark_phone(page, read):
    await page.set_viewport_size(PHONE)
    await page.emulate_media(color_scheme="dark")
    panel = await read(chinese())
    assert await page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert await serious_violations(page) == []
    await page.get_by_text("0.33").click()
    await expect(panel).to_contain_text("未找到能支持这条论断的原文")
    await page.get_by_role("button", name="上一条论断").click()
    await expect(panel.locator("mark")).to_be_in_viewport()
    await expect(panel).to_contain_text("第 12 页")
    assert await serious_violations(page) == []


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
async def test_a_long_report_with_every_kind_of_sentence(page, read, screen):
    await page.set_viewport_size(screen)
    panel = await read(every_kind(*long_sections()))
    await assert_usable(page)
    advice = page.locator(".prose [data-kind=judgement]").first
    await expect(advice).to_have_css("text-decoration-line", "none")
    await page.get_by_label("Show the kinds of sentence").check()
    await expect(advice).to_have_css("text-decoration-line", "underline")
    await page.get_by_role("button", name="That costs").click()
    await expect(panel).to_contain_text("210 × 4 + 30 = 870 euros")
    await assert_usable(page)
    await page.keyboard.press("Escape")
    await page.get_by_role("cell", name="17").click(position={"x": 3, "y": 3})
    await expect(panel.locator(".sentence")).to_have_text("Warm — Euros per TB: 17")
    await page.keyboard.press("Escape")
    await page.get_by_role("link", name="From warm").click()
    await expect(page.get_by_role("heading", name="From warm")).to_be_focused()
    await expect(page.get_by_role("heading", name="From warm")).to_be_in_viewport()


async def test_a_number_in_an_unchecked_report_opens_the_closest_words(page, read):
    panel = await read(english(checked=False))
    await page.get_by_role("link", name="[1]").nth(1).click()
    await expect(panel.locator("mark")).to_contain_text("fall to 110 euros")
    await expect(panel).to_contain_text("Not checked")
    assert await serious_violations(page) == []


async def test_markup_shows_as_text_and_the_policy_stops_other_script(browser, page, read):
    panel = await read(hostile())
    await page.locator(".claim").first.click()
    await expect(panel.locator("mark").first).to_contain_text("<script>alert(1)</script>")
    assert (await page.title()).startswith("<script>")
    tampered = await browser.new_page()
    extra = "<script>document.title = 'ran'</script></body>"
    await tampered.set_content(export(english(), "html").content.decode().replace("</body>", extra))
    assert await tampered.title() == "The price of tidal power"


async def test_print_keeps_flags_and_addresses_and_drops_controls(page, read):
    await read(english())
    await page.locator(".claim").first.click()
    pages = pypdfium2.PdfDocument(await page.pdf())
    printed = " ".join(sheet.get_textpage().get_text_range() for sheet in pages)
    assert "contradicted by the sources" in printed
    assert "https://blog.example/real-cost" in printed
    assert "We examined" not in printed
    assert "Select any claim" not in printed


async def test_on_a_phone_the_answer_and_then_its_working_are_in_view(page, read):
    await page.set_viewport_size({**PHONE, "height": 640})
    question = "Tell me how we should back up. " * 40 + "Be brief."
    panel = await read(every_kind().model_copy(update={"query": question}))
    await expect(page.get_by_role("button", name="Use the cold tier")).to_be_in_viewport()
    pages = pypdfium2.PdfDocument(await page.pdf())
    assert "brief" in pages[0].get_textpage().get_text_range()
    await page.get_by_role("button", name="That costs").click()
    await expect(panel.locator(".verdict")).to_be_in_viewport(ratio=1)
    await expect(panel.locator(".working p")).to_be_in_viewport(ratio=1)
    await page.keyboard.press("Escape")
    await page.get_by_text("The question", exact=True).click()
    await expect(page.get_by_text(question)).to_be_visible()
    await assert_usable(page)

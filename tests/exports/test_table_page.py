"""A table's HTML in a real browser."""

from pathlib import Path

import pytest
from playwright.async_api import expect

from footnoted.render.export import export
from tests.support.browser import PHONE, assert_usable, button
from tests.support.sample_tables import Maker, companies

pytestmark = pytest.mark.full
ALDER, CEDAR, BIRCH = "Alder Marine", "Cedar Power", "白桦潮汐"


@pytest.fixture
def address():
    make, file = Maker(), Path("table.html").absolute()
    file.write_bytes(export(make.report(companies(make)), "html").content)
    return file.as_uri()


async def test_a_heading_sorts_by_value_with_empty_cells_last(page, address):
    await page.goto(address)
    names = page.locator(".grid tbody th")
    for heading, order in [
        ("Revenue", [BIRCH, ALDER, CEDAR]),  # As text, $1,200 million would come first.
        ("Revenue", [ALDER, BIRCH, CEDAR]),
        ("Revenue", [ALDER, CEDAR, BIRCH]),
        ("Founded", [ALDER, BIRCH, CEDAR]),
        ("Founded", [BIRCH, ALDER, CEDAR]),
    ]:
        await button(page, heading).click()
        await expect(names).to_have_text(order)
    await page.evaluate("""() => {
        document.querySelector("[data-row='2']").cells[4].dataset.text = "2020-01-01";
        const news = new Event("rowschange", {bubbles: true});
        document.querySelector(".grid table").dispatchEvent(news);
    }""")
    await expect(names).to_have_text([CEDAR, BIRCH, ALDER])


@pytest.mark.parametrize("scheme", ["light", "dark"])
async def test_a_cell_opens_its_evidence(page, address, scheme):
    await page.emulate_media(color_scheme=scheme)
    await page.goto(address)
    card = page.locator(".evidence .card")
    await button(page, "-4.5%").press("Enter")
    await expect(card).to_contain_text("-54 / 1200 × 100 = -4.5%")
    await expect(card.locator("mark").first).to_have_text("The operating loss was $54 million.")
    await expect(card.locator("a").first).to_have_attribute(
        "href", "https://example.org/alder.pdf#page=13"
    )
    await assert_usable(page)
    await page.locator("[data-row='3'] td").nth(1).click(position={"x": 3, "y": 3})
    await expect(card).to_contain_text("The report gives no profit.")
    await page.keyboard.press("Escape")
    await page.set_viewport_size(PHONE)
    await assert_usable(page)


async def test_with_no_script_a_cell_still_has_its_quote(browser, address):
    page = await browser.new_page(java_script_enabled=False)
    await page.goto(address)
    tip = await button(page, "$1,200 million").get_attribute("title")
    assert tip == "supported · “Revenue was $1,200 million.”"
    await page.locator(".grid .cites a").first.click()
    assert page.url.endswith("#source-1")

"""What a run is likely to cost, beside the presets and at the head of a run."""

import pytest
from playwright.async_api import expect

from tests.support.browser import PHONE, assert_usable
from tests.support.gateway import finished, held

pytestmark = pytest.mark.full


@pytest.mark.parametrize(
    ("language", "beside", "head", "limit", "table"),
    [
        (
            *("en", "Est. 120K to 620K tokens", "Estimate: 120,000 to 200,000 tokens"),
            *("The limit of 200,000 tokens may cut", "Estimate for 1 row: "),
        ),
        (
            *("zh", "预估 12万 至 62万 个词元", "预估：120,000 至 200,000 个词元"),
            *("上限为 200,000 个词元", "1 行的预估："),
        ),
    ],
)
async def test_estimates_are_shown(page, gateway, api, language, beside, head, limit, table):
    await page.add_init_script(f"localStorage.language = '{language}'")
    await page.set_viewport_size(PHONE)
    await page.goto(gateway.url)
    await expect(page.locator(".presets label:has([value=deep])")).to_contain_text(beside)
    await assert_usable(page)

    task = held(api, research_strategy="deep", max_tokens=200_000)
    await page.goto(f"{gateway.url}/runs/{task}/watch")
    for words in (head, limit):
        await expect(page.locator(".status")).to_contain_text(words)
    await assert_usable(page)
    api.delete(f"/tasks/{task}")

    asked = {"topic": "Power stations", "rows": ["Orrin Sound"], "columns": ["Capacity"]}
    task = finished(api, api.post("/tables", json=asked).json()["task_id"])["task_id"]
    await page.goto(f"{gateway.url}/runs/{task}")
    await expect(page.locator(".status")).to_contain_text(table)

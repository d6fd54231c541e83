"""From a question to an export, in Chromium, through a real gateway and worker."""

import re

import docx
import pytest
from playwright.async_api import expect

from tests.support.browser import DESKTOP, PHONE, assert_usable, expect_topics
from tests.support.research import angle, plan_of, step_is

pytestmark = pytest.mark.full

ENGLISH = {
    "locale": "en-GB",
    "screen": DESKTOP,
    "scheme": "light",
    "question": "What does tidal power cost?",
    "angles": ["tidal power cost", "offshore wind cost"],
    "feedback": "Compare it with offshore wind.",
    "options": "More options",
    "review": "Let me review the plan first",
    "change": "What should change?",
    "amend": "Amend the plan",
    "approve": "Approve",
    "fault": "A fault has paused the run",
    "resume": "Resume",
    "more": "Show more of the source",
    "whole": "This is the whole of the stored source.",
    "export": "Export",
    "understand": "Understand",
    "overall": "Overall",
    "temporal": "Open in Temporal",
}
CHINESE = {
    "locale": "zh-CN",
    "screen": PHONE,
    "scheme": "dark",
    "question": "潮汐发电的成本是多少？",
    "angles": ["潮汐发电的成本", "海上风电的成本"],
    "feedback": "请与海上风电比较。",
    "options": "更多选项",
    "review": "先让我审阅计划",
    "change": "需要改动什么？",
    "amend": "修改计划",
    "approve": "批准",
    "fault": "调研因故障而暂停",
    "resume": "继续",
    "more": "展开更多原文",
    "whole": "以上是所保存的全部原文。",
    "export": "导出",
    "understand": "解析",
    "overall": "总分",
    "temporal": "在 Temporal 中打开",
}


async def ask(page, words):
    await page.get_by_role("textbox").first.fill(words["question"])
    await page.get_by_text(words["options"]).click()
    await page.get_by_label(words["review"]).check()
    await page.reload()
    await expect(page.locator("#question")).to_have_value(words["question"])
    await expect(page.get_by_label(words["review"])).to_be_checked()
    await expect(page.locator(".uses")).to_contain_text(re.compile("SearXNG.*mock"))
    await assert_usable(page)
    await page.locator("#question").press("Enter")


async def review(page, words):
    await expect_topics(page, words["angles"][:1])
    await page.get_by_label(words["change"]).fill(words["feedback"])
    await page.reload()
    await expect(page.get_by_label(words["change"])).to_have_value(words["feedback"])
    await page.get_by_role("button", name=words["amend"]).click()
    await expect_topics(page, words["angles"])
    await expect(page.get_by_label(words["change"])).to_be_empty()
    await assert_usable(page)
    await page.get_by_role("button", name=words["approve"]).click()


async def watch(page, words):
    await expect(page.get_by_text(words["fault"])).to_be_visible()
    await expect(page.locator(".draft p").first).to_be_visible()
    before = await page.locator(".tree").text_content()
    await page.reload()
    await expect(page.locator(".tree")).to_have_text(before)
    await expect(page.locator(".draft p").first).to_be_visible()
    await expect(page.locator(".tree .done h3")).to_have_text(words["angles"])
    await page.locator(".tree .log summary").first.click()
    await expect(page.locator(".turns a").first).to_have_attribute("href", re.compile("/page/"))
    await assert_usable(page)
    await page.get_by_role("button", name=words["resume"]).click()


async def read(page, words):
    await page.locator(".claim.supported > [role=button]").first.press("Enter")
    mark = page.get_by_role("dialog").locator("mark").first
    quote = await mark.text_content()
    await page.reload()
    await expect(mark).to_have_text(quote)
    await page.get_by_role("button", name=words["more"]).first.click()
    await expect(page.get_by_role("dialog")).to_contain_text(words["whole"])
    await expect(mark).to_have_text(quote)
    await expect(mark).to_be_in_viewport()
    await assert_usable(page)
    await page.keyboard.press("Escape")
    await expect(page.locator(".claim.supported > [role=button]").first).to_be_focused()


async def export(page, words, format):
    await page.get_by_text(words["export"], exact=True).click()
    async with page.expect_download() as download:
        await page.get_by_role("button", name=f".{format}").click()
    file = await download.value
    assert file.suggested_filename.endswith(f".{format}")
    return await file.path()


async def understand(page, words):
    await page.get_by_role("link", name=words["understand"]).click()
    await expect(page.get_by_role("heading", level=1)).to_be_focused()
    await expect(page.locator(".scores tbody tr")).to_have_count(7)
    await expect(page.locator(".scores tbody tr").last).to_contain_text(words["overall"])
    # Researchers start side by side, so either may be listed first.
    await expect(page.locator(".waterfall .workflow")).to_contain_text([words["angles"][0]])
    await expect(page.locator(".waterfall .troubled")).to_contain_text(["401"])
    address = f"http://127.0.0.1:1/ui/namespaces/default/workflows/{page.url.split('/')[-2]}"
    await expect(page.get_by_role("link", name=words["temporal"])).to_have_attribute(
        "href", address
    )
    await assert_usable(page)


@pytest.mark.parametrize("words", [ENGLISH, CHINESE], ids=["english", "chinese"])
async def test_from_a_question_to_an_export(page, gateway, world, words):
    first, second = map(angle, words["angles"])
    world.reply(plan_of(first, query_type="simple"), when=step_is("plan"))
    world.reply(
        plan_of(first, second, query_type="simple"), when=step_is("plan", words["feedback"])
    )
    world.reply(when=step_is("review"), status=401)  # holds the run still, with its draft written
    await page.add_init_script(
        f"Object.defineProperty(navigator, 'languages', {{value: ['{words['locale']}']}})"
    )
    await page.set_viewport_size(words["screen"])
    await page.emulate_media(color_scheme=words["scheme"])
    await page.goto(gateway.url)
    await ask(page, words)
    await review(page, words)
    await watch(page, words)
    await read(page, words)
    title = await page.get_by_role("heading", level=1).text_content()
    assert title in (await export(page, words, "md")).read_text("utf-8")
    assert docx.Document(await export(page, words, "docx")).paragraphs[0].text == title
    await understand(page, words)

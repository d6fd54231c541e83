"""What goes wrong is told in Chinese on the Chinese page. The English is folded away."""

import re
from pathlib import PurePosixPath

import pytest
from playwright.async_api import expect

from footnoted.settings import Settings
from footnoted.store import Store
from tests.support.browser import PHONE, assert_usable
from tests.support.gateway import finished, held, submit
from tests.support.reading import add, plan, start
from tests.support.research import step_is

pytestmark = pytest.mark.full

ENGLISH = re.compile(r"[A-Za-z]+ [a-z]+")


@pytest.fixture(autouse=True)
async def in_chinese(page):
    await page.add_init_script("localStorage.language = 'zh'")
    await page.set_viewport_size(PHONE)


async def assert_chinese(place, words):
    await expect(place).to_contain_text(words, use_inner_text=True)
    assert not ENGLISH.search(await place.inner_text())


async def test_refused_input(page, gateway):
    problem, question = page.get_by_role("alert"), page.locator("#question")
    await page.goto(gateway.url)
    await question.press("Enter")
    assert await question.evaluate("box => box.validationMessage") == "请填写此项。"
    await question.fill("问" * 10_001)
    await question.press("Enter")
    await assert_chinese(problem, "“问题”太长，最多 10,000 个字符。")
    await question.fill("潮汐发电稳定吗？")
    await page.get_by_text("更多选项").click()
    await page.get_by_label("费用上限").fill("1")
    await question.press("Enter")
    await assert_chinese(problem, "模型 mock 的价格未知")


async def test_an_error_with_no_wording_gets_that_of_its_kind(page, gateway, api):
    task = held(api)
    refusal = {"error": "A reason <b>from</b> a later release.", "code": "not_yet_worded"}
    await page.route("**/review", lambda route: route.fulfill(status=409, json=refusal))
    await page.goto(f"{gateway.url}/runs/{task}")
    await page.get_by_role("button", name="批准").click()
    problem = page.locator(".review .problem")
    await assert_chinese(problem, "当前的状态不允许")
    await problem.get_by_text("技术细节").click()
    await expect(problem.get_by_text(refusal["error"])).to_be_visible()
    await assert_usable(page)
    api.post(f"/tasks/{task}/cancel")


async def test_a_rate_limit_and_then_a_researchers_pause(page, gateway, api, world):
    world.reply(status=429, headers={"Retry-After": "1"}, when=step_is("plan"))
    world.reply(status=402, body={"error": {"message": "Pay up now"}}, when=step_is("orient"))
    task = submit(api)
    await page.goto(f"{gateway.url}/runs/{task}")
    notice = page.locator(".notice")
    await assert_chinese(notice, "账户余额不足")
    await notice.get_by_text("技术细节").click()
    await expect(notice).to_contain_text("Pay up now", use_inner_text=True)
    await assert_usable(page)
    events = api.get(f"/tasks/{task}/events").json()["events"]
    api.post(f"/tasks/{task}/cancel")

    # The wait is over too soon to be looked at, so its event is shown again in a run at rest.
    [wait] = [event for event in events if event["type"] == "WARNING"]
    with Store.open(Settings()) as store:
        start(store, "throttled")
        add(store, "throttled", [("WARNING", None, wait["payload"], wait["message"])])
        await page.goto(f"{gateway.url}/runs/throttled")
        await assert_chinese(notice, "服务商限制了调用频率，1.0 秒后重试")
    api.delete("/tasks/throttled")


async def test_a_search_that_is_down_is_waited_for_and_fails_the_run(page, gateway, api, world):
    world.faults(down="search")
    task = submit(api, "海浪发电稳定吗？", on_fault="finish")
    await page.goto(f"{gateway.url}/runs/{task}")
    await assert_chinese(page.locator(".notice"), "正在等待搜索服务恢复，最多再等")
    await assert_chinese(page.locator(".notice.bad"), "搜索服务都无法使用")


async def test_a_plan_that_nobody_approved(page, gateway, api):
    task = submit(api, review_plan=True, review_timeout=0.1)
    await page.goto(f"{gateway.url}/runs/{task}")
    await assert_chinese(page.locator(".notice.bad"), "批准计划")


async def test_warnings_and_steps_of_a_degraded_report(page, gateway, api, world):
    world.reply(status=503, when=step_is("write"), times=None)
    task = finished(api, submit(api, "潮汐发电的成本是多少？"))["task_id"]
    await page.goto(f"{gateway.url}/runs/{task}/understand")
    await assert_chinese(page.locator(".remarks").first, "模型持续不可用")
    await assert_chinese(page.locator(".waterfall .troubled").first, "失败")
    await assert_usable(page)


async def test_files_and_warnings_in_the_progress_view(page, gateway, api):
    url = PurePosixPath("/资料/年度 报告.pdf").as_uri()
    met = {
        "sources": [{"url": "https://zh.example/潮汐%E8%83%BD%", "title": ""}],
        "skipped": [{"url": url, "reason": "the PDF needs a password"}],
    }
    happenings = [
        ("DELEGATION", None, plan()),
        ("TOOL_OBSERVATION", "t1", met),
        ("WARNING", None, {"cached_from": "other"}, "Answered from the cache."),
        ("PROGRESS", None, {}, "Read 1 of 2 links"),
    ]
    with Store.open(Settings()) as store:
        start(store, "files")
        add(store, "files", happenings)
    await page.goto(f"{gateway.url}/runs/files")
    await page.get_by_text("跳过 1 个").click()
    await assert_chinese(page.locator(".skipped"), "/资料/年度 报告.pdf")
    await expect(page.locator(".tree a")).to_have_text("https://zh.example/潮汐能%")
    await assert_chinese(page.locator(".remarks"), "缓存")
    api.delete("/tasks/files")

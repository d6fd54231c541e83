"""The ask form's brief, sources, files and presets, and the profile's part in them."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from tests.support.browser import PHONE, assert_usable, button, posted
from tests.support.gateway import held
from tests.support.research import TIDAL, step_is

pytestmark = pytest.mark.full

COSTS = "The Orwick barrage makes tidal power at a cost of 412 crowns a megawatt-hour."
DRAGGED = """([name, text]) => {
  const dragged = new DataTransfer();
  dragged.items.add(new File([text], name));
  return dragged;
}"""


def file(name, content=COSTS):
    data = content if isinstance(content, bytes) else content.encode()
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


async def choose(page, *files):
    async with page.expect_file_chooser() as chooser:
        await page.locator(".files .buttons button").press("Enter")
    await (await chooser.value).set_files(files)


async def unfold(page, *titles):
    for title in titles:
        await page.locator("summary").get_by_text(title, exact=True).click()


def uploaded(api):
    return [upload["name"] for upload in api.get("/uploads").json()["uploads"]]


async def test_a_brief_and_sources_are_sent_and_asked_again(page, gateway, api, world):
    async def sent():
        body = await posted(page, button(page, "Research").click())
        await expect(button(page, "Approve")).to_be_visible()
        api.post(f"/tasks/{page.url.split('/')[-2]}/cancel")
        return body

    pages = [world.page_url(name) for name in ("tidal-cost", "wind-cost", "storage")]
    await page.goto(gateway.url)
    await page.locator("#question").fill(f"{TIDAL} See {pages[2]}")
    await expect(page.locator(".ask").get_by_role("textbox")).to_have_count(1)
    await page.get_by_role("radio", name="Quick").check()
    await unfold(page, "The report", "Sources", "More options")
    await page.get_by_label("Instructions").fill("For a council.\nUse euros.")
    await page.get_by_label("Length, in words").fill("300")
    await page.get_by_label("Required sections").fill("Cost, in euros\n\n Risks ")
    await page.get_by_label("Pages to read").fill(f"{pages[0]}, {pages[1]}\n")
    await page.get_by_label("Only these sites").fill("a.example, b.example")
    await page.get_by_label("Let me review the plan first").check()
    await choose(page, file("again.txt"))
    await expect(page.locator(".chips .ready")).to_contain_text("again.txt")
    await page.reload()
    await expect(page.locator(".uses")).to_contain_text("the 3 sources that you gave")
    await assert_usable(page)
    first = await sent()
    upload = api.get("/uploads").json()["uploads"][0]
    assert first["sources"] == [upload["source"], *pages[:2]]
    assert (first["words"], first["sections"]) == (300, ["Cost, in euros", "Risks"])
    assert first["instructions"] == "For a council.\nUse euros."
    assert first["only_domains"] == ["a.example, b.example"]

    await button(page, "Ask it again").click()
    await expect(page.locator(".chips .ready")).to_contain_text("again.txt")
    assert await sent() == first | {"use_cache": False}

    await button(page, "Ask it again").click()
    async with page.expect_response(re.compile("/uploads/")):
        await button(page, "Remove again.txt").click()
    await page.reload()
    await expect(page.locator("#question")).not_to_be_empty()
    await expect(page.locator(".chips li")).to_have_count(0)
    assert "again.txt" in uploaded(api)  # The earlier runs still have it.


async def test_a_dropped_file_is_read_and_cited(page, gateway):
    await page.goto(gateway.url)
    await page.locator("#question").fill("What does the Orwick barrage's tidal power cost?")
    await page.get_by_role("radio", name="Quick").check()
    drag = {"dataTransfer": await page.evaluate_handle(DRAGGED, ["成本 <b>.txt", COSTS])}
    await page.locator(".past").dispatch_event("dragenter", drag)
    await page.get_by_text("Drop files to have them read").dispatch_event("drop", drag)
    await expect(page.locator(".veil")).to_be_hidden()
    await expect(page.locator(".chips .ready b")).to_have_text("成本 <b>.txt")
    await expect(page.locator(".chips .ready")).to_be_in_viewport()
    await button(page, "Research").click()
    await expect(page.locator(".prose")).to_contain_text("412 crowns")
    await expect(page.locator(".report .sources")).to_contain_text("成本")
    await page.get_by_role("link", name="Ask", exact=True).click()
    await expect(page.locator("#question")).to_be_empty()
    await expect(page.locator(".chips li")).to_have_count(0)


async def test_nothing_starts_during_an_upload_and_a_removed_file_is_deleted(page, gateway, api):
    arrives, posts = asyncio.Event(), []

    async def slowly(route):
        await arrives.wait()
        await route.continue_()

    await page.route("**/uploads", slowly)
    page.on("request", lambda r: r.url.endswith("/tasks") and posts.append(r))
    await page.goto(gateway.url)
    await page.locator("#question").fill(TIDAL)
    await unfold(page, "Sources")
    await choose(page, file("slow.txt"), file("mistake.txt"))
    await page.locator("#question").press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("slow.txt is still uploading")
    await button(page, "Remove mistake.txt").click()
    await button(page, "中文").click()  # The view is drawn again, and the upload goes on.
    await expect(page.locator(".chips .sending")).to_contain_text("正在上传")
    async with page.expect_response(lambda response: response.request.method == "DELETE"):
        arrives.set()
    await expect(page.locator(".chips .ready b")).to_have_text(["slow.txt"])
    assert {"slow.txt", "mistake.txt"} & {*uploaded(api)} == {"slow.txt"}
    async with page.expect_response(lambda response: response.request.method == "DELETE"):
        await button(page, "移除 slow.txt").press("Enter")
    await expect(button(page, "选择文件")).to_be_focused()
    assert "slow.txt" not in uploaded(api)
    assert posts == []


async def test_limits_are_stated_and_refusals_explained_in_chinese(page, own_gateway):
    limits = {"UPLOAD_MAX_BYTES": "2000", "UPLOADS_PER_KEY": "2", "API_KEYS": "cy:cys-secret"}
    await page.add_init_script("localStorage.language = 'zh'; localStorage.apiKey = 'cys-secret'")
    await page.set_viewport_size(PHONE)
    with own_gateway(**{f"FOOTNOTED_{name}": value for name, value in limits.items()}) as gateway:
        await page.goto(gateway.url)
        await page.locator("#question").fill("潮汐发电的成本是多少？")
        await unfold(page, "指定来源")
        await expect(page.locator(".files")).to_contain_text("最多 2 个，每个不超过 2 kB")
        chips = page.locator(".chips li")
        picture = await page.screenshot(clip={"x": 0, "y": 0, "width": 4, "height": 4})
        for chosen, words in [
            (file("big.txt", "a" * 2001), "超过了 2 kB"),
            (file("empty.txt", " "), "文件是空的"),
            (file("photo.png", picture), "无法作为文档"),
            (file("one.txt"), "已上传"),
            (file("two.txt"), "已上传"),
            (file("three.txt"), "已达到 2 个文件的上限"),
        ]:
            await choose(page, chosen)
            await expect(chips.last).to_contain_text(re.compile(f"{chosen['name']}.*{words}"))
        await button(page, "开始调研").click()
        await expect(page.get_by_role("alert")).to_contain_text("big.txt 未能添加")
        await assert_usable(page)

        with gateway.api("cys-secret") as api:
            api.delete(f"/uploads/{api.get('/uploads').json()['uploads'][0]['id']}")
        await page.reload()
        await expect(chips).to_contain_text(["已上传", "已过期或被删除"])
        await button(page, "移除 two.txt").click()
        await page.get_by_label("必读的网页").fill("我的笔记")
        await button(page, "开始调研").click()
        await expect(page.get_by_role("alert")).to_contain_text("“我的笔记”不是网址")


async def test_why_a_page_was_skipped_is_said_in_chinese(page, gateway, world):
    await page.add_init_script("localStorage.language = 'zh'")
    await page.goto(gateway.url)
    await page.locator("#question").fill(f"{TIDAL} {world.page_url('no-such-page')}")
    await page.get_by_role("radio", name="快速").check()
    await button(page, "开始调研").click()
    await page.locator("article.report").wait_for()
    await page.get_by_role("link", name="解析").click()
    await expect(page.locator(".skipped")).to_contain_text("网站返回 HTTP 404")


async def test_a_users_preset_is_offered_and_a_broken_one_is_named(page, gateway, api, save):
    board = save("board.yaml")
    save("typo.yaml", "words: 1")
    await page.goto(gateway.url)
    await page.get_by_text("1 of your presets can’t be used").click()
    await expect(page.locator(".broken li")).to_contain_text("typo.yaml words:")
    await page.locator("#question").fill("What does the board pay for tidal power?")
    await page.get_by_role("radio", name="board A memo for the board").check()
    await assert_usable(page)
    await button(page, "Research").click()
    await expect(page.locator(".prose h2")).to_contain_text(["Summary", "Risks"])
    await page.get_by_role("link", name="Watch", exact=True).click()
    await expect(page.locator(".understood dd")).to_contain_text(["600 words", "Summary", "Risks"])
    await page.goto(f"{gateway.url}/?q=board")
    await expect(page.locator(".runs .facts span").nth(1)).to_have_text("board")

    task = held(api, query="Is the preset gone?", research_strategy="board")
    api.post(f"/tasks/{task}/cancel")
    board.unlink()
    await page.goto(f"{gateway.url}/runs/{task}")
    await button(page, "Ask it again").click()
    await expect(page.locator("#question")).to_have_value("Is the preset gone?")


async def test_the_profile_has_standing_instructions_and_a_users_preset(
    page, gateway, api, world, save
):
    save("board.yaml")
    await page.goto(f"{gateway.url}/profile")
    await page.get_by_label("Standing instructions").fill("x" * 4001)
    await button(page, "Save").click()
    await expect(page.locator("form .problem")).to_contain_text("4,000 characters")
    await page.get_by_label("Standing instructions").fill("I am a Vet.\nUse SI units.")
    await page.get_by_label("Depth").select_option("board")
    try:
        await button(page, "Save").click()
        await expect(page.get_by_text("Saved.")).to_be_visible()
        await page.reload()
        await expect(page.get_by_label("Standing")).to_have_value("I am a Vet.\nUse SI units.")
        await assert_usable(page)
        await page.get_by_role("link", name="Ask", exact=True).click()
        await expect(page.get_by_role("radio", name="board")).to_be_checked()
        await page.locator("#question").fill(TIDAL)
        await button(page, "Research").click()
        await page.locator("article.report").wait_for()
        assert "I am a Vet." in next(filter(step_is("plan"), world.requests)).prompt
    finally:
        api.patch("/profile", json={"instructions": None, "research_strategy": None})

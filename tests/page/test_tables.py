"""Starting a table, and reading it while it fills in. The documents are model-written."""

from contextlib import contextmanager

import pytest
from playwright.async_api import expect

from footnoted.models.table import TableRow
from footnoted.settings import Settings
from footnoted.store import Store
from tests.page.test_safety import MARKUP
from tests.support.browser import PHONE, assert_usable, button, posted
from tests.support.sample_tables import Maker, cell, companies
from tests.tables.test_cell_runs import asked, fills, found, judge_with

pytestmark = pytest.mark.full

STAFF = f"Staff {MARKUP}"


def file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def cell_of(page, row, column):
    return page.locator(f"[data-opens=cell-{row}-{column}] > [role=button]")


async def expect_order(page, *names):
    for place, name in enumerate(names):
        await expect(page.locator(".grid tbody th > span").nth(place)).to_have_text(name)


@contextmanager
def unanswered_table(api, world, columns, rows, **options):
    """Start a table whose model never answers. Its rows are stored with the function given."""
    world.reply(hang=True, times=None)
    body = {"topic": "Tidal power makers", "rows": rows, "max_concurrent_agents": 1, **options}
    body["columns"] = [column.model_dump() for column in columns]
    task = api.post("/tables", json=body).raise_for_status().json()["task_id"]
    with Store.open(Settings()) as store:
        key = store.runs.named(task, "local")[0].job.key

        def put(make, *filled):
            store.evidence.add(key, make.documents)
            store.tables.put(key, *filled)

        try:
            yield task, put
        finally:
            api.delete(f"/tasks/{task}")


async def test_documents_become_a_table_whose_text_stays_text(page, gateway, world):
    quote = f"It has 312 staff, says {MARKUP} today."

    def answer(request):
        reply = found("312", quote) if "312" in request.prompt else {"status": "not_found"}
        return dict.fromkeys(asked(request).values(), reply)

    world.reply(answer, when=fills, times=None)
    judge_with(world, lambda claim: (quote, "supported", {}))
    await page.goto(gateway.url)
    await page.get_by_role("link", name="Make a table instead").click()
    await page.get_by_label("Topic").fill("Tool makers")
    await page.get_by_role("radio", name="Documents").check()
    await page.get_by_label("Name of column 1").fill(STAFF)
    await page.get_by_label("Type of column 1").select_option("integer")
    await button(page, "Fill in the table").click()
    await expect(page.locator(".rows-asked .problem")).to_contain_text("Choose a file")
    documents = [file("alder.txt", f"Alder makes tools. {quote}"), file("birch.txt", "It saws.")]
    await page.locator(".rows-asked [type=file][multiple]").set_input_files(documents)
    await expect(page.locator(".chips .ready")).to_have_count(2)
    await assert_usable(page)
    first = await posted(page, button(page, "Fill in the table").click(), "/tables")

    await expect(page.locator(".step")).to_have_text("Finished")
    await expect(page.locator(".status")).to_contain_text("Rows done: 2 of 2")
    await expect(page.locator(".grid thead th").last).to_have_text(STAFF)
    await cell_of(page, 1, 1).press("Enter")
    await expect(page.locator(".evidence mark")).to_have_text(quote)
    await button(page, "Show more of the source").click()
    await expect(page.get_by_text("the whole of the stored source")).to_be_visible()
    await expect(page.locator("body :is(img, script)")).to_have_count(0)
    await assert_usable(page)
    await button(page, "Next cell").click()
    await expect(page.locator(".evidence .verdict")).to_have_text("Not found in the sources")
    await page.keyboard.press("Escape")
    await expect(cell_of(page, 2, 1)).to_be_focused()
    await expect(page.locator(".follow, .rewrites, .tree")).to_have_count(0)

    await page.get_by_role("link", name="Understand").click()
    await expect(page.locator(".waterfall")).to_contain_text("Row 1: alder")
    await page.get_by_role("link", name="Ask", exact=True).click()
    await expect(page.locator(".runs .kind").first).to_have_text("Table")
    await page.locator(".runs a").first.click()
    await button(page, "Ask it again").click()
    await expect(page.locator(".chips .ready")).to_have_count(2)
    assert await posted(page, button(page, "Fill in the table").click(), "/tables") == first
    await expect(page.locator(".step")).to_have_text("Finished")


async def test_a_refusal_stands_by_its_field_in_chinese_and_nothing_is_lost(page, gateway):
    await page.add_init_script("localStorage.language = 'zh'")
    await page.set_viewport_size(PHONE)
    await page.goto(f"{gateway.url}/table")
    await page.get_by_label("主题").fill("潮汐能企业")
    await page.get_by_label("各行的名称").fill("\n".join(f"企业{n}" for n in range(1001)))
    await button(page, "添加一列").click()
    for n, name in enumerate(("营收", "员工", "营收"), 1):
        await page.get_by_label(f"第 {n} 列的名称").fill(name)
    await button(page, "开始填表").click()
    await expect(page.locator(".columns-asked .problem")).to_contain_text("有两列都叫“营收”")
    await expect(page.get_by_label("第 3 列的名称")).to_be_focused()
    await assert_usable(page)
    await button(page, "移除第 3 列").click()
    await page.reload()
    await button(page, "开始填表").click()
    await expect(page.locator(".rows-asked .problem")).to_contain_text("最多 1,000 行")
    await expect(page.get_by_label("第 2 列的名称")).to_have_value("员工")

    await page.get_by_role("radio", name="名单").check()
    picker = page.locator(".rows-asked [type=file]:not([multiple])")
    await picker.set_input_files(file("企业.csv", "企业,国家\n白桦,中国\n赤杨,挪威\n"))
    await expect(page.locator(".chips .ready")).to_have_count(1)
    await page.get_by_label("名称所在的列").fill("公司")
    await button(page, "开始填表").click()
    await expect(page.locator(".field .problem")).to_contain_text("没有“公司”这一列")
    await page.get_by_label("名称所在的列").fill("企业")
    await button(page, "开始填表").click()
    await expect_order(page, "白桦", "赤杨")
    await button(page, "重新提问").click()
    await expect(page.locator(".earlier")).to_have_text("白桦 · 赤杨")


async def test_order_focus_and_the_open_cell_outlast_updates_and_a_lost_gateway(
    page, own_gateway, api, world
):
    sample = companies(make := Maker())
    alder, cedar, birch = (row.model_copy(update={"number": row.number + 1}) for row in sample.rows)
    names = ["Slow", alder.name, cedar.name, birch.name, MARKUP, *map(str, range(60))]
    small = TableRow(number=5, name=MARKUP, status="done", cells={"Revenue": cell(5)})
    with unanswered_table(api, world, sample.columns, names) as (task, put):
        with own_gateway() as first:
            await page.goto(f"{first.url}/runs/{task}")
            await expect(page.locator(".row-running small")).to_have_text("Under way")
            put(make, alder, cedar)
            await expect(page.locator(".status")).to_contain_text("1 of 65, and 1 failed")
            await button(page, "Revenue").click()
            await expect(page.locator("[aria-sort=ascending]")).to_have_text("Revenue")
            await cell_of(page, 4, 1).click()
            await expect(page.locator(".evidence .verdict")).to_have_text("Not researched yet")
            await cell_of(page, 4, 1).press("ArrowRight")
            await page.locator(".grid").evaluate("box => box.scrollTo(0, 40)")
        put(make, birch, small)
        with own_gateway(first.url.rpartition(":")[2]):
            await expect_order(page, MARKUP, birch.name, alder.name, "Slow")
            await expect(page.locator(".evidence mark").first).to_have_text("营收为 9000 万美元。")
            await expect(cell_of(page, 4, 2)).to_be_focused()
            assert await page.locator(".grid").evaluate("box => box.scrollTop") == 40
            flags = ["disputed", "unconfirmed", "contradicted"]
            await expect(page.locator(".grid .flag")).to_have_text(flags)
            await cell_of(page, 2, 2).click()
            await expect(page.locator(".working")).to_contain_text("-4.5%")
            await assert_usable(page)
            await page.keyboard.press("Escape")

            await page.set_viewport_size(PHONE)
            await page.emulate_media(color_scheme="dark")
            await button(page, "Pause").click()
            await expect(button(page, "Finish with what it has")).to_be_visible()
            await button(page, "Cancel").click()
            await button(page, "Cancel the run").click()
            await expect(button(page, "Delete")).to_be_visible()
            await expect(page.locator(".row-running")).to_have_count(0)
            await assert_usable(page)
            await page.get_by_text("Export", exact=True).click()
            async with page.expect_download() as saved:
                await page.get_by_role("button", name="CSV").click()
            assert "Alder Marine,1200000000" in (await (await saved.value).path()).read_text(
                "utf-8"
            )

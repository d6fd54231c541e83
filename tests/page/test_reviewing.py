"""Editing a plan, and answering the planner's questions."""

import os

import pytest
from playwright.async_api import expect

from tests.support.browser import PHONE, assert_usable, button, expect_topics, posted
from tests.support.gateway import finished, held, running_gateway, submit
from tests.support.research import angle, plan_of, step_is

pytestmark = pytest.mark.full

PLAN = plan_of(*(angle(name, f"tidal power {name}") for name in ("Cost", "Output", "Wildlife")))
UNCLEAR = [
    {
        "quote": "tidal power",
        "question": "Barrages or turbines?",
        "choices": ["Barrages", "Turbines"],
        "assumption": "you mean barrages",
    },
    {"quote": "cost", "question": "In which currency?", "choices": [], "assumption": "euros"},
]
FOR_THE_BOARD = {
    "asks": [
        {"kind": "audience", "quote": "my board", "meaning": "directors"},
        {"kind": "length", "quote": "at most 200 words"},
    ],
    "words": 200,
    "at_most": True,
}
BRIEF = {"instructions": "For my board, in at most 200 words.", "sections": ["Price", "Risks"]}
UNDERSTOOD = ["At most 200 words", "Price", "Risks", "directors"]


@pytest.fixture
async def task(page, gateway, api, world):
    world.reply(PLAN, when=step_is("plan"))
    task = held(api)
    await page.goto(f"{gateway.url}/runs/{task}")
    await expect_topics(page, ["Cost", "Output", "Wildlife"])
    yield task
    api.post(f"/tasks/{task}/cancel")


def topic(page, number):
    return page.get_by_label(f"Name of topic {number}", exact=True)


async def test_a_plan_is_edited_by_keyboard_and_approving_saves_what_is_typed(page, api, task):
    await page.set_viewport_size(PHONE)
    await button(page, "Move topic 3 up").press("Enter")
    await page.keyboard.press("Enter")  # The focus has moved with the row.
    await page.keyboard.press("Enter")  # The first row can go no higher.
    await button(page, "Remove topic 3").press("Enter")
    await topic(page, 2).fill("Price of electricity")
    await button(page, "Add a topic").press("Enter")
    await page.keyboard.type("Storage")
    await page.reload()
    await expect_topics(page, ["Wildlife", "Price of electricity", "Storage"])
    await assert_usable(page)
    edit = await posted(page, topic(page, 3).press("Enter"), "/review")
    renamed = {"id": "t1", "name": "Price of electricity"}
    assert edit == {"action": "edit", "subtasks": [{"id": "t3"}, renamed, {"name": "Storage"}]}
    await expect(page.locator(".proposed .queries").last).to_contain_text("storage")
    await expect(topic(page, 3)).to_be_focused()

    await button(page, "Move topic 1 down").click()
    await button(page, "Add a topic").click()
    await button(page, "Add a topic").click()
    await page.keyboard.type("Noise")
    await button(page, "Save and approve").click()
    await page.locator("article.report").wait_for()
    planned = finished(api, task)["metadata"]["plan"]["subtasks"]
    names = ["Price of electricity", "Wildlife", "Storage", "Noise"]
    assert [each["name"] for each in planned] == names


async def test_a_refused_edit_is_kept_and_approves_nothing(page, api, task):
    await topic(page, 2).fill("cost")
    await button(page, "中文").click()
    await button(page, "保存并批准").click()
    await expect(page.locator(".review .problem")).to_have_text("有两个主题都叫“cost”。")
    await expect_topics(page, ["Cost", "cost", "Wildlife"])
    assert api.get(f"/tasks/{task}/review").json()["status"] == "reviewing"
    await button(page, "撤销改动").click()
    await expect_topics(page, ["Cost", "Output", "Wildlife"])
    for _ in range(10):
        await button(page, "添加主题").click()
    await expect(page.locator(".proposed > li")).to_have_count(12)
    await expect(page.locator(".editing")).to_contain_text("最多有 12 个主题")


async def test_an_unsaved_edit_outlives_a_version_from_elsewhere(page, api, task):
    await topic(page, 3).fill("Seals")
    elsewhere = [{"name": "Jobs"}, {"id": "t3"}, {"id": "t1"}]
    api.post(f"/tasks/{task}/review", json={"action": "edit", "subtasks": elsewhere})
    await expect_topics(page, ["Cost", "Seals", "Jobs"])
    await page.reload()
    await expect_topics(page, ["Cost", "Seals", "Jobs"])
    edit = await posted(page, button(page, "Save changes").click(), "/review")
    assert edit["subtasks"] == [{"id": "t3"}, {"id": "t2", "name": "Seals"}, {"id": "t1"}]


async def test_answers_go_as_feedback_and_approving_does_not_drop_them(page, gateway, api, world):
    world.reply(PLAN | {"unclear": UNCLEAR, "wanted": FOR_THE_BOARD}, when=step_is("plan"))
    world.reply(plan_of(angle("Turbines"), query_type="simple"), when=step_is("plan", "Seals"))
    task = held(api, **BRIEF)
    await page.goto(f"{gateway.url}/runs/{task}")
    await expect(page.locator(".understood dd")).to_have_text(UNDERSTOOD)
    await expect(page.get_by_role("radio", name="assume: you mean barrages")).to_be_checked()
    await page.get_by_role("radio", name="Turbines").check()
    await page.get_by_label("In your own words").last.fill("Crowns")
    await topic(page, 3).fill("Seals")
    await page.reload()
    await expect(page.get_by_role("radio", name="Turbines")).to_be_checked()
    await button(page, "Save and approve").click()
    await expect(page.locator(".review .problem")).to_contain_text("answers have not been sent")
    await assert_usable(page)
    await button(page, "Send answers").click()
    await expect_topics(page, ["Turbines"])
    await expect(page.locator(".questions")).to_be_hidden()
    said = api.get(f"/tasks/{task}/review").json()["rounds"][1]["message"]
    assert said == "Barrages or turbines? — Turbines\nIn which currency? — Crowns"
    await button(page, "Approve").click()
    await page.locator("article.report").wait_for()


async def test_a_run_with_no_review_shows_how_it_was_understood(page, gateway, api, world):
    world.reply(PLAN | {"unclear": UNCLEAR[:1], "wanted": FOR_THE_BOARD}, when=step_is("plan"))
    world.reply(status=401, when=step_is("orient"))  # holds the run still
    task = submit(api, **BRIEF)
    await page.goto(f"{gateway.url}/runs/{task}")
    await expect(page.locator(".understood dd")).to_have_text([*UNDERSTOOD, "you mean barrages"])
    await assert_usable(page)
    api.post(f"/tasks/{task}/cancel")


async def test_with_no_model_editing_comes_first_and_other_words_are_refused(page, keyless_worker):
    await page.add_init_script("localStorage.language = 'zh'")
    with running_gateway(os.environ) as gateway, gateway.api() as api:
        task = held(api)
        await page.goto(f"{gateway.url}/runs/{task}")
        await expect(button(page, "添加主题")).to_be_visible()
        await expect(page.get_by_label("需要改动什么？")).to_be_hidden()
        await page.get_by_text("也可以输入简短的指令").click()
        await page.get_by_label("需要改动什么？").fill("别忘了潮汐")
        await page.keyboard.press("Enter")
        await expect(page.locator(".review .problem")).to_contain_text("无法理解“别忘了潮汐”")
        await page.get_by_label("需要改动什么？").fill("增加储能")
        await page.keyboard.press("Enter")
        await expect(page.locator(".proposed textarea").last).to_have_value("储能")
        api.post(f"/tasks/{task}/cancel")

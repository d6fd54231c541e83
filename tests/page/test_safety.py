"""Text stays text, and the policy holds even where it would not."""

import json
import re
from typing import get_args

import httpx
import pytest
from playwright.async_api import Error, expect

from footnoted.gateway.page import STATIC
from footnoted.models.caveat import Kind
from footnoted.paths import APP
from tests.api.surface import facts
from tests.support.gateway import held
from tests.support.research import angle, plan_of, step_is

MARKUP = "<img src=x onerror=alert(1)><script>alert(2)</script>"


def book(language: str) -> str:
    """The text of a language's phrases, which are in several files."""
    files = (STATIC / f"{language}.js", *STATIC.glob(f"{language}-*.js"))
    return "".join(path.read_text("utf-8") for path in files)


@pytest.mark.full
async def test_markup_from_people_sources_and_models_shows_as_text(
    page, own_gateway, world, tmp_path
):
    sentence = f"Tidal power costs 178 euros, says {MARKUP} today"
    (tmp_path / "tides.md").write_text(f"# Title {MARKUP}\n\n{sentence}.\n")
    world.reply(plan_of(angle(f"Angle {MARKUP}", f"tidal power {MARKUP}")), when=step_is("plan"))
    world.reply(f"{sentence} [1].", when=step_is("write"), times=None)

    async def assert_text(*selectors):
        for selector in selectors:
            await expect(page.locator(selector).first).to_contain_text(MARKUP)
        await expect(page.locator("body :is(img, script)")).to_have_count(0)

    with (
        own_gateway(FOOTNOTED_DOCS=str(tmp_path), FOOTNOTED_SEARCH="docs") as gateway,
        gateway.api() as api,
    ):
        task = held(api, query=f"What does tidal power cost? {MARKUP}", enable_verification=True)
        await page.goto(f"{gateway.url}/runs/{task}")
        await assert_text("h1", ".proposed p", ".proposed .queries")
        await page.get_by_role("button", name="Approve").click()
        await page.locator(".claim > [role=button]").first.click()
        await page.get_by_role("button", name="Show more").first.click()
        await expect(page.get_by_text("the whole of the stored source")).to_be_visible()
        await assert_text(".prose", ".evidence mark", ".evidence .name", ".sources .name")
        await page.get_by_role("link", name="Watch", exact=True).click()
        await assert_text(".tree h3", ".tree .queries", ".tree details li", ".draft")
        await page.get_by_role("link", name="Understand").click()
        await expect(page.locator(".waterfall")).to_contain_text("onerror")
        await assert_text("h1")
        for view in ("Ask", "Profile"):
            await page.get_by_role("link", name=view, exact=True).click()
            await assert_text(".runs a")


@pytest.mark.full
async def test_the_policy_refuses_markup_from_a_string_and_inline_script(browser, gateway):
    page = await browser.new_page()  # the `page` fixture takes a breach for a failure
    await page.goto(gateway.url)
    with pytest.raises(Error, match="TrustedHTML"):
        await page.evaluate("markup => { document.body.innerHTML = markup }", MARKUP)
    with pytest.raises(Error, match=r"Content Security Policy|TrustedScript"):
        await page.add_script_tag(content="window.ran = true")
    assert await page.evaluate("window.ran") is None


def test_every_address_of_the_page_has_the_policy_and_only_its_files_are_served(keyed):
    for path in (
        "/",
        "/profile",
        "/table",
        "/watches",
        "/watches/a",
        "/runs/a",
        "/runs/a/read",
        "/static/main.js",
        "/static/report.css",
    ):
        policy = httpx.get(keyed.url + path).raise_for_status().headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'")
        assert not re.search(r"unsafe|\*|https?:|data:", policy)
    for name in ("report.html.j2", "..%2Fpage.py", "missing.js"):
        assert httpx.get(f"{keyed.url}/static/{name}").status_code == 404
    assert httpx.get(f"{keyed.url}/api/v1/tasks/a/article").status_code == 401


def test_both_languages_have_every_phrase_with_the_same_places():
    def places(language):
        entries = re.findall(r'^  "?([\w.]+)"?:\s+(.*),$', book(language), re.M)
        return {name: set(re.findall(r"\{\w+\}", str(json.loads(text)))) for name, text in entries}

    scripts = "".join(path.read_text("utf-8") for path in STATIC.glob("*.js"))
    used = set(re.findall(r'\bt\("([\w.]+)"', scripts))
    assert used
    assert used <= places("en").keys()
    english, chinese = places("en"), places("zh")
    assert english == {name: chinese[name] for name in english}
    # English shows most causes in the server's own words.
    assert all(name.startswith("cause.") for name in chinese.keys() - english.keys())


def test_every_code_and_kind_of_warning_has_a_chinese_phrase():
    files = (
        path
        for name in ("footnoted", "activities", "workflows")
        for path in (APP / name).rglob("*.py")
    )
    source = "".join(path.read_text("utf-8") for path in files)
    codes = set(re.findall(r'(?:\bcode=|\bcoded\(|\{"code": )"([\w.]+)"', source))
    codes |= {f"warning.{kind}" for kind in get_args(Kind)}
    worded = re.findall(r'"cause\.([\w.]+)"', book("zh"))
    assert "no_price" in codes
    assert codes - set(worded) == set()


def test_every_activity_that_the_steps_show_has_a_name():
    activities = {fact.split()[1] for fact in facts() if fact.startswith("activity ")}
    named = set(re.findall(r'"activity\.(\w+)"', book("en")))
    # These only keep the books, and are shown only when one fails.
    assert activities - named == {"resolve", "open", "take_over", "announce", "end"}

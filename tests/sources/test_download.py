import asyncio
import gzip
from email.utils import formatdate
from types import SimpleNamespace

import pytest
from aiohttp import web

from footnoted.documents.content import Unreadable
from footnoted.settings import Settings
from footnoted.sources.web.download import Downloader


def downloader(**settings):
    return Downloader(Settings(allow_private_urls=True, **settings))


async def test_a_drip_meets_the_total_deadline(site):
    async def drip(request):
        response = web.StreamResponse()
        await response.prepare(request)
        while True:
            await response.write(b" ")
            await asyncio.sleep(0.02)

    site.routes["/drip"] = drip
    with pytest.raises(Unreadable, match=r"within 0\.3 s"):
        await downloader(page_timeout=0.3).get(f"{site.url}/drip")


@pytest.mark.parametrize(
    ("body", "status", "headers", "reason"),
    [
        (b"x" * 10_001, 200, {}, "larger than 0.01 MB"),
        (gzip.compress(b"x" * 100_000), 200, {"Content-Encoding": "gzip"}, "larger than"),
        (b"x", 200, {"Content-Encoding": "gzip, gzip"}, "compressed"),
        (b"not gzip", 200, {"Content-Encoding": "gzip"}, "broke off"),
        (b"x", 200, {"Content-Type": "video/mp4"}, "video"),
        (b"", 302, {"Location": "/a"}, "too many redirects"),
        (b"", 302, {"Location": "ftp://127.0.0.1/a"}, "not an http"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_refusals(site, body, status, headers, reason):
    url = site.serve("/a", body, status=status, headers=headers)
    with pytest.raises(Unreadable, match=reason):
        await downloader(page_max_bytes=10_000).get(url)


async def test_robots_txt_is_read_once_and_holds_after_a_redirect(site):
    rules = "User-agent: *\r\nDisallow: /\r\n\r\nUser-agent: footnoted\r\nDisallow: /private\r\n"
    site.serve("/robots.txt", rules.encode("utf-8-sig"))
    closed, reader = site.serve("/private/a", b"x"), downloader()
    for url in (closed, site.serve("/moved", status=301, headers={"Location": closed})):
        with pytest.raises(Unreadable, match=r"robots\.txt forbids"):
            await reader.get(url)
    assert (await reader.get(site.serve("/open", b"text"))).data == b"text"
    assert (site.count("/robots"), site.count("/private")) == (1, 0)


async def test_a_failing_robots_txt_closes_the_site_until_it_works(site):
    site.serve("/robots.txt", status=503)
    url, reader = site.serve("/a", b"text"), downloader()
    with pytest.raises(Unreadable, match="HTTP 503 for the site's robots"):
        await reader.get(url)
    site.serve("/robots.txt", status=403)
    assert (await reader.get(url)).data == b"text"


async def test_a_host_gets_few_requests_at_once_and_queueing_costs_no_deadline(site):
    busy, seen = [], []

    async def slow(request):
        busy.append(request)
        seen.append(len(busy))
        await asyncio.sleep(0.1)
        busy.pop()
        return web.Response(text="text")

    site.routes["/a"] = slow
    reader = downloader(pages_per_host=2, page_timeout=1.5)
    await asyncio.gather(*(reader.get(f"{site.url}/a?{n}") for n in range(34)))
    assert max(seen) == 2


def replies(site, *statuses, **headers):
    remaining = iter(statuses)
    site.routes["/a"] = lambda _: web.Response(status=next(remaining), text="text", headers=headers)
    return f"{site.url}/a"


@pytest.mark.parametrize(("status", "asked", "wait"), [(429, "7", 7), (503, "soon", 1)])
async def test_a_busy_site_is_asked_once_more(site, monkeypatch, status, asked, wait):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    # Only this module's sleep is replaced, since servers of other tests run in other threads.
    own = SimpleNamespace(**vars(asyncio) | {"sleep": sleep})
    monkeypatch.setattr("footnoted.sources.web.download.asyncio", own)
    page = await downloader().get(url := replies(site, status, 200, **{"Retry-After": asked}))
    assert (page.route, page.data, waits) == ([url], b"text", [wait])
    with pytest.raises(Unreadable, match=f"HTTP {status}"):
        await downloader().get(replies(site, status, status, 200))
    assert site.count("/a") == 4


@pytest.mark.parametrize(
    ("status", "asked"), [(429, "60"), (503, formatdate(2**33, usegmt=True)), (403, "0")]
)
async def test_no_retry_after_the_deadline_or_of_another_refusal(site, status, asked):
    with pytest.raises(Unreadable, match=f"HTTP {status}"):
        await downloader().get(replies(site, status, 200, **{"Retry-After": asked}))
    assert site.count("/a") == 1


ARTICLE = "Sites now greet robots with a challenge, and archives suffer for it. " * 50


def refresh(content):
    return f'<META HTTP-EQUIV="Refresh" content="{content}">'


@pytest.mark.parametrize(
    ("head", "text", "end"),
    [
        (refresh("0; url=/b?x=1&amp;y=2"), ARTICLE, "/b?x=1&y=2"),
        (refresh("5;URL='b'"), "This page has moved.", "/b"),
        (f"<noscript>{refresh('0, b')}</noscript>", "", "/b"),
        (f"<noscript>{refresh('0; url=/b')}</noscript>", ARTICLE, "/a"),
        (f"<!-- {refresh('0; url=/b')} -->", "Short.", "/a"),
        (refresh("900; url=/b"), "Short.", "/a"),
        (refresh("0; url=/a#top"), "Short.", "/a"),
        (refresh("0; url=app://open"), "Short.", "/a"),
        (refresh("0; url=http://127.0.0.1:port"), "Short.", "/a"),
        (refresh("10"), "Short.", "/a"),
    ],
    ids=range(10),
)
async def test_which_meta_refresh_is_a_redirect(site, head, text, end):
    site.page("/b", "The new page.")
    assert (await downloader().get(site.page("/a", text, head))).route[-1] == site.url + end


async def test_a_meta_refresh_meets_the_limits_of_a_redirect(site):
    site.page("/b", "", refresh("0; url=/a"))
    url = site.page("/a", "", refresh("0; url=/b"))
    with pytest.raises(Unreadable, match="too many redirects"):
        await downloader().get(url)
    with pytest.raises(Unreadable, match="excluded"):
        await downloader().get(url, lambda address: "excluded" if address.endswith("/b") else None)


# These heads are model-written, after the makers' templates as their users describe them.
CHALLENGES = {
    "fastly": '<link href="/_fs-ch-1T1wms/assets/styles.css" rel="stylesheet">',
    "title": "<title>Client Challenge</title>",
    "anubis": '<script id="anubis_challenge" type="application/json">{}</script>',
    "anubis by refresh": refresh("2; url=/.within.website/x/cmd/anubis/api/pass-challenge"),
    "cloudflare": "<title>Un instant…</title><script>window._cf_chl_opt = {cvId: '3'}</script>",
    "baidu": "<meta charset=utf-8><title>百度安全验证</title>",
}


@pytest.mark.parametrize("maker", CHALLENGES)
async def test_a_challenge_is_unreadable_and_is_not_answered(site, maker):
    with pytest.raises(Unreadable, match="check for robots"):
        await downloader().get(site.page("/a", "Please wait a little. " * 12, CHALLENGES[maker]))
    assert [request.path for request in site.requests] == ["/robots.txt", "/a"]


@pytest.mark.parametrize(
    ("head", "text"),
    [
        (CHALLENGES["title"] + CHALLENGES["cloudflare"], ARTICLE),
        ("<title>Making sure you're not a bot!</title>", ARTICLE[:700]),
        ("<title>Client Challenge, explained</title>", "<code>window._cf_chl_opt = {}</code>"),
        ('<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>', "Short."),
    ],
    ids=range(4),
)
async def test_an_article_about_challenges_is_read(site, head, text):
    assert text.encode() in (await downloader().get(site.page("/a", text, head))).data


@pytest.mark.parametrize(
    "body", [b"", b" ", b"<!-- -->", b"\xff\xfe\x00", b"<?xml version='1.0'?>"]
)
async def test_what_only_claims_to_be_html_is_passed_on(site, body):
    assert (await downloader().get(site.serve("/a", body, content_type="text/html"))).data == body


async def test_a_challenge_leaves_the_excerpt_and_is_not_cached(site, gatherer_with, job_with):
    site.finds([site.page("/a", "Please wait a little. " * 12, CHALLENGES["fastly"])])
    gatherer = gatherer_with(cache_seconds=3600)
    first = await gatherer.gather(job_with(), ["tides"])
    assert "check for robots" in first.skipped[0].reason
    assert "excerpt stands in" in first.skipped[0].reason
    site.page("/a", "The tides turn twice a day. " * 20)
    second = await gatherer.gather(job_with(key="next"), ["tides"])
    assert (second.skipped, site.count("/a")) == ([], 2)

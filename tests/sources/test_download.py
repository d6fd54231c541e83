import asyncio
import gzip
from ipaddress import ip_address
from itertools import cycle

import pytest
from aiohttp import web

from footnoted.documents.content import Unreadable
from footnoted.settings import Settings
from footnoted.sources.web.download import Downloader, is_public


def downloader(**settings):
    return Downloader(Settings(allow_private_urls=True, **settings))


def allowing(*verdicts):
    """Every test server is on loopback, so each check of an address gets a scripted verdict."""
    remaining = cycle(verdicts)
    return Downloader(Settings(), allowed=lambda _: next(remaining))


def test_which_addresses_are_public():
    private = ["127.0.0.1", "10.1.2.3", "192.168.0.9", "100.64.0.1", "0.0.0.0", "224.0.0.1", "::1"]
    private += ["fe80::1", "fd12::1", "::ffff:127.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::"]
    assert [text for text in private if is_public(ip_address(text))] == []
    assert all(is_public(ip_address(t)) for t in ("93.184.216.34", "2600::1", "64:ff9b::5db8:d822"))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433"])
async def test_loopback_is_refused_however_it_is_written(site, host):
    with pytest.raises(Unreadable, match="private address"):
        await Downloader(Settings()).get(site.serve("/a", b"x").replace("127.0.0.1", host))
    assert site.requests == []


async def test_every_redirect_is_checked(site):
    start = site.serve("/a", status=302, headers={"Location": site.serve("/b", b"text")})
    with pytest.raises(Unreadable, match="private address"):
        await Downloader(Settings(), allowed=lambda _: not site.count("/a")).get(start)
    assert [request.path for request in site.requests] == ["/robots.txt", "/a"]
    page = await allowing(True).get(start)
    assert (page.route, page.data) == ([start, f"{site.url}/b"], b"text")


async def test_the_address_that_was_reached_is_checked_too(site):
    with pytest.raises(Unreadable, match="private address"):
        await allowing(True, True, False, False).get(site.serve("/a", b"x"))
    assert site.requests == []


async def test_the_users_own_proxy_may_be_private(site, monkeypatch, dead_url):
    site.serve("/a", b"by proxy")
    monkeypatch.setenv("HTTP_PROXY", site.url.replace("127.0.0.1", "localhost"))
    assert (await allowing(True, True, False).get(f"{dead_url}/a")).data == b"by proxy"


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

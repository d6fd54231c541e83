"""Private addresses. Names are resolved in this process, and every connection ends on loopback."""

import socket
import threading
from ipaddress import ip_address

import pytest

from footnoted.documents.content import Unreadable
from footnoted.errors import UsageError
from footnoted.settings import Settings
from footnoted.sources.web import guard
from footnoted.sources.web.download import Downloader
from tests.support.proxies import fake_names, running_proxy

REFUSED = "private address.*FOOTNOTED_ALLOWED_PRIVATE_HOSTS"


@pytest.fixture(autouse=True)
def names(monkeypatch):
    return fake_names(monkeypatch)


@pytest.fixture(params=["tunnel", "http", "socks5"])
async def _route(request, monkeypatch):
    async with running_proxy() as proxy:
        if request.param != "tunnel":
            monkeypatch.setenv("all_proxy", f"{request.param}://{proxy.address}")
        yield


@pytest.fixture
def read(site):
    async def read(host, allowed="", path="/a"):
        url = site.url.replace("127.0.0.1", host) + path
        return (await Downloader(Settings(allowed_private_hosts=allowed)).get(url)).data

    site.serve("/a", b"text")
    return read


def test_which_addresses_are_public():
    private = ["127.0.0.1", "10.1.2.3", "192.168.0.9", "100.64.0.1", "0.0.0.0", "224.0.0.1", "::1"]
    private += ["fe80::1", "fd12::1", "::ffff:127.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::"]
    assert [text for text in private if guard.is_public(ip_address(text))] == []
    public = ("93.184.216.34", "2600::1", "64:ff9b::5db8:d822")
    assert all(guard.is_public(ip_address(text)) for text in public)


@pytest.mark.usefixtures("_route")
async def test_with_fake_ip_public_names_are_read_and_private_hosts_are_not(site, names, read):
    names |= {name: ["198.18.0.7"] for name in ("nas", "router.lan", "a.localhost", "localhost")}
    names |= {"wiki.test": ["10.0.0.5"], "mixed.test": ["198.18.0.7", "fd12::1"]}
    literals = ["127.0.0.1", "2130706433", "127.0.0.1.", "[::1]", "10.0.0.5", "198.18.0.7"]
    for host in [*names, *literals, "[fc00::7]"]:
        with pytest.raises(Unreadable, match=REFUSED):
            await read(host)
    assert site.requests == []
    for found in (["198.19.255.1"], ["198.18.0.7", "fdfe:dcba:9876::7"], ["198.18.0.7", "fc00::7"]):
        names["news.test"] = found
        assert await read("news.test") == b"text"


@pytest.mark.usefixtures("_route")
@pytest.mark.parametrize("path", ["/moved", "/refreshed"])
async def test_every_redirect_is_checked(site, names, read, path):
    names |= {"news.test": ["198.18.0.7"], "wiki.test": ["10.0.0.5"]}
    for host in ("wiki.test", "127.0.0.1"):
        target = f"{site.url}/a".replace("127.0.0.1", host)
        site.serve("/moved", status=302, headers={"Location": target})
        site.page("/refreshed", "", f'<meta http-equiv="refresh" content="0; url={target}">')
        site.requests.clear()
        with pytest.raises(Unreadable, match=REFUSED):
            await read("news.test", path=path)
        assert [request.path for request in site.requests] == ["/robots.txt", path]
        assert await read("news.test", host, path) == b"text"


async def test_the_address_that_was_reached_is_checked_too(site, read, monkeypatch):
    answers, resolve = iter(["198.18.0.7"]), socket.getaddrinfo
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda _, *a, **k: resolve(next(answers, "127.0.0.1"), *a, **k)
    )
    with pytest.raises(Unreadable, match=REFUSED):
        await read("news.test")
    assert site.requests == []


async def test_behind_a_proxy_no_name_server_is_needed(read, monkeypatch):
    with pytest.raises(Unreadable, match="could not connect"):
        await read("news.test")
    async with running_proxy() as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.address)
        assert await read("news.test") == b"text"
        with pytest.raises(Unreadable, match=REFUSED):
            await read("wiki.internal")

        ended = threading.Event()
        monkeypatch.setattr(guard, "_LOOKUP_SECONDS", 0.05)
        monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: ended.wait(30))
        assert await read("news.test") == b"text"
        ended.set()


@pytest.mark.parametrize(
    ("entry", "covers"),
    [
        ("corp.test", True),
        ("other.test, *.Corp.Test", True),
        ("https://wiki.corp.test/start", True),
        ("wiki.corp.test:{port}", True),
        ("10.0.0.5", True),
        ("http://10.0.0.5:{port}/", True),
        ("fd12::/16,10.0.0.1/8", True),
        ("orp.test", False),
        ("wiki.corp.test:1", False),
        ("10.1.0.0/16", False),
    ],
)
async def test_an_allowed_host_is_read_and_no_other(site, names, read, entry, covers):
    names["wiki.corp.test"] = ["10.0.0.5"]
    allowed = entry.format(port=site.url.rpartition(":")[2])
    if covers:
        assert await read("wiki.corp.test", allowed) == b"text"
    with pytest.raises(Unreadable, match=REFUSED):
        await read("localhost" if covers else "wiki.corp.test", allowed)


@pytest.mark.parametrize("entry", ["10.0.0.0/33", "10.0.0.256", "a b", "*", "wiki:port", "http://"])
def test_a_bad_entry_is_named(entry):
    with pytest.raises(UsageError, match="FOOTNOTED_ALLOWED_PRIVATE_HOSTS") as caught:
        Downloader(Settings(allowed_private_hosts=f"corp.test,{entry}"))
    assert repr(entry) in str(caught.value)


async def test_a_fault_of_the_proxy_is_the_reason_given(read, monkeypatch, dead_url):
    for proxy, reason in [(dead_url, "is not listening"), ("ftp://a", "ALL_PROXY can't be used")]:
        monkeypatch.setenv("ALL_PROXY", proxy)
        with pytest.raises(Unreadable, match=reason):
            await read("news.test")

import httpx
import pytest

from footnoted.errors import UsageError
from footnoted.network import connection_advice, describe_network, http_client, proxy_for
from tests.support.proxies import fake_names, listening, own_certificate, running_proxy

CLASH = "localhost, 127.0.0.1,::1, 192.168.0.0/16;10.*,fd00::/8, *.local,.corp.test a.test:81,[?"


@pytest.fixture(autouse=True)
def names(monkeypatch):
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    return fake_names(monkeypatch)


@pytest.fixture
async def secure(tmp_path):
    """An https address whose certificate no system trusts, and the file that makes it trusted."""

    async def answer(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\ntext")
        writer.close()

    context, file = own_certificate(tmp_path, "site.test")
    async with listening(answer, context) as port:
        yield f"https://site.test:{port}/", str(file)


async def get(url, seconds=20):
    async with http_client(timeout=seconds) as client:
        return (await client.get(url)).text


async def advice_for(url, seconds=20):
    with pytest.raises(httpx.TransportError) as caught:
        await get(url, seconds)
    assert "secret" not in str(caught.value)
    return connection_advice(caught.value)


@pytest.mark.parametrize("scheme", ["socks5://", "socks5h://", "SOCKS://", "http://", ""])
async def test_each_way_to_write_a_proxy_works(site, secure, monkeypatch, scheme):
    url, (secure_url, file) = site.serve("/a", b"text"), secure
    async with running_proxy("ann:secret/@") as proxy:
        monkeypatch.setenv("all_proxy", f"{scheme}ann:secret%2F%40@{proxy.address}/")
        monkeypatch.setenv("no_proxy", CLASH)
        monkeypatch.setenv("SSL_CERT_FILE", file)
        for target in (url, url.replace("127.0.0.1", "site.test"), secure_url):
            assert await get(target) == "text"
    assert proxy.asked == [("socks" if "socks" in scheme.lower() else "http", "site.test")] * 2
    assert f"://{proxy.address} (all_proxy); the certificates in SSL_CERT" in describe_network()


def test_which_hosts_go_direct(monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "127.0.0.1:1")
    direct = ["localhost:11434", "a.localhost", "127.0.0.2", "[::1]", "0.0.0.0"]
    assert [host for host in direct if proxy_for(f"http://{host}")] == []
    monkeypatch.setenv("NO_PROXY", f"{CLASH},<local>,169.254/16")
    direct = ["192.168.3.4", "10.9.8.7", "[fd12::1]", "nas.local", "corp.test", "a.b.corp.test"]
    direct += ["a.test:81", "nas", "169.254.0.9"]
    assert [host for host in direct if proxy_for(f"http://{host}")] == []
    proxied = ["192.169.0.1", "10.test", "local.test", "notcorp.test", "a.test", "[2001:db8::1]"]
    assert {proxy_for(f"http://{host}") for host in proxied} == {"http://127.0.0.1:1"}
    assert proxy_for("https://a.test") is None
    monkeypatch.setenv("NO_PROXY", "*")
    assert (proxy_for("http://a.test"), describe_network()[:8]) == (None, "no proxy")


@pytest.mark.parametrize(
    "value", ["socks4://ann:secret@a:1", "http://ann:secret/@a:1", "http://", "a:99999", "a b:1"]
)
async def test_an_unusable_proxy_is_named_and_spares_loopback(site, monkeypatch, value):
    monkeypatch.setenv("ALL_PROXY", value)
    with pytest.raises(UsageError, match="ALL_PROXY can't be used") as caught:
        describe_network()
    assert await advice_for("http://site.test") == str(caught.value)
    assert await get(site.serve("/a", b"text")) == "text"


@pytest.mark.parametrize("target", ["http://site.test", "https://site.test"])
@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_a_proxy_that_is_away_or_wants_a_password(monkeypatch, dead_url, scheme, target):
    monkeypatch.setenv("ALL_PROXY", dead_url.replace("http://", f"{scheme}://ann:secret@"))
    assert "not listening. Start it, or correct or unset ALL_PROXY" in await advice_for(target)
    async with running_proxy("ann:other") as proxy:
        for login in ("", "ann:secret@"):
            monkeypatch.setenv("ALL_PROXY", f"{scheme}://{login}{proxy.address}")
            assert "wants a user name and password" in await advice_for(target)


async def test_a_proxy_that_forbids_a_host_or_is_wrongly_written_as_https(site, monkeypatch):
    async with running_proxy() as proxy:
        proxy.refusal = 403
        monkeypatch.setenv("HTTPS_PROXY", proxy.address)
        assert "forbids connections to site.test" in await advice_for("https://site.test")
    monkeypatch.setenv("HTTPS_PROXY", site.url.replace("http", "https"))
    assert "Begin it with http://" in await advice_for("https://site.test")


async def test_faults_that_may_pass_get_no_advice(monkeypatch, dead_url):
    async def silent(reader, writer):
        await reader.read()
        writer.close()

    async def rude(reader, writer):
        await reader.read(3)
        writer.close()

    assert await advice_for(dead_url) is None
    async with running_proxy() as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.address)
        assert await advice_for(dead_url.replace("http://127.0.0.1", "https://site.test")) is None
        proxy.refusal = 502
        assert await advice_for("https://site.test") is None
    for handle in (silent, rude):
        async with listening(handle) as port:
            monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{port}")
            assert await advice_for("https://site.test", 0.3) is None


async def test_a_refused_certificate_has_a_remedy_that_works(secure, names, monkeypatch, tmp_path):
    (url, file), names["site.test"] = secure, ["127.0.0.1"]
    assert describe_network() == "no proxy; the system's certificates"
    assert "not trusted (self" in await advice_for(url)
    async with running_proxy() as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks://{proxy.address}")
        assert "set SSL_CERT_FILE" in await advice_for(url)
    monkeypatch.delenv("ALL_PROXY")
    monkeypatch.setenv("SSL_CERT_FILE", file)
    assert await get(url) == "text"
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "key.pem"))
    assert "key.pem is not a readable file of PEM certificates" in await advice_for(url)

"""Where the `temporal` program comes from. The download is from a small channel made here."""

import asyncio
import io
import json
import os
import shutil
import tarfile

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from footnoted.errors import FootnotedError, UsageError
from footnoted.temporal.embedded.program import find_program
from tests.support.proxies import own_certificate, running_proxy

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-in program is a shell script")
PROGRAM = b"#!/bin/sh\n"


@pytest.fixture(autouse=True)
def channel(tmp_path, monkeypatch):
    folder = tmp_path / "my channel" / "noarch"
    folder.mkdir(parents=True)
    record = {"name": "temporalio-cli", "version": "1.7.0", "build": "0", "build_number": 0}
    record |= {"subdir": "noarch", "noarch": "generic", "depends": []}
    paths = {"paths_version": 1, "paths": [{"_path": "bin/temporal", "path_type": "hardlink"}]}
    files = {
        "bin/temporal": PROGRAM,
        "info/index.json": json.dumps(record).encode(),
        "info/paths.json": json.dumps(paths).encode(),
    }
    name = "temporalio-cli-1.7.0-0.tar.bz2"
    with tarfile.open(folder / name, "w:bz2") as package:
        for path, content in files.items():
            entry = tarfile.TarInfo(path)
            entry.size, entry.mode = len(content), 0o755
            package.addfile(entry, io.BytesIO(content))
    (folder / "repodata.json").write_text(json.dumps({"packages": {name: record}}))

    monkeypatch.delenv("FOOTNOTED_TEMPORAL_BINARY", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("FOOTNOTED_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("FOOTNOTED_CONDA_CHANNEL", str(folder.parent))
    return folder.parent


def make_program(path):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(PROGRAM)
    path.chmod(0o755)
    return path


async def test_the_download_is_announced_and_made_once_for_all_homes(channel, caplog, monkeypatch):
    first, second = await asyncio.gather(find_program(), find_program())
    assert first == second
    assert first.read_bytes() == PROGRAM
    assert "Downloading the Temporal server" in caplog.text

    caplog.clear()
    shutil.rmtree(channel)
    monkeypatch.setenv("FOOTNOTED_HOME", "another")
    assert await find_program() == first
    assert caplog.text == ""


async def test_a_download_that_was_cut_short_is_made_again(tmp_path):
    program = await find_program()
    program.write_bytes(b"#!")
    (tmp_path / "cache" / "temporal" / "complete").unlink()
    assert (await find_program()).read_bytes() == PROGRAM


async def test_a_failed_download_names_the_ways_round_it(channel):
    shutil.rmtree(channel / "noarch")
    with pytest.raises(FootnotedError, match=r"FOOTNOTED_CONDA_CHANNEL.*PATH"):
        await find_program()


async def test_the_setting_beats_path_which_beats_the_cache(tmp_path, monkeypatch):
    await find_program()
    on_path = make_program(tmp_path / "bin" / "temporal")
    assert await find_program() == on_path

    chosen = make_program(tmp_path / "own" / "temporal-1.7")
    monkeypatch.setenv("FOOTNOTED_TEMPORAL_BINARY", str(chosen))
    assert await find_program() == chosen

    chosen.unlink()
    with pytest.raises(UsageError, match=r"FOOTNOTED_TEMPORAL_BINARY.*temporal-1\.7"):
        await find_program()


@pytest.mark.parametrize(
    ("scheme", "host"),
    [
        ("socks5://", "https://channel.test"),
        ("socks://", "http://channel.test"),
        ("", "https://channel.test"),
        ("socks5h://", "http://127.0.0.1"),
        ("http://", "http://127.0.0.1"),
    ],
)
async def test_the_download_follows_the_proxy_rules(channel, tmp_path, monkeypatch, scheme, host):
    context, certificate = own_certificate(tmp_path, "channel.test")
    app = web.Application()
    app.router.add_static("/c", channel)
    async with TestServer(app) as plain, running_proxy("ann:p@ss") as proxy:
        await (secure := web.TCPSite(plain.runner, "127.0.0.1", 0, ssl_context=context)).start()
        port = plain.runner.addresses[-1][1] if host.startswith("https") else plain.port
        monkeypatch.setenv("FOOTNOTED_CONDA_CHANNEL", f"{host}:{port}/c")
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        monkeypatch.setenv("all_proxy", f"{scheme}ann:p%40ss@{proxy.address}")
        before = dict(os.environ)
        assert (await find_program()).read_bytes() == PROGRAM
        await secure.stop()
    assert {name for _, name in proxy.asked} == ({"channel.test"} if "test" in host else set())
    assert dict(os.environ) == before

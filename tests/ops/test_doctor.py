"""`doctor`, against the mock world and addresses that nothing listens on."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from footnoted.cli.diagnostics import examine
from footnoted.settings import Settings
from footnoted.sources.folders.index import FolderIndex, IndexProgress
from footnoted.store import Store
from tests.support.proxies import fake_names, listening, own_certificate, running_proxy
from tests.support.site import running_site

KEY = "sk-sentinel-0123456789"
TEXT = "Solar panels turn sunlight into electricity, and their price has fallen for decades. " * 9


@pytest.fixture
def doctor(temporal):
    """Runs the checks in this process, and gives each one's state and text by its name."""

    async def doctor(**settings):
        checks = [check async for check in examine(Settings(**settings))]
        return {check.name: f"{check.state}: {check.text}" for check in checks}

    return doctor


@pytest.fixture
async def site():
    async with running_site() as running:
        yield running


@pytest.fixture
def store_file():
    Store.open(Settings()).close()
    return Settings().home / "store.db"


def overwrite(file, offset, data):
    with file.open("r+b") as opened:
        opened.seek(offset)
        opened.write(data)


def test_all_is_well_with_the_embedded_server_and_the_mock_world(cli, embedded_home, world, docs):
    env = world.env | {"FOOTNOTED_SEARCH": "searxng,docs", "FOOTNOTED_DOCS": str(docs)}
    done = cli("doctor", "--json", env=env)

    assert done.returncode == 0, done.stdout + done.stderr
    states = {check["name"]: check["state"] for check in json.loads(done.stdout)}
    names = ("Store", "Temporal", "Network", "Model", "Pages searxng", "Folder")
    assert {states[name] for name in names} == {"ok"}
    assert world.stats()["calls"] == {"chat": 1, "search": 1, "page": 1}


def test_each_fault_is_named_with_its_setting_and_no_key(cli, temporal, world, dead_url, tmp_path):
    world.reply(status=401, body={"error": {"message": f"Incorrect API key provided: {KEY}"}})
    place = dead_url.removeprefix("http://")
    env = world.env | {
        "FOOTNOTED_LLM_API_KEY": KEY,
        "FOOTNOTED_DATABASE_URL": f"sqlite:///{tmp_path}/absent/store.db",
        "FOOTNOTED_REDIS_URL": f"redis://:{KEY}@{place}",
        "FOOTNOTED_SEARCH": "brave,searxng",
        "FOOTNOTED_SEARXNG_URL": dead_url,
        "FOOTNOTED_DOCS": str(tmp_path / "absent"),
        "TEMPORAL_NAMESPACE": "absent",
    }
    done = cli("doctor", env=env)

    assert done.returncode == 1
    assert KEY not in done.stdout + done.stderr
    failed = [line for line in done.stdout.splitlines() if line.startswith("FAILED")]
    settings = ["DATABASE_URL", "REDIS_URL", "TEMPORAL_NAMESPACE", "LLM_API_KEY", "BRAVE_API_KEY"]
    for line, setting in zip(failed, [*settings, "SEARXNG_URL", "DOCS"], strict=True):
        assert setting in line


def test_a_missing_worker_or_model_is_only_a_warning(cli, temporal, world):
    done = cli("doctor", env=world.search_env | {"FOOTNOTED_TASK_QUEUE": "unserved"})

    assert done.returncode == 0, done.stdout + done.stderr
    assert "No worker polls unserved" in done.stdout
    assert "reports are extractive" in done.stdout


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("FOOTNOTED_LLM_EXTRA_HEADERS", f"api-key: {KEY}"),
        ("FOOTNOTED_LLM_BASE_URL", f"http:127.0.0.1/{KEY}"),
        ("FOOTNOTED_CREDIBILITY_FILE", "~no-such-user/ratings.yaml"),
        ("FOOTNOTED_DOCS", "notes,~no-such-user/notes"),
    ],
)
def test_a_bad_setting_is_one_line(cli, name, value):
    done = cli("doctor", env={name: value})

    (line,) = (done.stdout + done.stderr).splitlines()
    assert (done.returncode, name in line, KEY in line) == (2, True, False)


async def test_a_reasoning_model_is_given_room_to_think(doctor, world):
    said = "Could not finish the message because max_tokens or model output limit was reached."
    too_small = lambda request: request.body.get("max_tokens", 0) < 1000  # noqa: E731
    world.reply(status=400, body={"error": {"message": said}}, when=too_small, times=None)
    assert (await doctor(llm_model="mock", llm_base_url=f"{world.url}/v1"))["Model"][:3] == "ok:"


@pytest.mark.parametrize(
    ("status", "said"), [(404, "The model does not exist"), (410, "It has been decommissioned")]
)
async def test_a_retired_model_is_named_with_its_setting(doctor, world, status, said):
    body = {"error": {"message": f"{said} for {KEY}"}}
    world.reply(status=status, body=body, when=lambda request: request.body["model"] == "old")
    found = await doctor(
        llm_model="mock",
        llm_small_model="old",
        llm_base_url=f"{world.url}/v1",
        llm_extra_headers=json.dumps({"api-key": KEY}),
    )
    assert found["Model"].startswith("failed:")
    assert all(part in found["Model"] for part in (f"{said} for ***", "FOOTNOTED_LLM_SMALL_MODEL"))


async def test_the_proxy_is_named_without_its_password(doctor, monkeypatch, dead_url):
    async with running_proxy() as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks://ann:{KEY}@{proxy.address}")
        found = [(await doctor())["Network"]]
    for value in (dead_url.replace("//", f"//ann:{KEY}@"), f"gopher://ann:{KEY}@127.0.0.1"):
        monkeypatch.setenv("ALL_PROXY", value)
        found.append((await doctor())["Network"])

    assert [text.partition(":")[0] for text in found] == ["ok", "warning", "failed"]
    assert all("ALL_PROXY" in text and KEY not in text for text in found)


async def test_certificates_that_cannot_be_read_are_named(doctor, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
    assert (await doctor())["Network"].startswith("failed: SSL_CERT_FILE")


async def test_one_sites_refusal_is_only_a_warning(doctor, site):
    other = site.page("/open", TEXT).replace("127.0.0.1", "localhost")
    site.finds([site.serve("/shut", status=403), site.page("/same-site", TEXT), other])
    found = (await doctor(searxng_url=site.url, allow_private_urls=True))["Pages searxng"]
    assert found.startswith("warning:")
    assert all(part in found for part in (f"of {other}", "/shut: HTTP 403"))


async def test_an_intranet_needs_its_hosts_allowed(doctor, site):
    site.finds([site.page("/wiki", TEXT)])
    found = (await doctor(searxng_url=site.url))["Pages searxng"]
    assert (found[:7], "FOOTNOTED_ALLOWED_PRIVATE_HOSTS" in found) == ("failed:", True)
    found = await doctor(searxng_url=site.url, allowed_private_hosts=["127.0.0.1"])
    assert found["Pages searxng"].startswith("ok:")


async def test_a_proxy_tools_fake_addresses_are_no_fault(doctor, site, monkeypatch):
    fake_names(monkeypatch)["news.example"] = ["198.18.0.7"]  # every connection goes to loopback
    site.finds([site.page("/sun", TEXT).replace("127.0.0.1", "news.example")])
    assert (await doctor(searxng_url=site.url))["Pages searxng"].startswith("ok:")


async def test_a_refused_certificate_shows_in_the_pages(doctor, site, tmp_path):
    context, _ = own_certificate(tmp_path, "localhost")
    async with listening(lambda _, writer: writer.close(), context) as port:
        site.finds([f"https://localhost:{port}/"])
        found = (await doctor(searxng_url=site.url, allow_private_urls=True))["Pages searxng"]
    assert (found[:7], "SSL_CERT_FILE" in found) == ("failed:", True)


async def test_a_challenge_is_not_taken_for_a_page(doctor, site):
    text = "A required part of this site couldn't load. Please enable JavaScript to proceed."
    site.finds([site.page("/shielded", text, "<title>Client Challenge</title>")])
    found = await doctor(searxng_url=site.url, allow_private_urls=True)
    assert found["Pages searxng"].startswith("failed:")


async def test_wikipedia_wants_a_contact(doctor, site):
    site.answer("/w/api.php", {"query": {"search": [{"title": "Sun", "snippet": "A star."}]}})
    found = await doctor(search=["wikipedia"], wikipedia_url=site.url)
    assert found["Search wikipedia"].startswith("warning:")
    assert "FOOTNOTED_CONTACT_EMAIL" in found["Search wikipedia"]
    found = await doctor(search=["wikipedia"], wikipedia_url=site.url, contact_email="a@b.example")
    assert found["Search wikipedia"].startswith("ok:")


@pytest.mark.parametrize(("megabytes", "state"), [(5, "failed"), (300, "warning"), (9000, "ok")])
async def test_free_space_is_looked_at(doctor, monkeypatch, megabytes, state):
    usage = shutil.disk_usage(".")._replace(free=megabytes * 1_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    found = (await doctor())["Home"]
    assert (found.partition(":")[0], f"{megabytes:,} MB free" in found) == (state, True)


def test_a_disk_that_takes_files_but_no_data_fails(cli, temporal, store_file):
    resource = pytest.importorskip("resource")
    full = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))  # noqa: E731
    done = cli("doctor", "--json", preexec_fn=full, env={"PYTHONDONTWRITEBYTECODE": "1"})

    checks = {check["name"]: check for check in json.loads(done.stdout)}
    for check in (checks["Home"], checks["Store"]):
        assert (check["state"], "space" in check["text"]) == ("failed", True)


async def test_a_store_that_is_read_only_fails(doctor, store_file):
    overwrite(store_file, 18, b"\3")  # SQLite only reads such a file, even for root
    found = (await doctor())["Store"]
    assert (found[:7], "readonly" in found) == ("failed:", True)


async def test_damage_is_found_in_a_table_that_no_check_uses(doctor, store_file):
    with closing(sqlite3.connect(store_file)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'events'").fetchone()
        (size,) = db.execute("PRAGMA page_size").fetchone()
    overwrite(store_file, (page - 1) * size, b"\xff" * size)
    found = (await doctor())["Store"]
    assert (found[:7], "damaged" in found, "backup" in found) == ("failed:", True, True)


async def test_a_damaged_index_is_named(doctor, docs):
    index = FolderIndex(Settings().home, [str(docs)])
    index.update(IndexProgress())
    assert (await doctor())["Indexes"].startswith("ok: 1 checked")
    overwrite(index.path, 4096, b"\xff" * 8192)
    assert (await doctor())["Indexes"].startswith(f"warning: Damaged: {index.path}")

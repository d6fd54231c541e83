import os
import pickle
from pathlib import Path

import psutil
import pytest

from footnoted import paths
from footnoted.errors import FootnotedError, UsageError
from footnoted.settings import Settings
from footnoted.temporal.connection import connect, worker_process
from tests.support.processes import servers


async def test_an_address_in_dotenv_selects_that_service(temporal_address, embedded_home):
    write(".env", f'\ufeffTEMPORAL_ADDRESS="{temporal_address}"\r\n')
    async with connect(Settings()) as service:
        assert (service.address, service.embedded) == (temporal_address, False)
        assert await service.client.service_client.check_health()
        assert servers(embedded_home) == []


async def test_a_service_that_is_down_is_named_and_not_replaced(
    dead_url, monkeypatch, embedded_home
):
    monkeypatch.setenv("TEMPORAL_ADDRESS", address := dead_url.removeprefix("http://"))
    with pytest.raises(FootnotedError, match=f"can't be reached at {address}"):
        await connect(Settings()).__aenter__()
    assert servers(embedded_home) == []


async def test_a_missing_certificate_is_bad_usage(temporal, monkeypatch):
    monkeypatch.setenv("TEMPORAL_TLS_SERVER_CA_CERT_PATH", "missing.pem")
    with pytest.raises(UsageError, match=r"missing\.pem"):
        await connect(Settings()).__aenter__()


def write(path, text):
    Path(path).write_text(text, encoding="utf-8")


@pytest.fixture
def worker_script(tmp_path, monkeypatch):
    """Puts a script of the test's own where `worker.py` is looked for."""
    monkeypatch.setenv("PYTHONPATH", str(paths.APP), prepend=os.pathsep)
    monkeypatch.setattr(paths, "APP", tmp_path)
    return lambda code: write(tmp_path / "worker.py", code)


async def test_the_worker_gets_these_very_settings(worker_script, tmp_path, monkeypatch):
    worker_script(
        "import pickle, sys\n"
        "from footnoted.settings import Settings\n"
        "open('seen', 'wb').write(pickle.dumps((Settings.load(), sys.argv)))"
    )
    write(".env", "FOOTNOTED_LLM_MODEL=unwanted\nFOOTNOTED_DOCS=unwanted\n")
    monkeypatch.setenv("FOOTNOTED_LLM_SMALL_MODEL", "unwanted")
    settings = Settings(
        llm_model=None,
        llm_small_model=None,
        docs=[],
        llm_api_key="sk-secret",
        llm_extra_body={"enable_thinking": False, "名": [1]},
        search=["searxng", "docs"],
        allow_private_urls=True,
    )
    async with worker_process(settings, "queue") as worker:
        assert await worker.died() == "The worker ended with status 0."
    seen, argv = load("seen")
    assert dict(seen) == dict(settings)
    assert argv[1:] == ["--task-queue=queue", "--exit-with-stdin"]


def load(path):
    return pickle.loads(Path(path).read_bytes())


async def test_a_worker_that_dies_says_why(worker_script):
    worker_script("import os; os.write(2, b'noise ' * 100_000); raise ImportError('no lxml')")
    async with worker_process(Settings(), "queue") as worker:
        reason = await worker.died()
    assert reason.startswith("The worker ended with status 1.")
    assert "ImportError: no lxml" in reason
    assert len(reason) < 2100


async def test_a_worker_that_is_stuck_is_stopped_all_the_same(worker_script):
    worker_script("import time; time.sleep(600)")
    async with worker_process(Settings(), "queue") as worker:
        process = psutil.Process(worker.pid)
    assert not process.is_running()

"""Fixtures for all tests. Under pytest-xdist each process has its own server, world and workers."""

import asyncio
import os
import socket
import subprocess
import sys
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import pytest

from footnoted.settings import Settings
from footnoted.temporal.connection import connect, worker_process
from footnoted.temporal.embedded.program import find_program
from footnoted.temporal.executions import Executions
from tests.support import CORPUS
from tests.support.background import in_background
from tests.support.mock_world.index import read_corpus
from tests.support.processes import keepers, kill, servers
from tests.support.world import running_world

FOOTNOTED = (sys.executable, "-m", "footnoted")
USER_ENVIRONMENT = dict(os.environ)
# These only say where the `temporal` program is, or comes from.
KEPT = {"FOOTNOTED_TEMPORAL_BINARY", "FOOTNOTED_CONDA_CHANNEL", "FOOTNOTED_CACHE_DIR"}
SERVICES = [
    "LLM_BASE",
    "SEARXNG",
    "WIKIPEDIA",
    "BOCHA",
    "TAVILY",
    "BRAVE",
    "SERPER",
    "EXA",
    "EUROPEPMC",
    "ARXIV",
    "OPENALEX",
    "CROSSREF",
]


# These start commands and servers by the dozen, so a bare `scripts/test` leaves them out.
SLOW = ("cli/", "cluster/", "durability/", "embedded/", "ops/")
SLOW += ("docs/test_examples.py", "gateway/test_contract.py")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.removeprefix("tests/").startswith(SLOW):
            item.add_marker(pytest.mark.slow)


def is_users_own(name):
    name = name.upper()
    settings = name.startswith(("FOOTNOTED_", "OPENAI_", "TEMPORAL_")) and name not in KEPT
    return settings or name.endswith("_PROXY") or name in {"FORCE_COLOR", "TTY_COMPATIBLE"}


@pytest.fixture(scope="session")
def dead_url():
    """An address that refuses connections: its port is held, and nothing listens on it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(scope="session")
def isolate(tmp_path_factory, dead_url):
    @contextmanager
    def isolated(**variables):
        env = {name: value for name, value in os.environ.items() if not is_users_own(name)}
        env |= {
            "FOOTNOTED_HOME": str(tmp_path_factory.mktemp("home")),
            "FOOTNOTED_SEARCH": "searxng",
            **{f"FOOTNOTED_{service}_URL": dead_url for service in SERVICES},
            # Workers are shared, so one test's hits would hide the next test's faults.
            "FOOTNOTED_CACHE_SECONDS": "0",
            "FOOTNOTED_FAULT_PATIENCE": "2",
            # The same results whether or not the `models` extra is installed.
            "FOOTNOTED_NLI_MODEL": "off",
            "FOOTNOTED_RERANKER": "off",
            "FOOTNOTED_EMBEDDER": "off",
        }
        with (
            patch.dict(os.environ, env | variables, clear=True),
            pytest.MonkeyPatch.context() as monkeypatch,
        ):
            monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))
            yield

    return isolated


@pytest.fixture(autouse=True)
def _isolated(isolate):
    """No test sees the user's settings, `.env` file or home, or reaches a real service."""
    with isolate():
        yield


@pytest.fixture
def embedded_home(temporal_program):
    """The test's home, for tests of its embedded server, which is ended along with the test."""
    home = Path(os.environ["FOOTNOTED_HOME"])
    yield home
    kill(keepers(home) + servers(home))


@pytest.fixture(scope="session")
def temporal_program():
    with patch.dict(os.environ, USER_ENVIRONMENT):  # a download may need the user's proxy
        return asyncio.run(find_program())


@pytest.fixture(scope="session")
def temporal_address(isolate, temporal_program):
    with ExitStack() as stack:
        with isolate():
            service = stack.enter_context(in_background(connect(Settings())))
        yield service.address


@pytest.fixture
def temporal(temporal_address, monkeypatch):
    """The address of the session's real server, which is also put in TEMPORAL_ADDRESS."""
    monkeypatch.setenv("TEMPORAL_ADDRESS", temporal_address)
    return temporal_address


@pytest.fixture
async def temporal_client(temporal):
    async with connect(Settings()) as service:
        yield service.client


@pytest.fixture(scope="session")
def shared_world():
    with in_background(running_world()) as world:
        yield world


@pytest.fixture
def world(shared_world):
    """A mock model, search engine and web. Use `world.env` to point settings at it."""
    shared_world.reset()
    return shared_world


@pytest.fixture
def docs(tmp_path):
    """The mock world's documents, as a folder of Markdown files."""
    folder = tmp_path / "docs"
    folder.mkdir()
    for document in read_corpus(CORPUS):
        text = f"# {document['title']}\n\n{document['text']}\n"
        (folder / f"{document['id']}.md").write_text(text, encoding="utf-8")
    return folder


@dataclass(frozen=True)
class Worker:
    settings: Settings
    task_queue: str
    env: dict[str, str]


@asynccontextmanager
async def polling_worker(settings, queue):
    async with (
        worker_process(settings, queue, show_log=True) as worker,
        connect(settings) as service,
    ):
        died = asyncio.create_task(worker.died())
        while not await Executions(service).has_worker(queue):
            assert not died.done(), died.result()
            await asyncio.sleep(0.05)
        died.cancel()
        yield


@pytest.fixture(scope="session")
def shared_worker(isolate, temporal_address):
    """Gives the session's worker for a set of variables, and starts it at the first call."""
    workers = {}

    def worker_with(variables):
        key = frozenset(variables.items())
        if key not in workers:
            queue = f"tests-{len(workers)}"
            with isolate(TEMPORAL_ADDRESS=temporal_address, FOOTNOTED_TASK_QUEUE=queue):
                os.environ.update(variables)
                settings = Settings()
                env = {name: value for name, value in os.environ.items() if is_users_own(name)}
                stack.enter_context(in_background(polling_worker(settings, queue)))
            workers[key] = Worker(settings, queue, env)
        return workers[key]

    with ExitStack() as stack:
        yield worker_with


@pytest.fixture
def worker_with(shared_worker, monkeypatch):
    """Gives a running `worker.py`, and gives this test its home, server and other settings."""

    def use(variables):
        worker = shared_worker(variables)
        for name, value in worker.env.items():
            monkeypatch.setenv(name, value)
        return worker

    return use


@pytest.fixture
def worker(worker_with, world):
    """A worker whose model, search engine and web are the mock world's."""
    return worker_with(world.env)


@pytest.fixture
def keyless_worker(worker_with, world):
    """A worker with no model, which searches the mock world."""
    return worker_with(world.search_env)


@pytest.fixture
def cli(temporal_program):
    """Runs `footnoted` to its end: on the embedded server, unless the test uses `temporal`."""

    def run(*args, env=None, timeout=180, **options):
        return subprocess.run(
            [*FOOTNOTED, *map(str, args)],
            env=os.environ | (env or {}),
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
            **options,
        )

    return run


@pytest.fixture
def start(temporal_program):
    """Starts `footnoted` in the background. Whatever still runs after the test is killed."""
    with ExitStack() as stack:

        def begin(*args, env=None):
            process = subprocess.Popen(
                [*FOOTNOTED, *map(str, args)],
                env=os.environ | (env or {}),
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield begin

import asyncio
import os
import shutil
import socket
import sys
from datetime import timedelta

import httpx
import pytest
from filelock import FileLock
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.service import RPCError

from footnoted.errors import FootnotedError, Unavailable, UsageError
from footnoted.settings import Settings
from footnoted.temporal.connection import connect
from footnoted.temporal.embedded import attach, keeper
from footnoted.temporal.embedded.server import HOST, Ports, Server, is_free
from footnoted.temporal.executions import Executions
from tests.support.processes import kill, servers
from tests.support.waiting import wait_until

pytestmark = pytest.mark.usefixtures("embedded_home")


@pytest.fixture
def usual(monkeypatch):
    """Stand-ins for 7233 and 8233, which may be in use by the developer's own server."""
    monkeypatch.setattr(attach, "USUAL_PORTS", ports := Ports.unused())
    return ports


async def test_the_ui_moves_an_idle_server_to_the_usual_ports_but_not_a_busy_one(usual):
    async with connect(Settings()) as busy:
        await busy.client.start_workflow("Waiting", id="kept", task_queue="nobody")
        async with connect(Settings(), ui=True) as joined:
            assert joined.address == busy.address != f"{HOST}:{usual.grpc}"

    async with connect(Settings(), ui=True) as service:
        assert service.address == f"{HOST}:{usual.grpc}"
        assert service.ui_url == f"http://{HOST}:{usual.ui}"
        url = f"{service.ui_url}/api/v1/namespaces/default/workflows/kept"
        wait_until(lambda: '"Waiting"' in httpx.get(url).text, "the UI to show the run")


async def test_a_usual_port_that_is_taken_is_left_alone(usual):
    with socket.create_server((HOST, usual.grpc)):
        async with connect(Settings(), ui=True) as service:
            assert service.address != f"{HOST}:{usual.grpc}"
            assert service.ui_url == f"http://{HOST}:{usual.ui}"


async def test_a_server_that_takes_the_usual_port_first_is_not_taken_for_ours(
    temporal_address, monkeypatch
):
    class FreeAMomentAgo(Ports):
        def where_free(self):
            return self

    taken = int(temporal_address.rpartition(":")[2])
    monkeypatch.setattr(attach, "USUAL_PORTS", FreeAMomentAgo(taken, Ports.unused().ui))

    async with connect(Settings(), ui=True) as service:
        assert service.address != temporal_address
        await service.client.start_workflow("Waiting", id="ours", task_queue="nobody")

    theirs = await Client.connect(temporal_address)
    with pytest.raises(RPCError, match="not found"):
        await theirs.get_workflow_handle("ours").describe()


async def test_nothing_is_sent_to_a_program_that_takes_a_killed_servers_port(embedded_home, caplog):
    async with connect(Settings()) as service:
        port = int(service.address.rpartition(":")[2])
        kill(servers(embedded_home))
        wait_until(lambda: is_free(port), "the port to be given up")
        with socket.create_server((HOST, port)):
            await asyncio.to_thread(wait_until, lambda: "took its port" in caplog.text, "the news")
            with pytest.raises(Unavailable, match="Another program took its port"):
                await Executions(service).has_worker("nobody")


async def test_histories_are_kept_for_longer_than_a_day(temporal_client):
    request = DescribeNamespaceRequest(namespace="default")
    namespace = await temporal_client.workflow_service.describe_namespace(request)
    assert namespace.config.workflow_execution_retention_ttl.ToTimedelta() == timedelta(days=90)


async def test_a_server_that_is_in_use_outlasts_the_keepers_patience(embedded_home, monkeypatch):
    monkeypatch.setattr(attach, "ensure_keeper", lambda server: None)
    monkeypatch.setattr(keeper, "LINGER_SECONDS", 0)
    monkeypatch.setattr(keeper, "POLL_SECONDS", 0.01)
    async with connect(Settings()):
        running = servers(embedded_home)
        keeping = asyncio.create_task(
            asyncio.to_thread(keeper.keep, Server(embedded_home / "temporal"))
        )
        await asyncio.sleep(0.3)
        assert servers(embedded_home) == running != []
    await keeping
    assert servers(embedded_home) == []


async def test_a_kill_while_the_database_is_being_made_does_no_harm(
    embedded_home, temporal_program
):
    server = Server(embedded_home / "temporal")
    server.folder.mkdir()
    server.start(temporal_program, Ports.unused())
    while not server.database.exists():  # noqa: ASYNC110
        await asyncio.sleep(0.001)
    kill(servers(embedded_home))
    async with connect(Settings()) as service:
        assert (await service.client.count_workflows()).count == 0


@pytest.mark.skipif(os.name == "nt", reason="open files can't be deleted")
async def test_a_deleted_home_does_not_live_on_in_its_server(embedded_home):
    async with connect(Settings()) as service:
        await service.client.start_workflow("Waiting", id="old", task_queue="nobody")
    shutil.rmtree(embedded_home)
    async with connect(Settings()) as service:
        with pytest.raises(RPCError, match="not found"):
            await service.client.get_workflow_handle("old").describe()
        assert len(servers(embedded_home)) == 1


async def test_a_home_may_have_any_name(tmp_path):
    home = tmp_path / "我的 研究 #1 100%"
    async with connect(Settings(home=home)) as service:
        await service.client.start_workflow("Waiting", id="run", task_queue="nobody")
        assert (home / "temporal" / "temporal.db").stat().st_size > 0
        assert list(tmp_path.iterdir()) == [home]


async def test_a_damaged_database_is_named_and_kept(embedded_home):
    database = embedded_home / "temporal" / "temporal.db"
    database.parent.mkdir()
    database.write_bytes(b"damaged " * 1000)
    with pytest.raises(FootnotedError, match="not a database"):
        await connect(Settings()).__aenter__()
    assert database.read_bytes() == b"damaged " * 1000


async def test_a_database_held_by_an_unseen_server_is_not_opened_again(embedded_home):
    lock = FileLock(embedded_home / "temporal" / "database.lock")
    with lock, pytest.raises(FootnotedError, match="in use by a server of another container"):
        await connect(Settings()).__aenter__()


async def test_a_program_that_is_not_temporal_is_named(monkeypatch):
    monkeypatch.setenv("FOOTNOTED_TEMPORAL_BINARY", sys.executable)
    with pytest.raises(FootnotedError, match=r"(?s)stopped as it started.*can't open file"):
        await connect(Settings()).__aenter__()


async def test_a_home_that_is_a_file_is_bad_usage(tmp_path):
    (file := tmp_path / "file").touch()
    with pytest.raises(UsageError, match="FOOTNOTED_HOME"):
        await connect(Settings(home=file)).__aenter__()

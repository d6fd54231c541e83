import asyncio
import json
import logging
import os
import subprocess
import sys
from contextlib import asynccontextmanager

import httpx
import pytest
from aiohttp import web
from prometheus_client.parser import text_string_to_metric_families

from footnoted.paths import APP
from footnoted.settings import Settings
from footnoted.telemetry.logs import Lines
from tests.support.gateway import Gateway, finished, running_gateway, submit
from tests.support.research import TIDAL
from tests.support.waiting import wait_until


def total(text, name, **labels):
    return sum(
        sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
        if sample.name == f"footnoted_{name}" and labels.items() <= sample.labels.items()
    )


def test_serve_gives_the_metrics_of_its_worker(start, temporal, world):
    settings = {
        "FOOTNOTED_TASK_QUEUE": "metered",
        "FOOTNOTED_CACHE_SECONDS": "600",
        "FOOTNOTED_LLM_PRICES": json.dumps({"mock": {"input": 1, "output": 4}}),
    }
    serving = start("serve", "--port=0", env=world.env | settings)
    gateway = Gateway(serving.stdout.readline().split()[1], serving, None)
    world.reply(status=402)
    world.reply(status=500)
    world.reply(status=429, headers={"Retry-After": "0"})
    with gateway.api() as api:
        task = submit(api)
        wait_until(lambda: api.post(f"/tasks/{task}/resume").is_success, "the pause")
        first, again = finished(api, task), finished(api, submit(api))
    assert again["metadata"]["cached_from"] == first["task_id"]

    def flushed():
        text = httpx.get(f"{gateway.url}/metrics").text
        return total(text, "step_seconds_count", step="recall") == 2 and text

    text = wait_until(flushed, "the worker's counts")
    assert total(text, "runs_total", status="completed", outcome="complete") == 2
    assert total(text, "run_seconds_bucket", le="+Inf") == total(text, "run_seconds_count") == 2
    assert total(text, "runs_unfinished") == 0
    assert total(text, "tokens_total", model="mock") == first["usage"]["total_tokens"] > 0
    assert total(text, "cost_usd_total") == pytest.approx(first["usage"]["estimated_cost"])
    assert total(text, "step_waits_total", step="plan") == total(text, "step_failures_total") == 1
    assert total(text, "provider_throttles_total") == 1
    assert total(text, "step_seconds_sum", step="read") > 0
    for result in ("hit", "miss"):
        assert total(text, "cache_lookups_total", kind="report", result=result) == 1
    assert "tidal" not in text.lower()
    serving.terminate()
    log = serving.communicate()[1]
    assert f"run={first['task_id']} Completing activity as failed" in log
    assert "no credit" in log
    assert "Traceback" not in log


@pytest.mark.parametrize(
    ("metrics_key", "statuses"), [("", [403, 403, 403]), ("for-prometheus", [401, 401, 200])]
)
def test_no_owners_key_opens_the_metrics(temporal, metrics_key, statuses):
    keys = {"FOOTNOTED_API_KEYS": "ann:anns-key", "FOOTNOTED_METRICS_KEY": metrics_key}
    with running_gateway(os.environ | keys) as gateway:
        bearers = [{"Authorization": f"Bearer {key}"} for key in ("anns-key", "for-prometheus")]
        answers = [httpx.get(f"{gateway.url}/metrics", headers=sent) for sent in [{}, *bearers]]
        assert [answer.status_code for answer in answers] == statuses
        assert "FOOTNOTED_METRICS_KEY" in answers[0].text
        assert httpx.get(f"{gateway.url}/api/v1/tasks", headers=bearers[1]).status_code == 401


def test_a_log_line_hides_every_key_and_cannot_be_forged():
    settings = Settings(
        llm_api_key="sk-hunter1",
        api_keys="ann:hunter2, hunter3",
        database_url="postgres://me:hunter%404@db/name",
    )
    error = ValueError("sk-hunter1 hunter2 hunter3 hunter%404 hunter@4")
    told = {"msg": "a\nERROR forged", "exc_info": (ValueError, error, None), "run": "task-1"}
    first, *rest = Lines(settings).format(logging.makeLogRecord(told)).splitlines()
    assert first.endswith("run=task-1 a")
    assert rest == ["  ERROR forged", "  ValueError: *** *** *** *** ***"]


@asynccontextmanager
async def collector():
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

    async def take(request):
        batches.extend(ExportTraceServiceRequest.FromString(await request.read()).resource_spans)
        return web.Response()

    batches, app = [], web.Application()
    app.router.add_post("/v1/traces", take)
    await (runner := web.AppRunner(app)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    try:
        yield f"http://127.0.0.1:{runner.addresses[0][1]}", batches
    finally:
        await runner.cleanup()


@pytest.mark.full
async def test_a_run_is_one_trace_and_replays_without_tracing(workers, cli, tmp_path):
    async with collector() as (url, batches):
        (worker,) = workers(OTEL_EXPORTER_OTLP_ENDPOINT=url, OTEL_SERVICE_NAME="the worker")
        (tmp_path / ".env").write_text(f"OTEL_EXPORTER_OTLP_ENDPOINT={url}\n")
        asked = ("ask", TIDAL, "--strategy=quick", "--id=traced")
        assert (await asyncio.to_thread(cli, *asked, cwd=tmp_path)).returncode == 0
        worker.terminate()
        await asyncio.to_thread(worker.communicate)

    spans = [span for batch in batches for scope in batch.scope_spans for span in scope.spans]
    assert len({span.trace_id for span in spans}) == 1
    assert {span.name for span in spans} >= {
        "StartWorkflow:ResearchWorkflow",
        "RunWorkflow:InvestigateWorkflow",
        "RunActivity:read",
        "RunActivity:archive",
    }
    attributes = [attribute for batch in batches for attribute in batch.resource.attributes]
    services = {each.value.string_value for each in attributes if each.key == "service.name"}
    assert services == {"footnoted", "the worker"}
    assert not [word for word in ("sk-mock-key", "tidal") if word in str(batches).lower()]
    assert json.loads(cli("replay", "traced", "--json").stdout)["divergences"] == []


def test_with_no_collector_named_a_worker_imports_no_tracing():
    code = "import sys, worker; assert not worker.tracing.interceptors(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=APP, text=True).split()
    assert [name for name in modules if "opentelemetry" in name or "prometheus" in name] == []

"""With a payload codec, Temporal holds nothing of a run that can be read without it."""

import json
import uuid

import pytest
from temporalio.api.history.v1 import History
from temporalio.client import WorkflowFailureError

from footnoted import ResearchClient, Settings, UsageError
from footnoted.paths import APP
from footnoted.temporal.codec import data_converter, decoded
from footnoted.temporal.connection import connect
from footnoted.temporal.replay.histories import fetch_workflow, load
from footnoted.temporal.replay.timeline import timeline
from tests.support import encryption
from tests.support.research import TIDAL, step_is

SENTINEL = "Quillfeather"
NO_CODEC = {"FOOTNOTED_PAYLOAD_CODEC": "null"}
OTHER_KEY = {"FOOTNOTED_PAYLOAD_CODEC": "tests.support.encryption:with_another_key"}


@pytest.fixture
def worker(worker_with, world, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(APP))
    return worker_with(world.env | encryption.SETTINGS)


def as_bytes(histories):
    return b"".join(History(events=history.events).SerializeToString() for history in histories)


async def test_no_history_holds_the_question_and_the_codec_opens_them(worker, world, cli, tmp_path):
    world.reply(f"{SENTINEL} is overloaded", when=step_is("plan"), status=500)
    async with ResearchClient.connect() as client:
        run = await client.submit(f"{TIDAL} Ask {SENTINEL}.", strategy="quick")
        temporal = (await client.backend.temporal()).service.client
        # The workflow closes a moment after its report is stored.
        await temporal.get_workflow_handle(run.id).result()
        report, [span] = await run.result(), await run.timeline()
        raw = await fetch_workflow(temporal, run.id)
        metadata = "__temporal_workflow_metadata"
        details = (await temporal.get_workflow_handle(run.id).query(metadata)).current_details
        opened = [await decoded(history, temporal.data_converter) for history in raw]

    assert len(raw) == 1 + report.metadata.agent_count > 1
    assert all(SENTINEL.encode() in as_bytes([history]) for history in opened)
    for private in (SENTINEL, run.job.key, "tidal power", "Look in the cache"):
        assert private.encode() not in as_bytes(raw)
    assert SENTINEL in span.summary
    assert "Completed" in details
    assert span.input_tokens + span.output_tokens == report.usage.total_tokens

    file = tmp_path / "run.json"
    saved = cli("replay", run.id, "--save", file)
    assert f"Replayed {len(raw)} workflows: no divergence" in saved.stdout, saved.stderr
    assert [each.events for each in load(file)] == [each.events for each in raw]
    told = json.loads(cli("replay", file, "--json").stdout)
    assert (told["timeline"], told["errors"]) == ([span.model_dump(mode="json")], [])

    for env, cause in ((NO_CODEC, "'binary/encrypted'"), (OTHER_KEY, "InvalidToken")):
        refused = cli("replay", file, env=env)
        assert refused.returncode == 2
        assert cause in refused.stderr
        assert "FOOTNOTED_PAYLOAD_CODEC" in refused.stderr


async def test_a_failures_message_is_encoded_too(worker):
    id, request = str(uuid.uuid4()), {"query": TIDAL, "docs": [SENTINEL]}
    async with connect(Settings()) as service:
        with pytest.raises(WorkflowFailureError) as failure:
            await service.client.execute_workflow(
                "ResearchWorkflow", request, id=id, task_queue=worker.task_queue
            )
        [raw] = await fetch_workflow(service.client, id)
        opened = await decoded(raw, service.client.data_converter)
    [span] = timeline([opened])

    assert SENTINEL in failure.value.cause.message
    assert SENTINEL.encode() not in as_bytes([raw])
    assert b"archive.py" not in as_bytes([raw])
    assert "archive.py" in str(opened.events)
    assert [SENTINEL in step.error for step in (span, *span.children)] == [True, True]


async def test_an_encoded_run_is_not_resumed_without_its_codec(worker, cli):
    async with ResearchClient.connect() as client:
        run = await client.submit(TIDAL, review_plan=True)
        refused = cli("resume", run.id, env=NO_CODEC)
        await run.cancel()

    assert refused.returncode == 2
    assert "FOOTNOTED_PAYLOAD_CODEC" in refused.stderr
    assert "Traceback" not in refused.stderr


@pytest.mark.parametrize("name", ["Codec", "instance", "with_another_key"])
async def test_a_history_from_before_the_codec_still_opens(name):
    converter = data_converter(Settings(payload_codec=f"tests.support.encryption:{name}"))
    [history] = load(APP / "tests" / "workflow" / "histories" / "quick.json")

    assert (await converter.encode(["a"]))[0].metadata["encoding"] == encryption.ENCRYPTED
    assert (await decoded(history, converter)).events == history.events


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("my_codec", "module:name"),
        ("my_codec:", "module:name"),
        ("no_such_module:Codec", "No module named 'no_such_module'.*PYTHONPATH"),
        ("tests.support.encryption:Missing", "no attribute 'Missing'"),
        ("tests.support.encryption:with_a_bad_key", "ValueError: Fernet key must be"),
        ("tests.support.encryption:SETTINGS", "gives a dict"),
        ("a b:c", "invalid format"),
    ],
)
async def test_a_codec_that_cannot_be_loaded_is_refused_with_the_cause(name, cause):
    with pytest.raises(UsageError, match=f"FOOTNOTED_PAYLOAD_CODEC: .*{cause}"):
        async with connect(Settings(payload_codec=name)):
            pass

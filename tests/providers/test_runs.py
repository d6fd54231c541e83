"""Whole runs against a provider that misbehaves, and within budgets."""

import json
import re
from collections import Counter

import pytest

from footnoted import ResearchClient
from footnoted.errors import RunFailed, RunPaused
from tests.research.script import scores
from tests.support.research import TIDAL, angle, body_of, plan_of, research, step_is

KEY = "sk-sentinel-5f0c2a9e/71b4"
PRICES = {"mock": {"input": 2, "output": 8}}


@pytest.fixture
def priced(worker_with, world):
    """Its spare models are for tests from which the worker learns something about a model."""
    spare = {"FOOTNOTED_LLM_ALLOWED_MODELS": "ollama,small-context,wordy"}
    return worker_with(world.env | spare | {"FOOTNOTED_LLM_PRICES": json.dumps(PRICES)})


def has_cited_text(report):
    return re.search(r"\w.{20,}\[1\]", body_of(report)) and report.metadata.citations


async def test_reported_tokens_and_cost_equal_the_providers_count(priced, world):
    world.faults(rate_429=0.5, retry_after=0.05, wrap="think")
    world.reply("No JSON here.", when=step_is("plan"))
    world.reply(status=500, when=step_is("orient"))
    world.reply("Tides are", finish_reason="length", when=step_is("write"))
    report = await research(strategy="standard", max_iterations=1)

    counted = world.stats()["tokens"]
    assert report.metadata.outcome == "complete"
    assert (report.usage.input_tokens, report.usage.output_tokens) == (
        counted["in"],
        counted["out"],
    )
    assert report.usage.estimated_cost == pytest.approx(
        (counted["in"] * 2 + counted["out"] * 8) / 1e6
    )
    assert world.stats()["errors"]["429"]
    assert "reconsider" not in report.model_dump_json()


@pytest.mark.parametrize(
    "limit", [{"max_tokens": 500}, {"max_tokens": 6000}, {"max_tokens": 15000}, {"max_cost": 0.03}]
)
async def test_a_budget_is_a_hard_limit_and_ends_in_a_partial_report(priced, world, limit):
    report = await research(strategy="standard", **limit)
    assert world.stats()["tokens"].total() == report.usage.total_tokens
    assert report.usage.total_tokens <= limit.get("max_tokens", 10**9)
    assert report.usage.estimated_cost <= limit.get("max_cost", 1)
    assert (report.metadata.outcome, report.metadata.stop_reason) == ("partial", "budget")
    assert has_cited_text(report)
    assert report.metadata.verification.claim_details
    assert (report.model_used == "mock") == (limit != {"max_tokens": 500})


async def test_so_it_is_when_estimates_err_and_every_reply_runs_to_its_cap(priced, world):
    world.faults(bytes_per_token=2)
    endless = "Tidal power cost 178 euros per megawatt-hour in 2023 [p1]. " * 400
    world.reply(endless, when=step_is("write"), times=None)
    report = await research(strategy="standard", model="wordy", max_tokens=30_000)
    assert 15_000 < world.stats()["tokens"].total() <= 30_000
    assert report.metadata.outcome == "partial"


async def test_the_worker_refuses_what_a_client_with_no_model_lets_through(priced, monkeypatch):
    monkeypatch.delenv("FOOTNOTED_LLM_MODEL")
    with pytest.raises(RunFailed, match="FOOTNOTED_LLM_PRICES"):
        await research(model="wordy", max_cost=1)
    with pytest.raises(RunFailed, match="FOOTNOTED_LLM_ALLOWED_MODELS"):
        await research(model="dear")


async def test_an_empty_account_pauses_and_resume_repeats_only_the_refused_call(priced, world):
    world.reply(plan_of(angle("Tidal cost"), angle("Wind cost")), when=step_is("plan"))
    world.reply(status=402, when=step_is("orient", "What about Wind"))
    async with ResearchClient.connect() as client:
        run = await client.submit(TIDAL, strategy="quick")
        with pytest.raises(RunPaused, match="FOOTNOTED_LLM_API_KEY"):
            await run.result()
        await run.resume()
        assert (await run.result()).metadata.outcome == "complete"
    sent = Counter(request.prompt for request in world.requests)
    assert ["What about Wind" in prompt for prompt, times in sent.items() if times > 1] == [True]


async def test_a_model_that_stays_down_leaves_cited_points(priced, world):
    world.reply(status=503, when=step_is("write"), times=None)
    report = await research()
    assert report.metadata.outcome == "degraded"
    assert 3 <= len(re.findall(r"^- .*\[\d+\]", body_of(report), re.MULTILINE)) <= 5
    assert f"`footnoted fork {report.task_id} --from write`" in report.result

    world.reset()
    async with ResearchClient.connect() as client:
        written = await (await client.fork(report.task_id)).result()
    assert (written.metadata.outcome, written.model_used) == ("complete", "mock")
    assert not world.stats()["calls"]["search"]


async def test_a_text_that_is_cut_twice_is_never_labelled_complete(priced, world):
    cut = "Tidal power is dear [p1]. It was much dearer in"
    world.reply(cut, finish_reason="length", when=step_is("write"), times=None)
    report = await research()
    assert report.metadata.outcome == "partial"
    assert "Tidal power is dear [1]." in report.result
    assert "dearer" not in report.result


async def test_moderation_costs_a_run_only_the_offending_source(priced, world):
    world.faults(forbidden="178 euros")
    report = await research()
    page = world.page_url("tidal-cost")
    assert report.metadata.outcome == "complete"
    assert [text.split()[2] for text in report.metadata.warnings if "filter" in text] == [
        f"{page}:"
    ]
    assert page not in [citation.url for citation in report.metadata.citations]
    assert has_cited_text(report)


@pytest.mark.parametrize("model", ["small-context", "ollama"])
async def test_long_chinese_pages_at_a_context_of_4096(priced, world, tmp_path, model):
    world.faults(context=4096, ollama=model == "ollama", bytes_per_token=1.5)
    for n in range(12):
        facts = (f"第{n}号潮汐电站第{m}期工程的发电成本为每千瓦时{n}.{m}元。" for m in range(60))
        (tmp_path / f"{n}.md").write_text("".join(facts), encoding="utf-8")
    # The mock's own plan and review copy so much text that they would be cut off.
    angles = angle("成本", "发电成本"), angle("工程", "潮汐电站工程"), angle("电价", "每千瓦时")
    world.reply(plan_of(*angles), when=step_is("plan"), times=None)
    world.reply(scores(90), when=step_is("review"), times=None)
    report = await research(
        "潮汐发电的成本是多少？",
        strategy="standard",
        max_iterations=1,
        docs=[tmp_path],
        model=model,
    )
    assert any("context" in text for text in report.metadata.warnings)
    assert report.metadata.outcome == "complete", report.metadata.warnings
    assert has_cited_text(report)


def test_a_key_that_the_provider_echoes_is_kept_nowhere(world, cli, embedded_home):
    """The run is also resumed with the key mended, and then finished with no model."""
    env, echo = world.env | {"FOOTNOTED_LLM_API_KEY": KEY}, f"Incorrect API key: {KEY}"
    escaped = json.dumps({"error": {"message": echo}}).replace("/", "\\/")
    world.reply(status=401, body=escaped, when=step_is("plan"))
    world.reply(plan_of(angle(f"Tidal cost {KEY}")), when=step_is("plan"))
    world.reply(status=500, body=f"<p>{echo}</p>", when=step_is("orient"))
    world.reply(status=402, body=[{"error": KEY}], when=step_is("write"))

    refused = cli("ask", TIDAL, "--strategy=quick", "--id=echo", env=env)
    assert (refused.returncode, "FOOTNOTED_LLM_API_KEY" in refused.stderr) == (1, True)
    unpaid = cli("resume", "echo", env=env)
    assert (unpaid.returncode, "no credit" in unpaid.stderr) == (1, True)
    lacking = cli("resume", "echo", env=world.search_env)
    assert (lacking.returncode, "began with FOOTNOTED_LLM_MODEL" in lacking.stderr) == (1, True)
    done = cli("resume", "echo", "--finish", "--json", env=world.search_env)
    assert done.returncode == 0, done.stderr
    metadata = json.loads(done.stdout)["metadata"]
    assert metadata["outcome"] == "degraded"
    assert any("began with FOOTNOTED_LLM_MODEL" in text for text in metadata["warnings"])

    replayed = cli("replay", "echo", "--prompts")
    assert "Tidal cost ***" in replayed.stdout  # transcripts are compressed in the store
    said = "".join(run.stdout + run.stderr for run in (refused, unpaid, done, replayed))
    kept = b"".join(file.read_bytes() for file in embedded_home.rglob("*") if file.is_file())
    assert b"Incorrect API key: ***" in kept
    assert "sentinel" not in said
    assert b"sentinel" not in kept
    assert world.requests[0].headers["authorization"] == f"Bearer {KEY}"

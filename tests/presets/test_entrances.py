"""Presets and the profile's instructions, through each way in."""

import json
import shutil
import sqlite3
import uuid
from contextlib import closing

import pytest

from footnoted import ResearchClient, Settings
from footnoted.cli.diagnostics import examine
from footnoted.errors import UsageError
from footnoted.models.profile import Profile
from tests.cli.test_mcp import assistant, call
from tests.store.test_released import RELEASED
from tests.support.research import TIDAL

STANDING = "I am a Vet in the UK.\nUse SI units."


def test_the_commands_list_presets_and_name_a_broken_file(cli, save):
    save("board.yaml")
    folder = save("typo.yaml", "wrds: 100").parent
    listed, asked = cli("presets"), cli("ask", TIDAL, "--strategy", "typo")
    fault = "typo.yaml: 'wrds' is not a key of a preset. Did you mean words?"

    assert listed.stdout.splitlines()[-2:] == [
        "board     extends quick     A memo for the board",
        f"Broken: {fault}",
    ]
    assert (listed.returncode, asked.returncode) == (0, 2)
    assert f"Error: {fault}\nIt is in {folder}." in asked.stderr


async def test_doctor_fails_on_a_broken_preset(temporal, save):
    save("board.yaml")
    save("typo.yaml", "words: 1")
    (check,) = [check async for check in examine(Settings()) if check.name == "Presets"]
    assert check.state == "failed"
    assert "typo.yaml: words: " in check.text
    assert check.text.endswith("These work: quick, standard, deep, academic, board.")


def test_the_profiles_instructions_are_set_shown_and_unset(cli):
    shown = cli("profile", "set", "--instructions", f" {STANDING}\n").stdout
    assert "instructions    I am a Vet in the UK.\n                Use SI units.\n" in shown
    kept = cli("profile", "set", "--style", "brief", "--json").stdout
    assert json.loads(kept)["instructions"] == STANDING
    assert "instructions    (none)" in cli("profile", "unset", "instructions").stdout


async def test_a_released_profile_takes_instructions_and_is_as_it_was_without_them():
    store = shutil.copy(RELEASED / "0.1.0.db", Settings().home / "store.db")
    async with ResearchClient.connect() as client:
        old = await client.profile.get()
        await client.profile.update({"instructions": STANDING})
        assert await client.profile.get() == old.model_copy(update={"instructions": STANDING})
        with pytest.raises(UsageError, match=r"instructions: .*4000"):
            await client.profile.update({"instructions": "x" * 4001})
        assert await client.profile.update({"instructions": None}) == old
    with closing(sqlite3.connect(store)) as database:
        ((stored,),) = database.execute("select preferences from profiles")
    # Release 1 refuses a profile with a key that it does not know.
    assert "instructions" not in stored
    assert "example.org" in stored


async def test_a_profile_outlives_its_preset_and_can_be_changed(save):
    file = save("board.yaml")
    save("typo.yaml", "words: 1")
    async with ResearchClient.connect() as client:
        for name, fault in (("fast", "depth: .*'quick'.*'board'"), ("typo", r"typo\.yaml: words")):
            with pytest.raises(UsageError, match=fault):
                await client.profile.update({"depth": name})
        await client.profile.update({"depth": "Board"})
        file.unlink()

        with pytest.raises(UsageError, match=r"profile's depth .* no preset 'board'.*'quick'"):
            await client.submit(TIDAL)
        changed = await client.profile.update({"style": "brief"})
        assert changed == Profile(style="brief", research_strategy="board")
        assert await client.profile.update({"depth": None}) == Profile(style="brief")


async def test_a_run_and_its_forks_outlive_their_presets_file(worker, world, save):
    file = save("mine.yaml", "extends: quick\ninstructions: Name no Prices.\nmax_subtasks: 2")
    async with ResearchClient.connect() as client:
        run = await client.submit(TIDAL, strategy="mine")
        await run.pause()
        file.write_text("broken: [")
        await client.resume(run.id)
        assert (await run.result()).context["research_strategy"] == "mine"
        assert any("Name no Prices." in request.prompt for request in world.requests)

        fork = await client.fork(run.id)
        await fork.result()
        file.unlink()
        second = await client.fork(fork.id)
        assert (await second.result()).metadata.outcome == "complete"
    assert (second.job.research_strategy, second.job.max_subtasks) == ("mine", 2)
    assert second.job.pipeline == run.job.pipeline
    assert second.job.standing_instructions == "Name no Prices."


async def test_temporals_own_input_names_a_preset(worker, temporal_client, save):
    save("mine.yaml", "extends: quick\nlanguage: fr")
    result = await temporal_client.execute_workflow(
        "ResearchWorkflow",
        {"query": TIDAL, "research_strategy": "Mine"},
        id=str(uuid.uuid4()),
        task_queue=worker.task_queue,
    )
    assert result["context"]["research_strategy"] == "mine"
    assert result["metadata"]["language"] == "fr"


async def test_an_assistant_gives_a_brief_and_has_the_report_rewritten(worker, world, save):
    save("mine.yaml", "extends: quick")
    brief = {"instructions": "For a Child.", "words": 700, "sections": ["Costs"]}
    scope = {"sources": [world.page_url("tidal-cost")], "only_domains": ["127.0.0.1"]}
    async with assistant() as mcp, ResearchClient.connect() as client:
        assert (await call(mcp, "list_presets"))["presets"][-1]["name"] == "mine"
        started = await call(
            mcp, "start_research", question=TIDAL, strategy="mine", **brief, **scope
        )
        run = await client.get(started["id"])
        await run.result()
        fork = await client.get((await call(mcp, "rewrite_report", **started, words=150))["id"])
        await fork.result()
        asked = {"question": "Why?", "follows": run.id, "selection": "178 euros"}
        later = await client.get(
            (await call(mcp, "start_research", **asked, strategy="quick"))["id"]
        )
        await later.result()
        unknown = await mcp.call_tool("start_research", {"question": TIDAL, "strategy": "fast"})

    assert (run.job.instructions, run.job.brief.words) == ("For a Child.", 700)
    assert run.job.brief.sections == ["Costs"]
    assert run.job.scope.model_dump(include={*scope}) == scope
    assert (fork.job.fork.key, fork.job.brief.words) == (run.job.key, 150)
    assert (later.job.follows in (run.id, run.job.key), later.job.selection) == (True, "178 euros")
    assert "'academic', 'mine'" in unknown.content[0].text

"""A diff as a run: with a model and without, and at each entrance."""

import html
import json
import re
from pathlib import Path

import pytest
from temporalio.client import WorkflowFailureError

import footnoted
from footnoted import Conflict, ResearchClient, UsageError
from footnoted.models.columns import Column, TableSpec
from footnoted.models.report import Status
from tests.cli.test_mcp import assistant, call
from tests.support.gateway import finished
from tests.support.research import step_is
from tests.support.stored_runs import changes_in, open_run, page, store_report

FACTS = Path(__file__).parents[2] / "bench" / "diff_facts" / "en.jsonl"
STAFF, MORE_STAFF = "Orrin Mills employs 410 people.", "Orrin Mills employs 455 people."
ASKED = step_is("compare")


@pytest.fixture
def pair(store, name):
    """Stores two reports on one page, each of which says all that its page does."""

    def ids(old=(STAFF,), new=(MORE_STAFF,), **options):
        return [
            store_report(store, name("run"), [page("\n\n".join(texts))], texts, **options).id
            for texts in (old, new)
        ]

    return ids


async def diff_of(old, new, **options):
    async with ResearchClient.connect() as client:
        return await (await client.diff(old, new, **options)).result()


def shown(request, tag):
    found = re.findall(rf'<{tag} id="(\w+)"[^>]*>([^<]*)<', request.prompt)
    return {html.unescape(text): label for label, text in found}


def knowing(facts):
    """A model that is always right, but can name only the passages that it is shown."""

    def reply(request):
        passages, verdicts = shown(request, "passage"), []
        for claim, id in shown(request, "claim").items():
            fact = next(fact for fact in facts if claim in (fact["old"], fact["new"]))
            other = fact["new" if claim == fact["old"] else "old"]
            named = [label for text, label in passages.items() if text in other]
            verdict = "absent" if not named else "changed" if fact["changed"] else "same"
            values = [{"in_claim": claim, "in_other": other}] * (verdict == "changed")
            verdicts.append(
                {"id": id, "passages": named, "differences": values, "verdict": verdict}
            )
        return {"verdicts": verdicts}

    return reply


def agreeing(request):
    """A weak model, to which any passages say what any claim does."""
    passages, claims = [*shown(request, "passage").values()], shown(request, "claim").values()
    return {"verdicts": [{"id": id, "passages": passages, "verdict": "same"} for id in claims]}


async def test_a_model_is_shown_what_it_needs_to_judge_forty_facts(worker, world, pair):
    facts = [json.loads(line) for line in FACTS.read_text(encoding="utf-8").splitlines()]
    ids = pair([fact["old"] for fact in facts], [fact["new"] for fact in reversed(facts)])
    world.reply(knowing(facts), when=ASKED, times=None)
    report = await diff_of(*ids)

    diff = report.metadata.diff
    assert [(c.kind, c.old.claim, c.new.claim) for c in diff.changes] == [
        ("changed", fact["old"], fact["new"]) for fact in facts if fact["changed"]
    ]
    assert (diff.unchanged, diff.without_model, report.metadata.warnings) == (20, 0, [])
    assert [call.step for call in report.metadata.calls] == ["compare"] * 3

    spent = await diff_of(*ids, max_tokens=report.usage.total_tokens // 2)
    assert 0 < spent.usage.total_tokens <= report.usage.total_tokens // 2
    assert (spent.metadata.outcome, spent.metadata.diff.has_changes) == ("partial", True)
    assert "The budget ran out" in spent.result


async def test_code_settles_what_it_can_and_checks_what_the_model_says(worker, world, pair):
    plain = await diff_of(*pair([STAFF, "It makes cloth."], ["It makes cloth.", MORE_STAFF]))
    assert (changes_in(plain.metadata.diff), world.requests) == ([("changed", "410", "455")], [])

    old = ["The weir is 40 m wide.", "Sales were $1.2 billion.", "The roof is made of slate."]
    new = ["The width of the weir is 45 m.", "Sales hit $1,200 million.", "Slate covers the roof."]

    def wrong(request):
        claims, passages = shown(request, "claim"), shown(request, "passage")
        said = [
            ("same", "", ""),
            ("changed", "$1.2 billion", "$1,200 million"),
            ("changed", "slate", "tin"),
        ]
        verdicts = [
            {
                "id": claims[before],
                "passages": [passages[after]],
                "differences": [{"in_claim": ours, "in_other": theirs}],
                "verdict": verdict,
            }
            for before, after, (verdict, ours, theirs) in zip(old, new, said, strict=True)
        ]
        return {"verdicts": verdicts}

    world.reply(wrong, when=ASKED)
    ids = pair(old, new)
    assert changes_in((await diff_of(*ids)).metadata.diff) == [("changed", "40 m", "45 m")]

    chief, fee = "The mill is run by {}.", "Parking after lunch costs {}."
    renamed = pair(
        [chief.format("Ada Lind"), "Lunch is $9."],
        [chief.format("Per Moe"), "Lunch is $9.", fee.format("$4")],
    )
    world.reply(agreeing, when=ASKED, times=2)
    assert changes_in((await diff_of(*renamed)).metadata.diff) == [
        ("changed", "Ada Lind", "Per Moe"),
        ("new", fee.format("$4")),
    ]

    abroad = "In Norway, lunch is 80 euros."
    world.reply(agreeing, when=ASKED)
    added = await diff_of(*pair(["Lunch is $9."], ["Lunch is $9.", abroad]))
    assert changes_in(added.metadata.diff) == [("new", abroad)]

    world.reply(status=500, body={"error": {"message": "down"}}, times=None)
    alone = await diff_of(*ids)
    assert changes_in(alone.metadata.diff) == [("changed", "40 m", "45 m")]
    assert "only figures, names and plain negations were compared" in alone.result


async def test_a_model_compares_sources_in_two_languages(worker, world, store, name):
    fact = {"old": "The roof is made of slate.", "new": "屋顶用铁皮盖成。", "changed": True}
    ids = [
        store_report(
            store, name(side), [page(fact[side], side)], [fact[side]], language=language
        ).id
        for side, language in (("old", "en"), ("new", "zh"))
    ]
    world.reply(knowing([fact]), when=ASKED, times=None)
    report = await diff_of(*ids)

    assert changes_in(report.metadata.diff) == [("changed", fact["old"], fact["new"])]
    assert "\n**1 项有变**\n\n## 有变\n" in report.result


def test_the_command_compares_two_researched_folders(keyless_worker, cli, tmp_path, name):
    old, new, fork = name("old"), name("new"), name("fork")
    for id, text in ((old, STAFF), (new, MORE_STAFF)):
        (tmp_path / "mill.md").write_text(f"# Orrin Mills\n\n{text} It stands by the river.\n")
        footnoted.research("How many people does Orrin Mills employ?", docs=[tmp_path], id=id)
    done = cli("diff", old, new, "-q")

    assert done.returncode == 0
    assert f"- **410 → 455**: {MORE_STAFF}\n  - Before: “{STAFF}” [1] Orrin Mills\n" in done.stdout
    assert "Orrin Mills (file://" in done.stdout.partition("## Changes to sources")[2]
    unknown = cli("diff", old, fork)
    assert (unknown.returncode, f"There is no run {fork}." in unknown.stderr) == (2, True)


async def test_a_diff_is_a_dependent_and_no_question(keyless_worker, store, pair, name):
    old, new = pair(owner=(owner := name("ann")))
    async with ResearchClient.connect(owner=owner) as client:
        fork = await (await client.fork(new)).result()
        run = await client.diff(old, new)
        await run.result()
        assert [each.job.id for each in await client.dependents(old)] == [run.id]
        assert [asked.task_id for asked in store.profiles.history(owner, 2)] == [fork.task_id, new]
        assert store.profiles.clear_history(owner) == 3

        waiting, table = (
            open_run(store, "waiting", [], owner),
            TableSpec(columns=[Column(name="A")]),
        )
        tabled = open_run(store, "table", [], owner, table=table)
        done = store.runs.report(tabled.key).model_copy(update={"status": Status.COMPLETED})
        store.runs.finish(tabled.key, done)
        for other, cause in (
            (run.id, "is a diff"),
            (waiting.id, "resume waiting"),
            ("table", "two tables"),
        ):
            with pytest.raises(Conflict, match=cause):
                await client.diff(old, other)
        with pytest.raises(UsageError, match="docs"):
            await client.diff(old, new, docs=["notes"])
        store.runs.delete(waiting.key, started=False)


def test_over_http_both_sides_open_and_outlive_their_runs(worker, keyed, store, pair):
    old, new = pair(owner="ann")
    with keyed.api("anns-secret") as api, keyed.api("bobs-secret") as bob:
        assert bob.post("/diffs", json={"old": old, "new": new}).status_code == 404
        assert api.post("/diffs", json={"old": old}).status_code == 400
        task = api.post("/diffs", json={"old": old, "new": new}).json()["task_id"]
        diff = finished(api, task)["metadata"]["diff"]
        for id in (old, new):
            store.runs.delete(store.runs.named(id, "ann")[0].job.key, started=False)

        assert diff["has_changes"]
        for side, text in (("old", STAFF), ("new", MORE_STAFF)):
            passage = diff["changes"][0][side]["quotes"][0]["passage_id"]
            assert api.get(f"/tasks/{task}/passages/{passage}").json()["text"] == text
            assert text in api.get(f"/tasks/{task}/article").json()["html"]
        assert "410 → 455" in api.get(f"/tasks/{task}/export?format=html").text
        assert api.get(f"/tasks/{task}/export?format=docx").is_success


async def test_temporal_python_and_an_assistant_start_one(
    keyless_worker, temporal_client, pair, name
):
    old, new = pair()

    def started(given):
        queue = keyless_worker.task_queue
        return temporal_client.execute_workflow(
            "DiffWorkflow", given, id=name("bare"), task_queue=queue
        )

    result = await started({"old": old, "new": new})
    assert result["metadata"]["diff"]["changes"][0]["new"]["value"] == "455"
    for given, cause in (
        ({"old": old}, "new: Field required"),
        ({"old": old, "new": "x"}, "no run x"),
    ):
        with pytest.raises(WorkflowFailureError) as failure:
            await started(given)
        assert cause in str(failure.value.cause)
    assert footnoted.diff(old, old).result.endswith("**Nothing changed.** 1 unchanged\n")
    async with assistant() as client:
        run = await call(client, "diff_research", old=old, new=new)
        assert (await call(client, "follow_research", **run))["ended"]
        assert "410 → 455" in (await call(client, "get_report", **run))["report"]

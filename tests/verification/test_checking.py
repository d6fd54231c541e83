"""Verification inside a run, on a real Temporal server and the mock world."""

import json

import pytest

from footnoted import ResearchClient
from tests.support.mock_world.model import INVENTED_NUMBER
from tests.support.research import TIDAL, body_of, research, step_is
from tests.verification.scripting import backed, calls, claims_asked, details, refuted, steps

COST = "Electricity from tidal power at Orrin Sound cost 178 euros per megawatt-hour in 2023."
REWORDED = "In 2023 a megawatt-hour of tidal electricity from Orrin Sound cost 178 euros."
WRONG = REWORDED.replace("178", "871")
BACKED = {"verdict": "supported", "quotes": ["cost 178 euros per"]}


async def test_an_invented_figure_is_gone_or_marked_though_the_judge_agrees(worker, world):
    world.faults(invent=True)
    report = await research(enable_verification=True, report_mode=True)
    assert "judge" in steps(world)
    invented = [claim for claim in details(report) if INVENTED_NUMBER in claim.claim]
    assert report.result.count(INVENTED_NUMBER) == len(invented)
    for claim in invented:
        assert claim.verdict != "supported"
        assert "⚠" in report.result[claim.start : claim.end]
    assert 0 < report.metadata.verification.supported_claims < len(details(report))


async def test_a_keyless_report_is_supported_by_quotes_from_its_passages(keyless_worker):
    report = await research(strategy="standard", max_iterations=1)
    assert {claim.verdict for claim in details(report)} == {"supported"}
    assert not report.metadata.verification.conflicts
    passages = {p.id: p.text for cited in report.metadata.citations for p in cited.passages}
    for claim in details(report):
        assert claim.quotes
        assert all(quote.text in passages[quote.passage_id] for quote in claim.quotes)


async def test_only_a_reworded_claim_costs_a_call(checked_answer, rule, world):
    rule({"In 2023": BACKED})
    report = await checked_answer(f"{COST} {{178}} {REWORDED} {{178}}")
    verbatim, reworded = details(report)
    assert (verbatim.judge, reworded.judge) == ("rules", "llm")
    assert [quote.text for quote in reworded.quotes] == [COST]
    [call] = filter(step_is("judge"), world.requests)
    assert call.prompt.count("<claim id=") == call.prompt.count(COST) == 1
    assert "⚠" not in report.result


async def test_an_opinion_is_not_marked_but_an_exact_figure_is_no_background(
    checked_answer, rule, rewrite
):
    rule({"worth": backed(kind="judgement"), "12.5": backed(kind="background")})
    rewrite("")
    view, risky = "Tidal power may be worth its price.", "Tidal power may cost 12.5 euros soon."
    report = await checked_answer(f"{view} {{178}} {risky} {{178}}")
    assert [(claim.claim, claim.verdict) for claim in details(report)] == [(risky, "unconfirmed")]
    [own] = report.metadata.verification.commentary
    assert (own.claim, own.kind, own.verdict) == (view, "judgement", "supported")


async def test_a_wrong_citation_is_moved(checked_answer, rule, world):
    rule({"In 2023": BACKED})
    report = await checked_answer(f"{REWORDED} {{twelve seabed}}")
    assert report.result.startswith(f"{REWORDED} [1]\n")
    assert report.metadata.citations[0].url == world.page_url("tidal-cost")
    assert steps(world) == ["judge"]


async def test_a_failed_claim_is_rewritten_and_checked_again(checked_answer, rule, rewrite, world):
    rule({"871": refuted("cost 178 euros"), "178": BACKED})
    rewrite(f"{REWORDED} {{178}}")
    first = "Installation makes up about 40 percent of the lifetime cost of a tidal turbine."
    report = await checked_answer(f"{first} {{178}} {WRONG} {{178}}")
    assert report.result.startswith(f"{first} {REWORDED} [1]\n")
    assert report.result[details(report)[1].start : details(report)[1].end] == f"{REWORDED} [1]"
    assert steps(world) == ["judge", "mend", "judge"]
    [mend] = filter(step_is("mend"), world.requests)
    assert f"<paragraph>{first} {WRONG}</paragraph>" in mend.prompt


async def test_a_cell_whose_rewrite_fails_too_is_marked(checked_answer, rule, rewrite, world):
    rule({"Orrin": BACKED})
    rewrite("781 euros {178}")
    report = await checked_answer("| Site | Cost |\n|---|---|\n| Orrin Sound | 871 euros {178} |")
    assert "| Orrin Sound | 871 euros [1] (**⚠ " in report.result
    assert report.metadata.verification.unsupported_claims == ["Orrin Sound — Cost: 871 euros"]
    assert steps(world) == ["judge", "judge", "mend", "judge", "judge"]


async def test_an_inference_brings_in_no_figure(checked_answer, rewrite):
    rewrite("")
    report = await checked_answer("This suggests that tidal power will cost 12.5 euros. {178}")
    assert [claim.verdict for claim in details(report)] == ["unconfirmed"]
    assert "(**⚠ unconfirmed**)" in report.result


FACTS = {
    REWORDED: BACKED,
    "Tidal power got 31 percent cheaper from 2021 to 2023.": backed("fell by 31 percent"),
    "Some 40 percent of a tidal turbine's cost is installation.": backed("about 40 percent"),
}
THREE_FACTS = " ".join(f"{fact} {{178}}" for fact in FACTS)


def asked(world):
    return [list(claims_asked(request).values()) for request in calls(world, "judge")]


async def test_a_claim_that_the_judge_leaves_out_is_asked_again(checked_answer, rule, world):
    first, second, third = FACTS
    rule({fact: FACTS[fact] for fact in (first, third)}, times=1)
    rule(FACTS)
    report = await checked_answer(THREE_FACTS)
    assert asked(world) == [[first, second, third], [second]]
    assert [(c.verdict, c.judge) for c in details(report)] == [("supported", "llm")] * 3


@pytest.mark.parametrize("cut_before", ['"c2"', "fell by", 'ported"}, {"id": "c3"'])
async def test_a_cut_reply_keeps_its_whole_rulings_and_the_rest_are_asked_again(
    checked_answer, rule, world, cut_before
):
    rulings = [
        {"id": f"c{n}", "quotes": ruling["quotes"], "verdict": "supported"}
        for n, ruling in enumerate(FACTS.values(), 1)
    ]
    cut = json.dumps({"verdicts": rulings}).partition(cut_before)[0]
    world.reply(cut, when=step_is("judge"), finish_reason="length")
    rule(FACTS)
    report = await checked_answer(THREE_FACTS)
    assert asked(world) == [[*FACTS], [*FACTS][1:]]
    assert [(c.verdict, c.judge) for c in details(report)] == [("supported", "llm")] * 3
    assert (report.metadata.outcome, report.metadata.warnings) == ("complete", [])


async def test_a_ruling_whose_details_were_cut_off_is_asked_again(checked_answer, rule, world):
    advice = "You should wait before you invest."
    rulings = [{"id": "c1", **BACKED}, {"id": "c2", **backed(kind="judgement")}]
    cut = json.dumps({"verdicts": rulings, "details": [{"id": "c2", "premises": []}]})[:-9]
    world.reply(cut, when=step_is("judge"), finish_reason="length")
    rule({advice: backed(kind="judgement")})
    await checked_answer(f"{REWORDED} {{178}} {advice}")
    assert asked(world) == [[REWORDED, advice], [advice]]


async def test_the_rules_judge_a_claim_that_the_model_never_rules_on(checked_answer, rule, world):
    first, second, third = FACTS
    rule({fact: FACTS[fact] for fact in (second, third)})
    report = await checked_answer(THREE_FACTS)
    assert asked(world) == [[first, second, third], [first], [first]]
    assert [claim.judge for claim in details(report)] == ["rules", "llm", "llm"]
    assert report.result.startswith("> Some claims were checked")
    assert "⚠" not in report.result


@pytest.mark.parametrize("fault", [{"status": 400, "body": "No."}, {"content": "Looks fine!"}])
async def test_rules_stand_in_for_a_failing_judge(checked_answer, world, fault):
    world.reply(when=step_is("judge"), times=None, **fault)
    report = await checked_answer(f"{REWORDED} {{178}} {WRONG} {{178}}")
    assert [(claim.judge, claim.verdict == "supported") for claim in details(report)] == [
        ("rules", True),
        ("rules", False),
    ]
    assert report.result.startswith("> Some claims were checked")
    assert "mend" not in steps(world)


async def test_a_run_completes_when_its_check_fails(worker_with, world, tmp_path):
    broken = {"FOOTNOTED_JUDGE": "nli", "FOOTNOTED_NLI_MODEL": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    worker_with(world.env | broken)
    world.reply(f"{REWORDED} [p1]", when=step_is("write"))
    async with ResearchClient.connect() as client:
        run = await client.submit(TIDAL, strategy="quick", enable_verification=True)
        report = await run.result()
    assert report.metadata.outcome == "complete"
    assert "verification" not in report.model_dump()["metadata"]
    assert any("could not be checked" in warning for warning in report.metadata.warnings)
    assert report.result.startswith("> The claims in this report have not been checked")


async def test_a_conflict_is_shown_once_with_both_sides_cited(keyless_worker, tmp_path):
    said = "The Orrin Sound tidal array has {} seabed turbines in operation."
    for name, count in {"council": 12, "gazette": 20}.items():
        (tmp_path / f"{name}.md").write_text(said.format(count))
    question = "How many seabed turbines does the Orrin Sound tidal array have?"
    report = await research(question, docs=tmp_path, enable_verification=True)

    section = body_of(report).split("## Where sources disagree")[1]
    [line] = [line for line in section.splitlines() if line.startswith("- ")]
    assert all(part in line for part in (said.format(12), said.format(20), "[1]", "[2]"))
    assert report.metadata.verification.conflicts

"""A small context, and a model that knows only the plainest fields, still give a sound report."""

import re
from collections import Counter

import pytest

from tests.research.library import berth, handbook, price_list
from tests.research.script import passages, scores
from tests.support.research import body_of

PIERS = ["north", "south", "east"]
_FACT = re.compile(r"Berth \w+ has mooring fees of \d+ euros at Vestrand")
_CLAIM = re.compile(r'<claim id="(c\d+)"[^>]*>([^<]*)<')


def facts_in(prompt):
    """Each fact that the prompt lets a writer cite, with its passage's id."""
    shown = {fact: id for id, text in passages(prompt).items() for fact in _FACT.findall(text)}
    return shown | dict(re.findall(rf"({_FACT.pattern})\.? \[(p\d+)\]", prompt))


def prose(prompt):
    return " ".join(f"{fact} [{id}]." for fact, id in facts_in(prompt).items())


def be_weak(script):
    """It never asks to read on, outlines nothing, writes no heading, and names no kind."""

    def notes(prompt):
        found = list(facts_in(prompt).items())[:6]
        return {"notes": [{"text": f"{fact}.", "passages": [id]} for fact, id in found]}

    def verdicts(prompt):
        claims = _CLAIM.findall(prompt)
        return {"verdicts": [{"id": n, "quotes": [c], "verdict": "supported"} for n, c in claims]}

    angles = [{"name": f"Pier {pier}", "queries": [f"pier {pier}"]} for pier in PIERS]
    replies = {
        "plan": {"query_type": "breadth_first", "angles": angles},
        "orient": notes,
        "take_stock": {"gaps": []},
        "outline": {"answer": "The fees differ."},
        "write": prose,
        "edit": {"text": "It reads well."},
        "review": scores(90),
        "judge": verdicts,
    }
    for step, reply in replies.items():
        script.reply(step, reply, times=None)


def assert_sound(report, script):
    text, verification = body_of(report), report.metadata.verification
    assert report.metadata.outcome == "complete", report.metadata.warnings
    assert not re.search(r"\[p\d|\[@|\{e\d|⚠", text)
    opening, *sections = re.split(r"(?m)^## .+$", text)
    assert all(re.search(r"\w{3}.*\[\d+\]", part) for part in (opening, *sections)), text
    for fact, number in re.findall(rf"({_FACT.pattern})\W*?\[(\d+)\]", text):
        assert any(fact in p.text for p in report.metadata.citations[int(number) - 1].passages)
    assert {claim.verdict for claim in verification.claim_details} == {"supported"}
    assert not script.world.stats()["errors"]


def assert_within_4096(script):
    for request in script.world.requests:
        schema = str(request.body.get("response_format", ""))
        assert len(request.prompt + schema) / 4 + request.body["max_tokens"] <= 4096


@pytest.mark.parametrize("context", [None, 4096])
async def test_a_model_that_ignores_the_new_fields(script, context):
    script.files(**{pier: price_list(pier, 20) for pier in PIERS})
    be_weak(script)
    report = await script.run(enable_verification=True)

    assert_sound(report, script)
    noted = {fact for p in script.prompts("orient") for fact in list(facts_in(p))[:6]}
    assert noted <= set(_FACT.findall(report.result))
    assert re.findall(r"(?m)^## (.+)", body_of(report))[:3] == [f"Pier {pier}" for pier in PIERS]
    if context:
        assert_within_4096(script)


@pytest.mark.parametrize("context", [4096])
@pytest.mark.parametrize("strategy", ["quick", "standard", "deep"])
async def test_no_prompt_of_any_step_exceeds_a_context_of_4096(script, strategy):
    """The mock model researches with every field filled, and the first review asks for more."""
    script.files(handbook=handbook(12), **{pier: price_list(pier, 60) for pier in PIERS})
    gap = {"missing": "The last berth", "queries": [berth("east", 59)]}
    script.reply("review", scores(50) | {"gaps": [gap], "changes": [{"wish": "Be plainer."}]})
    script.reply("write", prose, times=None)
    for step in ("plan", "orient", "take_stock"):
        script.reply(step, None, times=None)
    report = await script.run(strategy=strategy, enable_verification=True)

    assert_sound(report, script)
    assert_within_4096(script)
    assert len(set(_FACT.findall(report.result))) >= 5
    steps = Counter(call.step for call in report.metadata.calls)
    assert strategy == "quick" or (steps["take_stock"], steps["review"]) == (1, 2)

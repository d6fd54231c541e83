"""What a researcher is shown in whole runs, and what it gets when it asks for more."""

import re

import pytest

from footnoted.llm.token_counts import estimate_tokens
from tests.research.library import (
    EXCEPTION,
    FEE,
    TOPICS,
    handbook,
    has_section,
    rule,
    section,
    topics_in,
)
from tests.research.script import id_of, note, passages
from tests.support.research import angle, body_of


def noting_the_fee(**requests):
    """A turn that notes the fee. Each request is a value, or a function of the prompt."""
    return lambda prompt: {
        "notes": [note(prompt, FEE)],
        **{name: asked(prompt) if callable(asked) else asked for name, asked in requests.items()},
    }


def source_id(prompt):
    return id_of(prompt, "Pilotage").partition(".")[0]


def tokens_shown(prompt):
    return sum(map(estimate_tokens, passages(prompt).values()))


async def test_a_hit_comes_with_its_whole_section_its_card_and_the_contents(script):
    script.files(handbook=handbook())
    script.turns("fees", noting_the_fee())
    await script.run()

    (prompt,) = script.read_by("fees")
    assert prompt.index(FEE) < prompt.index(rule("Tariff", 1)) < prompt.index(EXCEPTION)
    assert all(said in prompt for said in ("Harbour handbook", "Superseded by", "Ines Kallberg"))
    assert topics_in(prompt) == []
    for topic in TOPICS:
        size = int(re.search(rf"s\d+\.\d+ .*{topic} \((\d+)\)", prompt)[1])
        assert size == pytest.approx(estimate_tokens(section(topic)), rel=0.1)


@pytest.mark.parametrize(
    ("asked", "topics"),
    [
        (lambda p: [id_of(p, "Cranes"), id_of(p, "Storms")], ["Cranes", "Storms"]),
        (lambda p: [f"{id_of(p, 'Fuel')}-{id_of(p, 'Ice').partition('.')[2]}"], TOPICS[4:7]),
        (lambda p: [source_id(p)], TOPICS),
        (lambda p: ["s9", f"{source_id(p)}.99", "../other.md", id_of(p, "Ice")], ["Ice"]),
    ],
    ids=["sections", "range", "document", "invented"],
)
async def test_read_gives_what_was_asked_and_nothing_twice(script, asked, topics):
    script.files(handbook=handbook())
    script.turns("fees", noting_the_fee(read=asked))
    await script.run()

    _, second = script.read_by("fees")
    assert topics_in(second) == topics
    assert all(has_section(second, topic) for topic in topics)
    assert EXCEPTION not in second


async def test_find_gives_the_match_in_its_section_and_says_what_matched_nothing(script):
    script.files(handbook=handbook(), other=f"# Another port\n\n{rule('Diving', 1)} Not here.")
    wanted = ["divingbx", "submarine"]
    finds = noting_the_fee(find=lambda p: [{"source": source_id(p), "words": w} for w in wanted])
    script.turns("fees", finds)
    await script.run()

    _, second = script.read_by("fees")
    assert topics_in(second) == ["Diving"]
    assert has_section(second, "Diving")
    assert "submarine" in second
    assert "Not here." not in second


async def test_a_query_finds_another_document_whose_note_reaches_the_report(script):
    levy = "The dredging levy is 3 euros for every tonne."
    script.files(handbook=handbook(), levy=f"# Levy order\n\n{levy}")
    script.turns(
        "fees", noting_the_fee(queries=["levy tonne"]), lambda p: {"notes": [note(p, levy)]}
    )
    report = await script.run()

    first, second = script.read_by("fees")
    assert (levy in first, levy in second) == (False, True)
    assert "levy tonne" in report.metadata.queries
    assert levy in body_of(report)


async def test_a_researcher_sees_what_an_earlier_one_noted_and_read(script):
    script.files(handbook=handbook())
    script.turns("fees", noting_the_fee(read=lambda p: [id_of(p, "Cranes")]))
    script.reply("take_stock", {"gaps": [{"missing": "Who may dive?", "queries": ["divingax"]}]})
    await script.run()

    (later,) = script.prompts("orient", "Who may dive?")
    assert id_of(later, FEE).startswith("n")
    assert has_section(later, "Diving")
    assert re.findall(r"(\w+) \(\d+\)\*", later)[-1:] == ["Cranes"]


@pytest.mark.parametrize("tokens", [1000, 4000])
async def test_the_setting_bounds_a_turn_and_the_rest_stays_on_offer(script, monkeypatch, tokens):
    monkeypatch.setenv("FOOTNOTED_READING_TOKENS", str(tokens))
    script.files(handbook=handbook())
    script.plan(angle("fees", "mooring fees", complexity="medium"))
    everything = {"notes": [], "read": ["s1"]}
    script.turns("fees", noting_the_fee(read=["s1"]), everything)
    await script.run()

    first, second, third = script.read_by("fees")
    assert tokens_shown(first) <= tokens
    for prompt in (second, third):
        assert tokens * 0.7 < tokens_shown(prompt) <= tokens * 1.1
    rules = [set(re.findall(r"Rule \w+", prompt)) for prompt in (second, third)]
    assert rules[0].isdisjoint(rules[1])


@pytest.mark.parametrize("context", [16384])
async def test_the_context_bounds_a_turn_whatever_the_setting(script, monkeypatch):
    monkeypatch.setenv("FOOTNOTED_READING_TOKENS", "100000")
    script.files(handbook=handbook(paragraphs=12))
    script.turns("fees", noting_the_fee(read=["s1"]))
    report = await script.run()

    assert 4000 < tokens_shown(script.read_by("fees")[1]) < 16384 / 2
    assert not script.world.stats()["errors"]
    assert report.metadata.outcome == "complete"


async def test_a_withdrawn_note_reaches_neither_the_lead_nor_a_writer(script):
    wrong = "Nobody pays less."
    script.files(handbook=handbook())
    script.turns(
        "fees",
        lambda p: {
            "notes": [note(p, FEE), note(p, EXCEPTION, wrong)],
            "read": [id_of(p, "Ice")],
        },
        lambda p: {"notes": [], "withdraw": [id_of(p, wrong), "n99"]},
    )
    await script.run()

    for step in ("take_stock", "outline", "write"):
        assert FEE in script.prompts(step)[0]
        assert not any(wrong in prompt for prompt in script.prompts(step))


async def test_a_run_whose_only_note_is_withdrawn_has_no_evidence(script):
    script.files(handbook=handbook())
    script.turns(
        "fees",
        noting_the_fee(read=lambda p: [id_of(p, "Ice")]),
        lambda p: {"notes": [], "withdraw": [id_of(p, FEE)]},
    )
    report = await script.run()

    assert report.metadata.outcome == "no_evidence"
    assert not script.prompts("write")


async def test_a_note_that_points_at_no_shown_passage_is_dropped(script):
    invented = {"text": "Mooring is free.", "passages": ["p99"]}
    script.files(handbook=handbook())
    script.turns("fees", lambda p: {"notes": [invented, note(p, FEE)]})
    await script.run()

    assert "Mooring is free." not in "".join(script.prompts("write"))


async def test_follow_fetches_a_link_of_the_page_and_no_other_address(worker_with, script, site):
    """No search finds the linked page."""
    worker_with(script.world.env | {"FOOTNOTED_SEARXNG_URL": site.url})
    links = 'See <a href="/relief#boats">the relief scheme</a> and <a href="/news">our news</a>.'
    site.finds([site.page("/fees", f"{FEE} {links} " + "The office opens at eight. " * 20)])
    site.page("/relief", f"{EXCEPTION} " + "Apply at the office by the slipway. " * 20)
    script.turns(
        "fees",
        noting_the_fee(follow=lambda p: [id_of(p, "the relief scheme"), f"{site.url}/admin", "l9"]),
        lambda p: {"notes": [note(p, EXCEPTION)]},
    )
    report = await script.run(docs=[])

    first, second = script.read_by("fees")
    assert (EXCEPTION in first, EXCEPTION in second) == (False, True)
    assert [site.count(path) for path in ("/relief", "/news", "/admin")] == [1, 0, 0]
    assert f"{site.url}/relief" in [citation.url for citation in report.metadata.citations]

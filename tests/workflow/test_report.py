"""What a whole run gives its reader."""

import re
from datetime import UTC, datetime

import pytest

from tests.support.research import angle, body_of, plan_of, research, step_is


async def test_a_report_has_sections_and_at_least_six_cited_sources(worker, world):
    # Researchers race for pages, so each needs queries enough to find sources in any order.
    angles = [
        angle("Tidal cost", "Tidal cost", "tidal turbines"),
        angle("Offshore wind cost", "Offshore wind cost", "wind farm turbines"),
        angle("Solar cost", "Solar cost", "solar panels"),
    ]
    world.reply(plan_of(*angles, closing="Side by side"), when=step_is("plan"))
    report = await research(report_mode=True)

    body, citations = body_of(report), report.metadata.citations
    headings = ["Tidal cost", "Offshore wind cost", "Solar cost", "Side by side"]
    assert re.findall(r"^## (.*)", body, re.MULTILINE)[:4] == headings
    used = list(dict.fromkeys(int(n) for n in re.findall(r"\[(\d+)\]", body)))
    assert used == list(range(1, len(used) + 1))
    assert len(used) >= 6
    for number, citation in enumerate(citations, 1):
        label = "Used inline" if number in used else "Additional source"
        assert (
            f"[{number}] {citation.title} ({citation.url}) - 127.0.0.1 - {label}" in report.result
        )
        assert citation.passages
    assert report.metadata.outcome == "complete"
    assert report.usage.total_tokens == sum(world.stats()["tokens"].values())


async def test_sources_that_the_writer_passed_over_are_cited_too(worker, world):
    notes = [{"text": f"Point {n}.", "passages": [f"p{n}"]} for n in range(1, 9)]
    world.reply(plan_of(angle("tidal power cost"), query_type="simple"), when=step_is("plan"))
    world.reply({"notes": notes}, when=step_is("orient"))
    world.reply("It is dear [p1].", when=step_is("write"))
    report = await research()

    citations = report.metadata.citations
    assert sum(c.used_inline for c in citations) == min(6, len(citations)) > 2
    assert "## Further evidence\n\n- Point" in report.result


async def test_a_page_with_nothing_relevant_is_only_consulted(worker, world):
    world.reply(plan_of(angle("tidal power cost"), query_type="simple"), when=step_is("plan"))
    world.reply({"notes": [{"text": "Dear.", "passages": ["p1"]}]}, when=step_is("orient"))
    report = await research()

    assert len(report.metadata.citations) == 1
    assert len(report.metadata.consulted) == world.stats()["calls"]["page"] - 1 > 0


async def test_an_invented_link_or_citation_never_reaches_the_report(worker, world):
    text = "It is dear [p1]. It is cheap [9]. See [a study](https://invented.example/x) [p77]."
    world.reply(text, when=step_is("write"))
    report = await research()

    flag = "(**⚠ no source**)"
    assert report.result.startswith(f"It is dear [1]. It is cheap {flag}. See a study {flag}.")
    assert "invented.example" not in report.model_dump_json()
    assert any("Removed 3 invented" in warning for warning in report.metadata.warnings)


async def test_the_mock_worlds_invented_page_is_removed(worker, world):
    world.faults(invent=True)
    report = await research(report_mode=True)

    assert "A later study confirmed this." in report.result
    assert "invented-study" not in report.model_dump_json()


async def test_with_no_evidence_the_writer_is_not_called(worker, world):
    world.faults(empty_search=True)
    world.reply(plan_of(angle("Cost", "tidal tariff"), query_type="simple"), when=step_is("plan"))
    report = await research()

    assert report.metadata.outcome == "no_evidence"
    assert "- tidal tariff" in report.result
    assert "searches failed" not in report.result
    assert len(world.requests) == 1


async def test_every_call_knows_the_language_and_the_date(worker, world):
    world.reply(plan_of(angle("tidal power cost"), query_type="simple"), when=step_is("plan"))
    notes = [{"text": f"要点{n}。", "passages": [f"p{n}"]} for n in range(1, 9)]
    world.reply({"notes": notes}, when=step_is("orient"))
    world.reply("潮力発電は高い[p1]。", when=step_is("write"), times=None)
    before = datetime.now(UTC).date()
    report = await research("今年の潮力発電のコストはいくらですか？", report_mode=True)

    days = f"{before}|{datetime.now(UTC).date()}"
    assert len(world.requests) == 4
    for request in world.requests:
        assert re.search(f"Today is ({days}).* language is Japanese", request.prompt)
    assert report.metadata.language == "ja"
    assert "## その他の根拠" in report.result
    assert "\n## Sources\n" in report.result


async def test_keyless_reports_quote_their_files(keyless_worker, world, docs):
    report = await research("青屿潮汐电站的总装机容量是多少？", docs=docs)

    assert "24兆瓦" in report.result.split("\n")[0]
    assert "未使用语言模型" in report.result
    assert not world.stats()["calls"]
    files = {path.as_uri(): path.read_text(encoding="utf-8") for path in docs.iterdir()}
    for citation in report.metadata.citations:
        assert all(passage.text in files[citation.url] for passage in citation.passages)


@pytest.mark.parametrize(("strategy", "sees_the_body"), [("quick", False), ("standard", True)])
async def test_only_a_quick_opening_does_not_wait_for_the_body(
    worker, world, strategy, sees_the_body
):
    report = await research(strategy=strategy, report_mode=True, max_iterations=1)

    [opening] = filter(step_is("write", "Write the (report's )?opening"), world.requests)
    assert ("<section heading=" in opening.prompt) == sees_the_body
    assert re.search(r'<passage id="p1"|\. \[p1\]', opening.prompt)
    assert "[1]" in report.result.split("\n## ")[0]

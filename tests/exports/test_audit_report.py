"""What an audit prints, from verdicts that are given."""

import re

import pytest

from footnoted.models.evidence import Skipped
from footnoted.models.report import Report, Status
from footnoted.models.steps import Audit
from footnoted.models.verification import CandidateClaim, Search
from footnoted.render.audit import assemble, quoted_ids
from footnoted.verification.audit.links import LinkedText
from tests.exports.test_formats import texts, view_of, word_of
from tests.support.reports import NOW, claim, judgement_of, passage, step
from tests.support.research import job_for

DEAD = "https://gone.example/wiki/PPP模式"
REPORT = f"""Let me search again.

Tides cost 178 euros [7]. Wind costs 26 euros [4]. Waves cost little [2]. Sun is free.

Two cost 356 euros [7]. No price is given for coal. Buy wind [4]. Gas is dear [9].

| Kind | Euros | Source |
|---|---|---|
| Peat | 91 | [2] |

Seals [avoid rotors](https://c.example).

## Sources
[2] {DEAD}
[4] https://b.example
[7] https://a.example
"""
PASSAGES = [
    passage("Tides cost 178 euros.", "https://a.example", "Tides"),
    passage("Wind costs 62 euros. Do not buy wind.", "https://b.example", "Wind"),
    passage("Seals avoid rotors.", "https://c.example", "Seals"),
]
DOUBLE = step("178 * 2", 356, "356 euros", ("178", (0, "178 euros")), ("2", "constant"))
SENTENCES = [
    claim("Let me search again.", kind="background", verdict="supported"),
    claim("Tides cost 178 euros", [(0, "Tides cost 178 euros.")]),
    claim("Wind costs 26 euros", contra=[(1, "Wind costs 62 euros.")], reason="It is 62."),
    claim("Waves cost little"),
    claim("Sun is free."),
    claim("Two cost 356 euros", [(0, "178 euros")], kind="calculation", working=[DOUBLE]),
    claim("No price", kind="absence", search=Search(words="coal", sources=3), verdict="supported"),
    claim("Buy wind", contra=[(1, "Do not buy wind.")], kind="judgement"),
    claim("Gas is dear"),
    claim("91", says="Peat — Euros: 91"),
    claim("Seals avoid rotors", [(2, "Seals avoid rotors.")]),
]


@pytest.fixture(scope="module")
def report():
    return audited("en")


def audited(language):
    linked, claims = LinkedText(REPORT, "file:///r.md"), []
    for sentence in SENTENCES:
        start = linked.text.index(words := sentence[0])
        end = start + len(words) if sentence[4] else linked.text.index(".", start) + 1
        judged = judgement_of(sentence, PASSAGES)
        backing = [quote.passage_id for quote in judged.supporting]
        place = {"start": start, "end": end, "cited": backing, "backing": backing}
        claims.append(CandidateClaim(text=sentence[4] or words, judgement=judged, **place))
    dead = [Skipped(url=url, reason="HTTP 404") for url in linked.urls if "gone" in url]
    job = job_for("Audit").model_copy(update={"language": language})
    audit = Audit(job=job, dead=dead, claims=claims, calls=[], caveats=[], timings={})
    times = {"created_at": NOW, "updated_at": NOW}
    running = Report(task_id="a", workflow_id="a", status=Status.RUNNING, query="Audit", **times)
    quoted = [found for found in PASSAGES if found.id in quoted_ids(audit)]
    return assemble(running, audit, [(p.source, p.snapshot) for p in PASSAGES], quoted, linked)


def lines_under(report, words):
    [block] = [block for block in report.result.split("\n\n") if block.startswith(words)]
    return block.splitlines()[1:]


def test_sources_keep_the_reports_own_numbers_in_every_format(report):
    labels = [(source.label, source.title) for source in report.metadata.citations]
    assert labels == [("4", "Wind"), ("7", "Tides"), ("8", "Seals")]
    assert lines_under(report, "Tides cost") == ["- For: “Tides cost 178 euros.” [7]"]
    assert "\n[7] Tides (https://a.example)" in report.result
    view = view_of(report)
    assert view.xpath("//*[@class='sources']//li/@value") == ["4", "7", "8"]
    assert set(texts(view, "//a[@href='#source-2']")) == {"[7]"}
    assert any(p.text.startswith("[7]\tTides") for p in word_of(report).paragraphs)


def test_a_dead_link_is_told_from_none(report):
    dead = f"- It cites [2] {DEAD}, which could not be read: HTTP 404"
    assert f"\n- [2] {DEAD}: HTTP 404\n" in report.result
    assert lines_under(report, "Waves")[-1] == lines_under(report, "Peat")[-1] == dead
    assert lines_under(report, "Wind costs")[-1] == "- It cites [4] https://b.example"
    assert lines_under(report, "Sun")[-1] == "- It has no link of its own."
    assert lines_under(report, "Gas")[-1] == "- It has a citation that leads to no address."


def test_each_kind_shows_its_grounds_and_the_writers_own_words_are_no_claims(report):
    assert (
        "Claims: 4 supported, 4 unconfirmed, 1 contradicted. "
        "Sentences of judgement and background: 2, of which 1 failed."
    ) in report.result
    assert lines_under(report, "Two cost") == [
        "- Calculation, recomputed",
        "- Working: 178 × 2 = 356 euros",
        "  - 178: “178 euros” [7]",
        "  - 2: a constant",
    ]
    assert lines_under(report, "No price")[-1] == "- Sought: “coal”. Sources searched: 3."
    assert "- Warning: “Do not buy wind.” [4]" in lines_under(report, "Buy wind")
    assert "## Judgement and background\n\nLet me search again.\n" in report.result
    for sentence in report.metadata.verification.sentences:
        assert report.result[sentence.start : sentence.end] == sentence.claim


def test_an_audit_of_a_chinese_report_adds_no_english_of_its_own():
    text = audited("zh").result
    given = f"{REPORT} {PASSAGES} {SENTENCES} Audit HTTP".lower()
    words = re.findall("[a-z]+", text.partition("## Sources")[0].lower())
    assert set(words) <= set(re.findall("[a-z]+", given))
    assert "论断：4 条得到支持" in text

"""A whole run on a strong model's replies, over four invented documents in `recorded/`.

The body, the ends, the edits and the rulings are that model's, and the other steps are scripted.
Each citation is kept as `{words}`: those of its passage or, if the prompt does not show that,
those before the same citation in the draft.
"""

import io
import json
import re
from pathlib import Path

import docx
import lxml.html
import pytest

from footnoted.render.export import export
from tests.research.script import label_of, passages, scores
from tests.support.research import angle, step_is
from tests.verification.scripting import claims_asked, judges_reply, with_labels

RECORDED = Path(__file__).with_name("recorded")
QUESTION = (
    "We run Quillon 3 and plan to move to Quillon 4. We take in 600 GB of JSON application logs a "
    "day, kept for 30 days, and 40 GB of JSON audit logs a day, which must stay searchable for 365 "
    "days. Which nodes should we buy and what will they cost, can S3 cut the bill, and how do we "
    "upgrade without losing logs? Is the data encrypted on disk?"
)


def recorded(name):
    return (RECORDED / name).read_text(encoding="utf-8")


HEADINGS = re.findall("(?m)^## (.+)", recorded("body.md"))


def as_in_draft(text, prompt):
    def label(words):
        if any(words[1] in passage for passage in passages(prompt).values()):
            return f"[{label_of(prompt, words[1])}]"
        return re.search(rf"{re.escape(words[1])}[^\[]*(\[p\d+\])", prompt)[1]

    return re.sub(r"\{(.*?)\}", label, text)


def notes(prompt):
    return {"notes": [{"text": f"See {id}.", "passages": [id]} for id in passages(prompt)]}


def outline(prompt):
    ids = re.findall(r"(?m)^- \W?(n\d+)", prompt)
    sections = [{"heading": heading, "notes": ids[n::5]} for n, heading in enumerate(HEADINGS)]
    closing = {"heading": "What to do", "notes": ids}
    return {"thesis": "Buy four.", "sections": sections, "closing": closing}


def edits(prompt):
    ids = {start: id for id, start in re.findall(r"(?=\{(e\d+)\}(.*))", prompt)}
    return {
        "edits": [
            {"id": id, "text": as_in_draft(text, prompt)}
            for words, text in json.loads(recorded("edits.json")).items()
            for start, id in ids.items()
            if start.startswith(words)
        ]
    }


def rulings(request):
    """The recorded ruling on each claim. One that was changed is agreed to, with no quotes."""
    known = json.loads(recorded("rulings.json"))
    if '<claim id="c1" kind=' in request.prompt:
        known |= json.loads(recorded("rulings_after_search.json"))
    agreed = {"kind": "calculation", "verdict": "supported"}
    return judges_reply({id: known.get(c, agreed) for id, c in claims_asked(request).items()})


@pytest.fixture
def run(script):
    async def run(body):
        script.plan(angle("Quillon nodes disk", "Quillon upgrade retention", "object storage"))
        script.reply("orient", notes)
        script.reply("outline", outline)
        script.world.reply(lambda request: with_labels(body, request), when=step_is("write"))
        script.reply("write", lambda prompt: as_in_draft(recorded("ends.md"), prompt))
        script.reply("edit", edits)
        script.world.reply(rulings, when=step_is("judge"), times=None)
        script.reply("mend", {"rewrites": []}, times=None)
        script.reply("review", scores(90))
        return await script.run(QUESTION, docs=[RECORDED / "documents"], enable_verification=True)

    return run


async def test_real_prose_is_checked_and_delivered_whole(script, run):
    report = await run(recorded("body.md"))

    text, checked = report.result, report.metadata.verification
    assert (report.metadata.outcome, checked.unsupported_claims) == ("complete", [])
    assert not script.prompts("mend")
    assert {claim.kind for claim in checked.claim_details} == {"fact", "calculation", "absence"}
    assert "I advise against that for audit logs." in [c.claim for c in checked.commentary]
    assert re.findall("(?m)^## (.+)", text) == [*HEADINGS, "What to do", "Sources"]
    assert "**Disk, not intake, rules out a smaller cluster" in text
    assert "| Disk needed at 70% full | 17.46 TB |" in text
    assert "   ```toml\n   [streams.audit]\n   keep_days = 365\n" in text
    assert "[= " not in text
    assert "(status: Rejected)" in text

    page = lxml.html.fromstring(export(report, "html").content)
    word = docx.Document(io.BytesIO(export(report, "docx").content))
    assert len(page.findall(".//table")) >= len(word.tables) == 3
    assert "[streams.audit]" in page.find(".//ol/li/pre").text_content()


async def test_a_wrong_total_in_real_prose_is_the_only_mark(run):
    report = await run(recorded("body.md").replace("$3,960", "$2,960"))

    (marked,) = report.metadata.verification.unsupported_claims
    assert "2,960" in marked

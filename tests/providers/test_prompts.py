"""What a writer is shown when its context is small."""

import re
from datetime import date

from footnoted.models.evidence import Finding
from footnoted.models.plan import SectionPlan
from footnoted.models.steps import WriteStep
from footnoted.reasoning.chat import Chat
from tests.support.research import job_for, passage_of

REST = "which its operator puts down to the storms of that winter and to a late delivery of blades"


async def test_older_findings_are_summarised_with_their_ids_and_recent_ones_whole(
    model_with, world
):
    passages = [passage_of(f"Array {n} is dear. " * 40, f"https://a.org/{n}") for n in range(30)]
    findings = [
        Finding(subtask_id="t1", text=f"Array {n} is dear, {REST}.", passage_ids=[p.id], weight=-n)
        for n, p in enumerate(passages)
    ]
    section = SectionPlan(id="s1", heading="Cost", subtask_ids=["t1"])
    step = WriteStep(
        job=job_for(),
        today=date(2026, 1, 1),
        section=section,
        outline=[section],
        findings=findings,
        words=900,
    )
    world.reply(lambda request: re.search(r"Array 20 is dear… \[p\d+\]", request.prompt)[0])
    text = await model_with(llm_context_tokens=4096).ask(lambda t: Chat(t).write(step, passages))

    prompt = world.requests[0].prompt
    assert re.search(rf"- Array 29 is dear, {REST}\. \[p\d+\]", prompt)
    assert passages[20].id in text
    assert "about 465 words" in prompt  # what a quarter of the context holds

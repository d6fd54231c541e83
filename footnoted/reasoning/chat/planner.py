"""Planning the research, and translating the few texts that a fork needs in another language."""

from collections.abc import Sequence

from pydantic import Field

from footnoted.llm.faults import Unusable
from footnoted.llm.prompting import PassageLabels, render, system_prompt
from footnoted.llm.replies import Reply
from footnoted.llm.turn import Turn
from footnoted.models.evidence import Passage
from footnoted.models.plan import Angle, PlanDraft, QueryType
from footnoted.models.request import Complexity
from footnoted.models.steps import PlanStep, Step
from footnoted.reasoning.chat.brief import Unclear, Wanted, brief_from
from footnoted.reasoning.chat.notes import plain

_FOR_HITS = 1 / 4  # of what a researcher reads in one turn


class PlannedAngle(Reply):
    name: str
    question: str = ""
    queries: list[str] = []
    scope: str = ""
    complexity: Complexity = "medium"


class PlanReply(Reply):
    language: str = ""
    wanted: Wanted = Wanted()
    unclear: list[Unclear] = []
    query_type: QueryType
    title: str = ""
    angles: list[PlannedAngle] = Field(min_length=1)
    closing_heading: str = ""


class Translations(Reply):
    texts: list[str]


async def plan(turn: Turn, step: PlanStep, hits: Sequence[Passage]) -> PlanDraft:
    """`hits` are the best passages of a first search, if one was made."""
    labels = PassageLabels(hits, turn.moderation)
    # The planner learns most from seeing many sources, so each one's best passage goes first.
    firsts = {passage.source.url: passage for passage in reversed(hits)}
    varied = sorted(hits, key=lambda passage: firsts[passage.source.url] is not passage)
    most = 0 if turn.is_small else round(step.job.pipeline.reading_tokens * _FOR_HITS)

    def prompt(room: int) -> str:
        labels.clear()
        return render(
            "plan", step, brief=turn.is_small, passages=labels.show(varied, min(room, most))
        )

    reply = await turn.structured(system_prompt(), prompt, PlanReply)
    angles = [
        Angle(
            name=plain(angle.name),
            objective=angle.question,
            queries=angle.queries,
            scope=angle.scope,
            complexity=angle.complexity,
        )
        for angle in reply.angles
    ]
    closing = plain(reply.closing_heading)
    return PlanDraft(
        query_type=reply.query_type,
        title=plain(reply.title),
        angles=angles,
        synthesis=[closing] if closing else [],
        language=reply.language,
        brief=brief_from(reply.wanted, reply.unclear, step.job, step.feedback),
    )


async def translate(turn: Turn, step: Step, texts: Sequence[str]) -> list[str]:
    prompt = render("translate", step, texts=texts)
    reply = await turn.structured(system_prompt(), lambda _: prompt, Translations)
    if len(reply.texts) != len(texts):
        raise Unusable("The model did not translate each heading.", None)
    return [plain(new) or old for new, old in zip(reply.texts, texts, strict=True)]

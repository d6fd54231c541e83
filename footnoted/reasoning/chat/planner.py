"""Planning the research, and translating the few texts that a fork needs in another language."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from pydantic import Field
from pydantic_core import from_json

from footnoted.llm.faults import Unusable
from footnoted.llm.prompting import PassageLabels, render, system_prompt
from footnoted.llm.replies import Reply, unwrapped
from footnoted.llm.turn import Turn
from footnoted.models.evidence import Passage
from footnoted.models.plan import Angle, PlanDraft, QueryType
from footnoted.models.request import Complexity
from footnoted.models.steps import PlanStep, Step
from footnoted.reasoning.chat.brief import Unclear, Wanted, brief_from
from footnoted.reasoning.chat.notes import plain
from footnoted.reasoning.planning import SIMPLE_ANGLES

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


async def plan(
    turn: Turn,
    step: PlanStep,
    hits: Sequence[Passage],
    on_angle: Callable[[Angle], None] = lambda _: None,
) -> PlanDraft:
    """`hits` are the best passages of a first search, if one was made.

    `on_angle` is told of each angle as soon as it is whole, unless the reply comes all at once.
    """
    labels, told = PassageLabels(hits, turn.moderation), 0
    # The planner learns most from seeing many sources, so each one's best passage goes first.
    firsts = {passage.source.url: passage for passage in reversed(hits)}
    varied = sorted(hits, key=lambda passage: firsts[passage.source.url] is not passage)
    most = 0 if turn.is_small else round(step.job.pipeline.reading_tokens * _FOR_HITS)

    def prompt(room: int) -> str:
        labels.clear()
        return render(
            "plan", step, brief=turn.is_small, passages=labels.show(varied, min(room, most))
        )

    def tell(reply: PlanReply) -> None:
        nonlocal told
        for angle in _whole_angles(reply, step.job.max_subtasks)[told:]:
            told += 1
            on_angle(angle)

    async def on_text(so_far: str) -> None:
        with suppress(ValueError):
            tell(PlanReply.model_validate(from_json(unwrapped(so_far), allow_partial=True)))

    reply = await turn.structured(system_prompt(), prompt, PlanReply, on_text=on_text)
    if told:  # The last angle ends with the reply, and its researcher may have to wait its turn.
        tell(reply)
    closing = plain(reply.closing_heading)
    return PlanDraft(
        query_type=reply.query_type,
        title=plain(reply.title),
        angles=list(map(_angle, reply.angles)),
        synthesis=[closing] if closing else [],
        language=reply.language,
        brief=brief_from(reply.wanted, reply.unclear, step.job, step.feedback),
    )


def _angle(planned: PlannedAngle) -> Angle:
    return Angle(
        name=plain(planned.name),
        objective=planned.question,
        queries=planned.queries,
        scope=planned.scope,
        complexity=planned.complexity,
    )


def _whole_angles(reply: PlanReply, most: int) -> list[Angle]:
    """Return the angles that have their last field, and that the plan will keep."""
    angles = reply.angles[: SIMPLE_ANGLES if reply.query_type == "simple" else most]
    return [_angle(angle) for angle in angles if "complexity" in angle.model_fields_set]


async def translate(turn: Turn, step: Step, texts: Sequence[str]) -> list[str]:
    prompt = render("translate", step, texts=texts)
    reply = await turn.structured(system_prompt(), lambda _: prompt, Translations)
    if len(reply.texts) != len(texts):
        raise Unusable("The model did not translate each heading.", None)
    return [plain(new) or old for new, old in zip(reply.texts, texts, strict=True)]

"""Change a plan as a person asks: drop angles, add some, or put some first."""

import re

from footnoted.models.plan import Angle, Plan, PlanDraft, SubTask
from footnoted.reasoning.extractive.follow_up import subject_in
from footnoted.reasoning.extractive.planning import heading
from footnoted.reasoning.extractive.question import compared, is_aspect, topic
from footnoted.text.tokens import tokens

_MAX_WISHES = 50  # This is far more than a plan has room for.
_VERBS = {
    "drop": r"\b(?:drop|remove|delete|skip|omit|exclude|ignore|forget(?: about)?|leave out|without"
    r"|less (?:on|about)|no need for|(?:do not|don['’]t) \w+(?: about)?|not? (?:interested in)?)"
    r"|去掉|删[除掉去]|不[需]?要写?|不用写?|忽略|跳过",
    "only": r"\b(?:keep only|only(?: keep| cover)?|just)\b|只(?:要|看|写|保留|关注)",
    "first": r"\b(?:(?:focus|concentrate)(?: more)? on|start with|more (?:on|about))\b"
    r"|重点(?:关注|放在|写)?|侧重|多写",
    "add": r"\b(?:add|include|cover|look (?:at|into)|what about)\b|[增添]加|加[上入]|补充",
}
_VERB = re.compile("|".join(f"(?P<{name}>{words})" for name, words in _VERBS.items()), re.I)
_FILLER = re.compile(
    r"(?i)\b(?:(?:an?|the) )?(?:sections?|parts?|angles?|sub-?tasks?)\b(?: on| about)?"
    r"|\b(?:please|too|also|instead|as well|thanks)\b"
    r"|关于|一?[个些]?[节章]|的?(?:部分|内容|方面)|[请再并也]$"
)
_BETWEEN = re.compile(r"[,;!?\n，。；、！？]|\.(?!\w)|\b(?:and|but|then)\b|以及|和")


def revise(plan: Plan, feedback: str, question: str, most: int) -> PlanDraft:
    """Apply a person's feedback to the plan. Feedback that asks for no change makes none."""
    planned = {task.name: _angle_of(task) for task in plan.subtasks}
    wanted: dict[str, dict[str, Angle]] = {verb: {} for verb in _VERBS}
    for verb, wish in _wishes(feedback)[:_MAX_WISHES]:
        meant = [angle for n, angle in enumerate(planned.values(), 1) if _means(wish, n, angle)]
        for angle in meant or ([] if wish.isdigit() else [_new_angle(wish, question)]):
            wanted[verb][angle.name] = angle.model_copy(update={"optional": False})
    asked = wanted["first"] | wanted["only"] | wanted["add"]
    angles = wanted["first"] | (wanted["only"] or planned) | asked
    names = [name for name in angles if name not in wanted["drop"]] or list(angles)
    # If there are too many angles, drop the last ones that the person did not ask for.
    kept = sorted(names, key=lambda name: name not in asked)[:most]
    widest = "depth_first" if plan.query_type == "simple" else plan.query_type
    return PlanDraft(
        query_type=widest if len(kept) > 2 else "simple",
        title=plan.title,
        angles=[angles[name] for name in names if name in kept],
    )


def _angle_of(task: SubTask) -> Angle:
    return Angle(
        name=task.name,
        objective=task.research_objective,
        queries=task.search_queries,
        complexity=task.complexity,
        optional=task.optional,
    )


def _wishes(feedback: str) -> list[tuple[str, str]]:
    """Split the feedback into pairs of a verb, such as "drop", and a thing that it applies to."""
    verbs = list(_VERB.finditer(feedback))
    ends = [verb.start() for verb in verbs[1:]] + [len(feedback)]
    return [
        (str(verb.lastgroup), wish)
        for verb, end in zip(verbs, ends, strict=False)
        for part in _BETWEEN.split(
            re.split(r"[.!?](?: |$)|[。！？\n]", feedback[verb.end() : end])[0]
        )
        if tokens(wish := re.sub("^the ", "", _FILLER.sub("", part).strip(" :：#")))
    ]


def _means(wish: str, number: int, angle: Angle) -> bool:
    return wish == str(number) or set(tokens(wish)) <= set(tokens(angle.name))


def _new_angle(wish: str, question: str) -> Angle:
    """Make an angle for a wish that matches none in the plan.

    In a comparison, the wish is another subject to compare, unless it only names an aspect.
    Otherwise it is another aspect of the question's subject.
    """
    subjects, aspect = compared(topic(question))
    beside = subjects and not is_aspect(wish)
    words = [wish, aspect] if beside else [subject_in(topic(question)), wish]
    query = " ".join(words).strip()
    name = heading(wish)
    return Angle(
        name=name[0].upper() + name[1:] if name.islower() and not beside else name,
        objective=query,
        queries=[query],
        complexity="simple",
    )

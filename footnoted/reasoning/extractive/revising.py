"""Change a plan by a few plain orders, such as "drop 2 and add costs", with no model.

A guess could remove what the person wanted kept, so every word must fit the grammar.
"""

import re
from collections.abc import Iterator

from footnoted.errors import UsageError
from footnoted.models.control import SubTaskEdit
from footnoted.models.plan import Plan, SubTask
from footnoted.models.steps import Step
from footnoted.reasoning.extractive.editing import edited
from footnoted.text.sentences import count_words
from footnoted.text.tokens import tokens

_TOPIC_WORDS = 8
_VERBS = {
    "drop": r"(?:drop|remove|delete|skip|omit|exclude|ignore|forget(?: about)?|leave out|without"
    r"|no need for|no|(?:do not|don['’]t) (?:cover|include|need|want)) "
    r"|去掉|删[除掉去]|不[需]?要写?|不用写?|忽略|跳过",
    "only": r"(?:keep only|only(?: keep| cover)?|just) |只(?:要|看|写|保留|关注)",
    "first": r"(?:(?:focus|concentrate)(?: more)? on|start with|more (?:on|about)) "
    r"|重点(?:关注|放在|写)?|侧重|多写",
    "add": r"(?:add|include|cover|look (?:at|into)|what about) |[增添]加|加[上入]|补充",
}
_OPENING = r"(?:(?:please|also|and|but|then|(?:can|could) you) |[请再并也])*"
_ORDER = re.compile(
    _OPENING + "(?:" + "|".join(f"(?P<{verb}>{words})" for verb, words in _VERBS.items()) + ")",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[!?;\n。！？；]|\.(?!\w)")
_BETWEEN = re.compile(r"(?i)[,，、]| and | (?=(?:but|then) )|以及|和")
_FILLER = re.compile(
    r"(?i)^(?:(?:an?|the) )?(?:(?:sections?|parts?|angles?|sub-?tasks?) (?:on |about )?)?#?"
    r"|(?: (?:sections?|parts?|angles?|sub-?tasks?|please|too|as well))+$"
    r"|^[:：]? ?(?:一?[个些]?[节章])?(?:关于)?|的?(?:部分|内容|方面)$"
)
_POLITE = {"", "please", "thanks", "thank you", "谢谢"}
# These make a phrase a remark, a condition or a wish about the report's form, and not a topic.
_NO_TOPIC = re.compile(
    r"(?i)n['’]t\b|\b(?:no|not|never|nothing|none|without|except|but|instead|rather|than|unless|if"
    r"|only|more|less|fewer|all|everything|anything|keep|make|is|are|be|should|i|we|you|me|it|them"
    r"|this|that|these|those|one|then|to|before|after|first|last|shorter|longer|details?|tables?"
    r"|citations?)\b|[不别没勿我你它这那]|除了|但|而|更|一[点些]|保留|第.[个项条]|表格"
)
_HOW = (
    'With no model, only orders such as "drop 2" or "add costs" are understood. '
    "The plan is as it was: edit it directly, or approve it."
)


def revise(plan: Plan, feedback: str, step: Step) -> Plan:
    """Carry out all of the feedback, or raise `UsageError` with the words that are in the way."""
    wanted: dict[str, list[SubTaskEdit]] = {verb: [] for verb in _VERBS}
    for verb, words in _orders(feedback):
        wanted[verb].append(_meant(words, verb, plan))
    kept = wanted["only"] or [SubTaskEdit(id=task.id) for task in plan.subtasks]
    listed = dict.fromkeys([*wanted["first"], *kept, *wanted["add"]])
    changed = edited(plan, [edit for edit in listed if edit not in wanted["drop"]], step)
    if changed == plan:
        raise UsageError(f"That would change nothing. {_HOW}", code="order_changes_nothing")
    return changed


def _orders(feedback: str) -> Iterator[tuple[str, str]]:
    """Yield each verb with each thing that it applies to. A verb holds to its sentence's end."""
    for sentence in _SENTENCE_END.split(feedback):
        verb = None
        for part in map(str.strip, _BETWEEN.split(" ".join(sentence.split()))):
            if part.lower() in _POLITE:
                continue
            order = _ORDER.match(part)
            if not (verb := order.lastgroup if order else verb):
                raise _not_understood(sentence)
            yield verb, _FILLER.sub("", part[order.end() if order else 0 :]).strip(" \"'“”")


def _meant(words: str, verb: str, plan: Plan) -> SubTaskEdit:
    """Return the one sub-task that the words name, or a new one if the verb can add."""
    for number, task in enumerate(plan.subtasks, 1):
        if words.casefold() in (str(number), task.name.casefold()):
            return SubTaskEdit(id=task.id)
    if _NO_TOPIC.search(words) or not tokens(words) or count_words(words) > _TOPIC_WORDS:
        raise _not_understood(words)
    matches = _matching(words, plan.subtasks)
    if len(matches) == 1:
        return SubTaskEdit(id=matches[0].id)
    if verb == "add" or (verb == "first" and not matches):
        if words.isdigit():
            raise _not_understood(words)
        return SubTaskEdit(name=words[0].upper() + words[1:] if words.islower() else words)
    found = "more than one sub-task" if matches else "no sub-task"
    raise UsageError(
        f'"{words[:80]}" names {found}. {_HOW}', code="order_names_no_subtask", words=words[:80]
    )


def _matching(words: str, subtasks: list[SubTask]) -> list[SubTask]:
    terms = set(tokens(words))
    same = [task for task in subtasks if terms == set(tokens(task.name))]
    return same or [task for task in subtasks if terms <= set(tokens(task.name))]


def _not_understood(words: str) -> UsageError:
    shown = words.strip()[:80]
    return UsageError(
        f'"{shown}" was not understood. {_HOW}', code="order_not_understood", words=shown
    )

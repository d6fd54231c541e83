"""The short commands that edit a plan at the terminal.

They begin with a slash, so that a sentence such as "add more on costs" still goes to the model.
"""

import re

from footnoted.errors import UsageError
from footnoted.models.control import SubTaskEdit
from footnoted.models.plan import Plan

COMMANDS = "/add NAME, /remove N, /rename N NAME, /move N PLACE"


def is_command(line: str) -> bool:
    return line.startswith(("/", "／"))


def subtasks_after(command: str, plan: Plan) -> list[SubTaskEdit]:
    """Return the plan's sub-tasks as the command leaves them."""
    listed = [SubTaskEdit(id=task.id) for task in plan.subtasks]
    verb, *words = command[1:].split() or [""]
    match verb.lower(), words:
        case "add", [_, *_]:
            listed.append(SubTaskEdit(name=_name(words)))
        case "remove", [_, *_]:
            gone = {_index(word, plan) for word in re.split("[ ,，]+", " ".join(words))}
            listed = [edit for at, edit in enumerate(listed) if at not in gone]
        case "rename", [number, *name] if name:
            at = _index(number, plan)
            listed[at] = SubTaskEdit(id=listed[at].id, name=_name(name))
        case "move", [number, place] | [number, "to", place]:
            listed.insert(_index(place, plan), listed.pop(_index(number, plan)))
        case _:
            raise UsageError(f"The commands are {COMMANDS}.")
    return listed


def _name(words: list[str]) -> str:
    return re.sub("""^["'“]([^"'“”]*)["'”]$""", r"\1", " ".join(words))


def _index(word: str, plan: Plan) -> int:
    numbers = [str(number) for number in range(1, len(plan.subtasks) + 1)]
    if (number := word.rstrip(".")) not in numbers:
        raise UsageError(f"Give a sub-task's number, from 1 to {len(numbers)}.")
    return numbers.index(number)

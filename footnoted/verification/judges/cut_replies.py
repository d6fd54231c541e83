"""Using what can be used of a judge's reply that was cut off."""

import json
import re
from contextlib import suppress

from footnoted.llm.faults import Unusable
from footnoted.llm.prompting import system_prompt
from footnoted.llm.replies import is_whole_json, unwrapped
from footnoted.llm.turn import Prompt, Turn
from footnoted.verification.judges.llm_prompt import BriefRulings, Ruling, Rulings

_NEED_NO_DETAILS = ("fact", "background")


async def rulings_from(turn: Turn, prompt: Prompt, expect: int, *, in_detail: bool) -> Rulings:
    """Ask for rulings. Of a cut reply, only those are returned that the cut did not harm.

    The caller asks for the other claims again, so a cut needs no warning.
    """
    shape = Rulings if in_detail else BriefRulings
    try:
        given = await turn.structured(system_prompt(), prompt, shape, expect=expect)
    except Unusable:
        if whole := _before_the_cut(turn):
            return Rulings(verdicts=whole)
        raise
    if all(caveat.kind != "cut" for caveat in turn.caveats):
        return Rulings.model_validate(given.model_dump())
    turn.caveats = [caveat for caveat in turn.caveats if caveat.kind != "cut"]
    return Rulings(verdicts=_before_the_cut(turn))


def _before_the_cut(turn: Turn) -> list[Ruling]:
    """Return the whole rulings that need none of the details with which a reply ends."""
    text, found = unwrapped(turn.received or ""), []
    for opening in () if is_whole_json(text) else re.finditer(r'\{\s*"id"', text):
        with suppress(ValueError, RecursionError):
            fields, _ = json.JSONDecoder().raw_decode(text, opening.start())
            found += [Ruling.model_validate(fields)] if "verdict" in fields else []
    return [
        ruling
        for ruling in found
        if turn.is_small or (ruling.verdict == "supported" and ruling.kind in _NEED_NO_DETAILS)
    ]

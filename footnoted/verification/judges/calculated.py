"""Judging a sentence that holds a calculation, which code does whoever judges the rest."""

import re
from collections.abc import Sequence
from dataclasses import replace

from footnoted.models.evidence import Document, Passage, Source
from footnoted.models.verification import Judgement, Operand, Working
from footnoted.text.outline import passage_of
from footnoted.text.reasons import reason
from footnoted.verification.judges.arithmetic.calculation import (
    Recomputed,
    recompute,
    shown_working,
)
from footnoted.verification.judges.base import Case
from footnoted.verification.judges.quote_check import unheld_figures

_ASSUMED = re.compile(r"\s*assumed\s+(\S+)\s*$", re.I)
_TO_ONE = re.compile(r"(?<=\d):1(?![.,]?\d)")  # The 1 of "7.8:1" needs no source.
_USUAL_FACTORS = ("12", "100", "360", "365", "366")


def calculate(
    case: Case,
    written: Sequence[str],
    offered: Sequence[str] = (),
    others: Sequence[Passage] = (),
    earlier: Sequence[Working] = (),
) -> Recomputed:
    """Recompute a sentence by the writer's expressions, or else by those that a judge offers.

    Arithmetic that the sentence spells out must be right either way. `others` are the rest of the
    report's passages, in which a figure is sought last.
    """
    assumed = [_assumption(case, found[1]) for text in written if (found := _ASSUMED.match(text))]
    written = [text for text in written if not _ASSUMED.match(text)]
    own = [working for one in assumed for working in one]
    earlier = [*own, *earlier]
    results = {one.result for one in earlier}
    question = "\n".join(line for line in case.given.splitlines() if line not in results)

    def attempt(expressions: Sequence[str]) -> Recomputed:
        found = recompute(case.claim, expressions, case.passages, question, earlier)
        if found.problem and others:
            return recompute(case.claim, expressions, [*case.passages, *others], question, earlier)
        return found

    spelt = shown_working(case.claim)
    attempts = [attempt([*spelt, *more]) for more in (written, offered) if more]
    if written and offered and all(found.problem for found in attempts):
        attempts.append(attempt([*spelt, *offered, *written]))
    attempts = attempts or [attempt(spelt)]
    best = next((found for found in attempts if not found.problem), attempts[0])
    return Recomputed([*own, *best.working], best.problem)


def _assumption(case: Case, number: str) -> list[Working]:
    """Return the working of a figure that the writer has chosen, if the sentence gives it."""
    found = recompute(case.claim, [number], [], number).working
    own = [Operand(written=number, origin="assumption")]
    return [one.model_copy(update={"operands": own}) for one in found if one.result]


def repeated(case: Case, earlier: Sequence[Working]) -> list[Working]:
    """Return the report's calculations whose results this sentence gives again."""
    results = {one.result: one for one in earlier if len(one.result) > 1}
    return [one for result, one in results.items() if result in case.claim]


def as_calculation(case: Case, ruled: Judgement, calculated: Recomputed) -> Judgement:
    """Add code's findings to a judge's. Both must hold for the sentence to be supported."""
    operands = [o.quote for one in calculated.working for o in one.operands if o.quote]
    changes: dict[str, object] = {"kind": "calculation", "working": calculated.working}
    if ruled.verdict == "contradicted" or (
        ruled.verdict == "unconfirmed" and ruled.kind != "judgement"
    ):
        return ruled.model_copy(update=changes)
    used = [operand.written for one in calculated.working for operand in one.operands]
    known = "\n".join([case.given, *used, *(one.result for one in calculated.working)])
    # Code has found these already. A table's heading may give them a scale that they lack here.
    numbers = {*_numbers(known), *_USUAL_FACTORS}
    wrong = [f for f in unheld(replace(case, given=known)) if not numbers.issuperset(_numbers(f))]
    if problem := calculated.problem or (
        wrong and reason("model.unheld", case.claim, figures=", ".join(wrong))
    ):
        failed = {"verdict": "unconfirmed", "confidence": 0.1, "judge": "rules", "reason": problem}
        doubted = [] if calculated.problem else wrong
        return ruled.model_copy(update=changes | failed | {"supporting": [], "doubted": doubted})
    passed = {"verdict": "supported", "confidence": 0.9}
    quotes = {"supporting": list(dict.fromkeys([*ruled.supporting, *operands]))}
    is_assumed = any(o.origin == "assumption" for one in calculated.working for o in one.operands)
    said = {"reason": reason("model.assumed" if is_assumed else "model.calculation", case.claim)}
    return ruled.model_copy(update=changes | passed | quotes | said)


def _numbers(text: str) -> list[str]:
    """A text without digits, such as a month's name, counts as one number."""
    return re.findall(r"\d+(?:\.\d+)?", re.sub(r"(?<=\d),(?=\d{3})", "", text)) or [text]


def unheld(case: Case) -> list[str]:
    """Return the claim's figures that neither its passages nor its premises hold or imply."""
    premises = Document(source=Source(url=""), text=f"{case.given}\n\n{case.context}".strip())
    given = [passage_of(premises, 0, len(premises.text))] if premises.text else []
    return unheld_figures(_TO_ONE.sub("", case.claim), [*case.passages, *given])

"""What the page, Word and an audit say of a sentence, by its kind."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from footnoted.models.verdicts import CitedOperand, CitedWorking, ClaimDetail
from footnoted.render.labels import Labels
from footnoted.render.messages import verdict_reason
from footnoted.render.parsed import one_line

_TIMES = re.compile(r" ?(?<!\*)\*(?!\*) ?")


class Figure(NamedTuple):
    written: str
    origin: str  # in words
    citation: int | None  # the source that gives it


class Step(NamedTuple):
    equation: str
    figures: list[Figure]


def shown_verdict(claim: ClaimDetail) -> str:
    """Return the verdict, or "disputed" for a supported claim that a current source contradicts."""
    opposed = claim.conflicting_citations and not claim.supersedes
    disputed = opposed and claim.verdict == "supported" and claim.kind in ("fact", "calculation")
    return "disputed" if disputed else claim.verdict


def equation(step: CitedWorking) -> str:
    value = f"{step.value:,.0f}" if abs(step.value) >= 1e6 else f"{step.value:,.6g}"
    return one_line(f"{_TIMES.sub(' × ', step.expression)} = {step.result or value}")


class Kinds:
    """Words the verdicts of one report, whose calculations may use each other's results."""

    def __init__(self, claims: Sequence[ClaimDetail], label: Labels) -> None:
        self._label = label
        self._by_result: dict[str, list[CitedWorking]] = {}
        for step in (step for claim in claims for step in claim.working):
            for digits in {_digits(step.result), _digits(f"{step.value:.15g}")} - {""}:
                self._by_result.setdefault(digits, []).append(step)

    def headline(self, claim: ClaimDetail) -> str:
        verdict = shown_verdict(claim)
        if claim.kind == "fact":
            return self._label(verdict)
        if verdict == "supported":
            return self._label(f"stands_{claim.kind}")
        return f"{self._label(f'kind_{claim.kind}')} · {self._label(verdict)}"

    def remarks(self, claim: ClaimDetail) -> list[str]:
        """Return the judge's reason, and what was done to check the sentence."""
        stands, said = claim.verdict == "supported", [self.reason(claim)]
        if stands and claim.kind in ("judgement", "background") and not claim.reasoning:
            said.append(self._label(f"about_{claim.kind}"))
        said.append(self.searched(claim))
        if not stands and not any(said) and not claim.quotes:
            said.append(self._label("no_quote"))
        return [one_line(line) for line in said if line]

    def reason(self, claim: ClaimDetail) -> str:
        return verdict_reason(claim.reasoning, self._label.language)

    def searched(self, claim: ClaimDetail) -> str:
        if not claim.search:
            return ""
        name = "sought" if claim.kind == "absence" else "sought_warning"
        words = claim.search.words.rstrip(".。")
        return self._label(name, words=words, count=claim.search.sources)

    def steps(self, claim: ClaimDetail) -> list[Step]:
        return [
            Step(equation(step), [self._figure(operand, step) for operand in step.operands])
            for step in claim.working
        ]

    def _figure(self, operand: CitedOperand, step: CitedWorking) -> Figure:
        origin = self._label(f"origin_{operand.origin}")
        # The other calculation is named only if no second one has the same result.
        others = self._by_result.get(_digits(operand.written), [])[:3]
        givers = {equation(other) for other in others if other is not step}
        if operand.origin == "report" and len(givers) == 1:
            origin = self._label("origin_step", equation=givers.pop())
        citation = operand.quote.citation if operand.quote else None
        return Figure(one_line(operand.written), origin, citation)


def _digits(figure: str) -> str:
    found = re.search(r"\d[\d,.]*", figure)
    return found[0].replace(",", "").rstrip(".") if found else ""

"""The judge that combines a local entailment model with the rules."""

import asyncio
import math
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from footnoted.errors import UsageError
from footnoted.models.verification import Judgement, Quote
from footnoted.text.reasons import reason
from footnoted.verification.judges.base import Case
from footnoted.verification.judges.comparison import Comparison
from footnoted.verification.judges.quote_check import check_quotes
from footnoted.verification.judges.quotes import copied_from
from footnoted.verification.judges.rules import by_rules, by_source, first_difference
from footnoted.verification.judges.sentences import PassageSentence, parse_text, sentences_of
from footnoted.verification.judges.status import lapsed
from footnoted.verification.kinds import leans_back

MAX_TOKENS = 512
_BATCH = 8
# Only one thread scores at a time: a model uses every core, and threads can't share its tokenizer.
_working = threading.Lock()
# These are the coefficients of a logistic regression on `ScoredPremise.signals`, which
# bench/verification.py fits and cross-validates.
WEIGHTS, BIAS = (0.26, -0.14, 1.95, -0.59), -0.8
MIN_CONTRADICTION_ODDS = 0.98
# A sentence can contradict a claim only if it has this share of the claim's wording.
SAME_SUBJECT = 0.3
# NLI models find entailment in junk, so a premise must have this share of the claim's wording.
MIN_OVERLAP = 0.1
MAX_SOURCES = 3
WINDOW = 400  # characters
MAX_WINDOWS = 12


class Odds(NamedTuple):
    entailment: float
    contradiction: float


# A scorer returns the odds for each pair of a premise and a claim.
Scorer = Callable[[Sequence[tuple[str, str]]], list[Odds]]


def score(name: str, dtype: str, pairs: Sequence[tuple[str, str]]) -> list[Odds]:
    """Score pairs of a premise and a claim. The call blocks.

    The model is loaded once, when there is first something to score.
    """
    if not pairs:
        return []
    with _working:
        model = _load(name, dtype)
        entails, contradicts = columns(name, model.config.id2label)
        rows = model.predict(
            list(pairs), batch_size=_BATCH, apply_softmax=True, show_progress_bar=False
        )
    return [
        Odds(float(row[entails]), 0 if contradicts is None else float(row[contradicts]))
        for row in rows
    ]


def columns(name: str, labels: Mapping[int, str]) -> tuple[int, int | None]:
    """Return the output columns for entailment and contradiction. Some models lack the second."""
    found = {label.lower()[:6]: column for column, label in labels.items()}
    if "entail" not in found or len(labels) < 2:
        raise UsageError(
            f"{name} is not an NLI model: its labels are {', '.join(labels.values())}, "
            "with no entailment among them. Change FOOTNOTED_NLI_MODEL."
        )
    return found["entail"], found.get("contra")


@cache
def _load(name: str, dtype: str) -> Any:
    load = import_module("sentence_transformers").CrossEncoder
    import_module("transformers.utils.logging").disable_progress_bar()
    place = str(Path(name).expanduser()) if name.startswith("~") else name
    options = {"max_length": MAX_TOKENS, "model_kwargs": {"dtype": dtype}}
    try:
        # The copy on disk is tried first, so that a run on folders stays off the network.
        try:
            return load(place, local_files_only=True, **options)
        except OSError:
            return load(place, **options)
    except Exception as error:  # the hub, the disk and torch each fail in ways of their own
        raise UsageError(
            f"The NLI model {name} could not be loaded: {' '.join(str(error).split())[:200]} "
            "Change FOOTNOTED_NLI_MODEL, or set FOOTNOTED_JUDGE=rules."
        ) from None


@dataclass(frozen=True)
class ScoredPremise:
    """One premise, with the odds that the model gave it."""

    comparison: Comparison
    premise: list[PassageSentence]
    odds: Odds

    @property
    def signals(self) -> tuple[float, ...]:
        entailment = min(max(self.odds.entailment, 1e-4), 1 - 1e-4)
        return (
            math.log(entailment / (1 - entailment)),
            math.log(max(self.odds.contradiction, 1e-4)),
            self.comparison.overlap,
            bool(first_difference(self.comparison)),
        )

    @property
    def support(self) -> float:
        if self.comparison.foreign:
            return self.odds.entailment
        logit = BIAS + sum(w * signal for w, signal in zip(WEIGHTS, self.signals, strict=True))
        joint = 1 / (1 + math.exp(-logit))
        # A copy with one name changed has almost full overlap, which must not outweigh the model.
        return min(joint, self.odds.entailment) if first_difference(self.comparison) else joint

    @property
    def contradicts(self) -> bool:
        """The model calls any unrelated text a contradiction, so the subject must be the same."""
        comparison = self.comparison
        return (
            self.odds.contradiction >= MIN_CONTRADICTION_ODDS
            and comparison.share([comparison.closest]) >= SAME_SUBJECT
            and not (comparison.foreign or comparison.missing_name)
        )

    @property
    def quotes(self) -> list[Quote]:
        """Return the premise's sentences as quotes, with the closest one first."""
        order = sorted(self.premise, key=lambda sentence: sentence is not self.comparison.cover[0])
        return [sentence.quote for sentence in order]


class NliJudge:
    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer

    async def judge(self, cases: Sequence[Case]) -> list[Judgement]:
        return await asyncio.to_thread(lambda: list(map(decide, cases, self.read(cases))))

    def read(self, cases: Sequence[Case]) -> list[list[ScoredPremise]]:
        asked = [
            [(c, premise, _pair(c, premise)) for c in _comparisons(case) for premise in premises(c)]
            for case in cases
        ]
        pairs = list(dict.fromkeys(pair for of_case in asked for *_, pair in of_case))
        odds = dict(zip(pairs, self._scorer(pairs), strict=True))
        return [
            [ScoredPremise(c, premise, odds[pair]) for c, premise, pair in own] for own in asked
        ]


def _comparisons(case: Case) -> list[Comparison]:
    """Compare the claim with its closest sources, and with all together if that covers more.

    The list is empty if the model has nothing to add, as when the claim is copied word for word.
    """
    pool = sentences_of(p for p in case.passages if not lapsed(case.claim, p))
    sources = by_source(case, pool) if parse_text(case.claim).words else []
    if any(map(copied_from, sources)):
        return []
    chosen = sorted(sources, key=lambda source: -source.overlap)[:MAX_SOURCES]
    if len(sources) > 1 and (together := Comparison(case, pool)).overlap > chosen[0].overlap:
        chosen.append(together)
    return [source for source in chosen if source.foreign or source.overlap >= MIN_OVERLAP]


def premises(comparison: Comparison) -> list[list[PassageSentence]]:
    """Return the premises to score. The first is the claim's cover, in the source's order."""
    pool = comparison.pool
    places = set(map(pool.index, comparison.cover))
    places |= {at - 1 for at in places if at and _refers_to(pool[at], pool[at - 1])}
    cover = [pool[at] for at in sorted(places)]
    return [cover, *_windows(comparison)] if comparison.foreign else [cover]


def _refers_to(sentence: PassageSentence, before: PassageSentence) -> bool:
    """Whether the sentence needs the one before it to name its subject.

    Alone, "It was sold in 2020" entails nothing about what was sold.
    """
    return sentence.passage is before.passage and leans_back(sentence.said.text)


def _windows(comparison: Comparison) -> list[list[PassageSentence]]:
    """Cut a source in another language into windows for the model to read.

    Shared words can't show which part of such a source bears on the claim.
    """
    windows: list[list[PassageSentence]] = []
    for sentence in comparison.pool:
        if not windows or sum(len(e.said.text) for e in [*windows[-1], sentence]) > WINDOW:
            windows.append([])
        windows[-1].append(sentence)
    return sorted(windows, key=set(comparison.cover).isdisjoint)[:MAX_WINDOWS]


def _pair(comparison: Comparison, premise: list[PassageSentence]) -> tuple[str, str]:
    title = premise[0].passage.source.title
    text = " ".join(sentence.said.text for sentence in premise)
    return text if title in text else f"{title}. {text}", comparison.claim.text


def decide(case: Case, scores: Sequence[ScoredPremise]) -> Judgement:
    if not scores:
        return by_rules(case)
    scores = sorted(scores, key=lambda scored: -scored.support)
    best = scores[0]
    judgement = Judgement(
        verdict="unconfirmed",
        confidence=round(best.support, 3),
        judge="nli",
        reason=reason("rules.not_entailed", case.claim),
    )
    if best.support >= 0.5:
        backing = [scored for scored in scores if scored.support >= 0.5]
        quotes = [quote for scored in backing for quote in scored.quotes]
        why = reason("rules.entailed", case.claim)
        found = {"verdict": "supported", "supporting": quotes, "reason": why}
        return check_quotes(case, judgement.model_copy(update=found))
    worst = max(scores, key=lambda scored: scored.odds.contradiction)
    ruled = by_rules(case)
    if ruled.verdict == "contradicted" and worst.odds.contradiction >= 0.5:
        return ruled
    if worst.contradicts:
        why = reason("rules.refuted", case.claim)
        found = {"verdict": "contradicted", "conflicting": worst.quotes, "reason": why}
        return check_quotes(case, judgement.model_copy(update=found))
    difference = None if best.comparison.foreign else first_difference(best.comparison)
    return judgement.model_copy(update={"reason": difference.reason}) if difference else judgement

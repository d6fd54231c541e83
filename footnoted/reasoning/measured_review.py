"""A review by measurement, for when there is no model to ask."""

import re
from collections.abc import Iterable, Sequence
from statistics import fmean

from footnoted.models.draft import OPENING, DraftReview, Gap, Scores, Section
from footnoted.models.evidence import Finding
from footnoted.models.plan import SectionPlan
from footnoted.models.research import StockStep
from footnoted.models.steps import DraftReviewStep
from footnoted.models.verification import COMMENTARY
from footnoted.reasoning.given import own_files, sources_of
from footnoted.text.markdown import cited, mark, unmarked
from footnoted.text.reading_requests import lacks_subject
from footnoted.text.sentences import count_words, sentences
from footnoted.text.tokens import tokens

ENOUGH_SOURCES = 6  # Citing more sources than this adds nothing to the score for depth.
_MARKUP = re.compile(r"[*`\\]")


def measure(step: DraftReviewStep) -> DraftReview:
    text = "\n\n".join(unmarked(section.text) for section in step.sections)
    said = [frozenset(terms) for sentence in sentences(text) if (terms := tokens(sentence))]
    asked = set(tokens(step.job.query))
    topic = asked.union(*(tokens(query) for query in step.tried))
    planned = [task for task in step.plan.subtasks if task.round == 1]
    covered = [asked, *(set(tokens(task.research_objective)) for task in planned)]
    written = set(tokens(text))
    scores = Scores(
        completeness=_percent([len(terms & written) / len(terms) for terms in covered if terms]),
        accuracy=step.accuracy,
        depth=_percent([len(step.works) / ENOUGH_SOURCES, count_words(text) / step.job.words]),
        source_quality=_percent([work.source.credibility for work in step.works]),
        coherence=_percent([len(set(said)) / max(len(said), 1)]),
        relevance=_percent([not topic.isdisjoint(terms) for terms in said]),
    )
    return DraftReview(scores=scores, gaps=[weakest_point(step)])


def weakest_point(step: DraftReviewStep) -> Gap:
    """Return a gap for the section with the fewest citations, with queries for other sources."""
    texts = {section.id: section.text for section in step.sections}

    def text_of(section: SectionPlan) -> str:
        return texts.get(section.id if step.job.report_mode else OPENING, "")

    sections = [s for s in step.plan.report_structure if s.subtask_ids and not s.synthesis]
    weakest = min(sections, key=lambda section: len(cited(text_of(section))))
    task = next(task for task in step.plan.subtasks if task.id in weakest.subtask_ids)
    text = unmarked(text_of(weakest) if len(sections) > 1 else texts.get(OPENING, ""))
    scope = step.job.scope
    # A sentence from someone's own files must not go to a search engine.
    private = (scope.docs and set(scope.search) - {"docs"}) or own_files(step)
    # Nor does a request to sum up a source call for other sources.
    is_summary = sources_of(step) and lacks_subject(step.job.query)
    said = [] if private or is_summary else sentences(_MARKUP.sub("", text))[:2]
    queries = [task.research_objective, *said]
    return Gap(missing=task.research_objective, heading=weakest.heading, queries=queries)


def weakest_angle(step: StockStep, notes: Sequence[Finding]) -> Gap:
    """Return the same gap before anything is written, from the notes of each planned section."""

    def text_of(own: Iterable[Finding]) -> str:
        best = sorted(own, key=lambda note: -note.weight)
        return "\n\n".join(f"{note.text} {mark(note.passage_ids)}" for note in best)

    sections = [
        Section(id=s.id, heading=s.heading, text=text_of(n for n in notes if n.subtask_id in ids))
        for s in step.plan.report_structure
        for ids in [s.subtask_ids]
    ]
    return weakest_point(
        DraftReviewStep(
            **step.model_dump(include={"today", "earlier", "plan", "tried"}),
            job=step.job.model_copy(update={"report_mode": True}),
            sections=[Section(id=OPENING, heading="", text=text_of(notes)), *sections],
            works=[],
            accuracy=None,
        )
    )


def accuracy(sections: Sequence[Section]) -> float | None:
    """The percentage of claims that are supported, or None if some text is unchecked."""
    if any(section.claims is None for section in sections):
        return None
    judgements = (claim.judgement for section in sections for claim in section.claims or ())
    verdicts = [one.verdict for one in judgements if one.kind not in COMMENTARY]
    return round(100 * verdicts.count("supported") / max(len(verdicts), 1), 1)


def _percent(shares: Sequence[float]) -> float:
    return round(100 * fmean(min(share, 1) for share in shares), 1) if shares else 0

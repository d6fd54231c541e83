"""A review by measurement, for when there is no model to ask."""

import re
from collections.abc import Sequence
from statistics import fmean

from footnoted.models.draft import OPENING, DraftReview, Gap, Scores
from footnoted.models.plan import SectionPlan
from footnoted.models.steps import DraftReviewStep
from footnoted.text.markdown import cited, unmarked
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

    sections = [section for section in step.plan.report_structure if not section.synthesis]
    weakest = min(sections, key=lambda section: len(cited(text_of(section))))
    task = next(task for task in step.plan.subtasks if task.id in weakest.subtask_ids)
    text = unmarked(text_of(weakest) if len(sections) > 1 else texts.get(OPENING, ""))
    scope = step.job.scope
    # A sentence from someone's own files must not go to a search engine.
    private = scope.docs and set(scope.search) - {"docs"}
    said = [] if private else sentences(_MARKUP.sub("", text))[:2]
    queries = [task.research_objective, *said]
    return Gap(missing=task.research_objective, heading=weakest.heading, queries=queries)


def _percent(shares: Sequence[float]) -> float:
    return round(100 * fmean(min(share, 1) for share in shares), 1) if shares else 0

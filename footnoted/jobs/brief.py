"""What a brief changes in a job, and how it is shown. Workflows use this too, so it is pure."""

from collections.abc import Sequence

from footnoted.models.brief import Brief
from footnoted.models.draft import Section
from footnoted.models.request import Job
from footnoted.text.markdown import escape, unmarked
from footnoted.text.sentences import CHARACTERS_PER_WORD, count_as_readers_do

# A text shorter than the first of these is one answer, and one longer than the second has sections.
FEWEST_FOR_SECTIONS, MOST_FOR_ONE_ANSWER = 450, 600
# Writers aim a little below a limit, since they miss their length by a few per cent either way.
_UNDER_A_LIMIT = 0.92


def with_brief(job: Job, brief: Brief | None) -> Job:
    """Return the job with the length and the form that the brief calls for."""
    if brief is None:
        return job
    words, report_mode = job.words, job.report_mode
    if brief.words:
        aim = brief.words * (_UNDER_A_LIMIT if brief.is_limit else 1)
        words = round(aim / units_per_word(job.language))
        if "report_mode" not in job.explicit:
            report_mode = (
                words >= FEWEST_FOR_SECTIONS if report_mode else words > MOST_FOR_ONE_ANSWER
            )
    if brief.sections or (brief.is_one_piece and "report_mode" not in job.explicit):
        report_mode = bool(brief.sections)
    if not brief.words and report_mode != job.report_mode:
        words = job.other_words or words
    return job.model_copy(update={"brief": brief, "words": words, "report_mode": report_mode})


def units_per_word(language: str) -> float:
    """Return how many of the units that a reader counts say as much as one English word."""
    return CHARACTERS_PER_WORD if language in ("zh", "ja") else 1


def length_of(sections: Sequence[Section], job: Job) -> int:
    """Count a text with its headings, and without its citations, as `Brief.words` does."""
    texts = (f"{section.heading * job.report_mode}\n{section.text}" for section in sections)
    return sum(count_as_readers_do(unmarked(text)) for text in texts)


def understood(brief: Brief) -> list[str]:
    """Say in English labels what the report has to meet."""
    length = f"Length: {'at most' if brief.is_limit else 'about'} {brief.words} words"
    return [
        *[length] * bool(brief.words),
        *[f"Sections: {'; '.join(brief.sections)}"] * bool(brief.sections),
        *(f"{each.kind.capitalize()}: {each.text}" for each in brief.requirements),
    ]


def brief_lines(brief: Brief | None) -> list[str]:
    """Return the Markdown that follows a plan's sub-tasks in a plan review."""
    if brief is None:
        return []
    asked = [f"{each.question} (If you don't say: {each.assumption})" for each in brief.questions]
    return [
        line
        for title, items in (("The report", understood(brief)), ("Questions for you", asked))
        if items
        for line in ("", f"**{title}**", "", *(f"- {escape(item)}" for item in items))
    ]

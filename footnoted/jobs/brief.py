"""The length and the form that a brief gives a job, and a text's length as its reader counts it."""

from collections.abc import Sequence

from footnoted.models.brief import Brief
from footnoted.models.draft import Section
from footnoted.models.request import Job
from footnoted.text.markdown import unmarked
from footnoted.text.sentences import CHARACTERS_PER_WORD, count_as_readers_do

# A text shorter than the first of these is one answer, and one longer than the second has sections.
# Between them, the preset decides.
FEWEST_FOR_SECTIONS, MOST_FOR_ONE_ANSWER = 450, 600
# Writers aim a little below a limit, since they miss their length by a few per cent either way.
_UNDER_A_LIMIT = 0.95
_OWNED_MISS = 0.15


def with_brief(job: Job, brief: Brief) -> Job:
    """Return the job with the length and the form that the brief calls for."""
    return job.briefed(settled(brief, job))


def settled(brief: Brief, job: Job) -> Brief:
    """Fill in `aim` and `report_mode`, so that a workflow has only to copy them."""
    aim, report_mode = None, job.report_mode
    if brief.words:
        aim = round(target(brief) / units_per_word(job.language))
    if brief.sections:
        report_mode = True
    elif "report_mode" in job.explicit:
        pass
    elif brief.is_one_piece:
        report_mode = False
    elif aim:
        report_mode = aim >= FEWEST_FOR_SECTIONS if report_mode else aim > MOST_FOR_ONE_ANSWER
    aim = aim or job.usual_words.get("report" if report_mode else "answer")
    in_characters = units_per_word(job.language) > 1
    return brief.model_copy(
        update={"aim": aim, "report_mode": report_mode, "in_characters": in_characters}
    )


def target(brief: Brief) -> int:
    """Return the length to aim at, as the reader counts it."""
    return round((brief.words or 0) * (_UNDER_A_LIMIT if brief.is_limit else 1))


def is_off_length(brief: Brief, length: int, tolerance: float) -> bool:
    """Whether a text is over its limit, or too far from the length to aim at."""
    aim = target(brief)
    return bool(aim) and (is_over_limit(brief, length) or abs(length - aim) > aim * tolerance)


def is_over_limit(brief: Brief, length: int) -> bool:
    return brief.is_limit and length > (brief.words or length)


def misses_length(brief: Brief, length: int) -> bool:
    """Whether a report has to say that it missed its length. A limit may be undershot."""
    if brief.is_limit:
        return is_over_limit(brief, length)
    return is_off_length(brief, length, _OWNED_MISS)


def units_per_word(language: str) -> float:
    """Return how many of the units that a reader counts say as much as one English word."""
    return CHARACTERS_PER_WORD if language in ("zh", "ja") else 1


def length_of(sections: Sequence[Section], job: Job) -> int:
    """Count a text with its headings, and without its citations, as `Brief.words` does."""
    texts = (f"{section.heading * job.report_mode}\n{section.text}" for section in sections)
    return sum(count_as_readers_do(unmarked(text)) for text in texts)

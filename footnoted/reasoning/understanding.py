"""Joining what the options, the reader's own words and a model each say of the report."""

import re
import unicodedata
from collections.abc import Sequence

from footnoted.models.brief import MAX_WORDS, MIN_WORDS, Brief, Requirement
from footnoted.models.plan import MAX_SENTENCE
from footnoted.models.request import Job
from footnoted.reasoning.planning import clip

_N = r"(?P<n>\d{1,2},\d{3}|\d{2,5})"
_RANGE = rf"(?:(?P<low>\d{{2,5}}) ?(?:-|–|~|to|到|至) ?)?{_N}"
_AT_MOST = (
    "at most|no more than|not more than|no longer than|under|below|within|up to|fewer than"
    "|less than|max(?:imum)?(?: of)?"
)
_ABOUT = "about|around|roughly|approximately|exactly"
_TEXT = "summary|report|answer|overview|brief(?:ing)?|memo|note|essay|explanation|review"
# A number of words is the report's length only in an order, and not in "Is 500 words usual?".
_ORDER = re.compile(
    r"(?i)\b(?:summari[sz]e|answer|write|explain|describe|compare|keep|give|tell|make|reply)\b"
    r"|写|总结|概括|回答|介绍|说明|解释|控制|篇幅|字数|比较|对比"
)
_QUESTION = re.compile(
    r"(?i)^(?:is|are|do|does|should|how|why|what|which)\b.*\?$|吗|是否|如何|怎[么样]"
)
_LENGTHS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?:\b(?:in|to|using) )?\b(?:(?P<limit>{_AT_MOST})\.?|{_ABOUT}|in|to) {_RANGE} words\b"
        r"(?P<after> (?:or (?:less|fewer)|at most|max(?:imum)?))?",
        rf"\b{_RANGE}[- ]word(?= (?:{_TEXT})\b)",
        rf"(?:^|(?<=\()){_RANGE} words\b(?P<after> (?:or (?:less|fewer)|at most|max(?:imum)?))?",
        rf"[用在]?(?:(?P<limit>不要?超过|最多|少于)|大?约)? ?{_RANGE} ?个?字(?!节|符|段)"
        r"(?:(?P<after>以内|之内|以下|内)|左右|上下)?",
    )
]
_CLAUSE = re.compile(r"(?<=[.?!;])\s+|(?<=[。？！；\n])")


def stated_length(text: str) -> tuple[Brief, str]:
    """Find an order such as "in at most 150 words". Returns it, and the text without it."""
    for clause in reversed(_CLAUSE.split(text)):
        line = clause.strip()
        for found in filter(None, (pattern.search(line) for pattern in _LENGTHS)):
            is_alone = len(line) - len(found[0]) < 12
            if not (is_alone or _ORDER.search(line)) or _QUESTION.search(line):
                continue
            parts = found.groupdict()
            high = int(parts["n"].replace(",", ""))
            is_limit = bool(parts.get("limit") or parts.get("after"))
            words = high if is_limit else (high + int(parts["low"] or high)) // 2
            if MIN_WORDS <= words <= MAX_WORDS:
                return Brief(words=words, is_limit=is_limit), text.replace(found[0], " ", 1)
    return Brief(), text


def is_quoted(words: str, texts: Sequence[str]) -> bool:
    """Whether a model's quote stands in one of the texts, spacing and case aside."""
    quote = _folded(words).strip("\"'“”「」.。…")
    return bool(quote) and any(quote in _folded(text) for text in texts)


def understood(job: Job, found: Brief, amended: Sequence[str] = ()) -> Brief:
    """Complete the job's brief with what a model `found` in the reader's words.

    An option beats those words, unless the reader `amended` that part in a plan review.
    """
    fixed = set(job.explicit) - set(amended)
    said = (job.instructions, job.query, job.standing_instructions)
    # A fork has the length that its question asked for already, or one that has replaced it.
    stated = (stated_length(text)[0] for text in (said[:1] if job.fork else said))
    lengths = [] if "words" in fixed else [found, *stated]
    length = next((each for each in lengths if each.words), job.brief)
    sections = job.brief.sections
    if "sections" not in fixed and (found.sections or found.is_one_piece):
        sections = found.sections
    if "report_mode" in fixed and not job.report_mode:
        sections = []
    # The review must have something to hold the report to, even if no model made sense of them.
    instructions = [
        Requirement(kind="other", text=clip(text, MAX_SENTENCE))
        for text in (job.instructions, job.standing_instructions)
        if not found.has_demands and re.search(r"\w", stated_length(text)[1])
    ]
    return Brief(
        words=length.words,
        is_limit=length.is_limit,
        sections=sections,
        is_one_piece=found.is_one_piece and not sections,
        requirements=list(dict.fromkeys([*job.brief.requirements, *found.requirements]))
        + instructions,
        questions=found.questions or job.brief.questions,
    )


def _folded(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().replace("’", "'").split())

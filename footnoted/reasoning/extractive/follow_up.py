"""Make a follow-up stand alone, with the subject of its selected passage or earlier questions."""

import re
from collections.abc import Sequence

from footnoted.models.request import Job
from footnoted.models.steps import Exchange
from footnoted.reasoning.extractive.question import compared, is_aspect, topic
from footnoted.text.names import capitalised, names
from footnoted.text.sentences import CJK, CJK_CHARACTER, count_words, sentences
from footnoted.text.tokens import tokens

_WHAT_ABOUT = re.compile(
    r"(?i)(?:(?:and |but )?(?:what|how) about|and(?: for| in)?(?! (?:wh|how|is|are|do|did|can)))"
    r" (?P<en>.+?)\??|那?么?(?P<zh>.{1,15})呢[？?]?"
)
_PRONOUN = re.compile(
    r"\b(?:(?P<owner>[Ii]ts|[Tt]heir|[Hh]is|[Hh]er(?= [a-z]))|it|they|them|s?he|him|her"
    r"|(?:this|that|these|those)(?= \w+(?:ing|ed)\b| (?:costs?|works?|mean)\b|\W*$))\b"
    r"|(?<!其)[它他她]们?|这[个些]?(?=[的有是会能])"
)
_PERSON = re.compile(r"(?i)s?he|hi[sm]|her|[他她]")
_WHO = re.compile(r"(?i)\bwho\b|谁")
_CHINESE_SUBJECT = re.compile(
    rf"[^，]*?[{CJK}A-Za-z]{{2}}(?=[的是有在于由]|如何|怎|为什么|[？?]|$)"
)
# These ask for more about a passage, and say nothing of what it is about.
_MORE = re.compile(
    r"(?i)\b(?:tell|say|explain|expand|elaborate|clarify|verify|check|go|dig|deeper|more|further"
    r"|details?|means?|true|right|correct|really|sure|so|please|evidence|sources?|passage)\b"
    r"|为什么|为何|请|详细|具体|展开|解释|说明|说说|讲讲|一下|什么|意思|真的|依据|[这那][个句段]?话?|[是吗呢]"
)
_THIS = re.compile(r"(?i)\b(?:this|that)\b(?= (?:compare|differ|matter|affect)\b)")
_OPENER = re.compile(r"(?:Its?|They|Their|He|She|His|Her)\b|[它他她]")
# Such a clause would make a passage read as a question of fact, which the passage itself answers.
_CLAUSE = re.compile(r"(?<=\w), (?:which|who|where|when)\b")
_PHRASE_WORDS = 5  # A selection this short is a subject as it stands.
_PASSAGE_CHARACTERS = 200


def standalone(job: Job, earlier: Sequence[Exchange]) -> str:
    """Return the job's question in words that make sense with nothing before them."""
    if job.selection:
        return _about_passage(job, earlier)
    return _after(job.query, earlier)


def _about_passage(job: Job, earlier: Sequence[Exchange]) -> str:
    passage = next((one for one in sentences(job.selection) if tokens(one)), "").rstrip(".。")
    if not passage:
        return _after(job.query, earlier)
    if opener := _OPENER.match(passage):
        passage = _after(opener[0].lower() + passage[opener.end() :], earlier)
    named = capitalised(passage)
    is_phrase = count_words(passage) <= _PHRASE_WORDS
    subject = passage if is_phrase else min(named, key=passage.find) if named else ""
    subject = (subject or subject_in(passage))[:_PASSAGE_CHARACTERS]
    asked = topic(job.query)
    if not tokens(_MORE.sub(" ", _PRONOUN.sub(" ", asked))):
        # A sentence that may be from someone's own file is never a query for the web.
        has_files = job.scope.docs or not all(s.startswith("http") for s in job.scope.sources)
        is_private = has_files and set(job.scope.search) - {"docs"}
        return subject if is_private else _CLAUSE.split(passage)[0][:_PASSAGE_CHARACTERS]
    if pronoun := _leans(asked) or _THIS.search(asked):
        return _filled(asked, pronoun, subject)
    return asked if set(tokens(subject)) <= set(tokens(asked)) else _under(subject, asked)


def _after(question: str, earlier: Sequence[Exchange]) -> str:
    """Fill in the subject if the question depends on the one before. Otherwise, leave it as is."""
    if not earlier:
        return question
    *rest, last = earlier
    before, asked = topic(_after(last.question, rest)), topic(question)
    # The subject may have been a selected passage, or be too far back to be remembered. It is then
    # taken from the last answer.
    is_unnamed = _leans(before) or is_aspect(_MORE.sub(" ", before))
    subject = subject_in(last.answer if is_unnamed and last.answer else before)
    if other := _WHAT_ABOUT.fullmatch(" ".join(question.split())):
        asked = other["en"] or other["zh"]
        if not is_aspect(asked) and not _PRONOUN.search(asked):
            return before.replace(subject, asked, 1) if subject in before else asked
    asked = re.sub("^那么?，?", "", asked)
    if pronoun := _leans(asked):
        if _PERSON.fullmatch(pronoun[0]) and _WHO.search(before):
            subject = next((name for name in names(last.answer) if name not in before), subject)
        return _filled(asked, pronoun, subject)
    return _under(subject, asked) if is_aspect(asked) else question


def _filled(asked: str, pronoun: re.Match[str], subject: str) -> str:
    meant = subject + "'s" * bool(pronoun.groupdict().get("owner"))
    return _capital(asked[: pronoun.start()] + meant + asked[pronoun.end() :])


def _under(subject: str, asked: str) -> str:
    return _capital(f"{subject}{'' if re.match(f'[{CJK}]', asked) else ': '}{asked}")


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _leans(question: str) -> re.Match[str] | None:
    """Find a pronoun that points back to an earlier question.

    The "it" in "Who built the pier, and when did it open?" points within the question instead.
    """
    pronoun = _PRONOUN.search(question)
    return pronoun if pronoun and is_aspect(question[: pronoun.start()], spare=1) else None


def subject_in(question: str) -> str:
    """Return what a question is about: the things compared, else a name, else a plain phrase."""
    chinese = CJK_CHARACTER.search(question)
    if subjects := compared(question)[0]:
        return ("和" if chinese else " and ").join(subjects)
    if chinese and (opening := _CHINESE_SUBJECT.match(re.sub("^(?:什么|谁)是", "", question))):
        return opening[0]
    if named := capitalised(question):
        return max(named, key=len)
    marked = (word if tokens(word) and not is_aspect(word) else "|" for word in question.split())
    phrases = re.split(r"[|,?.!]", " ".join(marked))
    return max(phrases, key=lambda phrase: min(len(phrase.split()), 2)).strip() or question

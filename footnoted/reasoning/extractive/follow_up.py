"""Make a follow-up stand alone, with the subject of the questions before it."""

import re
from collections.abc import Sequence

from footnoted.models.steps import Exchange
from footnoted.reasoning.extractive.question import compared, is_aspect, topic
from footnoted.text.names import capitalised, names
from footnoted.text.sentences import CJK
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


def standalone(question: str, earlier: Sequence[Exchange]) -> str:
    """Fill in the subject if the question depends on the one before. Otherwise, leave it as is."""
    if not earlier:
        return question
    *rest, last = earlier
    before, asked = topic(standalone(last.question, rest)), topic(question)
    # The question that named the subject may be too far back to be remembered. The subject is then
    # taken from the last answer.
    subject = subject_in(last.answer if _leans(before) and last.answer else before)
    if other := _WHAT_ABOUT.fullmatch(" ".join(question.split())):
        asked = other["en"] or other["zh"]
        if not is_aspect(asked) and not _PRONOUN.search(asked):
            return before.replace(subject, asked, 1) if subject in before else asked
    asked = re.sub("^那么?，?", "", asked)
    if pronoun := _leans(asked):
        if _PERSON.fullmatch(pronoun[0]) and _WHO.search(before):
            subject = next((name for name in names(last.answer) if name not in before), subject)
        meant = subject + "'s" * bool(pronoun["owner"])
        asked = asked[: pronoun.start()] + meant + asked[pronoun.end() :]
    elif is_aspect(asked):
        asked = f"{subject}{'' if re.match(f'[{CJK}]', asked) else ': '}{asked}"
    else:
        return question
    return asked[0].upper() + asked[1:]


def _leans(question: str) -> re.Match[str] | None:
    """Find a pronoun that points back to an earlier question.

    The "it" in "Who built the pier, and when did it open?" points within the question instead.
    """
    pronoun = _PRONOUN.search(question)
    return pronoun if pronoun and is_aspect(question[: pronoun.start()], spare=1) else None


def subject_in(question: str) -> str:
    """Return what a question is about: the things compared, else a name, else a plain phrase."""
    chinese = re.search(f"[{CJK}]", question)
    if subjects := compared(question)[0]:
        return ("和" if chinese else " and ").join(subjects)
    if chinese and (opening := _CHINESE_SUBJECT.match(re.sub("^(?:什么|谁)是", "", question))):
        return opening[0]
    if named := capitalised(question):
        return max(named, key=len)
    marked = (word if tokens(word) and not is_aspect(word) else "|" for word in question.split())
    phrases = re.split(r"[|,?.!]", " ".join(marked))
    return max(phrases, key=lambda phrase: min(len(phrase.split()), 2)).strip() or question

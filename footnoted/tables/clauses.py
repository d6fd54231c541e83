"""An English sentence's clauses, and which of them have the row for their subject.

The row, the column's words and the periods are masked by letters of their own, so that patterns
can name them and offsets stay as they are.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from footnoted.tables.column_words import NEUTRAL, ColumnWords, Match
from footnoted.tables.periods import PERIOD
from footnoted.tables.row_subject import RELATION, RowSubject

ROW, COLUMN, WHEN = "\ue000", "\ue001", "\ue002"
R, C, P = f"{ROW}++", f"{COLUMN}++", f"{WHEN}++"

_CAPITAL = r"(?!(?:The|An?|Its?|Their|They|Our|We|His|He|Her|She|This|In|At|For|With)\b)[A-ZÀ-Þ]"
NAME = rf"{_CAPITAL}[\w.&'’-]*+(?: (?:(?:of|de|van|von|der|upon|&) )?{_CAPITAL}[\w.&'’-]*+)*+"
AT_TIME = (
    rf"(?:(?:(?i:in|for|during|as of|as at|at|by|since|on) )?{P}"
    r"|(?i:for|in|during) the (?:full |fiscal )?(?:year|period)|(?i:at) year[- ]end)"
)
MODIFIERS = rf"(?:(?i:{NEUTRAL}|reported|{P}) )*"
BE = r"(?:is|are|was|were|remains?|(?:has|have) been)"
PRONOUN = r"(?i:its?|they|their|we|our|s?he|his|her)\b"

_BREAK = re.compile(
    r"(?:[;:,]| [–—]) (?:(?:and|but) )?(?:(?:while|whereas|which|who) )?| ?[()],? ?"
    r"|(?<!more)(?<!less)(?<!fewer) than "
    r"| (?:and|but|while|whereas|although|though|because|when|that|which|who|versus|vs\.?|against"
    r"|compared (?:to|with)|since(?= it )) "
)
_OPENING = re.compile(
    rf"(?:(?:{AT_TIME}|(?i:today|however|meanwhile|also|now|overall|while|although))(?: |$))*"
)
_DESCRIBES = re.compile(rf"(?:an?|the) |(?:{C}|[a-z]+ed) (?:in|by|on|at|{WHEN})")
_FRONTED = re.compile(rf"With |(?:{C}|[A-Z][a-z]+ed) (?:in|by|on) ")
_ONLY_A_NAME = re.compile(rf"(?:[Tt]he |At |For )?(?:{R}|{NAME})|(?i:the) [a-z]+")


@dataclass(frozen=True)
class Answer:
    """What a sentence gives as a column's value."""

    value: str
    when: str = ""  # the words that give its period
    is_loose: bool = False  # It is for a part or a kind of the thing, as in "200 staff in Leeds".
    is_denied: bool = False
    is_row: bool = True
    owner: str = ""  # the name of its subject, if that is not the row's


@dataclass(frozen=True)
class Clause:
    start: int
    text: str  # masked, and without an opening such as "In 2023"
    joint: str  # what joins it to the one before
    acts: bool = False  # A verb that opens it has the row for its subject.
    is_meant: bool = False  # A pronoun in it means the row.
    is_aside: bool = False  # It describes something in the clause before.

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True)
class Setting:
    """What is known when a sentence is read."""

    subject: RowSubject
    columns: Sequence[ColumnWords]
    named: Sequence[tuple[int, int]]  # where it names the row
    is_meant: bool  # If it opens with a pronoun, or has no subject, that is the row.

    def masked(self, text: str, column: Match | None = None) -> str:
        letters = list(text)
        periods = [found.span() for found in PERIOD.finditer(text)]
        asked = [column[:2]] if column else []
        for mask, spans in ((WHEN, periods), (COLUMN, asked), (ROW, self.named)):
            for start, end in spans:
                letters[start:end] = mask * (end - start)
        return "".join(letters)

    def opens_with_a_column(self, text: str) -> bool:
        return text.startswith(COLUMN) or any(
            match.start == 0 for words in self.columns for match in words.find(text[:80])
        )


def clauses_of(masked: str, setting: Setting) -> list[Clause]:
    clauses: list[Clause] = []
    start, joint = 0, ""
    for found in (*_BREAK.finditer(masked), None):
        end = found.start() if found else len(masked.rstrip(".!"))
        opening = _OPENING.match(masked, start, end)
        is_adverbial = not re.match(f"{P} {MODIFIERS}{COLUMN}", masked[start:end])
        first = opening.end() if opening and is_adverbial else start
        clauses.append(Clause(first, masked[first:end], joint))
        start, joint = (found.end(), found[0].strip()) if found else (0, "")
    return _with_subjects(clauses, setting)


def _with_subjects(clauses: list[Clause], setting: Setting) -> list[Clause]:
    acts = is_meant = setting.is_meant
    # In "Founded in 1998, Acme makes pumps", the subject comes after the clause.
    if len(clauses) > 1 and _FRONTED.match(clauses[0].text):
        later = (clause.text for clause in clauses[1:] if not re.fullmatch(NAME, clause.text))
        acts = is_meant = bool(_opens_with_row(next(later, ""), is_meant, setting))
    done: list[Clause] = []
    aside, before = None, ""
    for clause in clauses:
        text, joint = clause.text, clause.joint
        opens = _opens_with_row(text, is_meant, setting)
        is_relative = joint.endswith(("which", "who", "that", "(")) and not before.endswith("said")
        is_apposed = joint == "," and aside is None and _DESCRIBES.match(text)
        if before and (is_relative or is_apposed):
            aside = acts if _is_described(before) else before.endswith(ROW)
        elif aside is None or joint != "and" or opens is not None:
            aside = None
            is_listed = re.fullmatch(rf"{NAME}(?: (?:in|on) {P})?", text) and _ends_in_a_name(
                before
            )
            if opens is not None and not is_listed:
                is_meant = opens and not (joint == "and" and _ONLY_A_NAME.fullmatch(before))
                acts = is_meant and not re.match(rf"{R}['’]|(?i:its|their|our) ", text)
        own = (acts, is_meant) if aside is None else (aside, aside)
        done.append(replace(clause, acts=own[0], is_meant=own[1], is_aside=aside is not None))
        before = text or before
    return done


def _opens_with_row(text: str, is_meant: bool, setting: Setting) -> bool | None:
    """Return None if the clause opens with no subject of its own."""
    if longer := re.match(rf"[Tt]he {R}((?: (?!{BE}|has|[a-z]+(?:ed|s)\b)[a-z]+){{1,3}})", text):
        nouns = longer[1].split()
        return any(setting.subject.is_called(" ".join(nouns[:end])) for end in (1, 2, 3))
    if re.match(rf"(?:[Tt]he |At |For )?{ROW}", text):
        return True
    if re.match(PRONOUN, text):
        return is_meant
    if setting.opens_with_a_column(re.sub(rf"^(?i:the )?{MODIFIERS}", "", text)):
        return None
    if found := re.match(r"(?i:the|this) ([\w-]+)", text):
        return is_meant and setting.subject.is_kind(found[1])
    return False if re.match(r"[A-ZÀ-Þ]|\d+[A-Z]", text) and not _FRONTED.match(text) else None


def _is_described(before: str) -> bool:
    """Whether a remark after this clause is about the clause's subject."""
    is_a = re.search(rf"(?:^| ){BE} (?:an? |[a-z]+ed |{COLUMN})|^[a-z]+ed (?:in|at) ", before)
    is_other = RELATION.search(before) or re.search(rf" (?:of|by|to) (?:{R}|{NAME})$", before)
    return bool(_ONLY_A_NAME.fullmatch(before) or (is_a and not is_other))


def _ends_in_a_name(text: str) -> bool:
    return bool(re.search(rf" {NAME}$", text))


def tail_of(clauses: list[Clause], at: int, start: int) -> str:
    """Return a clause from an offset on, and any names that go on from it."""
    tail, end = clauses[at].text[start - clauses[at].start :], clauses[at].end
    for later in clauses[at + 1 :]:
        is_name = re.fullmatch(rf"{NAME}(?: (?:in|on) {P})?", later.text)
        is_listed = later.joint in (",", "and", ", and") and (not tail or _ends_in_a_name(tail))
        joint = f"{later.joint} " if later.joint.startswith(",") else f" {later.joint} "
        if not (is_listed and is_name) or end + len(joint) != later.start:
            break
        tail, end = tail + joint + later.text, later.end
    return tail

"""What an English sentence plainly gives as a column's value, and for which subject.

Only the ordinary ways of stating a value are known, and any other wording gives nothing. The row,
the column's words and the periods are masked by single letters, so that patterns can name them.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from footnoted.tables.column_words import NEUTRAL, ColumnWords, Match
from footnoted.tables.periods import PERIOD
from footnoted.tables.row_subject import RELATION, RowSubject
from footnoted.text.figures.numerals import NUMBER
from footnoted.text.figures.units import CURRENCY, UNIT
from footnoted.text.wording import negated

ROW, COLUMN, WHEN = "\ue000", "\ue001", "\ue002"
R, C, P = f"{ROW}++", f"{COLUMN}++", f"{WHEN}++"

_CAPITAL = r"(?!(?:The|An?|Its?|Their|They|Our|We|His|He|Her|She|This|In|At|For|With)\b)[A-ZÀ-Þ]"
_NAME = rf"{_CAPITAL}[\w.&'’-]*+(?: (?:(?:of|de|van|von|der|upon|&) )?{_CAPITAL}[\w.&'’-]*+)*+"
_BOUND = (
    r"(?:(?:just |well )?(?:about|around|roughly|approximately|nearly|almost|some|over|under"
    r"|(?:more|less|fewer) than|at least|up to|an estimated) |~)?"
)
_MONEY = rf"(?:[A-Z]{{1,2}}(?=\$))?(?:{CURRENCY}|[A-Z]{{3}}) ?"
_FIGURE = rf"{_BOUND}[-−]?(?:{_MONEY})?(?i:{NUMBER})(?:[mb]\b)?"
_AT_TIME = rf"(?:(?i:in|for|during|as of|as at|at|by|since|on) )?{P}"
_ADVERBS = rf"(?:(?:also|now|yet|still|then|today|first|itself|[a-z]+ly|{_AT_TIME}) )*"
_MODIFIERS = rf"(?:(?i:{NEUTRAL}|reported|{P}) )*"
_BE = r"(?:is|are|was|were|remains?|(?:has|have) been)"
_HAVE = (
    r"(?:(?:has|have) )?(?:has|have|had|with|(?:report|post|record|earn|book|reach|employ|count"
    r"|boast|offer)(?:s|ed)?|(?:generat|achiev|us)e[sd]?|brought in|made|took in)"
)
_SUBJECT = (
    rf"(?:(?:[Tt]he )?(?:{R}|(?P<name>{_NAME}))(?P<also>(?: [a-z]+){{1,2}}?)??"
    rf"|(?i:it|they|we|he|she)|(?i:the|this) (?P<kind>[a-z]+(?: [a-z]+)?))"
)
_WHOSE = (
    rf"(?:(?:[Tt]he )?(?:{R}|(?P<name>{_NAME}))(?:['’]s?)?|(?i:its|their|our|his|her|whose)"
    rf"|(?i:the|this) (?P<kind>[a-z]+(?: [a-z]+)?)['’]s|(?i:the))"
)
_OBJECT = rf"(?:(?:an? (?P<sense>[a-z-]+ )??|its |the |no |any )?{_MODIFIERS})"
_NOT = r"(?:(?:does|do|did)(?: not|n['’]t) |never )?"
_AS = rf"(?:{_BE}|serves as|became|joined as|(?:was|has been) (?:appointed|named)(?: as)?)"
# These are the forms of what may stand before the column's words in their clause.
_LEADS = {
    form: re.compile(pattern)
    for form, pattern in {
        "noun": rf"(?:{_WHOSE} )?{_MODIFIERS}(?:number of )?",
        "object": rf"(?:{_SUBJECT} )??{_ADVERBS}{_NOT}(?:(?i:{_HAVE})|is an? [\w -]+? with) {_OBJECT}"
        r"|an? (?P<lone>[a-z-]+ )??",
        "counted": rf"(?:{_SUBJECT} )??{_ADVERBS}(?:(?i:{_HAVE})|is an? [\w -]+? with) "
        rf"(?P<value>{_FIGURE}(?: (?:{UNIT}))?(?P<sort> (?!of |in )[a-z-]+)??) (?:(?:in|of) )?{_MODIFIERS}",
        "verb": rf"(?:{_SUBJECT} )??{_ADVERBS}{_NOT}(?:{_BE}(?: not|n['’]t| never| no longer)? )?"
        rf"{_ADVERBS}(?:an? (?P<noun>(?:[\w-]+ ){{0,5}}?))?",
        "role": rf"(?P<value>{_NAME}) {_ADVERBS}{_AS} {_ADVERBS}(?:{_WHOSE} )?{_MODIFIERS}",
    }.items()
}
_OF_OWNER = re.compile(rf" (?:of|at|for) (?:the )?(?:{R}(?!['’])|the (?P<kind>[a-z]+)\b)")
_CHANGED = r"(?:rose|grew|fell|climbed|dropped|(?:in|de)creased|declined|jumped|doubled)"
_LINK = re.compile(
    rf"(?: {_AT_TIME})? {_ADVERBS}(?:(?P<be>{_BE})(?: (?:located|based|situated) (?:in|at))?"
    rf"|of|at|reached|hit|total(?:l?ed|s)|st(?:ood|ands) at|(?:came|comes|amount(?:ed|s)) to"
    rf"|{_CHANGED}(?: [^,]{{1,40}}?)? to) {_ADVERBS}"
)
_VALUE_ENDS = re.compile(
    rf" (?:{_AT_TIME}|(?:on|thanks|due|driven|up|down|with|following|as|since|according)\b)|[.!]?$"
)
_COMPARES = re.compile(r"\b(?:higher|lower|more|less|fewer|above|below|ahead|short)$")
_OF_A_PART = re.compile(r" (?:in|at|for|from) (?!total\b)")
_UNSURE = re.compile(
    r"\b(?:will|would|may|might|could|should|if|unless|until|whether|formerly|previously"
    r"|respectively|combined|together|expect\w*|forecasts?|rumou?r\w*|reportedly|denie[ds]"
    rf"|allegedly|false|wrong\w*|incorrect\w*)\b|\?$|from {P} to {P}"
)
_BREAK = re.compile(
    r"(?:[;:,]| [–—]) (?:(?:and|but) )?(?:(?:while|whereas|which|who) )?| ?[()],? ?"
    r"|(?<!more)(?<!less)(?<!fewer) than "
    r"| (?:and|but|while|whereas|although|though|because|when|that|which|who|versus|vs\.?|against"
    r"|compared (?:to|with)) "
)
_OPENING = re.compile(
    rf"(?:(?:{_AT_TIME}|(?i:today|however|meanwhile|also|now|overall|while|although))(?: |$))*"
)
_DESCRIBES = re.compile(rf"(?:an?|the) |(?:{COLUMN}+|[a-z]+ed) (?:in|by|on|at|{WHEN})")
_ONLY_A_NAME = re.compile(rf"(?:[Tt]he |At |For )?(?:{R}|{_NAME})|(?i:the) [a-z]+")
_GAPPED = re.compile(
    rf"(?:(?P<row>{R})(?:['’]s?)? (?:(?:{_BE}|{_HAVE}) )?|(?:compared (?:with|to)|(?:up |down )?from) )?"
    rf"(?:in (?P<date>{P})|(?P<value>{_FIGURE}(?:%| [A-Za-z]+)??)"
    rf"(?: (?:at|for) (?P<owner>{R}))?(?P<when> {_AT_TIME})?)\.?"
)


@dataclass(frozen=True)
class Answer:
    value: str
    when: str = ""  # the words that give its period
    is_part: bool = False  # It may be for a part of the subject, as in "200 staff in Leeds".
    is_denied: bool = False
    is_row: bool = True
    owner: str = ""  # the name of its subject, if that is not the row's


@dataclass(frozen=True)
class _Clause:
    start: int
    text: str  # masked, and without an opening such as "In 2023"
    joint: str  # what joins it to the one before
    acts: bool = False  # A verb that opens it has the row for its subject.
    is_meant: bool = False  # A pronoun in it means the row.

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def masked(text: str, row: Sequence[tuple[int, int]], column: Match | None = None) -> str:
    letters = list(text)
    periods = [found.span() for found in PERIOD.finditer(text)]
    for mask, spans in ((WHEN, periods), (COLUMN, [column[:2]] if column else []), (ROW, row)):
        for start, end in spans:
            letters[start:end] = mask * (end - start)
    return "".join(letters)


class EnglishSentence:
    """`is_meant` says whether a pronoun that opens the sentence means the row."""

    def __init__(
        self,
        text: str,
        subject: RowSubject,
        named: Sequence[tuple[int, int]],
        is_meant: bool,
        columns: Sequence[ColumnWords],
    ) -> None:
        self._text, self._subject, self._named, self._is_meant = text, subject, named, is_meant
        self._columns = columns

    def leaves_row_meant(self) -> bool:
        """Whether a pronoun that opens the next sentence means the row."""
        text = masked(self._text, self._named)
        if RELATION.search(text):
            return False
        clauses = self._clauses(text)
        opening = next((clause.text for clause in clauses if clause.text), "")
        starts_with_column = any(
            m.start == 0 for words in self._columns for m in words.find(opening)
        )
        if starts_with_column or re.search(r" (?:its|the company['’]s) ", opening):
            return self._is_meant or ROW in text
        return clauses[-1].is_meant or bool(re.search(rf" {_AS} .*{ROW}", opening))

    def answers(self, words: ColumnWords) -> Iterator[Answer]:
        for match in words.find(self._text):
            text = masked(self._text, self._named, match)
            if _UNSURE.search(text) or COLUMN not in text:
                continue
            clauses = self._clauses(text)
            at = next(n for n, clause in enumerate(clauses) if COLUMN in clause.text)
            if answer := self._answer(clauses, at, words, match):
                opening = self._text[: clauses[at].start]
                earlier = [
                    found[0] for found in re.finditer(rf"^\w* ?(?:{PERIOD.pattern})", opening)
                ]
                yield replace(answer, when=answer.when or "".join(earlier))
                yield from self._gapped(clauses[at + 1 :], answer)

    def _clauses(self, text: str) -> list[_Clause]:
        """Split the sentence, and follow its subject from clause to clause."""
        # A remark in brackets interrupts its clause.
        text = re.sub(rf" \([^(){COLUMN}]*\)", lambda found: "\0" * len(found[0]), text)
        clauses: list[_Clause] = []
        start, joint = 0, ""
        for found in (*_BREAK.finditer(text), None):
            end = found.start() if found else len(text.rstrip(".!"))
            opening = _OPENING.match(text, start, end)
            is_adverbial = opening and not re.match(rf"{P} {COLUMN}", text[start:end])
            first = opening.end() if opening and is_adverbial else start
            clauses.append(_Clause(first, text[first:end], joint))
            start, joint = (found.end(), found[0].strip()) if found else (0, "")
        return self._with_subjects(clauses)

    def _with_subjects(self, clauses: list[_Clause]) -> list[_Clause]:
        acts = is_meant = self._is_meant
        # In "Founded in 1998, Acme makes pumps", the subject comes after the clause.
        if len(clauses) > 1 and re.match(
            rf"With |(?:{C}|[A-Z][a-z]+ed) (?:in|by|on) ", clauses[0].text
        ):
            later = (clause.text for clause in clauses[1:] if not re.fullmatch(_NAME, clause.text))
            acts = is_meant = self._opens_with_row(next(later, ""), is_meant) or False
        done: list[_Clause] = []
        aside, before = None, ""
        for clause in clauses:
            text, joint = clause.text.replace("\0", ""), clause.joint
            is_relative = joint.endswith(("which", "who", "that", "(")) and not before.endswith(
                "said"
            )
            closes = aside is not None and joint in (",", ")", "),")
            if before and (is_relative or (joint == "," and not closes and _DESCRIBES.match(text))):
                aside = acts if _is_described(before) else before.endswith(ROW)
            elif aside is None or joint != "and" or self._opens_with_row(text, True) is not None:
                aside = None
                is_place = (
                    joint == "," and re.fullmatch(_NAME, text) and re.search(r"[A-Z]\w*$", before)
                )
                opens = self._opens_with_row(text, is_meant)
                if opens is not None and not is_place:
                    is_shared = joint == "and" and _ONLY_A_NAME.fullmatch(before)
                    is_meant = opens and not is_shared
                    acts = is_meant and not re.match(rf"(?:{R}['’]|(?i:its|their|our) )", text)
            own = (acts, is_meant) if aside is None else (aside, aside)
            done.append(replace(clause, acts=own[0], is_meant=own[1]))
            before = text or before
        return done

    def _opens_with_row(self, text: str, is_meant: bool) -> bool | None:
        """Return None if the clause opens with no subject of its own."""
        if re.match(rf"(?:[Tt]he |At |For )?{ROW}", text):
            return True
        if re.match(
            rf"(?i:its?|they|their|we|our|s?he|his|her)\b|(?i:the) {_MODIFIERS}{COLUMN}", text
        ):
            return is_meant
        if found := re.match(r"(?i:the|this) ([\w-]+)", text):
            return is_meant and self._subject.is_kind(found[1])
        is_continued = re.match(rf"With |[A-Z][a-z]+ed |{_MODIFIERS}{COLUMN}", text)
        return False if re.match(r"[A-ZÀ-Þ]|\d+[A-Z]", text) and not is_continued else None

    def _answer(
        self, clauses: list[_Clause], at: int, words: ColumnWords, match: Match
    ) -> Answer | None:
        clause = clauses[at]
        # A remark in brackets is skipped by moving the clause's start, which keeps later offsets.
        skipped = clause.text.count("\0", 0, clause.text.index(COLUMN))
        clause = _Clause(
            clause.start + skipped,
            clause.text.replace("\0", "", skipped),
            clause.joint,
            clause.acts,
            clause.is_meant,
        )
        lead = clause.text[: clause.text.index(COLUMN)]
        tail = _tail(clauses, at, match.end)
        owner = _OF_OWNER.match(tail)
        if owner and owner["kind"] and not self._subject.is_kind(owner["kind"]):
            owner = None
        start, tail = (match.end + owner.end(), tail[owner.end() :]) if owner else (match.end, tail)
        written = self._text[match.start : match.end]
        is_verb = bool(re.fullmatch(r".+ed|[a-z]+s", written))
        for form, pattern in _LEADS.items():
            if not (found := pattern.fullmatch(lead)) or not self._has_plain_subject(found):
                continue
            if words.column.type == "boolean":
                answer = self._yes_or_no(form, found, tail, clause)
            elif negated(lead) or found.groupdict().get("noun") == "":
                answer = None
            elif form in ("counted", "role"):
                answer = self._stated_before(found, tail, clause)
            elif form == "verb":
                answer = self._after_verb(start, tail, words, match) if is_verb else None
            else:
                answer = self._after_noun(start, tail, clauses, at) if not match.by_agent else None
            if answer:
                is_row = self._is_row(
                    form, found, clause, tail, has_owner=bool(owner and not owner["kind"])
                )
                if sense := found.groupdict().get("sense") or found.groupdict().get("lone"):
                    first, last = match.start - len(sense), self._text.index(answer.value, start)
                    whole = self._text[first : last + len(answer.value)]
                    answer = replace(
                        answer, value=whole if words.column.type == "text" else answer.value
                    )
                return replace(answer, is_row=is_row, owner=found.groupdict().get("name") or "")
        return None

    def _has_plain_subject(self, found: re.Match[str]) -> bool:
        nouns = found.groupdict().get("kind") or found.groupdict().get("also")
        return not nouns or self._subject.is_kind(nouns)

    def _is_row(
        self, form: str, found: re.Match[str], clause: _Clause, tail: str, *, has_owner: bool
    ) -> bool:
        if has_owner or re.search(rf" (?:at|for) {R}$", tail):
            return not found.groupdict().get("name")
        if found.groupdict().get("name") or re.search(rf" (?:at|for) {_NAME}$", tail):
            return False
        if form == "role":
            return ROW in found[0] or self._is_meant
        has_subject = re.match(
            rf"(?i:the|this|its?|they|their|we|our|s?he|his|her)\b|{ROW}", found[0]
        )
        return (
            clause.is_meant
            if has_subject or form == "noun" and clause.joint != "and"
            else (clause.acts or (clause.is_meant and bool(re.match(rf" {_BE} ", tail))))
        )

    def _yes_or_no(
        self, form: str, found: re.Match[str], tail: str, clause: _Clause
    ) -> Answer | None:
        rest = re.sub(rf" (?:{_AT_TIME}|on {_NAME}|on the {_NAME})", "", tail).strip()
        is_plain = not rest or (" " not in rest and self._subject.is_kind(rest))
        if form not in ("verb", "object") or not is_plain or not found[0].strip():
            return None
        said = self._text[clause.start : clause.end]
        return Answer(said, self._when(clause.start, clause.text), is_denied=negated(found[0]))

    def _stated_before(self, found: re.Match[str], tail: str, clause: _Clause) -> Answer | None:
        rest = re.sub(rf" {_AT_TIME}| (?:worldwide|in total)", "", tail)
        if rest and not _OF_A_PART.match(rest):
            return None
        is_part = bool(rest or found.groupdict().get("sort"))
        span = found.start("value"), len(clause.text) if is_part else found.end("value")
        if is_part and found.re is _LEADS["role"]:
            return None
        value = self._slice(clause.start, span) if is_part else found["value"]
        return Answer(value, self._when(clause.start, clause.text), is_part)

    def _after_verb(self, start: int, tail: str, words: ColumnWords, match: Match) -> Answer | None:
        if match.by_agent:
            agent = re.search(rf" by (?:the [a-z]+ )?({_NAME}(?:(?:,| and|, and) {_NAME})*)", tail)
            return Answer(self._slice(start, agent.span(1))) if agent else None
        is_past = self._text[match.start : match.end].endswith("ed")
        if figure := re.match(rf" (?:at )?(?={_FIGURE})", tail):
            return self._figure(start + figure.end(), tail[figure.end() :])
        is_passive = re.match(rf" (?:in|on|at|by|near|{WHEN})", tail)
        if is_past != bool(is_passive):
            return None
        date = re.search(rf" (?:in|on) ({P})", tail) if is_past else None
        if date and (words.is_verb or words.wants_date):
            return Answer(self._slice(start, date.span(1)))
        named = re.match(
            rf"(?: (?:in|at|on|by|near))? ((?:the )?{_NAME}(?:(?:,| and|, and) {_NAME})*)", tail
        )
        if named:
            return Answer(self._slice(start, named.span(1)))
        if not is_past and re.match(r" (?:an?|the) ", tail):
            return Answer(self._slice(start, (1, len(tail))))
        return None

    def _after_noun(self, start: int, tail: str, clauses: list[_Clause], at: int) -> Answer | None:
        clause = clauses[at]
        if named := re.match(rf",? ({_NAME})(?=,|$| (?:said|says|joined))", tail):
            is_title = re.search(r"['’]s? |(?i:its|our|their) ", clause.text)
            return Answer(self._slice(start, named.span(1))) if is_title else None
        if not tail and at and clause.joint == ",":
            named = re.search(rf"{_NAME}$", clauses[at - 1].text)
            return Answer(named[0]) if named else None
        if not (link := _LINK.match(tail)):
            return None
        start, rest = start + link.end(), tail[link.end() :]
        when = self._when(clause.start, clause.text[: start - clause.start])
        if date := re.match(P, rest):
            return Answer(self._slice(start, date.span())) if link["be"] else None
        if re.match(_FIGURE, rest):
            answer = self._figure(start, rest)
            # In "rose from $4m in 2022 to $5m", the period before the value is not its own.
            return answer and replace(answer, when=answer.when or when * (" from " not in link[0]))
        is_predicate = re.match(r"(?:[a-z]+(?:ed|ing|en)|up|down|to|on|[a-z]+er than)\b", rest)
        if not link["be"] or is_predicate or negated(rest):
            return None
        if named := re.match(rf"(?:(?:in|at) )?({_NAME}(?:(?:,| and|, and) {_NAME})*)", rest):
            return Answer(self._slice(start, named.span(1)), when)
        return Answer(self._text[start:].split(";")[0].rstrip("."), when)

    def _figure(self, start: int, rest: str) -> Answer | None:
        value = _VALUE_ENDS.split(re.sub(rf" (?:at|for) (?:{R}|{_NAME})$", "", rest), maxsplit=1)[0]
        if _COMPARES.search(value):
            return None
        is_part = bool(_OF_A_PART.search(value))
        return Answer(self._slice(start, (0, len(value))), self._when(start, rest), is_part)

    def _gapped(self, later: list[_Clause], first: Answer) -> Iterator[Answer]:
        """Read on in "Acme had revenue of $5m, and Borealis $3m", which names the column once."""
        for clause in later:
            if not (found := _GAPPED.fullmatch(clause.text)):
                return
            value = self._slice(clause.start, found.span("value" if found["value"] else "date"))
            when = self._when(clause.start, clause.text) if found["when"] else ""
            if found["row"] or found["owner"]:
                yield Answer(value, when or first.when)
            elif when:
                yield Answer(value, when, is_row=first.is_row)

    def _when(self, start: int, text: str) -> str:
        found = re.search(P, text)
        return self._slice(start, found.span()) if found else ""

    def _slice(self, start: int, span: tuple[int, int]) -> str:
        return self._text[start + span[0] : start + span[1]].strip()


def _is_described(before: str) -> bool:
    """Whether a remark after this clause is about the clause's subject."""
    is_a = re.search(rf"(?:^| ){_BE} (?:an? |[a-z]+ed |{COLUMN})|^[a-z]+ed (?:in|at) ", before)
    is_other = RELATION.search(before) or re.search(rf" (?:of|by|to) (?:{R}|{_NAME})$", before)
    return bool(_ONLY_A_NAME.fullmatch(before) or (is_a and not is_other))


def _tail(clauses: list[_Clause], at: int, start: int) -> str:
    """Return the clause after the column's words, and any names that go on from it."""
    clause = clauses[at]
    tail, end = clause.text[start - clause.start :], clause.end
    if "\0" in tail:
        return tail.partition("\0")[0]
    for later in clauses[at + 1 :]:
        goes_on = not tail or re.search(rf"{_NAME}$", tail)
        is_name = re.fullmatch(rf"{_NAME}(?: (?:in|on) {P})?", later.text) and WHEN not in tail[-1:]
        is_listed = later.joint in (",", "and", ", and") and goes_on and is_name
        joint = f"{later.joint} " if later.joint.startswith(",") else f" {later.joint} "
        if not is_listed or end + len(joint) != later.start:
            break
        tail, end = tail + joint + later.text, later.end
    return tail

"""What an English sentence plainly gives as a column's value.

Only the ordinary ways of stating a value are known, and any other wording gives nothing.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from footnoted.tables.clauses import (
    AT_TIME,
    BE,
    COLUMN,
    MODIFIERS,
    NAME,
    PRONOUN,
    ROW,
    WHEN,
    Answer,
    Clause,
    P,
    R,
    Setting,
    clauses_of,
    tail_of,
)
from footnoted.tables.column_words import ColumnWords, Match
from footnoted.tables.row_subject import RELATION
from footnoted.text.figures.numerals import NUMBER
from footnoted.text.figures.units import CURRENCY, UNIT
from footnoted.text.wording import negated

_NAMES = rf"(?:the )?{NAME}(?:(?:,| and|, and) {NAME})*"
_BOUND = (
    r"(?:(?:just |well )?(?:about|around|roughly|approximately|nearly|almost|some|over|under"
    r"|(?:more|less|fewer) than|at least|up to|an estimated) |~)?"
)
_MONEY = rf"(?:[A-Z]{{1,2}}(?=\$))?(?:{CURRENCY}|[A-Z]{{3}}) ?"
_FIGURE = rf"{_BOUND}[-−]?(?:{_MONEY})?(?i:{NUMBER})(?:[mb]\b)?"
_ADVERBS = rf"(?:(?:also|now|yet|still|then|today|first|itself|[a-z]+ly|{AT_TIME}) )*"
_HAVE = (
    r"(?i:(?:has |have )?(?:has|have|had|with|(?:report|post|record|earn|book|reach|employ|count"
    r"|boast|offer|deliver)(?:s|ed)?|(?:generat|achiev|us)e[sd]?|brought in|made|took in"
    rf"|(?:end|clos|finish)ed (?:the year|{P}) with|is an? [\w -]+? with))"
)
_OWN = rf"(?:[Tt]he )?(?:{R}|(?P<name>{NAME}))"
_SUBJECT = (
    rf"(?:(?:{_OWN}|[Tt]he (?:{R}|(?P<other>{NAME}))(?P<also>(?: (?!an? |the )[a-z]+){{1,3}}?)"
    r"|(?i:it|they|we|he|she)"
    rf"|(?i:the|this) (?P<kind>[a-z]+(?: [a-z]+)?)) )??{_ADVERBS}"
    r"(?:(?:does|do|did)(?: not|n['’]t) |never )?"
)
_WHOSE = (
    rf"(?:(?:{_OWN}(?:['’]s?)?|(?i:its|their|our|his|her|whose|the)"
    r"|(?i:the|this) (?P<kind>[a-z]+(?: [a-z]+)?)['’]s) )?"
)
_AS = (
    rf"(?:{BE}|(?:has )?(?:serve[sd]|act(?:s|ed)) as|became|joined as|took over as"
    r"|(?:was|has been) (?:appointed|named)(?: as)?)"
)
# These are the forms of what may stand before the column's words in their clause.
_LEADS = {
    "noun": rf"(?:said |says )?{_WHOSE}{MODIFIERS}(?:number of )?",
    "object": rf"{_SUBJECT}(?:{_HAVE} |(?=an? ))(?:an? (?P<sense>[a-z-]+ )??|its |the |no |any )?"
    + MODIFIERS,
    "summed": rf"{_SUBJECT}{_HAVE} {_FIGURE}(?: [a-z-]+){{1,3}} with a (?:combined|total) ",
    "counted": rf"{_SUBJECT}{_HAVE} (?P<value>{_FIGURE}(?: (?:{UNIT}))?)"
    rf"(?P<sense> (?!of |in )[a-z-]+)?? (?:in |of )?{MODIFIERS}",
    "verb": rf"{_SUBJECT}(?:{BE}(?: not|n['’]t| never| no longer)? )?{_ADVERBS}"
    r"(?:an? (?P<noun>(?:[\w-]+ ){0,5}?))?",
    "role": rf"(?P<value>{NAME}) {_ADVERBS}{_AS} {_ADVERBS}{_WHOSE}(?:current )?",
    "holder": rf"{_WHOSE}current ",
    "appointed": rf"{_SUBJECT}(?:has )?(?:named|appointed) (?P<value>{NAME}) (?:as )?(?:its )?",
    "kind of noun": rf"{_WHOSE}(?P<sense>[A-Za-z][a-z]+ing )",  # as in "its operating margin"
}
_FORMS = {form: re.compile(pattern) for form, pattern in _LEADS.items()}
_OF_OWNER = re.compile(rf" (?:of|at|for) (?:the )?(?:{R}(?!['’])|the (?P<kind>[a-z]+)\b)")
_LINK = re.compile(
    rf"(?: {AT_TIME})? {_ADVERBS}(?:(?P<be>{BE})(?: (?:located|based|situated) (?:in|at))?"
    r"|of|at|reached|hit|total(?:l?ed|s)|(?:stood|stands|came in) at|(?:came|amount(?:ed|s)) to"
    r"|(?:rose|grew|fell|climbed|dropped|slipped|(?:in|de)creased|declined|jumped|doubled)"
    rf"(?: [^,]{{1,40}}?)? to) {_ADVERBS}"
)
_TELLS = re.compile(r" (?:show|suggest|indicate|include|involve|consist|focus)(?:e?s|e?d)?\b")
_VALUE_ENDS = re.compile(
    rf" (?:{AT_TIME}|(?:on|thanks|due|driven|up|down|with|following|as|since|according|at an?"
    r"|across|worldwide|in total)\b)"
)
_PLAIN_FIGURE = re.compile(rf"{_FIGURE}(?: ?(?i:{UNIT}))?(?: \S+)?(?: (?:an?|per) .+)?")
_COMPARES = re.compile(r"\b(?:higher|lower|more|less|fewer|above|below|ahead|short)$")
_OF_A_PART = re.compile(r" (?:in|at|for|from) ")
_UNSURE = re.compile(
    r"\b(?:will|would|may|might|could|should|if|unless|until|whether|formerly|previously"
    r"|respectively|(?<!with a )combined|together|"
    r"expect\w*|forecasts?|rumou?r\w*|reportedly|denie[ds]"
    rf"|allegedly|false|wrong\w*|incorrect\w*)\b|\?$|from {P} to {P}"
)
_GAPPED = re.compile(
    rf"(?:(?P<row>{R})(?:['’]s?)? (?:(?:{BE}|{_HAVE}) )?"
    r"|(?:compared (?:with|to)|(?:up |down )?from) )?"
    rf"(?:in (?P<date>{P})|(?P<value>{_FIGURE}(?:%| [A-Za-z]+)??)"
    rf"(?: (?:at|for) (?P<owner>{R}))?(?P<when> {AT_TIME})?)"
)


def answers(text: str, words: ColumnWords, setting: Setting) -> Iterator[Answer]:
    for match in words.find(text):
        masked = setting.masked(text, match)
        # What a later clause says of its own subject casts no doubt on this one.
        is_unsure = _UNSURE.search(masked[: match.end] + re.split(", wh", masked[match.end :])[0])
        if not is_unsure and masked[match.start] == COLUMN:
            yield from _Mention(text, masked, words, match, setting).answers()


def leaves_row_meant(text: str, setting: Setting) -> bool | None:
    """Whether the next sentence goes on about the row. None means unless it opens with "it"."""
    masked = setting.masked(text)
    if RELATION.search(masked):
        return False
    main = [clause for clause in clauses_of(masked, setting) if clause.text and not clause.is_aside]
    if not main or main[-1].is_meant:
        return bool(main) or None
    is_of_row = ROW in main[0].text or (setting.is_meant and " its " in main[0].text)
    if re.match(rf"{NAME} {_ADVERBS}{_AS} ", main[0].text):  # Somebody has a post.
        has_post = any(words.find(main[0].text) for words in setting.columns)
        return (is_of_row or setting.is_meant) and has_post
    has_a_name = any(re.match(rf"(?:The )?{NAME}", clause.text) for clause in main)
    return False if has_a_name else None


class _Mention:
    """One place where a sentence has the column's words."""

    def __init__(
        self, text: str, masked: str, words: ColumnWords, match: Match, setting: Setting
    ) -> None:
        self._text, self._masked, self._words, self._match = text, masked, words, match
        self._setting, self._subject = setting, setting.subject
        self._clauses = clauses_of(masked, setting)
        self._at = next(n for n, clause in enumerate(self._clauses) if COLUMN in clause.text)
        self._clause = self._clauses[self._at]
        self._lead = masked[self._clause.start : match.start]
        tail = tail_of(self._clauses, self._at, match.end)
        owner = _OF_OWNER.match(tail)
        is_own = owner and (not owner["kind"] or self._subject.is_kind(owner["kind"]))
        skipped = owner.end() if owner and is_own else 0
        self._start, self._tail = match.end + skipped, tail[skipped:]
        self._is_of_row = ROW in tail[:skipped] or bool(re.search(rf" (?:at|for) {R}$", tail))

    def answers(self) -> Iterator[Answer]:
        for form, pattern in _FORMS.items():
            if not (found := pattern.fullmatch(self._lead)):
                continue
            parts = found.groupdict()
            kind, also = parts.get("kind"), parts.get("also")
            if (kind and not self._subject.is_kind(kind)) or (
                also and not self._subject.is_called(also)
            ):
                continue
            if answer := self._answer(form, found):
                opening = re.match(AT_TIME, self._masked)
                when = answer.when or (self._when(*opening.span()) if opening else "")
                name = parts.get("name") or parts.get("other") or ""
                answer = replace(answer, when=when, is_row=self._is_row(form, name), owner=name)
                yield answer
                yield from self._gapped(answer)
                return

    def _answer(self, form: str, found: re.Match[str]) -> Answer | None:
        if self._words.column.type == "boolean":
            return self._yes_or_no() if form in ("verb", "object") else None
        if negated(self._lead) or found.groupdict().get("noun") == "":
            return None
        if "value" in found.groupdict():
            return self._stated_before(form, found)
        if form == "verb":
            return self._after_verb()
        answer = None if self._match.by_agent else self._after_noun(form)
        if answer and form == "holder":  # "Its current assets" are not its assets.
            return answer if re.fullmatch(_NAMES, answer.value) else None
        if not answer or not (sense := found.groupdict().get("sense")):
            return answer
        if not re.match(_FIGURE, answer.value):
            return None
        # The value keeps the word that narrows it, since the column's name lacks that.
        end = self._text.index(answer.value, self._start) + len(answer.value)
        whole = self._text[self._match.start - len(sense) : end]
        return replace(answer, value=whole, is_loose=True)

    def _is_row(self, form: str, name: str) -> bool:
        clause = self._clause
        if name or re.search(rf" (?:at|for) {NAME}$", self._tail):
            return False
        if self._is_of_row or re.search(rf"(?:{_AS}|said|says) {ROW}", self._lead):
            return True
        if form == "role" or (clause.is_aside and not self._tail and form == "noun"):
            # "Dana Roe is the head of finance" is about the row if it names nobody else.
            named = re.findall(NAME, self._masked[: self._match.start])
            return ROW in self._lead or (self._setting.is_meant and len(named) == 1)
        has_subject = re.match(rf"{PRONOUN}|(?i:the|this) |{ROW}", self._lead)
        is_new = form == "noun" and (clause.joint != "and" or re.match(rf" {BE} ", self._tail))
        return clause.is_meant if has_subject or is_new else clause.acts

    def _yes_or_no(self) -> Answer | None:
        rest = re.sub(rf" (?:{AT_TIME}|on {_NAMES})", "", self._tail).strip()
        if not self._lead or (rest and (" " in rest or not self._subject.is_kind(rest))):
            return None
        span = self._clause.start, self._clause.end
        return Answer(self._text[slice(*span)], self._when(*span), is_denied=negated(self._lead))

    def _stated_before(self, form: str, found: re.Match[str]) -> Answer | None:
        """Read "has 200 employees" and "Dana Roe is its head of finance"."""
        rest = _VALUE_ENDS.split(self._tail)[0]
        if rest and not (form == "counted" and _OF_A_PART.match(rest)):
            return None
        when = self._when(self._clause.start, self._clause.end) * (form == "counted")
        if not (rest or found.groupdict().get("sense")):
            return Answer(found["value"], when)
        whole = self._text[self._clause.start + found.start("value") : self._start + len(rest)]
        return Answer(whole, when, is_loose=True)

    def _after_verb(self) -> Answer | None:
        """Read "was founded in 1998" and "employs 200 people"."""
        verb, tail = self._text[self._match.start : self._match.end], self._tail
        if self._match.by_agent:
            return self._part(re.search(rf" by (?:the [a-z]+ )?({_NAMES})", tail))
        if not re.fullmatch(r".+ed|[a-z]+s", verb):
            return None
        if figure := re.match(rf" (?:at )?(?={_FIGURE})", tail):
            return self._figure(figure.end())
        if not verb.endswith("ed"):
            return self._part(re.match(rf" ({_NAMES}|(?:an?|the) .+)", tail))
        # "Acme founded a charity" has an object, so it tells of another's founding.
        if not re.match(rf" (?:in|on|at|by|near|{WHEN})", tail):
            return None
        wants_date = self._words.is_verb or self._words.wants_date
        date = re.search(rf" (?:in|on) ({P})", tail) if wants_date else None
        links = "in|at|near|on|by" if self._words.is_verb else "in|at|near"
        return self._part(date or re.match(rf" (?:{links}) ({_NAMES})", tail))

    def _after_noun(self, form: str) -> Answer | None:
        """Read "revenue was $5m", "its head of finance, Dana Roe," and the reverse of that."""
        tail, is_owned = self._tail, re.search(r"['’]s? |(?i:its|our|their) ", self._lead)
        if is_owned and (
            named := re.match(rf"(?:, | (?={NAME} (?:said|says|joined)))({NAME})", tail)
        ):
            return self._part(named)
        if not tail and self._at and self._clause.joint == ",":
            named = re.search(rf"{NAME}$", self._clauses[self._at - 1].text)
            return Answer(named[0]) if named else None
        if is_owned and form == "object" and (place := re.match(rf" in ({_NAMES})$", tail)):
            return self._part(place)
        if self._lead and _TELLS.match(tail):
            return Answer(self._text, is_loose=True)
        if not (link := _LINK.match(tail)):
            return None
        rest, when = tail[link.end() :], self._when(self._clause.start, self._start + link.end())
        if re.match(_FIGURE, rest):
            answer = self._figure(link.end())
            # In "rose from $4m in 2022 to $5m", the period before the value is not its own.
            return answer and replace(answer, when=answer.when or when * (" from " not in link[0]))
        is_predicate = re.match(r"(?:[a-z]+(?:ed|ing|en|er)|up|down|to|on|[a-z]+ly|flat)\b", rest)
        if not link["be"] or is_predicate or negated(rest) or not rest:
            return None
        if plain := re.compile(rf"(?:in |at |on )?({P}|{_NAMES})(?! [a-z]+$)").match(
            tail, link.end()
        ):
            return Answer(self._text[self._start :][slice(*plain.span(1))], when)
        return Answer(self._text[self._start + link.end() :].split(";")[0].rstrip("."), when)

    def _figure(self, offset: int) -> Answer | None:
        rest, start = self._tail[offset:], self._start + offset
        value = _VALUE_ENDS.split(re.sub(rf" (?:at|for) (?:{R}|{NAME})$", "", rest))[0]
        if _COMPARES.search(value):
            return None
        when = self._when(start, start + len(rest))
        if re.search(r" [a-z]+-[a-z]+$", value) and self._clauses[self._at + 1 :]:
            return Answer(self._text, when, is_loose=True)  # Its noun comes after a list.
        is_loose = bool(_OF_A_PART.search(value)) or not _PLAIN_FIGURE.fullmatch(value)
        return Answer(self._text[start : start + len(value)], when, is_loose)

    def _gapped(self, first: Answer) -> Iterator[Answer]:
        """Read on in "Acme had revenue of $5m, and Borealis $3m", which names the column once."""
        for clause in self._clauses[self._at + 1 :]:
            if not (found := _GAPPED.fullmatch(clause.text)):
                return
            value = self._own_words(clause)[
                slice(*found.span("value" if found["value"] else "date"))
            ]
            when = self._when(clause.start, clause.end) if found["when"] else ""
            if found["row"] or found["owner"]:
                yield Answer(value, when or first.when, first.is_loose)
            elif when:
                yield replace(first, value=value, when=when)

    def _own_words(self, clause: Clause) -> str:
        return self._text[clause.start : clause.end]

    def _part(self, found: re.Match[str] | None) -> Answer | None:
        """Return the first group of a match in the tail, without its masks."""
        return Answer(self._text[self._start :][slice(*found.span(1))]) if found else None

    def _when(self, start: int, end: int) -> str:
        found = re.compile(P).search(self._masked, start, end)
        return self._text[slice(*found.span())] if found else ""

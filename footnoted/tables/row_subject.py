"""Whether a name, a label or a heading means a table's row, and not something like it."""

import re
from collections.abc import Sequence

from footnoted.models.columns import Row
from footnoted.models.evidence import Passage
from footnoted.models.request import Job
from footnoted.tables.naming import LEGAL_FORM, mentions, name_key, shown
from footnoted.tables.periods import PERIOD, period_of
from footnoted.text.sentences import CJK, CJK_CHARACTER
from footnoted.text.tokens import tokens

# After one of these words, a text may be speaking of a second subject.
RELATION = re.compile(
    r"\b(?:competit|rival|peer|subsidiar|parent|affiliate|division|segment|customer|supplier"
    r"|partner|acqui[rs]|bought|buys|merge|predecessor|successor)\w*"
    r"|竞争|对手|同行|[子母分]公司|旗下|客户|供应商|合作|收购|并购",
    re.I,
)
_JOINED = re.compile(r" (?:vs\.?|versus|and|or|&) |[与和及、]|对比", re.I)
_LONGER = re.compile(r"(?: [A-Z][a-z][\w-]*)+")
_FORM_FOLLOWS = re.compile(LEGAL_FORM.pattern.replace("$", ""), re.I)
_ENDS_IN_A_NAME = re.compile(r"(?:[a-z,] |^)(?!(?:The|At|For|In|About|Today)\b)([A-Z]\w+)[ -]$")
# A record's first line, as "Account: Acme", names its subject, unless it is like "Owner: Acme".
_RECORD = re.compile(r"(?:\A|\n\n)(?:[-*] )?([^\n:：]{1,30})[:：]([^\n]{1,100})\n(?=[^\n]*[:：])")
_AGENT = re.compile(r"(?:[eo]rs?|by|from|to|client|[人者方])$")
_NAME_LABELS = ("name", "company", "名称", "公司", "公司名称")
_KINDS = "company firm group business organisation organization project product study paper"
_IS_A = re.compile(r"(?: is|,) an? ((?:[\w-]+ ){0,4}?[a-z]+)(?=[.,]| (?:of|in|that|with|\w+ed)\b)")


class RowSubject:
    def __init__(self, job: Job, row: Row, passages: Sequence[Passage]) -> None:
        self.has_source = row.source is not None
        texts = [_words(passage) for passage in passages]
        self._prose = "\n".join(shown(passage.text) for passage in passages)
        # In "Acme 2023" the year is the period that is wanted, and in "Expo 2020" it is not.
        is_whole = self.has_source or any(mentions(row.name, text) for text in texts)
        bare = PERIOD.sub("", row.name).strip(" ,-–()（）")
        self.name = row.name if is_whole and bare else bare
        self.period = frozenset() if self.name == row.name else period_of(row.name)
        self.is_named = self.has_source or not bare or any(mentions(bare, text) for text in texts)
        self.is_named |= is_whole
        self._full_names = _full_names(self.name, passages) if self.is_named else set()
        heading = job.table.row_heading if job.table else ""
        firsts = (found for passage in passages for found in _RECORD.findall(passage.text))
        used = {shown(label).lower() for label, value in firsts if self._is_own_name(shown(value))}
        self._name_labels = {*_NAME_LABELS, heading.lower()} | {
            label for label in used if not RELATION.search(label) and not _AGENT.search(label)
        }
        described = (_IS_A.match(text, end) for text in texts for _, end in self.find(text))
        kinds = " ".join(found[1] for found in described if found and not RELATION.search(found[0]))
        self._kinds = set(tokens(f"{_KINDS} {job.query} {heading} {row.name} {kinds}"))
        titles = {passage.source.title for passage in passages}
        own = (title for title in titles if self.has_source or mentions(self.name, title))
        self._titled = set(tokens(" ".join(own))) - set(tokens(self.name))

    @property
    def is_everything(self) -> bool:
        """Whether all that was read is about the row, as for one document or one year."""
        return self.has_source or not self.name

    def is_kind(self, nouns: str) -> bool:
        """Whether "the ..." with these words can be the row, as "the company" can."""
        return self._kinds.issuperset(tokens(nouns)) and bool(tokens(nouns))

    def is_called(self, nouns: str) -> bool:
        """Whether the name with these words after it is the row, as "the Orrin tidal array" is."""
        is_titled = not self._titled.isdisjoint(tokens(nouns)) and not RELATION.search(nouns)
        return is_titled or self.is_kind(nouns.split()[-1])

    def is_name_label(self, label: str) -> bool:
        """Whether a line with this label says what the next lines are about."""
        return label.lower() in self._name_labels

    def find(self, text: str, *, in_short: bool = False) -> list[tuple[int, int]]:
        """Return the spans that name the row. `in_short` accepts its first or last word alone."""
        words = self.name.split()
        short = [word for word in {*words[:1], *words[-1:]} if in_short and word.istitle()]
        spans: list[tuple[int, int]] = []
        for name in (*sorted(self._full_names), self.name, *sorted(short)):
            for start, end in mentions(name, text):
                end = form.end() if (form := _FORM_FOLLOWS.match(text, end)) else end
                is_word = text[start:end].islower() and not self.name.islower()
                is_new = all(end <= first or start >= last for first, last in spans)
                if is_new and not is_word and not _is_part_of_a_name(text, start, end):
                    spans.append((start, end))
        return sorted(spans)

    def without_name(self, label: str) -> str | None:
        """Return the rest of a label that has the row's name, or else None."""
        names = (*sorted(self._full_names), self.name)
        if not (spans := [span for name in names for span in mentions(name, label)]):
            return None
        start, end = spans[0]
        form = _FORM_FOLLOWS.match(label, end)
        rest = f"{label[:start]} {label[form.end() if form else end :]}"
        return re.sub(r"^ ?(?:['’]s\b|的)", "", rest).strip()

    def is_under(self, passage: Passage, lead_in: str = "", owner: str = "") -> bool:
        """Whether the nearest heading that names a subject, or else the card, names the row."""
        if self.is_everything:
            return True
        if owner:
            return self._is_own_name(owner)
        source = passage.source
        for heading in filter(
            None, (*lead_in.split("\n"), *reversed(passage.section), source.title)
        ):
            if self._is_own_name(heading):
                return True
            if RELATION.search(heading) or self._is_another_name(heading):
                return False
            if (rest := self.without_name(heading)) is not None:
                return not _JOINED.search(f" {rest} ") and not _is_longer(self.name, heading)
        stem = re.sub(r"[-_]", " ", source.file_name.rpartition("/")[2].rpartition(".")[0])
        named = [value for label, value in source.details if self.is_name_label(label)]
        return any(map(self._is_own_name, (PERIOD.sub("", stem), source.identifier or "", *named)))

    def _is_own_name(self, text: str) -> bool:
        return name_key(text) in map(name_key, (self.name, *self._full_names))

    def _is_another_name(self, heading: str) -> bool:
        """Capitals don't tell a name in a heading, so see how the running text spells it."""
        name = re.escape(heading)
        if CJK_CHARACTER.search(heading):
            return bool(LEGAL_FORM.search(heading)) and self.without_name(heading) is None
        used = re.search(rf"(?:\b[a-z]+,? {name}\b(?!:)|\b{name}['’]s )", self._prose)
        return heading[0].isupper() and bool(used or LEGAL_FORM.search(heading))


def _words(passage: Passage) -> str:
    above = (passage.source.names, *passage.section, passage.header)
    return "\n".join([*above, shown(passage.text)])


def _is_part_of_a_name(text: str, start: int, end: int) -> bool:
    before = text[max(0, start - 30) : start]
    is_latin = text[start].isascii()
    return is_latin and bool(_ENDS_IN_A_NAME.search(before) or _LONGER.match(text, end))


def _is_longer(name: str, heading: str) -> bool:
    """Whether the name is only the end of the heading's, as in "West Virginia"."""
    start = mentions(name, heading)[0][0]
    return start > 0 and bool(_ENDS_IN_A_NAME.search(heading[:start]))


def _full_names(name: str, passages: Sequence[Passage]) -> set[str]:
    """Return the longer names that the row's stands for, as "Acme" may for "Acme Robotics".

    That is how a document first names it, unless another document knows it by its short name.
    """
    first: dict[str, tuple[str, bool]] = {}
    following = []
    for passage in sorted(passages, key=lambda passage: (passage.is_card, passage.start)):
        for text in (passage.source.title, *passage.section, shown(passage.text)):
            for _, end in mentions(name, text):
                longer = _LONGER.match(text, end)
                is_title = text == passage.source.title
                first.setdefault(passage.source.url, (longer[0] if longer else "", is_title))
                following.append(text[end : end + 2])
    if re.search(f"[{CJK}]$", name):
        # Chinese has no capitals, so a name goes on if the same characters always follow it.
        rest = "".join(following[:1])
        is_named = len(set(following)) == 1 and any(in_title for _, in_title in first.values())
        return {name + rest} if is_named and len(following) > 1 and rest.isalpha() else set()
    is_short = any(not rest for rest, _ in first.values())
    return {name + rest for rest, in_title in first.values() if rest and (in_title or not is_short)}

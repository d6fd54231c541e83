"""The words by which a text may speak of a column, and the period that the column asks for."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from footnoted.models.columns import Column
from footnoted.reasoning.extractive.question import card_labels
from footnoted.tables.periods import PERIOD, period_of
from footnoted.text.figures.units import CURRENCY, UNIT
from footnoted.text.language import FUNCTION_WORDS
from footnoted.text.sentences import CJK_CHARACTER
from footnoted.text.tokens import UNSPACED, tokens
from footnoted.text.wording import terms

# These modifiers leave a thing what it is. "Deferred revenue" is another thing than revenue.
NEUTRAL = "total|annual|yearly|overall|consolidated|full-year"
_WORD = re.compile(rf"[{UNSPACED}]+|[^\W\d_{UNSPACED}]+|\d+")
_MEASURE = (
    rf"(?:{CURRENCY}|(?<![a-z])(?:{UNIT})|\b(?:(?:thousand|[mb]illion)s?|[kmb]n?|mm|in|unaudited)\b"
    r"|['’]?000s?|单位|[百千万亿人个]|[ ,:：])"
)
_BRACKETS = re.compile(r" ?[(（\[]([^()（）\[\]]*)[)）\]]")
_ONLY_MEASURE = re.compile(rf"(?:{_MEASURE}|\d|loss|(?-i:[A-Z]{{2,5}}))*+", re.I)
_LAST_MEASURE = re.compile(rf"(?:^|[ ,])(?:in )?{_MEASURE}{{1,6}}+$", re.I)
_UNIT_IN_BRACKETS = re.compile(rf"(?:(?-i:[A-Z]{{3}}) )?{_MEASURE}++", re.I)
_NAMES_A_TIME = re.compile(r"\b(?:year|day|time|month)s?$|^[年日]$", re.I)
# These say what kind of value is wanted, as in "number of employees" and "year founded".
_KIND_OF_VALUE = re.compile(rf"{NEUTRAL}|number|count|amount|names?|dates?|year")
_HAN_KIND_OF_VALUE = re.compile(
    r"的|^(?:现任|年度|全年|年(?=[营收产销])|是否)"
    r"|(?<=..)(?:时间|日期|年份|总?人数|数量|总数|总额|金额|名称|姓名|所在地|地点|数)$"
)
_WANTS_DATE = re.compile(r"\b(?:date|year|when)\b|时间|日期|年份", re.I)
# These are added to the synonyms that `terms` knows.
_SAME = [
    ("营收", "营业收入", "营业总收入", "营业额", "销售额", "收入"),
    ("员工", "职工", "雇员"),
    ("成立", "创立", "创办", "创建"),
    ("revenue", "net revenue"),
    ("founded", "established"),
    ("headquarters", "head office", "HQ", "based"),
    ("title", "标题", "题目"),
    ("published", "publication", "发布", "发表"),
]


class Match(NamedTuple):
    start: int
    end: int
    by_agent: bool = False  # "Founded" was found for "founder", so the value follows "by".


class ColumnWords:
    def __init__(self, column: Column) -> None:
        self.column = column
        is_key = " " not in column.name  # as in "headOfFinance" or "revenue_2023"
        name = (
            re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|\d{4})|_", " ", column.name) if is_key else column.name
        )
        self.period = period_of(name) or period_of(column.description)
        self.wants_date = column.type == "date" or bool(_WANTS_DATE.search(PERIOD.sub("", name)))
        self.is_verb = bool(re.search(r"(?:ed|ing)\b", name))
        self.on_card = {label.lower() for label in card_labels(name) if len(tokens(name)) == 1}
        # A description's opening may give other words for it, as "CFO or finance director" does.
        described = re.split(r" or |或者?|/", re.split(r"[,;.，；。(（]", column.description)[0])
        spellings = [new for old in (name, *described) for new in _spellings(_bare(old))]
        self._keys = [keys for keys in dict.fromkeys(map(label_keys, spellings)) if keys]
        self._initials = {_initials(each) for each in spellings if len(_content(each)) > 2}
        self._acronyms = {each for each in spellings if re.fullmatch("[A-Za-z]{3,5}", each)}

    def is_label(self, label: str) -> bool:
        """Whether a label or a heading says what the column does, and nothing more."""
        keys = label_keys(label)
        if any(sorted(keys) == sorted(own) for own in self._keys):
            return True
        return bool(keys) and self._is_abbreviated(_bare(label))

    def _is_abbreviated(self, words: str) -> bool:
        if len(_content(words)) < 3:
            return words in self._initials
        initials = _initials(words)
        return initials in self._acronyms or (
            words.istitle() and initials.lower() in self._acronyms
        )

    def find(self, text: str) -> list[Match]:
        """Return where a sentence has the column's words side by side."""
        found = [match for keys in self._keys for match in _matches(keys, text)]
        sizes = {len(each) for each in self._acronyms} | ({1} if self._initials else set())
        found += [
            Match(*span)
            for size in sizes
            for span, _ in _runs(text, size)
            if self._is_abbreviated(text[slice(*span)])
        ]
        return sorted(set(found))


@lru_cache(maxsize=4096)
def label_keys(label: str) -> tuple[str, ...]:
    """Return what a label is compared by. One that is only a period or a unit has nothing."""
    bare = _bare(label)
    words = [_HAN_KIND_OF_VALUE.sub("", word) for word in _content(bare)]
    words = [word for word in words if not _KIND_OF_VALUE.fullmatch(word.lower())] or words
    if len(words) == 1 and bare.lower().endswith("ed by"):
        return (words[0].lower()[:-2] + "er",)
    return tuple(_key(word) for word in words if word)


def measure_of(label: str) -> str:
    """Return the unit or the scale that a label gives in brackets, as "Revenue ($m)" does."""
    inner = (PERIOD.sub("", found[1]).strip(" ,") for found in _BRACKETS.finditer(label))
    return next(filter(_UNIT_IN_BRACKETS.fullmatch, inner), "")


def last_measure(label: str) -> str:
    """Return the unit or the scale that ends a label, as in "Revenue, $m" but not "Series B"."""
    label = " ".join(PERIOD.sub(" ", label.replace("_", " ")).split())
    found = None if _NAMES_A_TIME.search(label) else _LAST_MEASURE.search(label)
    if not found or re.search(r"(?:\d|\bper)$", label[: found.start()], re.I):
        return ""
    words = found[0].strip(" ,:：")
    return "" if re.fullmatch("[A-Za-z]|in", words) else words


def _bare(label: str) -> str:
    label = PERIOD.sub(" ", label.replace("_", " "))
    label = _BRACKETS.sub(lambda f: "" if _ONLY_MEASURE.fullmatch(f[1]) else f[0], label)
    label = " ".join(label.split()).strip(" :：?？")
    return label if _NAMES_A_TIME.search(label) else _LAST_MEASURE.sub("", label)


def _spellings(name: str) -> list[str]:
    if role := re.fullmatch(r"(?i)head of (.+)", name):
        return [name, f"chief {role[1]} officer", f"{role[1]} director", f"{role[1]} chief"]
    keys = label_keys(name)
    return [name, *next((same for same in _SAME if keys in map(label_keys, same)), ())]


def _content(text: str) -> list[str]:
    return [word for word in _WORD.findall(text) if _is_content(word)]


def _is_content(word: str) -> bool:
    return word.lower() not in FUNCTION_WORDS["en"] or word.lower() in ("no", "not")


def _initials(words: str) -> str:
    return "".join(word[0] for word in _content(words)).upper()


@lru_cache(maxsize=50_000)
def _key(word: str) -> str:
    """Return the word's term. An agent keeps its ending, or "employer" would be "employee"."""
    if not (found := terms(word)) or re.match(f"[{UNSPACED}]", word):
        return word.lower()
    agent = re.fullmatch(r"(\w{3,})[eo]r(?:s|ed)?", word.lower())
    has_synonyms = found[0] != tokens(word)[0][:6] or found == terms("revenue")
    return f"{agent[1]}er" if agent and not has_synonyms else found[0]


def _runs(text: str, size: int) -> Iterator[tuple[tuple[int, int], list[str]]]:
    """Yield each run of so many words that has no punctuation or clause's end within it."""
    words = [found for found in _WORD.finditer(text) if _is_content(found[0])]
    for run in zip(*(words[at:] for at in range(size)), strict=False):
        span = run[0].start(), run[-1].end()
        if size == 1 or not re.search(r"[,;:.()]| (?:is|was|has|had|its) ", text[slice(*span)]):
            yield span, [word[0] for word in run]


def _matches(keys: tuple[str, ...], text: str) -> Iterator[Match]:
    if any(map(CJK_CHARACTER.match, keys)):
        literal = re.finditer("的? ?".join(map(re.escape, keys)), text, re.I)
        yield from (Match(*found.span()) for found in literal)
        return
    for span, words in _runs(text, len(keys)):
        if sorted(map(_key, words)) == sorted(keys):
            yield Match(*span)
        elif words[0].endswith("ed") and keys == (words[0].lower()[:-2] + "er",):
            yield Match(*span, by_agent=True)

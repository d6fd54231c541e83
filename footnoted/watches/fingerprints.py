"""A text's sentences, each in a form that stays the same unless what it says changes."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from footnoted.models.check_steps import SeenText
from footnoted.models.evidence import Document
from footnoted.text.figures.dates import dates
from footnoted.text.inline import readable
from footnoted.text.layout import BULLET, Block, blocks, sentences_in
from footnoted.text.tokens import tokens

_LINE = re.compile(r"\S(?:.*\S)?")
_WORD = re.compile(r"(?:(?<!\w)[-−])?\d+(?:[.,]\d+)*|[^\W\d_]+|[%$€£¥<>≤≥☒☐]")
# These words tell when a page was made or read. In "the law was updated in May" they do not.
_DATED = re.compile(
    r"(?i)(?:^|[|·•(–—.]|\blast[ -]|\bpage (?:was )?)[\W_]{0,8}"
    r"(?:updated?|modified|edited|revised|reviewed|refreshed|generated|retrieved|accessed|printed)\b"
    r"|©|\bcopyright\b|\btoday is\b|\bas of:"
    r"|最[后近]?(?:更新|修改|编辑)|(?:更新|修改|生成)(?:时间|日期|于)|版权所有"
)
_MOMENT = re.compile(
    r"(?i)(?<!\d)T?\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m|Z|[+-]\d\d:?\d\d)?"
    r"|\b(?:\d+|an?) (?:second|minute|hour|day|week|month|year)s? ago|\d+ ?(?:秒|分钟|小时|天)前"
    r"|\b(?:mon|tues|wednes|thurs|fri|satur|sun|yester|to)day\b"
    r"|(?:(?<=©)|(?<=copyright)) ?(?:\d{4} ?[-–] ?)?\d{4}"
)
_COUNTED = r"(?:page ?)?views?|visitors?|visits|hits|reads|comments?|likes?|shares|downloads"
_NUMBER = r"\d[\d,.]{0,15}[km万]?"
_COUNTER = re.compile(
    rf"(?i)\b(?:{_COUNTED})(?: (?:today|count|number|no\.))? ?[:：#]? ?{_NUMBER}"
    rf"|\b(?:viewed|visited|read) {_NUMBER} times"
    # "4,000 visitors" is a counter only if no sentence goes on from it or leads up to it.
    rf"|(?:^|(?<=[|·•(–—.,:] )){_NUMBER} (?:{_COUNTED})(?: today| so far)?(?! ?\w)"
    rf"|(?:阅读|浏览|访问|点击|评论|点赞)(?:量|数|次数)?[:：(（ ]*{_NUMBER}"
    rf"|{_NUMBER} ?[次人](?:阅读|浏览|访问)"
)


@dataclass(frozen=True)
class Sentence:
    start: int
    end: int
    block: Block
    words: str  # without markup, punctuation, date stamps and counters
    is_stamped: bool  # It had one of the last two.

    @cached_property
    def hash(self) -> str:
        return short_hash(self.words)


class Fingerprints:
    """Splits texts for one question. A counter of what the question asks about is left in."""

    def __init__(self, question: str) -> None:
        self._asked = set(tokens(question))
        self._split: dict[str, list[Sentence]] = {}

    def sentences(self, document: Document) -> list[Sentence]:
        if document.snapshot not in self._split:
            self._split[document.snapshot] = list(self._of(document.text))
        return self._split[document.snapshot]

    def seen(self, document: Document) -> SeenText:
        hashes = dict.fromkeys(sentence.hash for sentence in self.sentences(document))
        return SeenText(
            snapshot=document.snapshot,
            sentences=" ".join(hashes),
            retracted=document.source.retracted,
        )

    def _of(self, text: str) -> Iterable[Sentence]:
        for block in blocks(text):
            if block.kind in ("table", "code"):
                spans = [line.span() for line in _LINE.finditer(text, block.start, block.end)]
            else:
                # An item's number changes whenever one is added above it.
                bullet = BULLET.match(text, block.start, block.end)
                body = Block(block.kind, bullet.end() if bullet else block.start, block.end)
                spans = sentences_in(text, body)
            for start, end in spans:
                said = " ".join(unicodedata.normalize("NFKC", readable(text[start:end])).split())
                bare = said if block.kind == "table" else self._without_stamps(said)
                if words := " ".join(_WORD.findall(bare.casefold())):
                    yield Sentence(start, end, block, words, bare != said)

    def _without_stamps(self, sentence: str) -> str:
        def unless_asked(counter: re.Match[str]) -> str:
            return "" if self._asked.isdisjoint(tokens(counter[0])) else counter[0]

        is_dated = _DATED.search(sentence)
        sentence = _COUNTER.sub(unless_asked, sentence)
        if is_dated:
            sentence = _MOMENT.sub(" ", sentence)
            for start, end in sorted({date.span for date in dates(sentence)}, reverse=True):
                sentence = sentence[:start] + sentence[end:]
        return sentence


def short_hash(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()

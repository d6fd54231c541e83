"""Date stamps and counters, which change on a page while what it says stays the same."""

import re
import unicodedata
from collections.abc import Set

from footnoted.text.figures.dates import dates
from footnoted.text.inline import readable
from footnoted.text.tokens import tokens

_MADE = "updated?|modified|edited|revised|reviewed|refreshed|generated|retrieved|accessed|printed"
# These words tell when a page was made or read. In "the law was updated in May" they do not.
_DATED = re.compile(
    rf"(?i)(?:(?:^|[|·•(–—.]|\b(?:page|site) (?:was )?)[\W_]{{0,8}}"
    rf"(?:last[ -])?(?:{_MADE})\b(?: in\b)?"
    rf"|\blast[ -](?:{_MADE})\b)(?: (?:by|from)(?: \S+){{1,3}}?(?= on | at |,))?"
    r"|©|\bcopyright\b|\btoday is\b|\bas of:"
    r"|最[后近]?(?:更新|修改|编辑)|(?:更新|修改|生成)(?:时间|日期|于)|版权所有"
)
_GAP = re.compile(
    r"(?i)(?:[\W_于]|时间|日期|\b(?:on|at|the|date|time|c|utc|gmt|[a-z]{1,2}[sd]t)\b)*"
)
_MOMENT = re.compile(
    r"(?i)T?\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m|Z| ?[+-]\d\d:?\d\d)?"
    r"|(?:about )?(?:\d+|an?) (?:second|minute|hour|day|week|month|year)s? ago"
    r"|\d+ ?(?:秒|分钟|小时|天)前"
    r"|(?:(?:mon|tues|wednes|thurs|fri|satur|sun|yester|to)day|mon|tue|wed|thu|fri|sat|sun)\b"
    r"|(?<!: )(?:19|20)\d\d\b|(?:19|20)\d\d\W*$"
)
_COUNTED = r"(?:page ?)?views?|visitors?|visits|hits|reads|comments?|likes?|shares|downloads"
_NUMBER = r"\d[\d,.]{0,15}[km万]?"
_COUNTER = re.compile(
    # A counter's label stands alone, unlike the words in "inflation hits 5%".
    rf"(?i)(?:(?<![^\W\d] )\b(?:(?:total|site) )?(?:{_COUNTED})(?: today)?"
    rf"|\b(?:{_COUNTED}) (?:count|number|no\.)|\b(?:views|visitors?)(?= ?[:#]))"
    rf" ?[:：#]? ?{_NUMBER}"
    rf"|\b(?:viewed|visited|read) {_NUMBER} times"
    # "4,000 visitors" is a counter only if no sentence goes on from it or leads up to it.
    rf"|(?:^|(?<=[|·•(–—.,:] )){_NUMBER} (?:{_COUNTED})(?: today| so far)?(?! ?\w)"
    rf"|(?:阅读|浏览|访问|点击|评论|点赞)(?:量|数|次数)?[:：(（ ]*(?>{_NUMBER})次?(?!\w)"
    rf"|{_NUMBER} ?[次人](?:阅读|浏览|访问)"
)


def plain(text: str) -> str:
    """Return a text without its markup, in the form that `without_stamps` takes."""
    return " ".join(unicodedata.normalize("NFKC", readable(text)).split())


def without_stamps(sentence: str, asked: Set[str]) -> str:
    """Take out a sentence's stamps and counters, except those named by the tokens of a question."""

    def is_asked(label: re.Match[str]) -> bool:
        return not asked.isdisjoint(tokens(re.sub(r"(?i)\b(?:last|page|site)\b", "", label[0])))

    for label in reversed(list(_DATED.finditer(sentence))):
        if not is_asked(label):
            sentence = sentence[: label.end()] + _after_the_time(sentence[label.end() :])
    return _COUNTER.sub(lambda counter: counter[0] if is_asked(counter) else "", sentence)


def _after_the_time(text: str) -> str:
    """Drop the date and the time that open the text. A later date is a part of what it says."""
    ends, end = dict(date.span for date in dates(text)), 0
    while gap := _GAP.match(text, end):
        moment = _MOMENT.match(text, gap.end())
        dated = (ends[at] for at in range(end, gap.end() + 1) if at in ends)
        if not (further := max([*dated, moment.end() if moment else 0])):
            break
        end = further
    return f" {text[end:]}" if end else text

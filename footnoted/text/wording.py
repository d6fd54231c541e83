"""What a sentence says besides its figures: its terms, names, denials and directions."""

import re
from dataclasses import dataclass
from functools import lru_cache

from footnoted.text.tokens import UNSPACED, tokens

_UNSPACED = re.compile(f"[{UNSPACED}]")
_WORD = re.compile(rf"[{UNSPACED}]|\d+(?:[.,]\d+)*|[^\W\d_{UNSPACED}]+|[%$€£¥°<>]")
_NEGATION = re.compile(
    r"\b(?:not(?! only| just| least| until)|no(?!\.| (?:more|less|fewer) than| doubt)|never|none"
    r"|neither|nowhere|non(?=-)|nobody|nothing|cannot|without|nicht|kein\w{0,2}|niemals|pas|jamais|nunca|não|не)\b"
    r"|n['’]t\b|并非|絕非|绝非|没有?|沒有?|未(?!来|來|成年)|(?<!毫)[无無](?![线線锡论論数數疑人])"
    r"|(?<!差)不(?![仅僅但断斷过過管论論少久同错到足超然]|得不)|ない|ません",
    re.I,
)
_CLAUSE_END = re.compile(r"[,;:。!?()]|\.(?:\s|$)|\b(?:but|because|although|while|which)\b|但")
_OPENERS = frozenset(
    """after although among another around because before both despite during each even every few
    following further furthermore here however instead just like many meanwhile more moreover most
    much nevertheless now often once one only other others over overall several since some still
    then therefore though through throughout thus today together two three under unlike until upon
    well whereas while within without yet all according additionally currently eventually finally
    later earlier born mr mrs ms dr prof sir""".split()  # noqa: SIM905
)
_OPPOSITES = """
    increase rise rose risen grew grow growth climb gain raise 增加 增长 上升 上涨 提高 扩大
    / decrease fall fell fallen drop decline shrink shrank reduce 减少 下降 下跌 降低 缩小
    | more higher larger bigger greater 高于 多于 大于 / less fewer lower smaller 低于 少于 小于
    | highest largest biggest maximum 最高 最大 最多 / lowest smallest minimum 最低 最小 最少
    | before earlier 之前 / after later 之后 | earliest first oldest / latest last youngest
    | win won victory 获胜 战胜 / lose lost 输给 落败 | succeed success 成功 / fail failure 失败
    | approve accept allow 批准 允许 / reject ban forbid prohibit 否决 禁止 拒绝
    | support 支持 / oppose 反对 | profit 盈利 / loss 亏损 | faster / slower | longer / shorter
    | better best improve / worse worst worsen | cheaper / costlier dearer | older / younger
    | north northern 北部 / south southern 南部 | east eastern 东部 / west western 西部
    | import 进口 / export 出口 | born 出生 / died 去世 逝世 | open / close | enable / disable
    | legal / illegal | possible / impossible | safe / unsafe dangerous | likely / unlikely
    | effective / ineffective | positive / negative | include / exclude | able / unable
"""
# Each group counts as one term, because reports of figures often exchange these words.
_SYNONYMS = """
    revenue turnover sales | employee staff worker | cost price
    | increase rise rose risen grow grew grown growth | decrease fall fell fallen drop decline
"""
_SAME = {token: tokens(group)[0] for group in _SYNONYMS.split("|") for token in tokens(group)}


def terms(text: str) -> list[str]:
    """Return the words without numbers, cut short so that "produce" matches "production".

    Where a script has no spaces, its characters count as well as their pairs.
    """
    found: list[str] = []
    for token in tokens(text):
        if _UNSPACED.match(token):
            found += [token] if len(token) == 1 else [token[0], token, token[1]]
        elif not token.isdigit():
            found.append(_SAME.get(token, token)[:6])
    return found


# Words that a paraphrase adds, drops or exchanges without changing the facts.
_LIGHT = frozenset(
    terms(
        """according additionally again already although among another around became because become
        called came come commonly considered currently described different due during each either
        eventually example find following found furthermore generally get given got however
        important include including instead just known later like located made main make many may
        meanwhile might moreover much named now often one other out over overall part place possible
        previously provide received referred reported result said say served several show since some
        stated still subsequently take then therefore though through thus time took type typically
        under up use used using usually various very way well went while within"""
    )
)
_LIGHT_WEIGHT = 0.3


@lru_cache(maxsize=50_000)
def weight(term: str) -> float:
    """Return a term's weight in words. A Chinese word of two characters makes about four terms."""
    return 0.3 if _UNSPACED.match(term) else _LIGHT_WEIGHT if term in _LIGHT else 1


def words(text: str) -> list[str]:
    """Split a text into words, numbers and symbols, dropping its spacing and punctuation."""
    return _WORD.findall(text)


def names(text: str) -> list[list[str]]:
    """Return the runs of capitalised words.

    A sentence's first word counts too, unless it is a common opener or ends in -ly, -ing or -ed.
    """
    runs: list[list[str]] = []
    for found in re.finditer(rf"(?:[^\W\d_{UNSPACED}]+[-'’]?)+|\S", text):
        word = found[0]
        opens = not text[max(0, found.start() - 2) : found.start()].strip(" .:;\"'“‘(")
        common = opens and (word.lower() in _OPENERS or re.search("(?:ly|ing|ed)$", word))
        if word[0].isupper() and len(word) > 1 and not common and tokens(word):
            if not runs:
                runs.append([])
            runs[-1].append(word)
        elif runs and runs[-1]:
            runs.append([])
    return [run for run in runs if run]


@dataclass(frozen=True)
class Denial:
    head: frozenset[str]  # the word right after the negation, or before it if none follows
    scope: frozenset[str]  # the few words that follow the negation in its clause
    subject: frozenset[str]  # the few words that precede the negation in its clause


def denials(text: str) -> list[Denial]:
    """Return the text's negations, each with the words that it applies to."""
    found = []
    for start, end in (mark.span() for mark in _NEGATION.finditer(text)):
        after = terms(_CLAUSE_END.split(text[end : end + 120])[0])
        before = terms(_CLAUSE_END.split(text[max(0, start - 60) : start])[-1])
        word = 3 if after and _UNSPACED.match(after[0]) else 1
        head, scope = after[:word] or before[-1:], after[: word * 6]
        found.append(Denial(frozenset(head), frozenset(scope), frozenset(before[-3 * word :])))
    return found


def negations(text: str) -> int:
    return len(_NEGATION.findall(text))


def negated(text: str) -> bool:
    return bool(_NEGATION.search(text))


_SIDES = {
    token: (pair, side)
    for pair, sides in enumerate(_OPPOSITES.split("|"))
    for side, spellings in enumerate(sides.split("/"))
    for token in tokens(spellings)
}


def directions(text: str) -> set[tuple[int, int]]:
    """Return the pair and the side in `_OPPOSITES` of each word that has an opposite."""
    return {_SIDES[token] for token in tokens(text) if token in _SIDES}

"""Other words for what questions often ask, since a page seldom uses the asker's own."""

import re

from footnoted.text.tokens import tokens

_GROUPS = [
    group.split()
    for group in """
        born birth birthplace | die death | spouse married wife husband | child son daughter
        author wrote written | director directed | founder founded established | won winner
        start began | population inhabitants | cost price | buy purchase acquire | big large
        fast quick speed
        delete remove | configure setting | benefit advantage | drawback disadvantage
        去世 逝世 病逝 卒于 | 出生 生于 | 成立 创立 创办 建立 | 价格 售价 | 导演 执导
        发布 推出 发售 发行 | 冠军 金牌 夺冠 | 籍贯 祖籍 | 妻子 配偶 夫人 | 地点 位于
        作用 功能 用途 | 原因 由于
    """.replace("\n", "|").split("|")
]
_ONE_WAY = {"founded", "directed", "setting"}  # their stems are other words too
_OTHERS = {tokens(word)[0]: group for group in _GROUPS for word in group if word not in _ONE_WAY}


def synonyms(term: str) -> list[str]:
    """Words that can stand for a token."""
    return [word for word in _OTHERS.get(term, []) if tokens(word) != [term]]


def widened(query: str) -> str:
    """The query followed by the synonyms of its words; empty if there are none."""
    others = dict.fromkeys(word for term in tokens(query) for word in synonyms(term))
    return " ".join([re.sub(r"[?？.。]+$", "", query), *others]) if others else ""

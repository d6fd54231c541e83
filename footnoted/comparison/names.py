"""The names in a sentence that can be told from its other words with no model."""

import re
from collections.abc import Sequence

from footnoted.text.names import capitalised
from footnoted.text.sentences import CJK, CJK_CHARACTER
from footnoted.text.tokens import tokens
from footnoted.verification.judges.sentences import ParsedText

_TITLES = frozenset(
    tokens("Mr Mrs Ms Dr Doctor Prof Professor Sir Inc Ltd Corp Corporation Company")
)
_COMMON = re.compile(r"(?:[^i]s|ion|ment|ness|[ae]nce|ship|ity|work|ff|al|ure|age)$")
_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜叶程苏魏吕丁沈"
    "姚卢姜崔钟谭陆汪范廖贾夏韦傅邹孟熊秦邱尹薛闫段雷侯陶黎贺顾毛郝龚邵钱严覃戴莫孔汤"
)
_ACTS = "担任|出任|接任|负责|主持|领导|带领|执[导掌]|创[办立建]|设计|教授|博士|先生|女士"
# Chinese has no capitals, so a name is known only by the words around it.
_CHINESE = re.compile(
    rf"(?:^|(?<=[由是为任长理人官席授师家监裁,、]))([{_SURNAMES}][{CJK}]{{1,2}}?)(?=[,。、;]|{_ACTS}|是|$)"
    rf"|(?:位于|设[在于]|落户于?|迁[至往到]|来自|坐落[于在])([{CJK}]{{2,6}}?)(?=[,。、;的]|$)"
    rf"|在([{CJK}]{{2,4}}?)(?=举[行办]|召开)"
    rf"|[由是为与给]([{CJK}]{{2,8}}?(?:公司|集团|大学|银行|研究[院所]|医院))"
    r"|((?:周|星期)[一二三四五六日天])"
)


def names_in(text: ParsedText) -> list[str]:
    """Return the names in order. A lone word that opens the text is left out, as it may be none."""
    outside_figures = " , ".join(text.between)
    chinese = ("".join(found) for found in _CHINESE.findall(outside_figures))
    found = dict.fromkeys([*capitalised(outside_figures), *chinese])
    return sorted(found, key=outside_figures.find)


def opening_name(text: ParsedText) -> list[str]:
    """Return the text's first word, unless it has the look of a common one."""
    first = text.words[:1]
    is_name = first in text.names[:1] and not _COMMON.search(first[0])
    return first if is_name else []


def lacking_in(names: Sequence[str], text: str, *, wholly: bool = False) -> list[str]:
    """Return the names that the text lacks a part of or, with `wholly`, every part of."""
    stems = {token[:6] for token in tokens(text)}
    initials = "".join(re.findall(r"(?<![^\W_])[A-Z]", text))

    def is_lacking(name: str) -> bool:
        if CJK_CHARACTER.match(name):
            return name.replace("星期", "周")[:3] not in text.replace("星期", "周")
        short = "".join(re.findall("[A-Z]", name))
        if len(short) > 1 and (short in initials if name.isupper() else short.lower() in stems):
            return False
        missing = [token[:6] not in stems for token in tokens(name) if token not in _TITLES]
        return bool(missing) and (all(missing) if wholly else any(missing))

    return list(filter(is_lacking, names))

"""Read a question: what it is about, what it compares, and what kind of answer it wants."""

import re

from footnoted.text.addresses import without_addresses
from footnoted.text.names import capitalised
from footnoted.text.reading_requests import subject_words
from footnoted.text.sentences import CJK, CJK_CHARACTER, count_words
from footnoted.text.tokens import tokens

_REQUEST = re.compile(
    r"^(?:(?:please|(?:can|could|would) you|help me|i (?:want|need|would like)(?: you)? to"
    r"|tell me(?: about)?|(?:explain|describe|summari[sz]e|investigate|analy[sz]e|discuss|find out"
    r"|know|research(?:ing)?|explore|examine)(?! (?:on|into|in)\b)"
    r"|and|also|furthermore|additionally|finally|moreover|specifically|then|elaborate on"
    r"|(?:focus on|cover|include)(?: \w+ (?:like|such as))?"
    r"|(?:write|provide|give|create|conduct|prepare)(?: me)? an? (?:\w+ ){0,2}?"
    r"(?:report|overview|summary|analysis|explanation|review|paper)"
    r" (?:on|of|about|exploring))[ ,]+"
    r"|请问|请你?|帮我|为我|我想(?:知道|了解)?|(?:收集|整理|调研|介绍|简述|总结|梳理|解释)(?:一下)?"
    r"|(?:分析|研究)一下|(?:最后|另外|此外|同时|但是|然后|在此基础上)，?)+",
    re.IGNORECASE,
)
_FACT = re.compile(
    r"\b(?:who|whom|whose|when|where|which|how (?:many|much|long|old|far|tall|large|big|often)"
    r"|what|quién|cuándo|dónde|cuánt\w+|cuál|qué|qui|quand|où|combien|quel\w*|wer|wann|wo|was"
    r"|wie viele?|welche\w?|quem|quando|onde|кто|когда|где|сколько|что)\b"
    r"|^(?:is|are|were|did|does|do|has|have)\b|[谁誰哪几幾吗]|多[少大长高久远]|什么|什麼|何[时地处年人]"
    r"|时间|日期|地点|(?:价格|成本|名单|结果|冠军|得主|[量额率数])[？?]?$"
    r"|是否|いつ|どこ|とは|누구|언제|어디|무엇",
    re.IGNORECASE,
)
_OPEN = re.compile(
    r"^(?:why|should|how (?!many|much|long|old|far|tall|large|big|often))"
    r"|\b(?:impacts?|effects|trends|pros and cons|advantages|benefits|risks|challenges|advances"
    r"|implications|state of|future of|strategies|approaches|factors|causes|role of)\b"
    r"|^(?:please )?(?:research|investigate|analy[sz]e|write)\b|调研|收集整理"
    r"|如何|怎[么样]|为什么|趋势|现状|前景|进展|优缺点|利弊",
    re.IGNORECASE,
)
_ORDER = re.compile(
    r"\b(?:analy[sz]e|compare|explain|describe|discuss|evaluate|assess|identify|investigate|explore"
    r"|examine|elaborate|summari[sz]e|focus on|cover|include)\b|^(?:how|what|why|which)\b"
    r"|请|分析|评估|预测|比较|总结|调研|整理|如何|哪些|有没有|是否|什么",
    re.IGNORECASE,
)
_CHAIN = re.compile(
    r"\w,? (?:who|whose|whom|which|where|that)\b|\w['’]s \w.*\bof\b|\bof\b.*\w['’]s \w"
    r"|\bthe [a-z]+ (?:of|in|for|by|[a-z]+(?:ed|ing))\b"
    r".*\b(?:of|in|for|by|from|born|located)\b"
    r"|的[^，？是为]{2,8}的.|所[在属]的?.+[的哪]"
    r"|的(?:\w{1,3}[人者师长手]|导演|主演|[父母]亲|妻子|丈夫|[儿女][子儿]|母校|母公司|总部|首都)"
    r"(?!是[谁哪什]|有哪|叫|[和与及]).*(?:哪|何|什么|多少|几)"
)
_CLAUSE = re.compile(
    r"(?:\b(?:clause|section|article|paragraph|item|step|rule|point) |§ ?|第)(\d+(?:\.\d+)*)", re.I
)
_COMPARING = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\b(?:differences?|comparison|diferencias?|différences?|unterschiede?|разница) "
        r"(?:between|of|entre|zwischen|между) (?P<list>.+)",
        r"^(?:compare(?: and contrast)?|compar(?:a|ar|er|ez|ing)|vergleiche?|сравни\w*)"
        r" (?P<list>.+)",
        r"^how (?:do|does) (?P<list>.+? (?:compare (?:to|with)|differ from) .+)",
        r"^how do (?P<list>.+?) (?:compare|differ)\b(?P<aspect>.*)",
        r"^(?:which is better[,:]? )(?P<list>.+)",
        r"^(?:对比|比较|對比|比較)(?:一下|分析)?[:：]?(?P<list>.+)",
        r"^(?P<list>.+?)(?:之间)?(?:的|有什么|有何|有哪些|の|を|의 )?"
        r"(?:区别|差异|异同|对比|比较|違い|比較|차이|비교|哪个更?好)",
        r"^(?P<list>.+ (?:vs\.?|versus) .+)",
    )
]
_ASPECT = re.compile(r" (?:in terms of|for|on|in|regarding|as) |[:：的]|在(?=.*[上面])")
_BETWEEN = re.compile(
    r"\s*(?:[,，、和与與跟]|以及|及|と|[와과] |\b(?:and|or|with|to|versus|vs|y|et|und|и)\b\.?"
    r"|\bcompare (?:to|with)\b|\bdiffer from\b)\s*"
)
_AND = ("(?<!共)和|以?及", "[与、]")
# These aspects can be asked about anything, so they are never a question's subject.
_ASPECTS = frozenset(
    tokens(
        """cost price expensive cheap risk safe safety limit drawback downside benefit advantage
        history future outlook size capacity speed performance work affect effect impact use mean
        alternative example detail reason cause result maintenance environmental much many long big
        old more else happen start built founded located main"""
    )
)
_CHINESE_ASPECTS = re.compile(
    "成本|价格|费用|风险|安全性?|局限|[优缺]点|优缺点|历史|前景|规模|容量|性能|原理|影响|原因|维护|环境"
    "|时候|时间|主要|还有|多[大久长]|钱"
)
# A card's labels are footnoted's own words, so these are how a question may ask for each.
_CARD_LABELS = {
    "Authors": "wrote written 作者",
    "Published": "date dated 日期",
    "Status": "状态",
    "Version": "版本",
}
_MEASURE = re.compile("是?(?:多久|多长时间|(?:多少|几)个?[年月日天倍岁]?)")
# Each pair matches a kind of question, and then a sentence that answers that kind.
_ANSWERS = [
    (
        r"\bwhen\b(?! the| an? )|\b(?:what|which) (?:year|date|day)"
        r"|时候|时间|何时|哪一?年|日期|哪一?天|年代",
        r"\b(?:1\d|20)\d\d\b|\d\s?[年月日时点:]|世纪|[元一二三四五六七八九十]年|century",
    ),
    (
        r"\bhow (?:many|much|long|old|far|tall|large|big)|population|\bcosts?\b|\bprice"
        r"|多[少大长高久远重]|几|价格|成本|[量额率][？?]?$",
        # An article's number, such as 第二十六条, is no count.
        r"\d(?![\d年月日])|分之|(?<![第一二三四五六七八九十百千零])"
        r"[一二两三四五六七八九十百千万]+[个种位名条座次只层部年日天倍]"
        r"|\b(?:two|three|four|five|six|seven|eight|nine|ten|twelve|hundred|thousand)\b",
    ),
    (
        r"^why\b|为什么|为何|原因",
        r"\b(?:because|due to|since|so that|reason)\b|因|由于|为了|以致|所以",
    ),
    (
        r"^where\b|哪里|何处|地点|哪儿|什么地方|哪些地[方区]|籍贯",
        r"\b(?:in|at|near) [A-Z]|位于|分布|[省市县州]|坐落|地区|在.{2,12}举[行办]",
    ),
]


def topic(question: str) -> str:
    """Strip the opening words that only ask for an answer, such as "please explain"."""
    line = " ".join((without_addresses(question) or question).split())
    bare = _REQUEST.sub("", line).strip(" ,，:：")
    return bare if tokens(bare) else line


def asks(sentence: str) -> bool:
    """Whether a sentence of a long request wants something, or only gives background."""
    return sentence.endswith(("?", "？")) or bool(_ORDER.search(sentence))


def is_aspect(words: str, spare: int = 0) -> bool:
    """Whether `words` name only aspects, such as cost, and at most `spare` other terms."""
    return len(set(tokens(_CHINESE_ASPECTS.sub(" ", words))) - _ASPECTS) <= spare


def is_only_about_sources(question: str) -> bool:
    """Whether the question names no subject of its own, as "What does this file say of cost?"."""
    return is_aspect(subject_words(question))


def wants_fact(question: str) -> bool:
    """Whether a sentence or two can answer the question."""
    closed = _FACT.search(question) and not _OPEN.search(question)
    return bool(closed) and count_words(question) <= 45


def wants_definition(question: str) -> bool:
    bare = r"(?i)(?:what|who) (?:is|are|was) (?!the )[^?]{1,50}\??|什么是.+|[^的]+是什么[？?]?"
    return bool(re.fullmatch(bare, question))


def clause_asked(question: str) -> str | None:
    """Return the number in a question such as "What does clause 4.2 say?"."""
    found = _CLAUSE.search(question)
    return found and found[1]


def is_chained(question: str) -> bool:
    """Whether the question describes something that must be identified before it is looked up."""
    if not wants_fact(question):
        return False
    long_and_named = count_words(question) >= 11 and bool(capitalised(question))
    return bool(_CHAIN.search(question)) or (long_and_named and not CJK_CHARACTER.search(question))


def without_measure(question: str) -> str:
    """Drop words such as 多久 and 几天, in whose place an answer has a figure."""
    return _MEASURE.sub(" ", question)


def card_labels(question: str) -> dict[str, list[str]]:
    """Return the labels of a card that the question asks for, each with the terms that ask."""
    asked = tokens(question)
    found = {
        label: [term for term in asked if term in tokens(words)]
        for label, words in _CARD_LABELS.items()
    }
    return {label: terms for label, terms in found.items() if terms}


def answer_shape(question: str) -> re.Pattern[str] | None:
    shapes = [shape for wants, shape in _ANSWERS if re.search(wants, question, re.IGNORECASE)]
    return re.compile("|".join(shapes)) if shapes else None


def halves(question: str) -> list[str]:
    """Split a question such as "北京和上海的人口" in two, or return [] if it has no two parts.

    Chinese has no spaces to go by, so the edges of the two subjects are a guess.
    """
    clauses = [part for part in re.split("[，？]", question) if _FACT.search(part)]
    if len(clauses) == 2 and (mentioned := capitalised(clauses[0])):
        return [clauses[0], f"《{mentioned[0]}》{clauses[1].lstrip('它他她的')}"]
    # 与 and 、 are tried second, since they also occur within titles.
    splits = (re.fullmatch(rf"(.{{2,}}?)(?:{by})(.{{2,}})", question) for by in _AND)
    if not (match := next(filter(None, splits), None)):
        return []
    left, right = match.groups()
    first = re.search(r"[A-Za-z0-9-]+[年月日]?$|《[^《》]+》$", left)
    # The two subjects often end alike, as 成都大运会 and 杭州亚运会 do.
    second = re.match(
        rf"[A-Za-z0-9-]+[年月日]?|《[^《》]+》|.{{1,12}}?{re.escape(left[-1])}"
        r"|.{2,6}?(?=的|是|分别|在|有|中|谁|\d)|.{2,4}?(?=[？?]?$)",
        right,
    )
    after = second.end() if second else 2
    before = first.start() if first else max(0, len(left) - after, left.rfind("的") + 1)
    return [left + right[after:], left[:before] + right]


def compared(question: str) -> tuple[list[str], str]:
    """Return the subjects that the question compares, and the aspect that it compares them in."""
    first = re.split(r"[?？。!！]|(?<!vs)\. ", question)[0].rstrip(".")[:400]
    for pattern in _COMPARING:
        if not (match := pattern.search(first)):
            continue
        listed, aspect = match["list"].strip(), match.groupdict().get("aspect") or ""
        if len(sides := re.split(r" (?:of|between) ", listed, maxsplit=1)) == 2 and re.match(
            r"the [a-z]", listed
        ):
            aspect, listed = sides
        listed, *rest = _ASPECT.split(listed, maxsplit=1)
        subjects = _subjects(listed)
        if len(subjects) > 1 and all(count_words(subject) <= 6 for subject in subjects):
            return subjects, " ".join([aspect, *rest]).strip()
    return [], ""


def _subjects(listed: str) -> list[str]:
    parts = _BETWEEN.split(listed)
    if len(parts) == 1:
        parts = listed.split()
    elif all(re.match("[A-Za-z]", part) for part in parts):
        # In "A 与 B 框架" the last word says what both are.
        parts[-1] = re.sub(f"[{CJK}]+$", "", parts[-1])
    # "tidal, wind and solar power" are three kinds of power.
    shared = re.fullmatch(r"[a-z]+( [a-z]+)", parts[-1]) if parts else None
    if shared and all(re.fullmatch(r"[a-z]*[a-rt-z]", part) for part in parts[:-1] if part):
        parts[:-1] = [part + shared[1] for part in parts[:-1] if part]
    cleaned = (re.sub(r"^(?:the|an?) ", "", part.strip()) for part in parts)
    return [part for part in dict.fromkeys(cleaned) if tokens(part)]

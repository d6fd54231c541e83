"""Telling the kinds of sentence apart by their wording, for when no chat model is the judge."""

import re

from footnoted.text.sentences import count_words

_EVIDENCE = (
    r"(?:the |these |this |our |available |cited |reviewed |current ){1,3}"
    r"(?:evidence|sources?|material|documents|passages)(?: \w+){0,2}?"
)
_LIMIT = re.compile(
    rf"\b{_EVIDENCE} (?:is|are|remains?) (?:\w+ )?(?:thin|silent|limited|sparse|old|dated|mixed"
    r"|unclear|inconclusive|insufficient|incomplete|lacking)\b"
    rf"|\b{_EVIDENCE} (?:(?:do|does|did)(?: not|n[’']t) (?:\w+ly )?(?:say|state|give|cover|address"
    r"|report|mention|provide|specify|include|settle|discuss|explain|compare|offer|answer|show)"
    r"|(?:gives?|says?|offers?|provides?|contains?|holds?) (?:no|nothing|little)"
    r"|disagrees?|conflicts?|differs?)\b"
    r"|\b(?:no|none of the|neither|only one) (?:available |cited |of the )?sources? "
    r"(?:say|state|give|cover|address|report|mention|provide|specif|discuss|compare|confirm)"
    r"|^(?:evidence|sources) (?:\w+ ){0,6}?(?:is thin|is limited|is sparse|disagree|differ)\b"
    r"|\b(?:I|we) (?:did not|didn[’']t|could not|couldn[’']t) find\b|(?:未能?|没有?)[找查]到"
    r"|\bcould not be (?:confirmed|verified|found) (?:in|from) the\b"
    r"|(?:现有|上述|这些|所[查引获]|已有|检索到)[^，。]{0,3}(?:证据|资料|来源|材料|文献)"
    r"[^，。]{0,6}?(?:未|没有|不足|有限|较少|无法|不能|缺)"
    r"|(?:证据|资料|来源)中?(?:[均并都尚也]?(?:未|没有)(?:提及|说明|给出|提供|涉及|披露)|说法不一)",
    re.IGNORECASE,
)
_SIGNPOST = re.compile(
    r"(?:this (?:report|section|article)|the (?:table|list|sections?) below|the following \w+) "
    r"(?:\w+ )?(?:examines?|compares?|covers?|summari[sz]es?|describes?|lists?|reviews?|explores?)"
    r"|(?:本文|本报告|本节|下表|下文)将?(?:对比|比较|介绍|总结|汇总|列出|梳理|分析)",
    re.IGNORECASE,
)
_TURN = re.compile(r"[,;] (?:but|yet|although|though|while|and)\b|[;；]|[，,](?:但|不过|然而|而)")
_FIGURE = re.compile(r"(?<!\d)(?!(?:19|20)\d\d(?![\d%]))\d")  # matches any number except a year

_SUGGESTS = r"(?:\w+ )?(?:suggests?|impl(?:y|ies)|indicates?|points? to|hints?|means|makes)\b"
_INFERENCE = re.compile(
    r"(?:^(?:(?:taken )?together, |overall, )?(?:this|that|these|all this|the evidence)"
    rf"(?: figures| results| findings| gap| pattern| difference)? {_SUGGESTS}"
    rf"|[,;—] ?(?:which|this) {_SUGGESTS}|, (?:suggesting|implying)\b"
    r"|^it (?:follows|seems|appears|is (?:therefore |thus )?(?:likely|advisable|reasonable|wise))\b"
    r"|^(?:on balance|we (?:recommend|suggest|infer)|in our (?:view|judge?ment))\b"
    r"|(?:^|[,;] (?:so |and so )?)(?:you|readers|buyers|teams|users|investors|planners) "
    r"(?:\w+ ){0,6}?(?:should|may want|might prefer|would do well)\b"
    r"|(?:^|^(?:if|for|when|where) [^,]+, )(?:choose|prefer|consider|pick|avoid|start with) "
    r"|(?:^|[，；])(?:这些?(?:数据|结果)?[或也]?(?:可能|许)?(?:表明|说明|意味着|提示)"
    r"|由此(?:可见|看来|推断)|据此推[断测]|综合来看|可以推[断测]|(?:因此|所以)?，?(?:我们)?建议)"
    r"|^(?:如果|若|对于)[^，]+，(?:建议|宜|可优先|可以考虑))",
    re.IGNORECASE,
)
_LEANS_BACK = re.compile(
    r"(?:[^,]{1,30}, |\w+ )?(?:he|she|it|they|them|his|her|its|their|this|these|those|that"
    r"|such|both|the (?:latter|former|same|company|firm|study|authors?|project|model))\b"
    r"|(?:[^，]{1,10}，)?(?:[他她它其该此这]|两者|二者|前者|后者)",
    re.IGNORECASE,
)
# A fact before an inference needs this many words. Fewer only lead in, as in "For buyers, ".
_LEAST_FACT_WORDS = 4


def is_signpost(sentence: str) -> bool:
    """Whether the sentence speaks only of the report itself."""
    return bool(_SIGNPOST.match(sentence)) and not _FIGURE.search(sentence)


def lacking(sentence: str) -> str | None:
    """Return what the sentence says that the evidence lacks, if it says nothing else."""
    if _FIGURE.search(sentence) or not all(map(_LIMIT.search, _TURN.split(sentence))):
        return None
    return " ".join(_LIMIT.sub(" ", sentence).split())


def stated_as_fact(sentence: str) -> str:
    """Return the part of the sentence before any inference or advice.

    That is the whole of a plain claim, and nothing of a pure inference.
    """
    found = _INFERENCE.search(sentence)
    if not found:
        return sentence
    fact = sentence[: found.start()]
    is_condition = re.match(r"(?i)(?:if|for|when) [^,]*$", fact)
    return fact if count_words(fact) >= _LEAST_FACT_WORDS and not is_condition else ""


def leans_back(sentence: str) -> bool:
    """Whether the sentence relies on the one before it to name its subject."""
    return bool(_LEANS_BACK.match(sentence))

"""Requests such as "summarise this page", whose subject is a source and not in their own words."""

import re

from footnoted.text.addresses import without_addresses
from footnoted.text.tokens import tokens

# These words name a source, ask for it to be read, or say what form the answer should take.
_ABOUT_READING = frozenset(
    tokens(
        """read summarise summarize summary sum up overview gist tldr tl dr outline digest recap
        explain describe review analyse analyze compare tell give write list extract look check say
        says said mention contain cover please thanks want need like make provide following above
        below here attached uploaded given earlier again page pages webpage web site website link
        url address article post paper file document doc pdf report text source attachment content
        main key important point takeaway idea finding conclusion argument short shorter brief
        briefly quick concise plain simple english chinese word sentence paragraph bullet line most
        least max maximum under less fewer more than one two three four five six ten few both
        lee leer resume resumen página artículo archivo lis lire résume résumé fichier lies fasse
        zusammen zusammenfassung seite artikel datei diese diesen dieses esta este cette cet
        прочитай кратко перескажи эту страницу статью"""
    )
)
_ABOUT_READING_UNSPACED = re.compile(
    "阅读|总结|概括|概述|摘要|归纳|提炼|介绍|解释|分析|比较|对比|简要|简短|简单|主要|核心|内容|要点|重点|观点|结论"
    "|网页|页面|网站|网址|链接|文章|文件|文档|论文|报告|附件|资料|上传|下面|以下|上面|刚才|不超过|以内|左右|什么"
    "|中文|英文|告诉|提到|帮我|给我|列出|要約|ページ|記事|ファイル|読んで|ください|して|[このを]"
    "|[请读看讲说写用并把这该此那它其个篇份的了是有里中下些哪和字句话点条一两二三四五十百千]"
)
_POINTS_BACK = re.compile(
    r"(?i)\b(?:it|its|they|them|their|both|(?:the|this|that|these|those|my|our)(?: \w+)? "
    r"(?:file|document|page|article|paper|pdf|upload|attachment|source|link|text|report)s?)\b"
    r"|(?<!其)它|其中|里面|文中|[这那该此][个篇份]?(?:文|网页|页面|报告|论文|附件|链接)|文件|文档|附件"
)
_COMPARES = re.compile(r"(?i)\b(?:compar|differ|versus|vs\b|agree|contradict)|比较|对比|相比|区别")


def subject_words(request: str) -> str:
    """Return what is left of a request without its addresses and its words about reading."""
    words = re.findall(r"[^\W\d_]+", _ABOUT_READING_UNSPACED.sub(" ", without_addresses(request)))
    return " ".join(word for word in words if set(tokens(word)) - _ABOUT_READING)


def lacks_subject(request: str) -> bool:
    return not subject_words(request)


def points_back(question: str) -> bool:
    """Whether a follow-up may be about a source that was given before."""
    return bool(_POINTS_BACK.search(question)) or lacks_subject(question)


def compares(question: str) -> bool:
    return bool(_COMPARES.search(question))

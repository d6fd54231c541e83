"""Making a model's prose safe to publish: it may cite only passages that the model was shown."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from markdown_it import MarkdownIt

from footnoted.models.evidence import Passage
from footnoted.text.markdown import MARKER, UNSOURCED, mark
from footnoted.text.sentences import CJK

_MARKDOWN = MarkdownIt("commonmark").enable("table")
_CODE = re.compile(r"(^```[^`\n]*\n.*?^```$|`[^`\n]+`)", re.DOTALL | re.MULTILINE)
_OWN_SOURCES = re.compile(
    r"^(?:#+ *|\*\*)(?:sources?|references?|bibliography|citations"
    r"|参考(?:文献|资料|来源)|(?:资料)?来源)[ :：*]*$.*",
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)
_OWN_HEADING = re.compile(r"\A#{1,2} .*\n+")
_HEADING = re.compile(r"^ {0,3}#{1,2}(?= )", re.MULTILINE)
_DEFINITION = re.compile(r"^ {0,3}\[\^?\w+\]: .*\n?", re.MULTILINE)
_TARGET = r"\((?:[^()\n]|\([^()\n]*\))*\)"
_IMAGE = re.compile(rf" ?!\[[^\[\]\n]*\]{_TARGET}")
_LINK_AS_CITATION = re.compile(rf"[(（]\[(?!p\d)[^\[\]\n]*\]{_TARGET}[)）]|\[\d+\]{_TARGET}")
_LINK = re.compile(rf"\[([^\[\]\n]*)\](?=\([^()\s]*[:/.#]){_TARGET}")
_URL = re.compile(
    rf"(?:[a-z]{{2,9}}://|\bwww\.)[^\s<>()\[\]`\"'{CJK}，。；）]*[\w/]|\b10\.\d{{4,9}}/\S*\w",
    re.IGNORECASE | re.ASCII,
)
_LOST = "\x00"  # marks where an invented citation stood
_CITATION = re.compile(
    r"[\[【](\^?p?\d+(?: *[,，、;–-] *p?\d+)*)[\]】]|\[@[^\[\]\n]*\]", re.IGNORECASE
)
_ONE = rf"(?:{MARKER.pattern}|{_LOST})"
_CLUSTER = re.compile(rf"(?P<space> ?)(?:{_ONE}(?:[ ,]?{_ONE})*)")
_QUOTED = re.compile(r'"[^"\n]*"|“[^“”\n]*”|「[^「」\n]*」|^>.*', re.MULTILINE)
_MARKUP = re.compile(r"(?<!\\)((?:\\\\)*)(<(?=[A-Za-z/!?]|\S*@)|(?<=\])[(:])")


@dataclass(frozen=True)
class Cleaned:
    text: str
    removed: int  # how many invented links and citations were removed


def clean(prose: str, issued: Mapping[str, Passage]) -> Cleaned:
    """Turn `[p3]` into the passage's marker, and remove every other citation, link and image.

    A sentence whose only citations were invented ends with `UNSOURCED`.
    """
    cleaner = _Cleaner(issued)
    prose = _OWN_SOURCES.sub("", _OWN_HEADING.sub("", prose.replace(_LOST, "").strip()))
    parts = _CODE.split(prose)  # odd parts are code, in which "a[0]" is no citation
    text = "".join(
        cleaner.code(part) if number % 2 else cleaner.prose(part)
        for number, part in enumerate(parts)
    )
    # Unbalanced backticks can make Markdown see prose where code was assumed here.
    return Cleaned((_inert(text) if _is_active(text) else text).strip(), cleaner.removed)


def _is_active(text: str) -> bool:
    tokens = (t for block in _MARKDOWN.parse(text) for t in (block, *(block.children or ())))
    return any(token.type.startswith(("link", "image", "html")) for token in tokens)


def _inert(text: str) -> str:
    """Escape what is left of a tag, a link or a link's definition, so that it shows as text."""
    return _MARKUP.sub(r"\1\\\2", text)


class _Cleaner:
    def __init__(self, issued: Mapping[str, Passage]) -> None:
        self._issued = issued
        self._evidence = "\n".join(passage.text for passage in issued.values())
        self.removed = 0

    def code(self, text: str) -> str:
        text = _URL.sub(lambda url: url[0] if self._in_evidence(url[0]) else "…", text)
        return text.replace("[@", "[ @")

    def prose(self, text: str) -> str:
        for pattern, replacement in ((_DEFINITION, ""), (_IMAGE, ""), (_LINK_AS_CITATION, _LOST)):
            text, count = pattern.subn(replacement, text)
            self.removed += count
        text = _LINK.sub(self._unlinked, text)
        quoted = [found.span() for found in _QUOTED.finditer(text)]
        text = _CITATION.sub(lambda found: self._citation(found, quoted), text)
        text = _URL.sub(lambda url: f"`{url[0]}`" if self._in_evidence(url[0]) else _LOST, text)
        text = re.sub(rf"[(（<]{_LOST}[)）>]", _LOST, text)
        text = _CLUSTER.sub(_merged, text)
        return _inert(_HEADING.sub("###", text))

    def _in_evidence(self, url: str) -> bool:
        self.removed += url not in self._evidence
        return url in self._evidence

    def _unlinked(self, link: re.Match[str]) -> str:
        self.removed += 1
        return f"[{link[1]}]" if re.fullmatch(r"p\d+", link[1]) else link[1]

    def _citation(self, found: re.Match[str], quoted: list[tuple[int, int]]) -> str:
        inside = (found[1] or "").lower()
        labels = re.findall(r"\d+", inside) if "p" in inside else []
        if inside and not labels:
            in_quote = any(start < found.start() < end for start, end in quoted)
            if in_quote or re.search(r"\d{4}", inside):  # a source's own reference, or a year
                return rf"\[{found[1]}\]"
        known = [self._issued[f"p{n}"] for n in labels if f"p{n}" in self._issued]
        self.removed += max(len(labels), 1) - len(known)
        return mark(id for passage in known for id in (passage.id, *passage.twins)) or _LOST


def _merged(cluster: re.Match[str]) -> str:
    return cluster["space"] + (mark(MARKER.findall(cluster[0])) or UNSOURCED)

"""Turning every kind of citation in anyone's Markdown into a marker like those in a draft."""

import html
import re
from collections.abc import Iterable
from html.entities import html5
from itertools import pairwise, takewhile
from urllib.parse import quote, urldefrag, urljoin

from markdown_it import MarkdownIt

from footnoted.evidence.identity import find_doi
from footnoted.text.markdown import UNSOURCED, mark
from footnoted.text.sentences import CJK, CJK_CHARACTER

_BLOCKS = MarkdownIt("commonmark").disable("inline")
# `html.unescape` alone would also read the "&not" of "&noteId=" as a character.
_ENTITY = re.compile(r"&(?:#\d+|#[xX][\da-fA-F]+|[A-Za-z\d]+);")
_MARKER = re.compile(r"\[@(\d+)\]")
_RANGE = 20  # the most sources that one "[1-9]" is taken to cite
_CODE = re.compile(r"(`[^`\n]+`)")
_TITLE = r"""(?: +["'][^\n]{0,300}?["'])?"""
_TARGET = rf"\( *(?P<target><[^<>\n]*>|(?:[^()\s]|\([^()\s]*\))*+){_TITLE} *\)"
_ANCHOR = r"\[(?P<anchor>(?:[^\[\]\\]|\\.|\[[^\[\]]*\]){0,500}+)\]"
_LINK = re.compile(rf"(?<!\\)(?P<image>!)?{_ANCHOR}{_TARGET}")
_TAG_LINK = re.compile(r"""<a [^<>]*?href=["']([^"'<>\s]*)["'][^<>]*>([^<>]*)</a>""", re.IGNORECASE)
_BARE = re.compile(
    r"<?(?P<url>(?:https?|file)://(?:[^\s<>()\[\]|\"`*，。；：、（）【】“”]|\([^\s()]*\))+)>?"
)
_PATH = re.compile(r"<[^<>]+>|\S+\.[a-z]{2,8}(?=#|\s|$)")
_REFERENCE = re.compile(r"(?<!\\)\[(?!@)([^\[\]\n]{1,300})\](?:\[(?![@^])([^\[\]\n]{0,80})\])?")
_NUMBERS = r"\^?(\d{1,3}(?: *[,，、;–-] *\d{1,3})*)\^?"
_NUMBERED = re.compile(rf"\\?\[{_NUMBERS}\\?\]|【{_NUMBERS}】|<sup>\[?{_NUMBERS}\]?</sup>")
_ENTRY = re.compile(
    r"\s*(?:[-*+] +)?(?:<a [^<>]*></a> *)?\**"
    r"(?:\[(?P<defined>[^\[\]]+)\]:|\\?[\[【](?P<bracketed>\d{1,3})\\?[\]】](?!\()"
    r"|(?P<counted>\d{1,3})[.)、])\**\s*"
)
_HEADING = re.compile(r" {0,3}(#{1,6}) ")
_SOURCES = re.compile(
    r"[#*\s\d.、]*(?:(?:key |data |list of )?(?:sources?|references?)(?: cited| used| list)?"
    r"|bibliography|citations|works cited|(?:foot|end)?notes|参考(?:文献|资料|来源|链接)?"
    r"|(?:资料|信息|数据)?来源|引用(?:来源|文献)?|注释)[\s:：*#]*",
    re.IGNORECASE,
)
_ONLY_A_LABEL = re.compile(
    r"\W*(?:\d+|source|ref|link|来源|[\w-]+(?:\.[a-z]{2,})+\S*|\w+://\S+)\W*", re.I
)
_BRACKETED = re.compile(
    r"[(（](?:sources?|see|来源)?[:： ]*((?:\[@[\d?]+\][ ,;，；、]*)+)[)）]", re.I
)
# These patterns recognise a report by footnoted, and the notes that it adds about itself: flags,
# notices, the conflicts and the colophon.
_OWN = re.compile(r"\n## Sources\n\[1\] .* - (?:Used inline|Additional source)$", re.MULTILINE)
_OWN_NOTES = re.compile(
    r" ?\(\*\*⚠ [^*\n]*\*\*\)|^> .*|^\*[^*\n]*\*(?=\n+## Sources\n)"
    r"|(?:^## .*\n\n)?^- “.*” \[\d+\] [^“\n]{1,40}“.*",
    re.MULTILINE,
)


class LinkedText:
    """A report whose `text` cites `urls[3]` as `[@3]`, without its source list and code blocks."""

    def __init__(self, markdown: str, base: str) -> None:
        self._base = base
        self._numbers: dict[str, int] = {}
        self._entries: dict[str, list[str]] = {}
        self.unlinked: dict[str, None] = {}  # citations that lead to no address
        self.labels: dict[str, str] = {}  # the report's own number for an address
        self.written: dict[str, str] = {}  # a web address as the report has it, before encoding
        self.open_fence = _open_fence(markdown)
        if _OWN.search(markdown):
            markdown = _OWN_NOTES.sub("", markdown)
        body = self._without_sources(_without_code(_TAG_LINK.sub(r"[\2](\1)", markdown)))
        parts = _CODE.split(body.replace("[@", "[ @"))
        self.text = "".join(p if at % 2 else self._marked(p) for at, p in enumerate(parts))
        for label, urls in self._entries.items():
            self._mark(urls)
            self._label(urls, label)
        self.urls = list(self._numbers)

    def links_at(self, start: int, end: int) -> list[str | None]:
        """Return the addresses that a claim cites, with None for a citation that leads to none."""
        cited = self.text[start:end]
        if "[@" not in cited:  # A cell rests on the citations of its row.
            top = self.text.rfind("\n", 0, start) + 1
            if self.text[top:start].lstrip("> ").startswith("|"):
                bottom = self.text.find("\n", end)
                cited = self.text[top : bottom if bottom >= 0 else None]
        numbers = (int(number) for number in dict.fromkeys(_MARKER.findall(cited)))
        return [*(self.urls[n] for n in numbers if self.urls[n:]), *[None] * (UNSOURCED in cited)]

    def _label(self, urls: Iterable[str], label: str) -> None:
        if number := re.fullmatch(r"\W*([1-9][0-9]{0,2})\W*", label):
            for url in urls:
                self.labels.setdefault(url, number[1])

    def _without_sources(self, lines: list[str]) -> str:
        """Take out the definitions and the list of sources, and note where each entry leads."""
        body, level, label = [], 0, ""
        # A list of sources that has no heading is recognised by its place at the end.
        prose = [n for n, line in enumerate(lines) if line[:1].strip() and not _ENTRY.match(line)]
        cites = any(_NUMBERED.search(lines[n]) for n in prose)
        lists = _source_headings(lines)
        for number, line in enumerate(lines):
            heading, entry = _HEADING.match(line), _ENTRY.match(line)
            if number in lists:
                level = len(heading[1]) if heading else 6
            elif heading and len(heading[1]) <= level:
                level = 0
            rest = line[entry.end() :] if entry else line
            urls = self._addresses(rest, definition=bool(entry and entry["defined"]))
            listed = entry and urls and (entry["bracketed"] or (cites and number > prose[-1]))
            if entry and (entry["defined"] or level or listed):
                label = (entry["defined"] or entry["bracketed"] or entry["counted"]).casefold()
                self._entries[label] = urls or self._entries.get(label, [])
            elif label and (re.match(r"\s+\S", line) or (level and not self._entries[label])):
                self._entries[label] += urls
            elif level:
                self._entries[f"line {number}"] = urls
            else:
                label = ""
                body.append(line)
        return "\n".join(body)

    def _addresses(self, entry: str, *, definition: bool) -> list[str]:
        links = [link["target"] for link in _LINK.finditer(entry) if not link["image"]]
        targets = links or [_trimmed(bare) for bare in _BARE.finditer(entry)]
        if not targets and (doi := find_doi(entry)):
            targets = [f"https://doi.org/{doi}"]
        elif not targets and definition and (path := _PATH.match(entry)):
            targets = [path[0]]
        return list(filter(None, map(self._resolved, targets)))

    def _resolved(self, target: str) -> str:
        """Return a link's absolute address, without its fragment.

        The result is empty for a link to an anchor, a mailbox or the like.
        """
        target = _ENTITY.sub(_character, re.sub(r"\\(?=\W|_)", "", target.strip("<>")))
        try:
            url = urldefrag(urljoin(self._base, quote(target, safe="%/:?#@!$&'*+,;=~()[]"))).url
        except ValueError:
            return target  # the attempt to read it will report what is wrong
        if re.match("(?i)https?:", target):
            self.written.setdefault(url, target.partition("#")[0])
        return url if url != self._base and re.match("(?i)https?:|file:", url) else ""

    def _marked(self, text: str) -> str:
        text = _LINK.sub(self._inline, text)
        text = _BARE.sub(self._bare, text)
        text = _REFERENCE.sub(self._reference, text)
        text = _NUMBERED.sub(self._numbered, text)
        return _BRACKETED.sub(lambda found: re.sub("[ ,;，；、]", "", found[1]), text)

    def _inline(self, link: re.Match[str]) -> str:
        anchor, url = link["anchor"], self._resolved(link["target"])
        if link["image"] or not url:
            number = re.fullmatch(r"\W*(\d{1,3})\W*", anchor)
            return "" if link["image"] else f"[{number[1]}]" if number else anchor
        self._label([url], anchor)
        before = link.string[max(link.start() - 12, 0) : link.start()]
        after = link.string[link.end() : link.end() + 2]
        # A link in brackets, or after the full stop, is a citation and no part of the sentence.
        opened = re.search(r"(?i)[(（](?:sources?|see|来源)?[:： ]*$|\); $", before)
        apart = opened and re.match(r"[)）,;]", after)
        trailing = re.search(r"[.!?。！？)] ?$", before) and re.match(r"\n|$| ?\[", after)
        silent = apart or trailing or _ONLY_A_LABEL.fullmatch(anchor) or "![" in anchor
        return ("" if silent else anchor) + self._mark([url])

    def _bare(self, found: re.Match[str]) -> str:
        url = _trimmed(found)
        return self._mark([self._resolved(url)]) + found["url"].removeprefix(url)

    def _reference(self, found: re.Match[str]) -> str:
        words, label = found[1], found[2]
        if words.startswith("^") and not words.endswith("^"):
            return self._cite([words.casefold()]) + (f"[{label}]" if label else "")
        urls = self._entries.get((label or words).casefold())
        if urls is None or re.fullmatch(_NUMBERS, words):
            return found[0]
        return ("" if _ONLY_A_LABEL.fullmatch(words) else words) + self._mark(urls)

    def _numbered(self, found: re.Match[str]) -> str:
        labels = []
        for low, high in re.findall(r"(\d+)(?: *[–-] *(\d+))?", found[0]):
            labels += [str(number) for number in range(int(low), int(high or low) + 1)[:_RANGE]]
        return self._cite(labels)

    def _cite(self, labels: list[str]) -> str:
        self.unlinked |= dict.fromkeys(label for label in labels if not self._entries.get(label))
        urls = (url for label in labels for url in self._entries.get(label, ()))
        return self._mark(urls) or UNSOURCED

    def _mark(self, urls: Iterable[str]) -> str:
        return mark(str(self._numbers.setdefault(url, len(self._numbers))) for url in urls if url)


def _without_code(markdown: str) -> list[str]:
    lines = markdown.split("\n")
    for token in _BLOCKS.parse(markdown):
        if token.type == "fence" and token.map:
            lines[token.map[0] : token.map[1]] = [""] * (token.map[1] - token.map[0])
    return lines


def _open_fence(markdown: str) -> str:
    """Return the first two lines of a code block that is never closed, and so runs to the end."""
    lines = markdown.rstrip().replace("\r", " ").split("\n")
    last = _BLOCKS.parse("\n".join(lines))[-1:]
    if not last or last[0].type != "fence" or not last[0].map:
        return ""
    block = [line.strip() for line in lines[last[0].map[0] :] if line.strip()]
    sign = last[0].markup
    closed = block[1:] and block[-1].startswith(sign) and not block[-1].strip(sign[0])
    return "" if closed else " ".join(block[:2])[:60]


def _source_headings(lines: list[str]) -> set[int]:
    """Return the lines that head a list of sources, and not prose about, say, sources of cost."""
    named = [number for number, line in enumerate(lines) if _SOURCES.fullmatch(line)]
    found = set()
    for top, bottom in pairwise([*named, len(lines)]):
        below = [line for line in takewhile(_is_text, lines[top + 1 : bottom]) if line.strip()]
        rests = [line[entry.end() :] if (entry := _ENTRY.match(line)) else line for line in below]
        linking = sum(bool(_LINK.search(rest) or _BARE.search(rest)) for rest in rests)
        citing = sum(bool(_NUMBERED.search(rest) or "[^" in rest) for rest in rests)
        is_plain = below and not linking and rests == below and bottom < len(lines)
        if citing <= linking and not is_plain:
            found.add(top)
    return found


def _is_text(line: str) -> bool:
    return not _HEADING.match(line)


def _character(entity: re.Match[str]) -> str:
    is_known = entity[0][1] == "#" or entity[0][1:] in html5
    return html.unescape(entity[0]) if is_known else entity[0]


def _trimmed(found: re.Match[str]) -> str:
    """Strip the punctuation or Chinese prose after a URL, but keep Chinese that is in its path.

    Chinese belongs to the prose if it follows a host or a file's extension, or if prose runs into
    the address from the left too. An encyclopedia's title is always kept whole.
    """
    url = found["url"]
    if found[0] == f"<{url}>":
        return url
    parent, _, name = url.rpartition("/")
    if glued := re.search(rf"(?<=[A-Za-z\d])[{CJK}]", name):
        before = found.string[max(found.start() - 1, 0) : found.start()]
        is_ended = parent.endswith(":/") or re.search(r"\.[a-z]{2,5}$", name[: glued.start()])
        is_title = parent.endswith(("/wiki", "/item"))
        if not is_title and (is_ended or CJK_CHARACTER.match(before)):
            url = f"{parent}/{name[: glued.start()]}"
    return url.rstrip(".,;:!?'_")

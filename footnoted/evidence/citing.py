"""Making a model's prose safe to publish: it may cite only passages that the model was shown."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token

from footnoted.evidence.source_lists import source_lists
from footnoted.models.evidence import Passage
from footnoted.text.markdown import MARKER, UNSOURCED, WORKING, mark
from footnoted.text.sentences import CJK

_OPTIONS = {"inline_definitions": True}
# Tags will be escaped, so they don't shape the blocks. The result is checked with them enabled.
_BLOCKS = MarkdownIt("commonmark", {**_OPTIONS, "html": False}).enable("table").disable("inline")
_MARKDOWN = MarkdownIt("commonmark", _OPTIONS).enable(["table", "strikethrough"])
_CODE_BLOCKS = ("fence", "code_block")

# These stand for an invented citation, a code span and a working while a block is cleaned.
_LOST, _CODE, _WORKING = "\x00", "\x01", "\x02"
_INVISIBLE = re.compile("[\x00-\x02\u00ad\u200b\u2060\ufeff]")
_TICKS = re.compile(r"\\[\\`]|`+")
_CELL_EDGE = re.compile(r"(?<!\\)(\|)")
_ENCODED = re.compile(
    r"\\\\|&#?\w{1,8};|\\(?=[:/@]|\[[@^p]?\d)|(?<=[a-z])\\(?=\.)|(?<=\d)\\(?=\])", re.I
)
_EXPRESSION = re.compile(
    r"\\?[\[【［] ?@?[=＝]((?:[^\[\]【】［］]|\[[^\[\]]{0,200}\]){0,800})[\]】］]"
)
_LABELS = re.compile(r"[\[(,;，]? ?\b(p\d+)\b[\])]?", re.A)
_HEADING = re.compile(r"(?<!#)#{1,2}(?!#)")
_DEFINITION = re.compile(
    r"^ {0,3}(?:\[(?:\^\w+|p?\d+)\]: .*|\[[^\[\]\n]+\]: *\S*[/.]\S+(?: +[\"'(].*)?$)\n?", re.M
)
_TARGET = r"\((?:[^()\n]|\([^()\n]*\))*\)"
_IMAGE = re.compile(rf" ?!\[[^\[\]\n]*\]{_TARGET}")
_LINK_AS_CITATION = re.compile(rf"[(（]\[(?!p\d)[^\[\]\n]*\]{_TARGET}[)）]|\[\d+\]{_TARGET}")
_LINK = re.compile(rf"\[([^\[\]\n]*)\](?=\([^()\s]*[:/.#]){_TARGET}")
_URL = re.compile(
    rf"(?:[a-z]{{2,12}}://|\bwww\.)[^\s<>()\[\]`\"'{CJK}，。；）\x00-\x02]*[\w/]"
    r"|\b10\.\d{4,9}/[^\s\[\]\x00-\x02]*\w",
    re.IGNORECASE | re.ASCII,
)
# No public page has such a host: it is reserved, private, a placeholder or a single word.
_EXAMPLE_HOST = re.compile(
    r"(?:.*\.)?(?:example\.(?:com|org|net|edu)|example|test|invalid|localhost|local|internal)"
    r"|(?:127|10|0|192\.168|192\.0\.2|198\.51\.100|203\.0\.113)(?:\.\d+)+|[^.]*|.*[{$].*"
)
_INDEXED = re.compile(
    r"(?<![\w.\]])(?:[A-Za-z_][\w.]{0,40}\[0\]|(?:[a-z]\w{0,40}_\w{1,40}|[b-z]|arr|arg[sv])\[\d+\])"
    r"(?:\[\d+\])*(?!\()",
    re.ASCII,
)
_CITATION = re.compile(
    r"[\[【［][*_]*(\^?p?\d+(?: *[,，、;–-] *p?\d+)*)[*_]*[\]】］]|\[@[^\[\]\n]*\]", re.IGNORECASE
)
_ONE = rf"(?:{MARKER.pattern}|{_LOST})"
_CLUSTER = re.compile(rf"(?P<space> ?)(?:{_ONE}(?:[ ,]?{_ONE})*)")
_AROUND_WORKING = re.compile(rf"(?: ?(?:{_ONE}|{_WORKING}\d+{_WORKING}))+")
_HELD = re.compile(rf"([{_CODE}{_WORKING}])(\d+)\1")
_QUOTED = re.compile(r'"[^"\n]*"|“[^“”\n]*”|「[^「」\n]*」|^>.*', re.MULTILINE)
_MARKUP = re.compile(rf"(?<!\\)((?:\\\\)*)(<(?=[A-Za-z/!?]|[^\s<]*@)|(?<=[\]{_WORKING}])\()")
_LIKE_A_DEFINITION = re.compile(
    rf"^([-+*>\d.) \t]*(?:\[[^\[\]]*\]|{_WORKING}\d+{_WORKING})):", re.M
)


@dataclass(frozen=True)
class Cleaned:
    text: str
    removed: int  # how many invented links and citations were removed


def clean(prose: str, issued: Mapping[str, Passage]) -> Cleaned:
    """Turn `[p3]` into the passage's marker, and remove every other citation, link and image.

    A sentence whose only citations were invented ends with `UNSOURCED`. `[= 2 * 3]` becomes a
    `WORKING` marker. A leading heading is dropped, and the others are at most of the third level.
    """
    prose = re.sub(r"\r\n?", "\n", _INVISIBLE.sub("", prose)).strip()
    lines, tokens = prose.split("\n"), _BLOCKS.parse(prose)
    lists = source_lists(tokens, lines, issued)
    if lists.lines:
        lines = [line for at, line in enumerate(lines) if at not in lists.lines]
        tokens = _BLOCKS.parse("\n".join(lines))
    cleaner = _Cleaner(issued)
    text = "\n".join(cleaner.blocks(tokens, lines)).strip()
    if not _is_safe(text, fences=sum(token.type == "fence" for token in tokens)):
        # Removing something has made new markup of what was left, or markup hides an address.
        cleaner = _Cleaner(issued)
        text = "\n".join(cleaner.blocks(tokens, lines, as_plain_text=True)).strip()
    return Cleaned(text, lists.invented + cleaner.removed)


def _is_safe(text: str, fences: int) -> bool:
    blocks = _MARKDOWN.parse(text)
    for block in blocks:
        parts = block.children or []
        shown = "".join(" " if p.type.endswith(("break", "inline")) else p.content for p in parts)
        kinds = (token.type for token in (block, *parts))
        if _URL.search(shown) or any(
            kind.startswith(("link", "image", "html", "definition")) for kind in kinds
        ):
            return False
    return fences == sum(block.type == "fence" for block in blocks)


def _code_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the code spans of one block. Each ends at the next run of just as many backticks."""
    runs: dict[int, list[int]] = {}
    for run in reversed(list(re.finditer("`+", text))):
        runs.setdefault(len(run[0]), []).append(run.start())
    at = 0
    while opening := _TICKS.search(text, at):
        at = opening.end()
        closings = runs.get(len(opening[0]), []) if opening[0][0] == "`" else []
        while closings and closings[-1] < at:
            closings.pop()
        if closings:
            at = closings.pop() + len(opening[0])
            yield opening.start(), at


def _decoded(found: re.Match[str]) -> str:
    """Undo an entity or an escape that could disguise a citation or an address."""
    if found[0] == "\\":
        return ""
    shown = html.unescape(found[0])
    if len(shown) == 1 and (shown.isalnum() or shown in "[]【】［］:/.@^=?"):
        return shown
    return _INVISIBLE.sub("", shown) and found[0]


def _is_example(url: str) -> bool:
    with suppress(ValueError):
        host = urlsplit(url if "://" in url else f"//{url}").hostname or ""
        return not url[0].isdigit() and "\\" not in url and bool(_EXAMPLE_HOST.fullmatch(host))
    return False


class _Cleaner:
    def __init__(self, issued: Mapping[str, Passage]) -> None:
        self._issued = issued
        self._evidence = "\n".join(passage.text for passage in issued.values())
        self._held: list[str] = []
        self.removed = 0

    def blocks(
        self, tokens: Sequence[Token], lines: list[str], *, as_plain_text: bool = False
    ) -> Iterator[str]:
        """Yield the cleaned text of each block, and the lines between blocks as they are."""
        done = 0
        for at, token in enumerate(tokens):
            leaves = (*_CODE_BLOCKS, "heading_open", "paragraph_open", "tr_open", "definition")
            if token.type not in leaves or not token.map:
                continue
            start, end = token.map
            # Markdown that is nested too deeply to be parsed is among these lines.
            yield from (self._prose(line) for line in lines[done:start])
            text, done = "\n".join(lines[start:end]), end
            if at == 0 and token.markup in ("#", "##"):
                continue
            if token.type == "heading_open":
                text = _lowered(text, token)
            if as_plain_text:
                yield self._plain(text)
            elif token.type in _CODE_BLOCKS:
                yield self._code(text)
            else:
                parts = _CELL_EDGE.split(text) if token.type == "tr_open" else [text]
                yield self._prose("".join(map(self._without_code, parts)))
        yield from (self._prose(line) for line in lines[done:])

    def _hold(self, kind: str, text: str) -> str:
        self._held.append(text)
        return f"{kind}{len(self._held) - 1}{kind}"

    def _without_code(self, text: str) -> str:
        parts, done = [], 0
        for start, end in _code_spans(text):
            parts += [text[done:start], self._hold(_CODE, self._code(text[start:end]))]
            done = end
        return "".join([*parts, text[done:]])

    def _code(self, text: str) -> str:
        text = _URL.sub(
            lambda url: url[0] if _is_example(url[0]) or self._in_evidence(url[0]) else "…", text
        )
        return text.replace("[@", "[ @")

    def _plain(self, text: str) -> str:
        text = self._prose(re.sub(r"[`~\\]|(?<![\d ])[*_]|[*_](?![\d ])", "", text))
        return re.sub(r"(?<!\\)<|(?<=\])[(:]", r"\\\g<0>", text)

    def _prose(self, text: str) -> str:
        text = _EXPRESSION.sub(self._working, _ENCODED.sub(_decoded, text))
        for pattern, replacement in ((_DEFINITION, ""), (_IMAGE, ""), (_LINK_AS_CITATION, _LOST)):
            text, count = pattern.subn(replacement, text)
            self.removed += count
        text = _LINK.sub(self._unlinked, text)
        text = _URL.sub(self._address, text)
        text = _INDEXED.sub(lambda found: self._hold(_CODE, f"`{found[0]}`"), text)
        quoted = {at for found in _QUOTED.finditer(text) for at in range(*found.span())}
        text = _CITATION.sub(lambda found: self._citation(found, found.start() in quoted), text)
        text = re.sub(rf"[(（<]{_LOST}[)）>]", _LOST, text)
        text = _CLUSTER.sub(_merged, _AROUND_WORKING.sub(_without_needless_loss, text))
        # What is left of a tag, a link or a link's definition is escaped, so that it shows as text.
        text = _LIKE_A_DEFINITION.sub(r"\1\\:", _MARKUP.sub(r"\1\\\2", text))
        return _HELD.sub(lambda held: self._held[int(held[2])], text)

    def _working(self, found: re.Match[str]) -> str:
        inside = _HELD.sub(lambda held: self._held[int(held[2])], found[1])
        citations = "".join(f"[{label}]" for label in _LABELS.findall(inside))
        inside = re.sub(r"[\\`<>@]", "", _LABELS.sub("", inside))
        inside = re.sub(r"\|([^|]*)\|", r"abs(\1)", _URL.sub("", inside))
        marker = f"[@={' '.join(inside.translate(str.maketrans('[]|', '() ')).split())}]"
        return (self._hold(_WORKING, marker) if WORKING.fullmatch(marker) else "") + citations

    def _address(self, url: re.Match[str]) -> str:
        return self._hold(_CODE, f"`{url[0]}`") if self._in_evidence(url[0]) else _LOST

    def _in_evidence(self, url: str) -> bool:
        self.removed += url not in self._evidence
        return url in self._evidence

    def _unlinked(self, link: re.Match[str]) -> str:
        self.removed += 1
        return f"[{link[1]}]" if re.fullmatch(r"p\d+", link[1]) else link[1]

    def _citation(self, found: re.Match[str], is_quoted: bool) -> str:
        inside = (found[1] or "").lower()
        labels = re.findall(r"\d+", inside) if "p" in inside else []
        # These are a source's own reference, a year, and an interval such as [0, 1].
        if inside and not labels and (is_quoted or re.search(r"\d{4}|^0\b", inside)):
            return rf"\[{found[1]}\]"
        known = [self._issued[f"p{n}"] for n in labels if f"p{n}" in self._issued]
        self.removed += max(len(labels), 1) - len(known)
        return mark(id for passage in known for id in (passage.id, *passage.twins)) or _LOST


def _lowered(text: str, heading: Token) -> str:
    if heading.markup.startswith("#"):
        return _HEADING.sub("###", text, count=1) if len(heading.markup) < 3 else text
    words, _, underline = text.rpartition("\n")
    if "\n" in words or heading.level or words.rstrip().endswith((".", "。", "]")):
        # The writer meant a rule under a paragraph.
        return f"{words}\n\n{underline}" if heading.markup == "-" else words
    return f"### {words.strip()}"


def _without_needless_loss(cluster: re.Match[str]) -> str:
    is_sourced = _WORKING in cluster[0] and MARKER.search(cluster[0])
    return re.sub(f" ?{_LOST}", "", cluster[0]) if is_sourced else cluster[0]


def _merged(cluster: re.Match[str]) -> str:
    return cluster["space"] + (mark(MARKER.findall(cluster[0])) or UNSOURCED)

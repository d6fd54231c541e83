"""What a researcher can ask for next: the unread parts of documents, and the links in its text."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from heapq import nlargest
from html import escape
from urllib.parse import urldefrag, urljoin

from footnoted.evidence.terms import Bm25
from footnoted.llm.prompting import PassageLabels, within
from footnoted.llm.token_counts import estimate_tokens
from footnoted.models.evidence import Document, Passage
from footnoted.reasoning.contents import contents_of

_ENTRY_TOKENS = 22
_FEWEST_ENTRIES = 3  # for each document that is listed
_ASKED = re.compile(r"(s\d+)(?:\.(\d{1,6})(?:\s*[-–]\s*(?:s\d+\.)?(\d{1,6}))?)?")
_LINK = re.compile(r"(?<!!)\[([^\[\]\n]{2,120})\]\(([^()\s]{1,500})[^()\n]*\)")


class Offers:
    """Lists what can be asked for in one prompt, and reads the reply's ids back."""

    def __init__(self, documents: Sequence[Document], aim: str, labels: PassageLabels) -> None:
        self._documents = {document.source.url: document for document in documents}
        self._labels = labels
        self._scores = {url: Bm25([d]).scores(aim) for url, d in self._documents.items()}
        self._links: list[str] = []

    def contents(self, seen: Collection[str], by_others: Collection[str], tokens: int) -> str:
        """List each document's unread parts. If not all fit, those nearest the aim are listed."""
        read = {*seen, *(passage.id for passage in self._labels.shown)}
        shown_first = sorted(self._documents, key=lambda url: url not in self._labels.sources)
        blocks = []
        for done, url in enumerate(shown_first):
            # A document gets more of the room than any after it, and leaves them what it can't use.
            share = tokens if done + 1 == len(shown_first) else tokens // 4
            if tokens < _ENTRY_TOKENS * (_FEWEST_ENTRIES + 2) or not self._labels.admits(url):
                continue
            most = max(_FEWEST_ENTRIES, share // _ENTRY_TOKENS)
            if block := self._listed(self._documents[url], read, by_others, most):
                blocks.append(block)
                tokens -= estimate_tokens(block)
        return "\n".join(blocks)

    def _listed(
        self, document: Document, read: set[str], by_others: Collection[str], most: int
    ) -> str:
        contents, scores = contents_of(document), self._scores[document.source.url]
        unread = [
            (number, part, fresh)
            for number, part in enumerate(contents.parts, 1)
            if (fresh := [at for at in part.passages if contents.ids[at] not in read])
        ]
        if not unread:
            return ""
        tag = self._labels.opening_tag("contents", document.source)
        label = self._labels.sources[document.source.url]
        listed = nlargest(most, unread, key=lambda entry: max(scores[at] for at in entry[2]))
        lines = [
            f"{label}.{number} {escape(part.heading, quote=False)} "
            f"({sum(contents.sizes[at] for at in fresh)})"
            + "*"
            * all(contents.ids[at] in by_others for at in fresh)
            for number, part, fresh in sorted(listed, key=lambda entry: entry[0])
        ]
        total = sum(contents.sizes[at] for _, _, fresh in unread for at in fresh)
        more = f", with {len(unread) - len(listed)} more sections" * (len(unread) > len(listed))
        return "\n".join([tag, *lines, f"{label}: all that is unread{more} ({total})</contents>"])

    def links(self, passages: Iterable[Passage], tokens: int) -> list[str]:
        """List the links of web pages that lead to a page which is not at hand."""
        found: dict[str, str] = {}
        for passage in passages:
            for words, target in _LINK.findall(passage.text) * (passage.source.form == "page"):
                with suppress(ValueError):
                    url = urldefrag(urljoin(passage.source.url, target)).url
                    if url.startswith(("http://", "https://")) and url not in self._documents:
                        found.setdefault(url, f"{words} (in {self._labels.of(passage)})")
        self._links = list(found)
        lines = (f"l{n}: {escape(words, quote=False)}" for n, words in enumerate(found.values(), 1))
        return within(tokens, lines)

    def urls(self, labels: Iterable[str]) -> list[str]:
        """Return the addresses of the links that a reply names. It can't make one up."""
        by_label = {f"l{n}": url for n, url in enumerate(self._links, 1)}
        return list(dict.fromkeys(filter(None, (by_label.get(label.strip()) for label in labels))))

    def document(self, label: str) -> Document | None:
        label = label.strip().partition(".")[0]
        url = next((url for url, name in self._labels.sources.items() if name == label), "")
        return self._documents.get(url)

    def spans(self, labels: Iterable[str]) -> list[str]:
        """Turn ids such as "s2", "s1.4" and "s1.4-9" into spans of their documents."""
        spans = []
        for asked in filter(None, (_ASKED.fullmatch(label.strip()) for label in labels)):
            if document := self.document(asked[1]):
                contents = contents_of(document)
                first, last = int(asked[2] or 1), int(asked[3] or asked[2] or len(contents.parts))
                if parts := contents.parts[max(first, 1) - 1 : last]:
                    start = contents.spans[parts[0].passages[0]][0]
                    end = contents.spans[parts[-1].passages[-1]][1]
                    spans.append(f"{document.snapshot}-{start}-{end}")
        return list(dict.fromkeys(spans))

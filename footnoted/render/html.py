"""The reading view: a fragment for the web page, and one file that needs nothing else.

The fragment has no script, handler or inline style. `report.css` and `report.js` in `VIEW` style it
and open its evidence, which is held in `<template>` elements.
"""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it.token import Token
from markupsafe import Markup, escape

from footnoted.models.report import Report
from footnoted.models.verdicts import ClaimDetail
from footnoted.render.excerpts import Excerpt, Excerpts
from footnoted.render.labels import RIGHT_TO_LEFT, Labels, safe_url
from footnoted.render.parsed import Parsed, TextSpan, claims_of, one_line, parse, printable
from footnoted.text.inline import split_at_struck, without_targets
from footnoted.text.sentences import sentences

VIEW = Path(__file__).with_name("view")
# The sentence that a citation belongs to is looked for in this many characters before it.
_CITING_CHARACTERS = 1000


@dataclass(frozen=True)
class Card:
    """The evidence that opens when a reader clicks a claim or a citation."""

    sentence: str
    excerpts: list[Excerpt]
    claim: ClaimDetail | None = None


def fragment(report: Report) -> Markup:
    """Return the report as one `<article class="report">`."""
    return _article(report, parse(report))


def document(report: Report) -> str:
    """Return a whole page. Its security policy allows only its own style and script, by hash."""
    parsed = parse(report)
    style, script = ((VIEW / f"report.{kind}").read_text("utf-8") for kind in ("css", "js"))
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    page = _templates().get_template("document.html.j2")
    return page.render(
        title=parsed.title,
        language=report.metadata.language or "en",
        policy=Markup(policy),
        style=Markup(style),
        script=Markup(script),
        article=_article(report, parsed),
    )


def shown_verdict(claim: ClaimDetail) -> str:
    """Return the verdict, or "disputed" for a supported claim that a source contradicts."""
    disputed = claim.verdict == "supported" and claim.conflicting_citations
    return "disputed" if disputed else claim.verdict


def _article(report: Report, parsed: Parsed) -> Markup:
    label = Labels(report.metadata.language)
    body = _Body(report, label)
    blocks = body.blocks(parsed.blocks)
    article = _templates().get_template("report.html.j2")
    return Markup(
        article.render(
            report=report,
            title=parsed.title,
            question=one_line(report.query),
            direction="rtl" if label.language in RIGHT_TO_LEFT else "ltr",
            label=label,
            blocks=blocks,
            cards=body.cards,
            passages=body.excerpts.passages,
        )
    )


class _Body:
    """Writes the blocks, and collects a card for each thing in them that can be clicked."""

    def __init__(self, report: Report, label: Labels) -> None:
        self._claims, self._label = claims_of(report), label
        self.excerpts = Excerpts(report.metadata.citations)
        self.cards: dict[str, Card] = {}
        self._cited: dict[int, set[int]] = {}  # the numbers of the sources that each claim cites
        self._read = ""  # the text so far of this paragraph or row

    def blocks(self, tokens: Sequence[Token]) -> list[Markup | None]:
        """Return the blocks as pieces of HTML, with `None` where the conflicts go."""
        pieces = [None if token.type == "conflicts" else self._block(token) for token in tokens]
        for number, cited in self._cited.items():
            claim = self._claims[number]
            shown = self.excerpts.quoted(claim)
            for source in sorted(cited - {excerpt.number for excerpt in shown}):
                shown += self.excerpts.closest(source, claim.claim)[:1]
            self.cards[f"claim-{number}"] = Card(claim.claim, shown, claim)
        return pieces

    def _block(self, token: Token) -> Markup:
        if token.type in ("paragraph_open", "heading_open", "tr_open"):
            self._read = ""
        if "spans" in token.meta:
            text = self._inline(token.meta["spans"])
            return text if token.type == "inline" else Markup('<pre tabindex="0">%s</pre>') % text
        if token.hidden:
            return Markup()
        if token.type == "table_open":  # a table may scroll, so it must be able to take the focus
            wrapper = Markup('<div class="table" tabindex="0" role="group" aria-label="%s"><table>')
            return wrapper % self._label("table")
        if token.nesting < 0:
            return Markup(f"</{token.tag}>" + "</div>" * (token.tag == "table") + "\n")
        # The parser sets only a list's first number and a column's alignment.
        start, style = token.attrGet("start"), str(token.attrGet("style") or "")
        attributes = f' start="{start}"' if start is not None else ""
        attributes += f' class="{style.removeprefix("text-align:")}"' if style else ""
        attributes += ' class="colophon"' * token.meta.get("colophon", False)
        return Markup(f"<{token.tag}{attributes}>")

    def _inline(self, spans: Sequence[TextSpan]) -> Markup:
        self._read += " · " * bool(self._read)  # between the cells of a row
        return Markup().join(
            self._spans(list(group)) if number is None else self._claim(number, list(group))
            for number, group in groupby(spans, lambda span: span.claim)
        )

    def _claim(self, number: int, spans: list[TextSpan]) -> Markup:
        """Render a claim. Its button ends at the first citation, as a button may not hold links."""
        verdict, button = shown_verdict(self._claims[number]), Markup()
        if number not in self._cited:
            self._cited[number] = set()
            words = next((n for n, span in enumerate(spans) if span.kind == "cite"), 0) or len(
                spans
            )
            button = Markup('<span role="button" tabindex="0" title="%s">%s</span>') % (
                self._label(verdict),
                self._spans(spans[:words]),
            )
            spans = spans[words:]
        wrapper = Markup('<span class="claim %s" data-opens="claim-%d">%s%s</span>')
        return wrapper % (verdict, number, button, self._spans(spans))

    def _spans(self, spans: Sequence[TextSpan]) -> Markup:
        pieces = []
        for cites, group in groupby(spans, lambda span: span.kind == "cite"):
            text = Markup().join(map(self._cite if cites else self._span, group))
            # The word joiner keeps a citation on the line of the word before it.
            pieces.append(Markup('<sup class="cites">&NoBreak;%s</sup>') % text if cites else text)
        return Markup().join(pieces)

    def _span(self, span: TextSpan) -> Markup:
        if span.kind == "break":
            return Markup("<br>")
        if span.kind == "flag":
            return Markup('<span class="flag">%s</span>') % span.text
        self._read = (self._read + span.text)[-_CITING_CHARACTERS:]
        text = escape(span.text)
        for tag in reversed(span.marks):
            text = Markup(f"<{tag}>%s</{tag}>") % text
        return text

    def _cite(self, span: TextSpan) -> Markup:
        number = int(span.text)
        if span.claim is not None:
            self._cited[span.claim].add(number)
            inside = Markup('<a href="#source-%d" tabindex="-1" data-source="%d">[%d]</a>')
            return inside % (number, number, number)
        name, sentence = f"cite-{len(self.cards)}", "".join(sentences(self._read)[-1:])
        self.cards[name] = Card(sentence, self.excerpts.closest(number, sentence))
        link = Markup('<a href="#source-%d" data-opens="%s" title="%s">[%d]</a>')
        return link % (number, name, self._label("source_number", number=number), number)


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(VIEW),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.globals |= {"safe_url": safe_url, "shown_verdict": shown_verdict}
    environment.filters["struck"] = _struck
    return environment


def _struck(text: str) -> Markup:
    """Show a source's words, with a line through those that it has struck out."""
    parts = split_at_struck(printable(without_targets(text)))
    return Markup().join(Markup("<s>%s</s>") % p if at % 2 else p for at, p in enumerate(parts))


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

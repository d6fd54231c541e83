"""The reading view: a fragment for the web page, and one file that needs nothing else.

The fragment has no script, handler or inline style. `report.css` and `report.js` in `VIEW` style it
and open its evidence, which is held in `<template>` elements.
"""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it.token import Token
from markupsafe import Markup, escape

from footnoted.models.report import Report
from footnoted.models.verdicts import ClaimDetail
from footnoted.render.excerpts import Excerpt, Excerpts
from footnoted.render.kinds import Kinds, shown_verdict
from footnoted.render.labels import Labels, name_of, readable_url, safe_url, upper_first
from footnoted.render.parsed import (
    Parsed,
    TextSpan,
    claims_of,
    has_long_question,
    numbers_of,
    one_line,
    parse,
    printable,
    words_of,
)
from footnoted.text.inline import split_at_struck, without_targets
from footnoted.text.sentences import count_words, sentences

VIEW = Path(__file__).with_name("view")
# The sentence that a citation belongs to is looked for in this many characters before it.
_CITING_CHARACTERS = 1000
# A cell of this many words gets a least width, or a wide table would squeeze it to a word a line.
_WORDY = 6
_CLASSES = ("colophon", "empty", "wordy")


@dataclass(frozen=True)
class Card:
    """The evidence that opens when a reader clicks a claim or a citation."""

    sentence: str
    excerpts: list[Excerpt]
    claim: ClaimDetail | None = None
    is_judged: bool = False  # The citation stands in a row whose cells have verdicts from it.
    headline: str = ""  # With no claim, these say why a research table's cell is empty.
    reason: str = ""


def fragment(report: Report) -> Markup:
    """Return the report as one `<article class="report">`."""
    return _article(report, parse(report))


def document(report: Report) -> str:
    parsed = parse(report)
    return whole_page(report, parsed.title, _article(report, parsed))


def whole_page(
    report: Report, title: str, content: Markup, views: Sequence[str] = ("report",)
) -> str:
    """Return a page whose security policy allows only the views' own style and script, by hash."""
    style, script = (
        "".join((VIEW / f"{view}.{kind}").read_text("utf-8") for view in views)
        for kind in ("css", "js")
    )
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    page = templates().get_template("document.html.j2")
    return page.render(
        title=title,
        language=report.metadata.language or "en",
        policy=Markup(policy),
        style=Markup(style),
        script=Markup(script),
        article=content,
    )


def article(
    report: Report,
    parsed: Parsed,
    body: "Body",
    *,
    blocks: Sequence[Markup | Token],
    cards: Mapping[str, Card],
    kinds: Kinds,
    hint: str,
    classes: str = "report",
) -> Markup:
    """Put the written blocks between the report's head and its sources, with their cards."""
    present = dict.fromkeys(claim.kind for claim in claims_of(report))
    template = templates().get_template("report.html.j2")
    return Markup(
        template.render(
            report=report,
            classes=classes,
            title=parsed.title,
            heading=body.heading,
            question=one_line(report.query),
            folds_question=has_long_question(report),
            label=Labels(report.metadata.language),
            hint=hint,
            blocks=blocks,
            cards=cards,
            kinds=kinds,
            legend=[kind for kind in present if kind != "fact"],
            numbers=numbers_of(report),
            passages=body.excerpts.passages,
        )
    )


def _article(report: Report, parsed: Parsed) -> Markup:
    label = Labels(report.metadata.language)
    body = Body(report, label, parsed.title_spans)
    blocks = body.blocks(parsed.blocks)
    hint = label("hint_checked" if claims_of(report) else "hint_unchecked")
    return article(
        report, parsed, body, blocks=blocks, cards=body.cards(), kinds=body.kinds, hint=hint
    )


class Body:
    """Writes the blocks, and collects a card for each thing in them that can be clicked."""

    def __init__(self, report: Report, label: Labels, title: Sequence[TextSpan]) -> None:
        self._claims, self._label = claims_of(report), label
        self.excerpts = Excerpts(report.metadata.citations)
        self.kinds, self._numbers = Kinds(self._claims, label), numbers_of(report)
        self._cited: dict[int, set[int]] = {}  # the numbers of the sources that each claim cites
        # These are the citations outside any claim: the source, the sentence and the row's claims.
        self._loose: list[tuple[int, str, list[ClaimDetail]]] = []
        self._read = ""  # the text so far of this paragraph or row
        self._row: list[ClaimDetail] | None = None  # the claims so far of this row
        self.heading = self.inline(title)

    def blocks(self, tokens: Sequence[Token]) -> list[Markup | Token]:
        """Return the blocks as pieces of HTML. The template writes those that stay tokens."""
        for cell, inside in pairwise(tokens):
            if cell.type == "td_open":
                cell.meta["wordy"] = _is_wordy(words_of(inside.meta["spans"]))
        return [t if t.type in ("conflicts", "contents") else self._block(t) for t in tokens]

    def cards(self) -> dict[str, Card]:
        """Return the card of each thing that has been written, by its name."""
        cards = {}
        for place, (number, sentence, row) in enumerate(self._loose):
            quoted = (e for claim in row for e in self.excerpts.quoted(claim) if e.number == number)
            shown = list({(e.passage.id, e.span): e for e in quoted}.values())
            shown = [replace(excerpt, stance="passage") for excerpt in shown]
            closest = shown or self.excerpts.closest(number, sentence)
            cards[f"cite-{place}"] = Card(sentence, closest, is_judged=bool(shown))
        for number, cited in self._cited.items():
            claim = self._claims[number]
            shown = self.excerpts.quoted(claim)
            for source in sorted(cited - {excerpt.number for excerpt in shown}):
                shown += self.excerpts.closest(source, claim.claim)[:1]
            cards[f"claim-{number}"] = Card(claim.claim, shown, claim)
        return cards

    def _block(self, token: Token) -> Markup:
        if token.type in ("paragraph_open", "heading_open", "tr_open"):
            self._read, self._row = "", [] if token.type == "tr_open" else None
        if "spans" in token.meta:
            text = self.inline(token.meta["spans"])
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
        classes = [style.removeprefix("text-align:"), *filter(token.meta.get, _CLASSES)]
        attributes += f' class="{" ".join(classes).strip()}"' if any(classes) else ""
        if anchor := token.meta.get("anchor"):
            attributes += f' id="{anchor}" tabindex="-1"'
        return Markup(f"<{token.tag}{attributes}>")

    def inline(self, spans: Sequence[TextSpan]) -> Markup:
        self._read += " · " * bool(self._read)  # between the cells of a row
        return Markup().join(
            self._spans(list(group)) if number is None else self._claim(number, list(group))
            for number, group in groupby(spans, lambda span: span.claim)
        )

    def _claim(self, number: int, spans: list[TextSpan]) -> Markup:
        """Render a claim. Its button ends at the first citation, as a button may not hold links."""
        claim, button = self._claims[number], Markup()
        if number not in self._cited:
            self._cited[number] = set()
            if self._row is not None:
                self._row.append(claim)
            words = next((n for n, span in enumerate(spans) if span.kind == "cite"), 0) or len(
                spans
            )
            button = Markup('<span role="button" tabindex="0" title="%s">%s</span>') % (
                self.kinds.headline(claim),
                self._spans(spans[:words]),
            )
            spans = spans[words:]
        wrapper = Markup('<span class="claim %s" data-kind="%s" data-opens="claim-%d">%s%s</span>')
        return wrapper % (shown_verdict(claim), claim.kind, number, button, self._spans(spans))

    def _spans(self, spans: Sequence[TextSpan]) -> Markup:
        pieces = []
        for cites, group in groupby(spans, lambda span: span.kind == "cite"):
            text = Markup().join(map(self.cite if cites else self._span, group))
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

    def cite(self, span: TextSpan) -> Markup:
        number = int(span.text)
        shown = self._numbers[number - 1]
        if span.claim is not None:
            self._cited[span.claim].add(number)
            inside = Markup('<a href="#source-%d" tabindex="-1" data-source="%d">[%s]</a>')
            return inside % (number, number, shown)
        name, sentence = f"cite-{len(self._loose)}", "".join(sentences(self._read)[-1:])
        self._loose.append((number, sentence, [] if self._row is None else self._row))
        link = Markup('<a href="#source-%d" data-opens="%s" title="%s">[%s]</a>')
        return link % (number, name, self._label("source_number", number=shown), shown)


@cache
def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(VIEW),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.globals |= {
        "name_of": name_of,
        "safe_url": safe_url,
        "shown_verdict": shown_verdict,
    }
    environment.filters |= {
        "readable_url": readable_url,
        "struck": _struck,
        "upper_first": upper_first,
    }
    environment.tests["wordy"] = _is_wordy
    return environment


def _is_wordy(cell: str) -> bool:
    return count_words(cell) >= _WORDY


def _struck(text: str) -> Markup:
    """Show a source's words, with a line through those that it has struck out."""
    parts = split_at_struck(printable(without_targets(text)))
    return Markup().join(Markup("<s>%s</s>") % p if at % 2 else p for at, p in enumerate(parts))


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

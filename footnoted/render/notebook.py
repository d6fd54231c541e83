"""A report as a notebook shows it.

Jupyter, VS Code and GitHub all prefer HTML to Markdown, and only in HTML can a dollar sign be kept
from becoming mathematics in all of them. A notebook shares one page with its outputs, so this HTML
has no script, style sheet or id, and takes the notebook's own look.
"""

import re
from collections.abc import Sequence

from markdown_it.token import Token
from markupsafe import Markup, escape

from footnoted.models.report import Citation, Report
from footnoted.models.verdicts import SourceConflict
from footnoted.render.labels import Labels, name_of, readable_url, safe_url
from footnoted.render.parsed import TextSpan, claims_of, numbers_of, one_line, parse, printable
from footnoted.render.plain import for_reading

# MathJax skips an element of these classes, in its versions 2 and 3.
_FRAME = Markup('<div class="tex2jax_ignore mathjax_ignore" lang="%s" dir="%s">%s</div>')


def bundle(report: Report) -> dict[str, str]:
    """Return the report by media type. IPython in a terminal shows the plain text."""
    label = Labels(report.metadata.language)
    if report.result is None:
        lines = [one_line(report.query), *_state(report, label)]
        plain, html = "\n".join(lines), Markup().join(_element("p", line) for line in lines)
    else:
        plain, html = printable(for_reading(report)), _Writer(report, label).write()
    return {"text/plain": plain, "text/html": str(_FRAME % (label.language, label.direction, html))}


def _state(report: Report, label: Labels) -> list[str]:
    said = label(f"run_{report.status.name.lower()}", id=one_line(report.task_id))
    detail = report.error if report.status.ended else report.metadata.step
    return [said, one_line(detail)] if detail else [said]


def _text(text: str) -> Markup:
    """Escape text. Some viewers drop classes, but none reads a formula across elements."""
    return Markup(re.sub(r"[$\\]", r"<span>\g<0></span>", str(escape(printable(text)))))


def _element(tag: str, content: str) -> Markup:
    inside = content if isinstance(content, Markup) else _text(content)
    return Markup(f"<{tag}>%s</{tag}>") % inside


class _Writer:
    def __init__(self, report: Report, label: Labels) -> None:
        self._report, self._label, self._sources = report, label, report.metadata.citations
        self._claims, self._numbers = claims_of(report), numbers_of(report)

    def write(self) -> Markup:
        parsed, byline = parse(self._report), " · ".join(self._label.byline(self._report))
        parts = [
            _element("h1", self._inline(parsed.title_spans)),
            _element("p", _element("small", byline)),
            *map(self._block, parsed.blocks),
        ]
        cited = sum(source.used_inline for source in self._sources)
        for at, source in enumerate(self._sources):
            parts += [_element("h2", self._label("sources"))] * (at == 0)
            parts += [_element("h3", self._label("additional"))] * (at == cited)
            parts.append(self._source(self._numbers[at], source))
        return Markup().join(parts)

    def _block(self, token: Token) -> Markup:
        if "spans" in token.meta:
            text = self._inline(token.meta["spans"])
            return text if token.type == "inline" else _element("pre", text)
        if token.type == "conflicts":
            return _element("ul", Markup().join(map(self._conflict, token.meta["conflicts"])))
        if token.hidden or token.type == "contents":
            return Markup()
        if token.nesting < 0:
            return Markup(f"</{token.tag}>\n")
        if token.tag in ("th", "td"):  # Jupyter would align a table's words to the right.
            aligned = token.attrGet("style") or "text-align:start"
            return Markup(f'<{token.tag} style="{aligned}">')
        start = token.attrGet("start")
        return Markup(f"<{token.tag}>" if start is None else f'<{token.tag} start="{start}">')

    def _inline(self, spans: Sequence[TextSpan]) -> Markup:
        return Markup().join(map(self._span, spans))

    def _span(self, span: TextSpan) -> Markup:
        if span.kind == "break":
            return Markup("<br>")
        if span.kind == "flag":
            return _element("strong", f" (⚠ {span.text})")
        if span.kind == "cite":
            number = int(span.text)
            quotes = () if span.claim is None else self._claims[span.claim].quotes
            return self._cite(number, next((q.text for q in quotes if q.citation == number), ""))
        text = _text(span.text)
        for tag in reversed(span.marks):
            text = _element(tag, text)
        return text

    def _cite(self, number: int, quote: str = "") -> Markup:
        tip = one_line(quote) or name_of(self._sources[number - 1])
        return Markup('<sup title="%s">[%s]</sup>') % (tip, self._numbers[number - 1])

    def _conflict(self, conflict: SourceConflict) -> Markup:
        sides = (
            _text(f"“{one_line(conflict.source1_text)}”") + self._cite(conflict.source1),
            _text(f"“{one_line(conflict.source2_text)}”") + self._cite(conflict.source2),
        )
        between = self._label("replaces", new="%s", old="%s") if conflict.superseded else "%s ⟷ %s"
        return _element("li", escape(between) % sides)

    def _source(self, number: str, source: Citation) -> Markup:
        name, facts = _text(name_of(source)), self._label.about(source)
        # A notebook's page may not open a local file, so only a web address is a link.
        if (url := safe_url(source.url)) and not url.lower().startswith("file:"):
            link = Markup('<a href="%s" target="_blank" rel="noopener noreferrer">%s</a>')
            name = link % (url, name)
        else:
            facts.append(readable_url(source.url))
        flag = _element("strong", f"{self._label('is_retracted')} ") if source.retracted else ""
        details = _element("small", " · ".join(facts))
        return Markup("<p>[%s] %s%s<br>%s</p>\n") % (number, flag, name, details)

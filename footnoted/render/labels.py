"""The words around a report in HTML, DOCX and an audit, and what they say of each source."""

import re
from collections.abc import Sequence
from urllib.parse import quote, unquote

from footnoted.models.evidence import HIGH_CREDIBILITY, LOW_CREDIBILITY
from footnoted.models.report import Citation, CitedPassage, Report
from footnoted.render.messages import translated
from footnoted.render.parsed import one_line
from footnoted.render.phrases import phrase, read_book
from footnoted.text.inline import readable

RIGHT_TO_LEFT = ("ar", "fa", "he", "ur")
_WEB = re.compile(r"https?://", re.IGNORECASE)
_FRAGMENT_WORDS = 8
_PLAIN_RUN = re.compile(r"(?<![^\W_])[^\W\d_][^|\n~^*⁰¹²³⁴-₎，。]{6,80}\w(?!\w)")


def _book() -> dict[str, dict[str, str]]:
    return read_book("footnoted.render", "labels.yaml")


class Labels:
    """The labels in one language, or in English if that language has none."""

    def __init__(self, language: str | None) -> None:
        self.language = language or "en"
        self.direction = "rtl" if self.language in RIGHT_TO_LEFT else "ltr"

    def __call__(self, name: str, /, **values: object) -> str:
        if label := _book().get(self.language, _book()["en"]).get(name):
            return label.format(**values)
        return phrase(name, self.language, **values)

    def byline(self, report: Report) -> list[str]:
        facts = [report.updated_at.date().isoformat()]
        if count := len(report.metadata.citations):
            facts.append(self("one_source" if count == 1 else "source_count", count=count))
        if (checked := report.metadata.verification) and checked.total_claims:
            counts = {"supported": checked.supported_claims, "total": checked.total_claims}
            facts.append(self("claim_count", **counts))
        # "extractive" names no model. The report itself says that none wrote it.
        if report.model_used and report.model_used != "extractive":
            facts.append(one_line(report.model_used))
        return facts

    def about(self, source: Citation) -> list[str]:
        """Return who published the source and when, and how far it can be trusted."""
        score = source.credibility_score
        rating = (
            "low" if score < LOW_CREDIBILITY else "high" if score >= HIGH_CREDIBILITY else "medium"
        )
        status = translated("source", source.status or "", self.language)
        facts = [
            ", ".join(source.authors[:3]) + (f" {self('et_al')}" if source.authors[3:] else ""),
            source.venue or "",
            source.identifier or "",
            self._origin(source),
            source.published.isoformat() if source.published else self("undated"),
            self("version", version=source.version) if source.version else "",
            self("status", status=status) if status else "",
            self(f"credibility_{rating}", score=score),
            self("excerpt_only") if source.tool_source == "search" else "",
        ]
        return [one_line(fact) for fact in facts if fact]

    def place(self, passage: CitedPassage) -> list[str]:
        """Return where in its source a passage stands."""
        facts = [
            self.section(passage.section),
            self("page", page=passage.page) if passage.page else "",
            self("ocr") if passage.ocr else "",
        ]
        return [one_line(fact) for fact in facts if fact]

    def section(self, headings: Sequence[str]) -> str:
        return " › ".join(translated("source", heading, self.language) for heading in headings)

    def _origin(self, source: Citation) -> str:
        if source.url.startswith("file:"):
            return self("local_file")
        return self("uploaded_file") if source.url.startswith("upload:") else source.source


def name_of(source: Citation) -> str:
    """Return a source's title or, if it has none, its address."""
    return one_line(source.title) or readable_url(source.url)


def upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def readable_url(url: str) -> str:
    """Return an address to print.

    A web address has the letters of other scripts decoded, as a browser shows it. Any other is a
    name rather than something to visit, so it is decoded in full. An upload's id means nothing to
    a reader, and is left out.
    """

    def decoded(escapes: re.Match[str]) -> str:
        text = unquote(escapes[0])
        return text if text.isprintable() and "\ufffd" not in text else escapes[0]

    if _WEB.match(url):
        return one_line(re.sub(r"(?:%[89a-fA-F][\da-fA-F]|%2[89])+", decoded, url))
    name = re.sub(r"^upload:[^/]*/", "", url)
    return one_line(re.sub(r"(?:%[89a-fA-F][\da-fA-F])+|%[2-7][\da-fA-F]", decoded, name))


def safe_url(url: str, passage: CitedPassage | None = None, words: str = "") -> str | None:
    """Return the URL ready for a link, or None unless it is a web address or a local file.

    With a passage, the link leads to its page, or to its section and the quoted `words`.
    """
    if not re.match(r"https?://|file:///(?![/\\])", url, re.IGNORECASE):
        return None
    address = quote(url, safe="%/:?#[]@!$&'()*+,;=~", errors="replace")
    fragment = _fragment(address, passage, words) if passage else ""
    return f"{address.partition('#')[0]}#{fragment}" if fragment else address


def _fragment(address: str, passage: CitedPassage, words: str) -> str:
    if passage.page:
        return f"page={passage.page}"
    anchor = quote(passage.anchor or "", safe="", errors="replace")
    in_browser = not address.startswith("file:") or address.lower().endswith((".html", ".htm"))
    # A browser scrolls to a text fragment, and falls back on the anchor if the words have changed.
    # The words must be whole, and stand in one cell or paragraph.
    run = _PLAIN_RUN.search(readable(words).replace("`", ""))
    if not in_browser or not run:
        return anchor
    opening = " ".join(run[0].split()[:_FRAGMENT_WORDS])
    return f"{anchor}:~:text={quote(opening, safe='', errors='replace').replace('-', '%2D')}"

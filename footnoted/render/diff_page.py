"""The evidence behind a diff, for the web page, which draws the changes from `metadata.diff`."""

from dataclasses import replace

from markupsafe import Markup

from footnoted.models.diff import Diff
from footnoted.models.report import Report
from footnoted.models.verdicts import ClaimDetail, SourcedQuote
from footnoted.render.html import Body, Card, article
from footnoted.render.labels import Labels
from footnoted.render.parsed import parse


def fragment(report: Report, diff: Diff) -> Markup:
    """Return an article with no text. Its card `quote-N` shows item N of `diff.quotes`."""
    parsed = parse(report)
    body = Body(report, Labels(report.metadata.language), parsed.title_spans)
    cards = {f"quote-{place}": _card(body, quote) for place, quote in enumerate(diff.quotes)}
    return article(report, parsed, body, blocks=[], cards=cards, kinds=body.kinds, hint="")


def _card(body: Body, quote: SourcedQuote) -> Card:
    """A diff gives no verdicts, so the claim here only carries the quote to its excerpt."""
    bare = ClaimDetail(
        claim="", verdict="supported", confidence=0, judge="rules", quotes=[quote], start=0, end=0
    )
    excerpts = [replace(excerpt, stance="passage") for excerpt in body.excerpts.quoted(bare)]
    return Card("", excerpts, is_judged=True)

"""A table's reading view. It is a report's, with a table that sorts and a card for each cell."""

from dataclasses import replace
from typing import NamedTuple

from markupsafe import Markup

from footnoted.models.report import Report
from footnoted.models.table import Table
from footnoted.models.verdicts import ClaimDetail
from footnoted.render.html import Body, Card, article, templates, whole_page
from footnoted.render.kinds import Kinds
from footnoted.render.parsed import Parsed, TextSpan, body_of, one_line, parse
from footnoted.render.table.cells import Entry, TableLabels, entries_of, plain
from footnoted.render.table.text import around_table, empty_sign
from footnoted.text.inline import without_targets

_TIP_CHARACTERS = 300


class _Shown(NamedTuple):
    """A cell as the template writes it."""

    entry: Entry
    name: str  # of its card
    claim: ClaimDetail | None
    text: str
    tip: str  # This is the evidence that a reader with no script still gets.
    order: dict[str, str]  # the attribute that it is sorted by, which an empty cell lacks


def fragment(report: Report, table: Table) -> Markup:
    """Return the table as one `<article class="report research-table">`."""
    label = TableLabels(report.metadata.language)
    head, notes = (_parse(report, text) for text in around_table(body_of(report)))
    rows = [
        (row, [_shown(entry, at, label) for at, entry in enumerate(entries_of(row, table), 1)])
        for row in table.rows
    ]
    cells = [cell for _, own in rows for cell in own]
    body = _Notes(report, label, head.title_spans)
    grid = templates().get_template("table.html.j2").render(table=table, rows=rows, label=label)
    blocks = [*body.blocks(head.blocks), *[Markup(grid)] * bool(rows), *body.blocks(notes.blocks)]
    return article(
        report,
        head,
        body,
        blocks=blocks,
        cards={cell.name: _card(cell, body, label) for cell in cells},
        kinds=Kinds([cell.claim for cell in cells if cell.claim], label),
        hint=label("hint_table"),
        classes="report research-table",
    )


def document(report: Report, table: Table) -> str:
    return whole_page(report, one_line(report.query), fragment(report, table), ("report", "table"))


class _Notes(Body):
    def cite(self, span: TextSpan) -> Markup:
        """A note quotes its source already, so its number opens that source's passages."""
        link = Markup('<a href="#source-{0}" data-opens="source-{0}">[{0}]</a>')
        return link.format(span.text)


def _parse(report: Report, markdown: str) -> Parsed:
    parsed = parse(report.model_copy(update={"result": markdown}))
    return replace(parsed, blocks=[block for block in parsed.blocks if block.type != "contents"])


def _shown(entry: Entry, column: int, label: TableLabels) -> _Shown:
    name, value = f"cell-{entry.row.number}-{column}", entry.cell.value
    quotes = [f"“{without_targets(quote.text)}”" for quote in entry.quotes[:1]]
    said = filter(None, [label.verdict(entry), entry.working, *quotes, label.reason(entry)])
    tip = one_line(" · ".join(said))
    tip = tip if len(tip) <= _TIP_CHARACTERS else f"{tip[:_TIP_CHARACTERS]}…"
    if value is None:
        return _Shown(entry, name, None, empty_sign(entry), tip, {})
    if isinstance(value, int | float):
        order = {"data-number": plain(int(value) if isinstance(value, bool) else value)}
    else:
        order = {"data-text": one_line(plain(value))}
    return _Shown(entry, name, _claim(entry, label), one_line(entry.text), tip, order)


def _claim(entry: Entry, label: TableLabels) -> ClaimDetail:
    """Put a cell in the form of a report's claim, whose card shows all that a cell has."""
    cell = entry.cell
    return ClaimDetail(
        claim=label("named", name=entry.name, text=entry.text),
        verdict=cell.verdict or "unconfirmed",
        confidence=cell.confidence or 0,
        judge=cell.judge or "rules",
        reasoning=cell.reason,
        supporting_citations=entry.citations,
        conflicting_citations=[quote.citation for quote in cell.conflicting],
        quotes=[*cell.quotes, *cell.conflicting],
        start=0,
        end=0,
        kind=cell.kind,
        working=cell.working,
    )


def _card(cell: _Shown, body: Body, label: TableLabels) -> Card:
    entry = cell.entry
    if cell.claim:
        return Card(cell.claim.claim, body.excerpts.quoted(cell.claim), cell.claim)
    return Card(entry.name, [], headline=label.verdict(entry), reason=label.reason(entry))

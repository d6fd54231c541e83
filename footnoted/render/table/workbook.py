"""A table as an Excel workbook: the typed values, what each rests on, and what affects them all."""

import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

from xlsxwriter import Workbook

from footnoted.models.report import Report
from footnoted.models.table import BOUND_SIGNS, Table
from footnoted.render.labels import name_of, readable_url, safe_url
from footnoted.render.parsed import parse, printable, words_of
from footnoted.render.table.cells import (
    Entry,
    TableLabels,
    detail_names,
    entries,
    entries_of,
    headings,
    plain,
)
from footnoted.render.table.text import around_table
from footnoted.text.inline import without_targets

# These are Excel's limits. It counts characters in UTF-16, and miscounts days before March 1900.
_LONGEST_TEXT, _LONGEST_LINK, _MOST_DIGITS, _FIRST_DAY = 32_767, 2_000, 15, date(1900, 3, 1)
# A workbook may hold only about 200 number formats.
_MOST_WITH_UNITS = 150
_UNIT = re.compile(r"[\w %‰$€£¥/.°-]{1,24}")
_NARROWEST, _WIDEST = 10, 50
_STYLES: dict[str, dict[str, object]] = {
    "head": {"bold": True, "bg_color": "#F2EFE6", "bottom": 1},
    "link": {"font_color": "#1F5C6B", "underline": 1},
    "unconfirmed": {"font_color": "#7D5200", "bg_color": "#FAF0D2", "italic": True},
    "contradicted": {"font_color": "#A3291F", "bg_color": "#FBE7E2", "font_strikeout": True},
    "disputed": {"font_color": "#7D5200", "underline": 1},
}
_MARKED = ("unconfirmed", "contradicted", "disputed")
_EVIDENCE = (
    *("column", "value", "unit", "verdict", "quote", "page"),
    *("source", "address", "working", "reason", "against"),
)


def workbook(report: Report, table: Table) -> bytes:
    file, label = io.BytesIO(), TableLabels(report.metadata.language)
    with Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"created": report.updated_at})
        formats = _Formats(book)
        is_whole = report.metadata.outcome in ("complete", "no_evidence")
        name = label("sheet_table" if is_whole else "sheet_incomplete")
        _values(_Sheet(book, name, formats, label), table, label)
        _evidence(_Sheet(book, label("sheet_evidence"), formats, label), report, table, label)
        _about(_Sheet(book, label("sheet_about"), formats, label), report, table, label)
    return file.getvalue()


class _Formats:
    def __init__(self, book: Workbook) -> None:
        self._book = book
        self._made: dict[tuple[str, str], Any] = {}
        self._with_units: set[str] = set()

    def of(self, style: str, number_format: str = "") -> Any:
        if (style, number_format) not in self._made:
            # The prefix keeps text from becoming a formula when somebody edits its cell.
            kind = {"num_format": number_format} if number_format else {"quote_prefix": True}
            look = {"valign": "top", "text_wrap": True} | _STYLES.get(style, {})
            self._made[style, number_format] = self._book.add_format(look | kind)
        return self._made[style, number_format]

    def for_number(self, number: float, unit: str, sign: str) -> str:
        """Return a format that shows the unit and a bound's sign. A likely year gets no comma."""
        digits = "#,##0" if number == int(number) else "#,##0.0#########"
        digits = digits if abs(number) >= 10_000 else "General"
        digits = f'"{sign}"{digits}' if sign else digits
        with_unit = f'{digits}" {unit}"'
        if _UNIT.fullmatch(unit) and len(self._with_units) < _MOST_WITH_UNITS:
            self._with_units.add(with_unit)
        return with_unit if with_unit in self._with_units else digits


class _Sheet:
    """Writes each cell by its type. The library's own `write` would make a formula of "=1+1"."""

    def __init__(self, book: Workbook, name: str, formats: _Formats, label: TableLabels) -> None:
        self._sheet, self._formats = book.add_worksheet(name), formats
        self._widths: dict[int, int] = {}
        if label.direction == "rtl":
            self._sheet.right_to_left()

    def text(self, row: int, column: int, text: str, style: str = "") -> None:
        text = printable(text)
        if len(units := text.encode("utf-16-le")) > 2 * (_LONGEST_TEXT - 1):
            text = units[: 2 * (_LONGEST_TEXT - 1)].decode("utf-16-le", "ignore") + "…"
        if text:
            self._sheet.write_string(row, column, text, self._formats.of(style))
            self._widen(column, text + "   " * (style == "head"))  # for the filter's button

    def texts(self, row: int, first: int, texts: Iterable[str], style: str = "") -> None:
        for column, text in enumerate(texts, first):
            self.text(row, column, text, style)

    def link(self, row: int, column: int, text: str, url: str | None) -> None:
        is_link = url and url.startswith(("http://", "https://")) and len(url) <= _LONGEST_LINK
        if is_link:
            self._sheet.write_url(row, column, url)
        self.text(row, column, text, "link" if is_link else "")

    def number(
        self, row: int, column: int, number: float, unit: str = "", sign: str = "", style: str = ""
    ) -> None:
        shown = self._formats.of(style, self._formats.for_number(number, unit, sign))
        self._sheet.write_number(row, column, number, shown)
        self._widen(column, f"{sign}{number:,} {unit}")

    def value(self, row: int, column: int, entry: Entry) -> None:
        value, style = entry.cell.value, _style(entry)
        if isinstance(value, bool):
            self._sheet.write_boolean(row, column, value, self._formats.of(style, "General"))
        elif isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**_MOST_DIGITS):
            sign = BOUND_SIGNS.get(entry.cell.bound or "", "")
            self.number(row, column, value, entry.cell.unit, sign, style)
        elif day := _day(entry):
            self._sheet.write_datetime(row, column, day, self._formats.of(style, "yyyy-mm-dd"))
            self._widen(column, str(day))
        else:
            self.text(row, column, plain(value), style)

    def finish(self, rows: int, *, frozen_columns: int) -> None:
        """Size the columns, and freeze and filter the header, which has `rows` rows under it."""
        for column, width in self._widths.items():
            self._sheet.set_column(column, column, min(max(width + 2, _NARROWEST), _WIDEST))
        self._sheet.freeze_panes(1, frozen_columns)
        self._sheet.autofilter(0, 0, rows, max(self._widths, default=0))

    def finish_as_prose(self) -> None:
        self._sheet.set_column(0, 0, 2 * _WIDEST)

    def _widen(self, column: int, text: str) -> None:
        if self._widths.get(column, 0) < _WIDEST:
            width = sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text[:_WIDEST])
            self._widths[column] = max(width, self._widths.get(column, 0))


def _style(entry: Entry) -> str:
    return "disputed" if entry.is_disputed else entry.verdict * entry.is_doubtful


def _day(entry: Entry) -> date | None:
    """Return a date that Excel can hold. A year or a month alone stays text."""
    if entry.column.type == "date":
        with suppress(ValueError):
            day = date.fromisoformat(plain(entry.cell.value))
            return day if day >= _FIRST_DAY else None
    return None


def _values(sheet: _Sheet, table: Table, label: TableLabels) -> None:
    names, details = [column.name for column in table.columns], detail_names(table)
    sheet.texts(0, 0, headings(label.row_heading(table), names, details), "head")
    for at, row in enumerate(table.rows, 1):
        sheet.text(at, 0, row.name)
        for column, entry in enumerate(entries_of(row, table), 1):
            sheet.value(at, column, entry)
        sheet.texts(at, len(names) + 1, (row.details.get(name, "") for name in details))
    sheet.finish(len(table.rows), frozen_columns=1)


def _evidence(sheet: _Sheet, report: Report, table: Table, label: TableLabels) -> None:
    def lines(texts: Iterable[object]) -> str:
        return "\n".join(dict.fromkeys(map(str, texts)))

    sources, place = report.metadata.citations, {name: n for n, name in enumerate(_EVIDENCE, 1)}
    sheet.texts(0, 0, [label.row_heading(table), *(label(f"head_{n}") for n in _EVIDENCE)], "head")
    for at, entry in enumerate(entries(table), 1):
        quotes, against = entry.quotes, entry.cell.conflicting
        cited = {quote.citation: sources[quote.citation - 1] for quote in (*quotes, *against)}
        sheet.texts(at, 0, [entry.row.name, entry.column.name])
        sheet.value(at, place["value"], entry)
        texts = {
            "unit": entry.cell.unit,
            "verdict": label.verdict(entry),
            "quote": lines(without_targets(quote.text) for quote in quotes),
            "source": lines(f"[{number}] {name_of(source)}" for number, source in cited.items()),
            "working": entry.working,
            "reason": label.reason(entry),
            "against": lines(f"{without_targets(q.text)} [{q.citation}]" for q in against),
        }
        for name, text in texts.items():
            sheet.text(at, place[name], text)
        _pages(sheet, at, place["page"], list(dict.fromkeys(q.page for q in quotes if q.page)))
        urls = [source.url for source in cited.values()]
        link = safe_url(urls[0]) if urls else None
        sheet.link(at, place["address"], lines(map(readable_url, urls)), link)
    sheet.finish(len(table.rows) * len(table.columns), frozen_columns=2)


def _pages(sheet: _Sheet, row: int, column: int, pages: Sequence[int]) -> None:
    if len(pages) == 1:
        sheet.number(row, column, pages[0])
    else:
        sheet.text(row, column, ", ".join(map(str, pages)))


def _about(sheet: _Sheet, report: Report, table: Table, label: TableLabels) -> None:
    head = parse(report.model_copy(update={"result": around_table(report.result or "")[0]}))
    styles = {_style(entry) for entry in entries(table)}
    lines = [
        (head.title, "head"),
        (" · ".join(label.byline(report)), ""),
        *((words_of(block.meta["spans"]), "") for block in head.blocks if "spans" in block.meta),
        *((label(f"key_{style}"), style) for style in _MARKED if style in styles),
        *(
            (label("named", name=column.name, text=column.description), "")
            for column in table.columns
            if column.description
        ),
        (label("made_with", id=report.task_id), ""),
    ]
    for at, (text, style) in enumerate(lines):
        sheet.text(at, 0, text, style)
    sheet.finish_as_prose()

"""A table as CSV, which a spreadsheet opens and a program reads by the columns' names.

The names and verdicts that it adds are in English, since scripts rely on them.
"""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence

from footnoted.models.columns import Column
from footnoted.models.report import Citation
from footnoted.models.table import Table
from footnoted.render.labels import readable_url
from footnoted.render.parsed import printable
from footnoted.render.table.cells import (
    Entry,
    TableLabels,
    detail_names,
    entries_of,
    headings,
    plain,
)
from footnoted.text.inline import without_targets

_SIGNS = "=+-@"
_NEGATIVE = re.compile(r"-[0-9]+(?:\.[0-9]+)?")
# Where the decimal mark is a comma, Excel splits at semicolons and ignores this file's quoting.
# A cell then starts after any semicolon or line break, so neither may lead to a formula.
_BREAKS = re.compile(r"[\t\n\r\u2028\u2029]+")
_AFTER_SEMICOLON = re.compile(r'(?<=;)(?="*[=+\-@＝＋－＠])')


def as_text(text: str) -> str:
    """Return text on one line, with an apostrophe wherever a spreadsheet could see a formula."""
    line = _AFTER_SEMICOLON.sub("'", printable(_BREAKS.sub(" ", text)))
    # A spreadsheet may skip spaces and invisible characters, and accept a full-width sign.
    first = next((c for c in line if unicodedata.category(c) not in ("Zs", "Cf")), " ")
    is_formula = unicodedata.normalize("NFKC", first)[0] in _SIGNS
    return f"'{line}" if is_formula and not _NEGATIVE.fullmatch(line) else line


def delimited(table: Table, sources: Sequence[Citation], language: str | None) -> bytes:
    label, details = TableLabels(language), detail_names(table)
    added = [f"{column.name}: {part}" for column in table.columns for part in _parts(column)]
    # The first name follows the byte order mark. If it were quoted, a reader that keeps the mark
    # would miss the opening quote, and every column would be under the wrong name.
    first = " ".join(re.sub('[",]', " ", table.row_heading).split()) or "Name"
    names = [as_text(column.name) for column in table.columns]
    file = io.StringIO()
    writer = csv.writer(file)
    writer.writerow(headings(as_text(first), names, map(as_text, [*details, *added])))
    for row in table.rows:
        own = entries_of(row, table)
        fields = [row.name, *(plain(entry.cell.value) for entry in own)]
        fields += [row.details.get(name, "") for name in details]
        for entry in own:
            fields += map(_evidence(entry, sources, label).__getitem__, _parts(entry.column))
        writer.writerow(map(as_text, fields))
    # Without the mark, Excel reads the file in the system's own encoding.
    return file.getvalue().encode("utf-8-sig")


def _parts(column: Column) -> list[str]:
    of_a_number = ["unit", "bound"] if column.type in ("number", "integer") else []
    return [*of_a_number, "verdict", "quote", "source", "page", "note"]


def _evidence(entry: Entry, sources: Sequence[Citation], label: TableLabels) -> dict[str, str]:
    def address(number: int) -> str:
        url = sources[number - 1].url
        return readable_url(url) if url.startswith("upload:") else url

    against = [
        f"{label('contradicts')}: “{without_targets(quote.text)}” {address(quote.citation)}"
        for quote in entry.cell.conflicting
    ]
    quotes = entry.quotes
    return {
        "unit": entry.cell.unit,
        "bound": entry.cell.bound or "",
        "verdict": entry.verdict,
        "quote": " […] ".join(without_targets(quote.text) for quote in quotes),
        "source": " ".join(dict.fromkeys(address(quote.citation) for quote in quotes)),
        "page": " ".join(dict.fromkeys(str(quote.page) for quote in quotes if quote.page)),
        "note": " | ".join(filter(None, [entry.working, label.reason(entry), *against])),
    }

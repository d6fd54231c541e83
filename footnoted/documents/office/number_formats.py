"""Show numbers as a spreadsheet does. anydoc formats them, in a workbook made for the purpose."""

import io
import re
from collections.abc import Collection
from xml.sax.saxutils import quoteattr
from zipfile import ZipFile

import anydoc

_MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*+|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
_PLAIN = re.compile(r"(?=.{1,15}$)-?[0-9]+(?:\.[0-9]*[1-9])?")
_LITERAL = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.')
_BATCH, _FIRST_CUSTOM_ID = 50_000, 164
_LONGEST_CODE, _LONGEST_NUMBER = 255, 40
# anydoc lacks the built-in formats that depend on the locale. Their currency is not stored.
_LOCAL_IDS = {
    **dict.fromkeys((5, 6, 41, 42), 37),
    **dict.fromkeys((7, 8, 43, 44), 39),
    **dict.fromkeys((*range(27, 32), 36, *range(50, 59)), 14),
    **dict.fromkeys(range(32, 36), 21),
}

Format = str | int  # a format's code, or the id of a built-in one


def displayed(
    numbers: Collection[tuple[Format, str]], is_1904: bool
) -> dict[tuple[Format, str], str]:
    """Map each pair of a format and a stored number to its text. Dates are in ISO 8601's order."""
    shown = {pair: pair[1] for pair in numbers}
    valid = [
        (code, number)
        for code, number in numbers
        if len(number) <= _LONGEST_NUMBER and _NUMBER.fullmatch(number)
        # Most numbers have no format, and are already stored as they are shown.
        if code not in (0, "General") or not _PLAIN.fullmatch(number)
    ]
    for start in range(0, len(valid), _BATCH):
        batch = valid[start : start + _BATCH]
        table = anydoc.to_document(_workbook(batch, is_1904), "xlsx").blocks[0].table
        for pair, row in zip(batch, table.grid if table else [], strict=True):
            cell = row[1].cell if len(row) > 1 else None
            inlines = cell.blocks[0].content if cell and cell.blocks else None
            shown[pair] = _corrected("".join(n.text or "" for n in inlines or []).strip(), *pair)
    return shown


def signed(text: str, number: str) -> str:
    """Add the minus sign to a negative number that its format shows only by a colour."""
    has_sign = re.search(r"[-−–(<▲△▼↓]|[CD][Rr]", text)
    return f"-{text}" if number[:1] == "-" and re.search("[1-9]", text) and not has_sign else text


def _corrected(text: str, code: Format, number: str) -> str:
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        # anydoc gives a whole date even where the sheet shows only the month or the year.
        letters = "my" if code == 17 else "d" if isinstance(code, int) else _LITERAL.sub("", code)
        if "d" not in letters.lower():
            return text[: 7 if "m" in letters.lower() else 4]
    return signed(text, number)


def _workbook(numbers: list[tuple[Format, str]], is_1904: bool) -> bytes:
    styles = {code: n for n, code in enumerate(dict.fromkeys(code for code, _ in numbers))}
    codes = "".join(
        f'<numFmt numFmtId="{_FIRST_CUSTOM_ID + n}" formatCode={quoteattr(code[:_LONGEST_CODE])}/>'
        for code, n in styles.items()
        if isinstance(code, str)
    )
    ids = (
        _FIRST_CUSTOM_ID + n if isinstance(code, str) else _LOCAL_IDS.get(code, code % 100)
        for code, n in styles.items()
    )
    formats = "".join(f'<xf numFmtId="{n}"/>' for n in ids)
    # The first cell keeps a row in the table even if its format shows nothing.
    rows = "".join(
        f'<row><c t="b"><v>1</v></c><c s="{styles[code]}"><v>{number}</v></c></row>'
        for code, number in numbers
    )
    parts = {
        "workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATIONS}">'
        f'<workbookPr date1904="{is_1904:d}"/><sheets><sheet r:id="a"/></sheets></workbook>',
        "_rels/workbook.xml.rels": "<Relationships "
        'xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
        f'<Relationship Id="a" Type="{_RELATIONS}/worksheet" Target="a.xml"/></Relationships>',
        "styles.xml": f"<styleSheet {_MAIN}><numFmts>{codes}</numFmts>"
        f"<cellXfs>{formats}</cellXfs></styleSheet>",
        "a.xml": f"<worksheet {_MAIN}><sheetData>{rows}</sheetData></worksheet>",
    }
    with ZipFile(saved := io.BytesIO(), "w") as archive:
        for name, xml in parts.items():
            archive.writestr(f"xl/{name}", xml)
    return saved.getvalue()

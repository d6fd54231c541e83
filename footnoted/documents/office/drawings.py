"""DrawingML, in which Word, Excel and PowerPoint store charts, pictures and the text of shapes."""

import re
from collections.abc import Iterator

from footnoted.documents import markup, symbols
from footnoted.documents.content import check_text_size
from footnoted.documents.grid import check_cells
from footnoted.documents.office import marks
from footnoted.documents.office.extras import Extras
from footnoted.documents.office.number_formats import displayed
from footnoted.documents.office.package import (
    RELATION,
    Element,
    Package,
    all_text,
    attribute,
    integer,
    is_true,
)

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_C = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"
_UNITS_PER_CENTIMETRE = 360_000
_CENTIMETRES = {"pt": 2.54 / 72, "in": 2.54, "cm": 1.0, "mm": 0.1, "px": 2.54 / 96}


def run_text(run: Element) -> str:
    """Return a run's text, marked with its style."""
    look = run.find(f"{A}rPr")
    text = symbols.shown(run.findtext(f"{A}t", ""), attribute(run.find(f"*/{A}latin"), "typeface"))
    text = symbols.shown_if_private(text, attribute(run.find(f"*/{A}sym"), "typeface"))
    shift = integer(attribute(look, "baseline").partition(".")[0].rstrip("%"))
    style = marks.RAISED if shift > 0 else marks.LOWERED if shift < 0 else 0
    is_struck = attribute(look, "strike") in ("sngStrike", "dblStrike")
    return marks.styled(text, style | (marks.STRUCK if is_struck else 0))


def shape_text(shape: Element | None) -> str:
    parts = () if shape is None else shape.iter(f"{A}p", f"{A}br", f"{A}r", f"{A}fld")
    words = (run_text(part) if part.tag in (f"{A}r", f"{A}fld") else " " for part in parts)
    return marks.resolved("".join(words))


def centimetres(length: str) -> float:
    found = re.match(r"\s*([0-9]{1,9}(?:\.[0-9]+)?)(pt|in|cm|mm|px)", length)
    return float(found[1]) * _CENTIMETRES[found[2]] if found else 0


def note_pictures(root: Element, extras: Extras, place: str = "") -> None:
    for picture in root.iter("{*}pic"):
        frame = next(picture.iterancestors("{*}inline", "{*}anchor", "{*}oneCellAnchor"), picture)
        if is_true(attribute(frame.find(".//{*}decorative"), "val")):
            continue
        sizes = (size for size in frame.iter("{*}ext", "{*}extent") if size.get("cx"))
        if (size := next(sizes, None)) is None:  # It fills a placeholder, or a range of cells.
            extras.skip("picture", place)
        else:
            width, height = (integer(size.get(n)) / _UNITS_PER_CENTIMETRE for n in ("cx", "cy"))
            extras.picture(width, height, place)
    for image in root.iterfind(".//{*}shape/{*}imagedata"):
        style = dict(re.findall(r"\b(width|height):([^;]*)", attribute(image.getparent(), "style")))
        extras.picture(
            centimetres(style.get("width", "")), centimetres(style.get("height", "")), place
        )


def read_chart(
    package: Package, targets: dict[str, str], frame: Element, extras: Extras, place: str = ""
) -> str:
    """Return the data of the chart in a frame, if it has one, as a table under its title.

    anydoc's own table moves a series' values up wherever one of them is missing.
    """
    reference = frame.find(".//{*}graphicData/{*}chart")
    if reference is None:
        return ""
    chart = package.xml(package.once(targets.get(reference.get(f"{RELATION}id", ""), "")))
    rows = _chart_rows(chart)
    if not rows:
        extras.skip("chart", place)
    title = _title(chart.find(f"{_C}chart"))
    axes = "; ".join(filter(None, map(_title, chart.iter(f"{_C}valAx"))))
    return chart_table(f"{title} ({axes})" if title and axes else title or axes, rows)


def chart_table(title: str, rows: list[list[str]]) -> str:
    caption = f"Chart: {title}" if title else "Chart" if rows else ""
    return markup.joined([markup.paragraph(caption), markup.table(rows)])


def _title(owner: Element | None) -> str:
    title = None if owner is None else owner.find(f"{_C}title")
    return "" if title is None else shape_text(title) or title.findtext(f".//{_C}v", "")


def _chart_rows(chart: Element) -> list[list[str]]:
    is_1904 = is_true(attribute(chart.find(f"{_C}date1904"), "val"))
    names: list[str] = []
    points: dict[tuple[int, str], dict[int, str]] = {}
    for series in chart.iter(f"{_C}ser"):
        labels, values = (
            _points(next(series.iterchildren(_C + usual, _C + scatter), None), is_1904)
            for usual, scatter in (("cat", "xVal"), ("val", "yVal"))
        )
        for index in values.keys() | labels.keys():
            row = points.setdefault(
                (index, labels.get(index, "" if labels else str(index + 1))), {}
            )
            row[len(names)] = values.get(index, "")
        name = " ".join(map(all_text, series.iterfind(f"{_C}tx//{_C}v")))
        names.append(name or f"Series {len(names) + 1}")
    check_cells(len(points) * len(names))
    corner = _title(next(chart.iter(f"{_C}catAx", f"{_C}dateAx"), None))
    rows = [
        [label, *(points[index, label].get(column, "") for column in range(len(names)))]
        for index, label in sorted(points)
    ]
    return [[corner, *names], *rows] if rows else []


def _points(data: Element | None, is_1904: bool) -> dict[int, str]:
    """Return the stored values or labels of a series, by their positions."""
    if data is None:
        return {}
    inner, *outer = data.findall(f".//{_C}lvl") or [data]
    found = dict(_stored(inner))
    code = data.findtext(f".//{_C}formatCode") or "General"
    if code != "General":
        shown = displayed({(code, number) for number in found.values()}, is_1904)
        found = {index: shown[code, number] for index, number in found.items()}
    # An outer label, such as a year over its quarters, is stored at the first point that it spans.
    for level in outer[:3]:
        starts, label, size = dict(_stored(level)), "", 0
        for index in sorted(found):
            label = starts.get(index, label)
            found[index] = f"{label} {found[index]}"
            check_text_size(size := size + len(found[index]))
    return found


def _stored(data: Element) -> Iterator[tuple[int, str]]:
    for point in data.iter(f"{_C}pt"):
        text = point.findtext(f"{_C}v", "")
        # The digits past the fifteenth come from binary storage, and are never shown.
        is_long = re.fullmatch(r"-?[0-9]+\.[0-9]{14,30}(?:E-?[0-9]+)?", text)
        yield integer(point.get("idx")), f"{float(text):.15g}" if is_long else text

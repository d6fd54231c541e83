"""The rules and the pictures that are drawn on a page."""

from collections.abc import Callable, Iterable, Iterator
from ctypes import addressof, c_float, c_int

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

from footnoted.documents.pdf import native
from footnoted.documents.pdf.page import Box, Rule, Rules
from footnoted.documents.pdf.symbols import LARGEST, Shape

_THICKEST_RULE, _SHORTEST_RULE = 2.5, 2.0
_PALEST_FILL = 230  # out of 255; a box that is greyed out is paler
# A path with more segments than this is a chart or a drawing, and so is a page with more rules.
_MOST_SEGMENTS, _MOST_RULES = 600, 10_000


class Drawings:
    def __init__(self, page: pypdfium2.PdfPage, quarters: int) -> None:
        self.pictures: list[Box] = []
        self.curves = 0  # Text that was converted to outlines shows only in this count.
        self.shapes: list[Shape] = []
        self._thin: list[Box] = []
        self._quarters = quarters
        self._floats, self._ints = (c_float * 6)(), (c_int * 4)()
        self._to_floats = range(addressof(self._floats), addressof(self._floats) + 16, 4)
        self._to_ints = range(addressof(self._ints), addressof(self._ints) + 16, 4)
        handle, count = native.address(page.raw), raw.FPDFPage_CountObjects(page)
        self._visit((native.page_object(handle, n) for n in range(count)), None)
        across, down = [], []
        for left, top, right, bottom in (box.turned(quarters) for box in self._thin):
            if right - left >= max(_SHORTEST_RULE, bottom - top):
                across.append(Rule((top + bottom) / 2, left, right))
            elif bottom - top >= _SHORTEST_RULE:
                down.append(Rule((left + right) / 2, top, bottom))
        self.horizontal, self.vertical = Rules(across), Rules(down)

    def _visit(self, objects: Iterable[int], outer: pypdfium2.PdfMatrix | None) -> None:
        # pdfium itself limits how deeply forms can be nested.
        for handle in objects:
            kind = native.object_type(handle)
            if kind == raw.FPDF_PAGEOBJ_PATH and len(self._thin) < _MOST_RULES:
                self._add_path(handle, outer)
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                self.pictures.append(self._bounds(handle, outer).turned(self._quarters))
            elif kind == raw.FPDF_PAGEOBJ_FORM:
                count = native.count_form_objects(handle)
                inner = (native.form_object(handle, n) for n in range(count))
                self._visit(inner, self._matrix(handle, outer))

    def _add_path(self, handle: int, outer: pypdfium2.PdfMatrix | None) -> None:
        box, segments = self._bounds(handle, outer), native.count_segments(handle)
        native.draw_mode(handle, *self._to_ints[:2])
        filled, stroked = self._ints[:2]
        self.curves += segments if filled and segments > 10 else 0
        hollow = not (filled and self._shows(native.fill_colour, handle))
        if hollow and not stroked:
            return
        # A white stroke is no rule, but may be the tick in a coloured box.
        inked = not hollow or self._shows(native.stroke_colour, handle)
        if _is_thin(box, _THICKEST_RULE):
            self._thin += [box] * inked
        elif segments <= _MOST_SEGMENTS:
            small = max(box.right - box.left, box.bottom - box.top) <= LARGEST
            if small or stroked or segments > 5:
                edges = list(self._edges(handle, segments, self._matrix(handle, outer)))
                straight = [edge for edge in edges if _is_thin(edge, 1)]
                if small:
                    turned = box.turned(self._quarters)
                    pale = hollow or not self._shows(native.fill_colour, handle, _PALEST_FILL)
                    self.shapes.append(Shape(turned, pale, len(straight) < len(edges)))
                elif inked:
                    self._thin += straight

    def _shows(self, colour: Callable[..., int], handle: int, palest: int = 250) -> bool:
        known = colour(handle, *self._to_ints)
        return not known or 255 - (255 - min(self._ints[:3])) * self._ints[3] / 255 <= palest

    def _edges(self, path: int, count: int, matrix: pypdfium2.PdfMatrix) -> Iterator[Box]:
        x = y = 0.0
        for index in range(count):
            segment = native.segment(path, index)
            native.segment_point(segment, *self._to_floats[:2])
            (x0, y0), (x, y) = (x, y), matrix.on_point(*self._floats[:2])
            if native.segment_type(segment) == raw.FPDF_SEGMENT_LINETO:
                yield Box(min(x0, x), min(y0, y), max(x0, x), max(y0, y))

    def _bounds(self, handle: int, outer: pypdfium2.PdfMatrix | None) -> Box:
        native.object_bounds(handle, *self._to_floats)
        return Box(*(outer.on_rect(*self._floats[:4]) if outer else self._floats[:4]))

    def _matrix(self, handle: int, outer: pypdfium2.PdfMatrix | None) -> pypdfium2.PdfMatrix:
        native.object_matrix(handle, self._floats)
        matrix = pypdfium2.PdfMatrix(*self._floats)
        return matrix.multiply(outer) if outer else matrix


def _is_thin(box: Box, thickness: float) -> bool:
    return min(box.right - box.left, box.bottom - box.top) <= thickness

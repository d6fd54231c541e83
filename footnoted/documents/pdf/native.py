"""The pdfium functions that are called for every character or object of a page.

pypdfium2's own bindings release the GIL at each call. That costs more than these calls do, and
beside a busy thread each release can mean a wait of milliseconds. Handles are plain addresses.
"""

import threading
from collections.abc import Callable
from ctypes import PYFUNCTYPE, c_double, c_int, c_uint, c_ulong, c_void_p, cast
from typing import Any

from pypdfium2 import raw  # type: ignore[import-untyped]

LOCK = threading.Lock()  # pdfium is not thread-safe, even across documents


def address(pointer: Any) -> int:
    return cast(pointer, c_void_p).value or 0


def _bind(function: Any, *types: Any) -> Callable[..., Any]:
    return PYFUNCTYPE(*types)(address(function))


_P = c_void_p
unicode_at = _bind(raw.FPDFText_GetUnicode, c_uint, _P, c_int)
is_generated = _bind(raw.FPDFText_IsGenerated, c_int, _P, c_int)
box_at = _bind(raw.FPDFText_GetLooseCharBox, c_int, _P, c_int, _P)
ink_at = _bind(raw.FPDFText_GetCharBox, c_int, _P, c_int, _P, _P, _P, _P)
origin_at = _bind(raw.FPDFText_GetCharOrigin, c_int, _P, c_int, _P, _P)
matrix_at = _bind(raw.FPDFText_GetMatrix, c_int, _P, c_int, _P)
font_size_at = _bind(raw.FPDFText_GetFontSize, c_double, _P, c_int)
font_name_at = _bind(raw.FPDFText_GetFontInfo, c_ulong, _P, c_int, _P, c_ulong, _P)
object_at = _bind(raw.FPDFText_GetTextObject, _P, _P, c_int)
font_of = _bind(raw.FPDFTextObj_GetFont, _P, _P)
render_mode = _bind(raw.FPDFTextObj_GetTextRenderMode, c_int, _P)
page_object = _bind(raw.FPDFPage_GetObject, _P, _P, c_int)
form_object = _bind(raw.FPDFFormObj_GetObject, _P, _P, c_ulong)
count_form_objects = _bind(raw.FPDFFormObj_CountObjects, c_int, _P)
object_type = _bind(raw.FPDFPageObj_GetType, c_int, _P)
object_bounds = _bind(raw.FPDFPageObj_GetBounds, c_int, _P, _P, _P, _P, _P)
object_matrix = _bind(raw.FPDFPageObj_GetMatrix, c_int, _P, _P)
fill_colour = _bind(raw.FPDFPageObj_GetFillColor, c_int, _P, _P, _P, _P, _P)
stroke_colour = _bind(raw.FPDFPageObj_GetStrokeColor, c_int, _P, _P, _P, _P, _P)
draw_mode = _bind(raw.FPDFPath_GetDrawMode, c_int, _P, _P, _P)
count_segments = _bind(raw.FPDFPath_CountSegments, c_int, _P)
segment = _bind(raw.FPDFPath_GetPathSegment, _P, _P, c_int)
segment_type = _bind(raw.FPDFPathSegment_GetType, c_int, _P)
segment_point = _bind(raw.FPDFPathSegment_GetPoint, c_int, _P, _P, _P)

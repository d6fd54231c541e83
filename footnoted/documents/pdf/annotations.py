"""What lies on top of a page: form fields, comments, links and strike-out marks."""

from bisect import bisect
from collections.abc import Callable
from ctypes import create_string_buffer
from operator import attrgetter
from typing import Any

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

from footnoted.documents import markup
from footnoted.documents.content import one_line
from footnoted.documents.pdf.page import RIGHT_TO_LEFT, Box, Rule, Style, Word
from footnoted.documents.pdf.script import logical_order

_HIDDEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_TICKS = {raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON}
_CHOICES = {raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX}
_LABELS = {
    raw.FPDF_ANNOT_FREETEXT: "Note",
    raw.FPDF_ANNOT_STAMP: "Stamp",
    raw.FPDF_ANNOT_CARET: "Inserted",
}
_MOST_ANNOTATIONS, _MOST_NEAR = 2000, 300
_BASELINE = attrgetter("baseline")


class Annotations:
    def __init__(self, page: pypdfium2.PdfPage, quarters: int) -> None:
        self.areas: list[tuple[Box, str]] = []  # links with their addresses, and strikes with none
        self.strokes: list[Rule] = []  # level lines that were drawn by hand
        self.comments: list[tuple[float, str]] = []
        self.attachments: list[str] = []
        self.fields: list[tuple[Box, str, str]] = []
        self._document, self._quarters = page.pdf, quarters
        for index in range(min(raw.FPDFPage_GetAnnotCount(page), _MOST_ANNOTATIONS)):
            annotation = raw.FPDFPage_GetAnnot(page, index)
            try:
                if annotation and not raw.FPDFAnnot_GetFlags(annotation) & _HIDDEN:
                    self._add(annotation)
            finally:
                raw.FPDFPage_CloseAnnot(annotation)

    def covers(self, shape: Box) -> bool:
        """Tell whether a field lies on a shape. It is the field that says what is ticked."""
        return any(
            box.left - 3 < shape.right
            and shape.left < box.right + 3
            and box.top - 3 < shape.bottom
            and shape.top < box.bottom + 3
            for box, _, _ in self.fields
        )

    def with_fields(self, printed: list[Word]) -> list[Word]:
        """Add each field's value on the line of its label, or name it if no label is printed."""
        words = []
        covered: set[int] = set()
        by_height = sorted(printed, key=_BASELINE) if self.fields else []
        for box, name, value in self.fields:
            level = min((box.top + box.bottom) / 2, box.top + 10) + 3
            first, last = (
                bisect(by_height, y, key=_BASELINE) for y in (box.top - 25, box.bottom + 15)
            )
            near = by_height[first:last][:_MOST_NEAR]
            beside = [word for word in near if box.top + 2 < word.baseline < box.bottom + 3]
            # A box that is printed under a field stays empty when the field is ticked.
            under = [w for w in beside if w.left < box.right and w.right > box.left]
            covered.update(id(word) for word in under if word.text in "☐□○◯")
            text = value if near or not name else f"{name}: {value}"
            if RIGHT_TO_LEFT.search(text):
                text = "".join(text[n] for n in logical_order(text, right_to_left=True))
            word = Word(text, box.left, box.right, level, Style(10), 0, True, is_field=True)
            if label := min(beside or near, key=lambda w: _distance(w, word), default=None):
                word.order, word.style = label.order, Style(label.style.size)
                word.baseline = label.baseline if beside else level
            word.right = min(box.right, box.left + 0.5 * word.style.size * max(2, len(text)))
            words.append(word)
        return [word for word in printed if id(word) not in covered] + words

    def _add(self, annotation: Any) -> None:
        kind, boxes = raw.FPDFAnnot_GetSubtype(annotation), self._boxes(annotation)
        if kind == raw.FPDF_ANNOT_WIDGET:
            form = self._document.formenv
            if value := self._value(annotation):
                name = _text(raw.FPDFAnnot_GetFormFieldAlternateName, form, annotation)
                name = name or _text(raw.FPDFAnnot_GetFormFieldName, form, annotation)
                self.fields.append((boxes[0], name, value))
        elif kind == raw.FPDF_ANNOT_LINK:
            if link := self._address(annotation):
                self.areas += [(box, link) for box in boxes]
        elif kind == raw.FPDF_ANNOT_FILEATTACHMENT:
            attachment = raw.FPDFAnnot_GetFileAttachment(annotation)
            self.attachments.append(_text(raw.FPDFAttachment_GetName, attachment))
        elif kind != raw.FPDF_ANNOT_POPUP:
            if kind == raw.FPDF_ANNOT_STRIKEOUT:
                self.areas += [(box, "") for box in boxes]
            elif kind in (raw.FPDF_ANNOT_LINE, raw.FPDF_ANNOT_INK):
                left, top, right, bottom = boxes[0]
                if bottom - top < min(14, (right - left) / 2):
                    self.strokes.append(Rule((top + bottom) / 2, left, right))
            said = _entry(annotation, b"Contents")
            if kind == raw.FPDF_ANNOT_STAMP and not said:
                name = _entry(annotation, b"Name").removeprefix("SB")
                said = name if name.isalpha() else ""
            if said:
                label = _LABELS.get(kind, "Comment")
                self.comments.append((boxes[0].bottom, markup.note(label, said)))

    def _value(self, widget: Any) -> str:
        form = self._document.formenv
        kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
        if kind < 0:  # the field is missing from the file's form, but viewers still show it
            kinds = {"Tx": raw.FPDF_FORMFIELD_TEXTFIELD, "Ch": raw.FPDF_FORMFIELD_COMBOBOX}
            ticked = raw.FPDF_FORMFIELD_CHECKBOX if _entry(widget, b"AS") else kind
            kind = kinds.get(_entry(widget, b"FT"), ticked)
        if kind in _TICKS:
            state = _entry(widget, b"AS") or _entry(widget, b"V")
            return "☐" if state in ("", "Off") else "☒"
        if kind in _CHOICES:
            options = range(raw.FPDFAnnot_GetOptionCount(form, widget))
            chosen = [n for n in options if raw.FPDFAnnot_IsOptionSelected(form, widget, n)]
            if chosen:
                return "; ".join(
                    _text(raw.FPDFAnnot_GetOptionLabel, form, widget, n) for n in chosen
                )
        elif kind != raw.FPDF_FORMFIELD_TEXTFIELD:
            return ""
        flags = raw.FPDFAnnot_GetFormFieldFlags(form, widget)
        if flags > 0 and flags & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
            return ""
        return _text(raw.FPDFAnnot_GetFormFieldValue, form, widget) or _entry(widget, b"V")

    def _address(self, annotation: Any) -> str:
        action = raw.FPDFLink_GetAction(raw.FPDFAnnot_GetLink(annotation))
        buffer = create_string_buffer(2000)
        raw.FPDFAction_GetURIPath(self._document, action, buffer, len(buffer))
        address = buffer.value.decode(errors="replace")
        return address if address.lower().startswith(("http://", "https://", "mailto:")) else ""

    def _boxes(self, annotation: Any) -> list[Box]:
        """Return the areas that an annotation covers: one for each line of text, if it says."""
        corners, quad, rect = [], raw.FS_QUADPOINTSF(), raw.FS_RECTF()
        for index in range(min(raw.FPDFAnnot_CountAttachmentPoints(annotation), 200)):
            raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
            corners.append(([quad.x1, quad.x2, quad.x3], [quad.y1, quad.y2, quad.y3]))
        raw.FPDFAnnot_GetRect(annotation, rect)
        return [
            Box(min(xs), min(ys), max(xs), max(ys)).turned(self._quarters)
            for xs, ys in corners or [([rect.left, rect.right], [rect.bottom, rect.top])]
        ]


def _distance(label: Word, value: Word) -> float:
    across = max(label.left - value.right, value.left - label.right, 0)
    return across + 20 * abs(label.baseline - value.baseline)


def _entry(annotation: Any, key: bytes) -> str:
    return _text(raw.FPDFAnnot_GetStringValue, annotation, key)


def _text(function: Callable[..., int], *arguments: Any) -> str:
    """Call one of pdfium's functions that give their length first, and then fill in UTF-16."""
    size = function(*arguments, None, 0)
    buffer = (raw.FPDF_WCHAR * (size // 2 + 1))()
    function(*arguments, buffer, size)
    return one_line(bytes(buffer).decode("utf-16-le", "replace"))

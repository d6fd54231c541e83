"""Recognise the text of a scanned page, if the `ocr` extra is installed."""

import math
import re
import threading
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from statistics import fmean, median
from typing import Any

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

from footnoted.documents.pdf.page import Style, Word

MAX_PAGES = 50  # for each file; a page takes a few seconds
_LONG_SIDE = 2000  # in pixels; the recogniser would scale a larger picture down
_LEAST_CONFIDENCE, _UPRIGHT_CONFIDENCE = 0.6, 0.85
_FIGURES = re.compile(r"[\d$(][\d$(),.%]*(?: +(?:[\d$(),.%]+|S))+")
_GROUPED = re.compile(r"\(?\d{1,3}(?: \d{3})+(?:[,.]\d\d?)?\)?")  # one figure, such as 4 120
_ONE_AT_A_TIME = threading.Lock()  # a page takes most of a gigabyte of memory


def is_installed() -> bool:
    return bool(find_spec("rapidocr") and find_spec("onnxruntime"))


def render(page: pypdfium2.PdfPage, *, with_text: bool) -> tuple[Any, float]:
    """Return the page's pixels, and how many of them make a point."""
    for text in [] if with_text else page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
        raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_INVISIBLE)
    scale = _LONG_SIDE / max(page.get_size())
    bitmap = page.render(scale=scale, may_draw_forms=with_text)
    try:
        return bitmap.to_numpy().copy(), scale
    finally:
        bitmap.close()


def recognise(pixels: Any, scale: float) -> list[Word]:
    """Return each line or cell as one word. A page that was scanned sideways is turned first."""
    best: tuple[float, list[Any]] = (0, [])
    sideways = pixels.swapaxes(0, 1)
    for turned in (pixels, sideways[::-1], sideways[:, ::-1], pixels[::-1, ::-1]):
        with _ONE_AT_A_TIME:
            result = _engine()(turned.copy())
        if not getattr(result, "txts", None):
            break
        found = list(zip(result.boxes.tolist(), result.txts, result.scores, strict=True))
        scores = [score * (_width(box) > 0.7 * _height(box)) for box, _, score in found]
        confidence = fmean(scores, [_width(box) * _height(box) + 1 for box, _, _ in found])
        best = max(best, (confidence, found), key=lambda attempt: attempt[0])
        if confidence >= _UPRIGHT_CONFIDENCE:
            break
    sure = [(box, text.strip()) for box, text, score in best[1] if score >= _LEAST_CONFIDENCE]
    return _words([(box, text) for box, text in sure if text], scale)


def _words(found: list[tuple[Any, str]], scale: float) -> list[Word]:
    if not found:
        return []
    usual = median(_height(box) for box, _ in found)
    long = [box for box, _ in found if _width(box) > 5 * _height(box)]
    slope = median([(b[1][1] - b[0][1]) / max(1, b[1][0] - b[0][0]) for b in long] or [0])
    words = []
    for order, (box, text) in enumerate(found):
        x, y = (fmean(values) for values in zip(*box, strict=True))
        # The boxes are too rough to tell sizes apart, unless they differ greatly.
        height = _height(box) if _height(box) > 1.4 * usual else usual
        half, middle = max(1, _width(box) - 0.3 * height) / 2, x + slope * y
        left, right, baseline = middle - half, middle + half, y - slope * x + 0.25 * height
        style = Style(round(0.8 * height / scale, 1))
        words.append(Word(text, left / scale, right / scale, baseline / scale, style, order, True))
    words.sort(key=lambda word: word.baseline)
    for last, word in pairwise(words):
        if word.baseline - last.baseline < 0.35 * usual / scale:
            word.baseline = last.baseline
    return [part for word in words for part in _figures(word)]


def _figures(word: Word) -> list[Word]:
    """Part the figures of neighbouring cells, which the recogniser may take for one line."""
    if not _FIGURES.fullmatch(word.text) or _GROUPED.fullmatch(word.text):
        return [word]
    width = (word.right - word.left) / len(word.text)
    return [
        replace(
            word,
            text=part[0].replace("S", "$"),
            left=word.left + width * (part.start() + 0.3),
            right=word.left + width * (part.end() - 0.3),
        )
        for part in re.finditer(r"\S+", word.text)
    ]


def _width(box: Any) -> float:
    return math.dist(box[0], box[1])


def _height(box: Any) -> float:
    return math.dist(box[0], box[3])


@cache
def _engine() -> Any:
    import rapidocr

    # The package downloads any model that it is not given the path of, so it is given its own.
    models = sorted((Path(rapidocr.__file__).parent / "models").glob("*.onnx"))
    paths = {
        f"{task}.model_path": str(next(m for m in models if f"_{task.lower()}" in m.name))
        for task in ("Det", "Cls", "Rec")
    }
    settings = {"Global.log_level": "critical", "Global.use_cls": False, "Global.text_score": 0}
    return rapidocr.RapidOCR(params=paths | settings)

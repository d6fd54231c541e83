"""Make anydoc notice deleted, hidden and raised text in a Word 97-2003 file.

It reads only bold, italic and single strike-through there, so a notice period changed from 3 to 6
months would be "36 months". The other settings are rewritten in place as those that it does read.
The layouts are those of ChpxFkp and Sprm in Microsoft's specification, [MS-DOC].
"""

import re
import struct
from collections.abc import Iterator, Sequence
from itertools import pairwise

from anydoc import Inline

_STRUCK, _ITALIC, _UPRIGHT = b"\x37\x08\x01", b"\x36\x08\x01", b"\x36\x08\x00"
# These switch on a tracked deletion, hidden text and double strike-through.
_GONE = re.compile(rb"(?:\x00\x08|\x3c\x08|\x53\x2a)[\x01\x81]")
_RAISED = b"\x48\x2a\x01"
_WANTED = re.compile(b"%b|%b|\x36\x08" % (_GONE.pattern, re.escape(_RAISED)))
_EXPONENT = re.compile(r"[-−+]?[\d,]{1,8} ?")
_PAGE, _ALIGNMENT, _MOST_RUNS = 512, 64, 101
_OPERAND_BYTES = (1, 1, 2, 4, 2, 2, 0, 3)  # by a setting's top three bits; 0 is "variable"


def prepare_binary_word(data: bytes) -> bytes:
    """Return the file with text that is gone struck out, and with raised text in italics."""
    patched = bytearray(data)
    places = {found.start() // _ALIGNMENT for found in _WANTED.finditer(data)}
    for start in {(place - n) * _ALIGNMENT for place in places for n in range(min(8, place))}:
        for offsets in _runs(data[start : start + _PAGE]):
            settings = {start + n: data[start + n : start + n + 3] for n in offsets}
            is_gone = any(map(_GONE.fullmatch, settings.values()))
            for at, setting in settings.items():
                if _GONE.fullmatch(setting) or (is_gone and setting[:2] == _STRUCK[:2]):
                    patched[at : at + 3] = _STRUCK
                elif setting == _RAISED or setting[:2] == _ITALIC[:2]:
                    patched[at : at + 3] = _ITALIC if _RAISED in settings.values() else _UPRIGHT
    return bytes(patched)


def raised_runs(inlines: Sequence[Inline]) -> Iterator[Inline]:
    """Yield the figures that `prepare_binary_word` put in italics. A style's italics remain too."""
    for before, run in pairwise(inlines):
        is_joined = before.style and not before.style.italic and (before.text or " ")[-1] != " "
        if is_joined and run.style and run.style.italic and _EXPONENT.fullmatch(run.text or ""):
            yield run


def _runs(page: bytes) -> list[list[int]]:
    """Return where each run's settings start, if these bytes are a page of character settings."""
    count = page[-1] if len(page) == _PAGE else 0
    if not 0 < count <= _MOST_RUNS:
        return []
    if any(a > b for a, b in pairwise(struct.unpack_from(f"<{count + 1}I", page))):
        return []
    runs = []
    for start in {2 * half for half in page[4 * count + 4 : 5 * count + 4] if half}:
        end = start + 1 + page[start]
        if start < 5 * count + 4 or end >= _PAGE:
            return []
        *offsets, last = _offsets(page, start + 1, end)
        if last != end:
            return []
        runs.append(offsets)
    return runs


def _offsets(page: bytes, at: int, end: int) -> Iterator[int]:
    while at + 3 <= end:
        yield at
        at += 2 + (_OPERAND_BYTES[page[at + 1] >> 5] or 1 + page[at + 2])
    yield at

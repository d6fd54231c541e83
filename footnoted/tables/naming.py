"""Where a text names a table's subject."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from footnoted.models.columns import Row
from footnoted.text.inline import readable
from footnoted.text.sentences import CJK
from footnoted.text.tokens import UNSPACED

_LETTER = rf"[^\W_{UNSPACED}]"
_PIECE = re.compile(rf"[{UNSPACED}]|\d+|[^\W\d_{UNSPACED}]+(?:\+\+|#)?")
_ARTICLE = re.compile(r"^the\s+", re.I)
# People leave out a legal form, and documents mostly give it only once.
LEGAL_FORM = re.compile(
    r"(?:,? (?:inc|incorporated|corp|corporation|co|company|ltd|limited|llc|plc|gmbh|ag|sa|nv|ab)"
    r"\b\.?)+$|(?:股份)?(?:有限|有限责任)?公司$",
    re.I,
)
_MARKUP = re.compile(
    rf"\*\*|`|(?<!\w)\*(?=\w)|(?<=\S)\*(?!\w)|(?<=\S)\[\d{{1,3}}\]|(?m:^ *> ?)"
    rf"|(?<=[{CJK}，。、；：])\s*\n\s*(?=[{CJK}])"
)


def shown(markdown: str) -> str:
    """Return the words that a reader sees, on one line."""
    return " ".join(_MARKUP.sub("", readable(markdown)).replace("<br>", " ").split())


def folded(text: str) -> str:
    """Return the text in lower case, without accents or wide forms, and of the same length."""
    return text.lower() if text.isascii() else "".join(map(_folded, text))


@lru_cache(maxsize=8192)
def _folded(character: str) -> str:
    base = unicodedata.normalize("NFKD", character)[0]
    return base.lower()[0] if base < "\u0530" else character


def name_key(name: str) -> str:
    """Return what is the same in every spelling of a name."""
    return " ".join(_pieces(name))


def distinct(rows: Sequence[Row]) -> list[Row]:
    """Keep the first of the rows whose names differ only in their spelling."""
    kept: dict[str, Row] = {}
    for row in rows:
        kept.setdefault(name_key(row.name), row)
    return list(kept.values())


def _pieces(name: str) -> list[str]:
    bare = _ARTICLE.sub("", name.strip())
    return _PIECE.findall(folded(LEGAL_FORM.sub("", bare) or bare))


@lru_cache(maxsize=4096)
def _pattern(name: str) -> re.Pattern[str]:
    if not (pieces := _pieces(name)):
        return re.compile("(?!)")
    parts = (
        rf"0*{piece.lstrip('0') or 0}" if piece.isdigit() else re.escape(piece) for piece in pieces
    )
    # "Plant 1" is not named by "Plant 12" or by "Plant 1.5", and "C" is not named by "C++".
    before = "" if re.match(f"[{UNSPACED}]", pieces[0]) else rf"(?<!{_LETTER})"
    after = rf"(?!{_LETTER}|\+\+|#)" if re.match(_LETTER, pieces[-1]) else ""
    after += r"(?![.,]\d)" * pieces[-1].isdigit()
    return re.compile(before + r"[\W_]{0,3}".join(parts) + after)


def mentions(name: str, text: str) -> list[tuple[int, int]]:
    """Return the spans of `text` that spell the name, whatever their case and punctuation."""
    return [found.span() for found in _pattern(name).finditer(folded(text))]

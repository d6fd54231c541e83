"""The Markdown of drafts: citation markers, and escaping text from outside.

A draft cites a passage as `[@ID]`, which no page or model text can produce by accident.
"""

import re
from collections.abc import Iterable

MARKER = re.compile(r"\[@([0-9a-f]{16}-\d+-\d+)\]")
# This marker ends a sentence whose only citations were invented.
UNSOURCED = "[@?]"
# This marker holds the expression behind a figure that the writer calculated. Readers never see it.
WORKING = re.compile(r"\[@=([^\[\]\n|]{1,400})\]")
# Brackets are escaped too, so that a quoted "[12]" is not a citation and "[a](b)" is not a link.
_ACTIVE = re.compile(r"[\\`*\[\]<|]|(?<![^\W_])_|_(?![^\W_])|~(?=~)|&(?=#?\w+;)")
_OPENS_BLOCK = re.compile(r"^(?:(?=[#>]|[-+=]+(?: |$))|(\d{1,9})(?=[.)](?: |$)))")


def mark(passage_ids: Iterable[str]) -> str:
    return "".join(f"[@{passage_id}]" for passage_id in dict.fromkeys(passage_ids))


def cited(text: str) -> list[str]:
    """Return the ids that a text cites, in order of first use."""
    return list(dict.fromkeys(MARKER.findall(text)))


def unmarked(text: str) -> str:
    return re.sub(rf" ?(?:{MARKER.pattern}|{re.escape(UNSOURCED)}|{WORKING.pattern})", "", text)


def escape(text: str) -> str:
    """Return one line of Markdown that shows `text` as it is."""
    line = _ACTIVE.sub(r"\\\g<0>", " ".join(text.split()))
    return _OPENS_BLOCK.sub(r"\1\\", line)

"""How a draft cites a passage: `[@ID]`, which no page or model text can produce by accident."""

import re
from collections.abc import Iterable

MARKER = re.compile(r"\[@([0-9a-f]{16}-\d+-\d+)\]")
# Ends a sentence whose only citations were invented.
UNSOURCED = "[@?]"


def mark(passage_ids: Iterable[str]) -> str:
    return "".join(f"[@{passage_id}]" for passage_id in dict.fromkeys(passage_ids))


def cited(text: str) -> list[str]:
    """The ids that a text cites, in order of first use."""
    return list(dict.fromkeys(MARKER.findall(text)))


def unmarked(text: str) -> str:
    return re.sub(rf" ?(?:{MARKER.pattern}|{re.escape(UNSOURCED)})", "", text)

"""Text from a page or a user stays text in Markdown."""

import re

# Brackets too: a "[12]" inside a quotation is then no marker, and "[a](b)" no link.
_ACTIVE = re.compile(r"[\\`*\[\]<|]|(?<![^\W_])_|_(?![^\W_])|~(?=~)|&(?=#?\w+;)")
_OPENS_BLOCK = re.compile(r"^(?:(?=[#>]|[-+=]+(?: |$))|(\d{1,9})(?=[.)](?: |$)))")


def escape(text: str) -> str:
    """One line of Markdown that shows `text` as it is."""
    line = _ACTIVE.sub(r"\\\g<0>", " ".join(text.split()))
    return _OPENS_BLOCK.sub(r"\1\\", line)

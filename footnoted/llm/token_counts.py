"""Token counts without a tokenizer, which most providers don't publish."""

import re
import string

_PROSE = (string.ascii_letters + " ").encode()
_REPEATS = re.compile(r"(.)\1{2,}", re.DOTALL)


def estimate_tokens(text: str) -> int:
    """Estimate high: a token for 4 letters, 1 for a digit or sign, 1.5 for a Chinese character."""
    plain = text.encode("ascii", "ignore")
    signs = len(plain.translate(None, _PROSE))
    wide = len(text.encode(errors="replace")) - len(plain)
    return round((len(plain) - signs) / 4 + signs + wide / 2) + 1


def fewest_tokens(text: str) -> int:
    """Estimate low. Repeats count once, since a ruled line or an indent takes few tokens."""
    return len(_REPEATS.sub(r"\1", text)) // 6

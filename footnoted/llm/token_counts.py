"""Token counts without a tokenizer, which most providers don't publish."""

import re
import string

_PROSE = (string.ascii_letters + " ").encode()
_REPEATS = re.compile(r"(.)\1{2,}", re.DOTALL)


def estimate_tokens(text: str) -> int:
    """Errs high: 4 letters a token, 1 for a digit or a sign, 1.5 for a Chinese character."""
    plain = text.encode("ascii", "ignore")
    signs = len(plain.translate(None, _PROSE))
    wide = len(text.encode(errors="replace")) - len(plain)
    return round((len(plain) - signs) / 4 + signs + wide / 2) + 1


def fewest_tokens(text: str) -> int:
    """Errs low. A tokenizer packs a rule or an indent into next to nothing."""
    return len(_REPEATS.sub(r"\1", text)) // 6

"""Token counts without a tokenizer, which most providers don't publish."""


def estimate_tokens(text: str) -> int:
    """Errs high: 3.5 ASCII characters a token, and 1.5 tokens for a Chinese character."""
    plain = len(text.encode("ascii", "ignore"))
    return round(plain / 3.5 + (len(text.encode()) - plain) / 2) + 1

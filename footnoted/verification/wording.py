"""Negation."""

import re


def negated(text: str) -> bool:
    return bool(re.search(r"\b(?:not|no|never)\b|n['’]t\b|[不没未]", text, re.I))


def negations(text: str) -> int:
    return int(negated(text))

"""Sentences and words, in any script."""

import re

from sentencex import get_sentence_boundaries

CJK = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
CJK_CHARACTER = re.compile(f"[{CJK}]")
_WORD = re.compile(rf"([{CJK}])|[^\W{CJK}]+(?:['’.,-][^\W{CJK}]+)*")
_WIDE_PUNCTUATION = re.compile("[\u3001-\u3004\u3008-\u3020！（），：；？]")
# This many Chinese or Japanese characters say about as much as one English word.
CHARACTERS_PER_WORD = 1.6


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each sentence, without the space around it."""
    spans = []
    for found in get_sentence_boundaries("en", text):
        piece = text[found["start_index"] : found["end_index"]]
        if piece.strip():
            start = found["start_index"] + len(piece) - len(piece.lstrip())
            spans.append((start, start + len(piece.strip())))
    return spans


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def count_words(text: str) -> int:
    """Count the words, or their equivalent where a script has no spaces."""
    return round(sum(1 / CHARACTERS_PER_WORD if cjk else 1 for cjk in _WORD.findall(text)))


def count_as_readers_do(text: str) -> int:
    """Count the words, and each Chinese or Japanese character as one, as a word processor does.

    Their full-width punctuation counts too.
    """
    return len(_WORD.findall(text)) + len(_WIDE_PUNCTUATION.findall(text))

"""Notes as prompts list them, and a model's words as plain text."""

import re
from collections.abc import Iterable, Sequence

from footnoted.evidence.citing import clean
from footnoted.llm.prompting import PassageLabels, within
from footnoted.llm.token_counts import estimate_tokens
from footnoted.models.evidence import Finding
from footnoted.text.markdown import unmarked


class NoteLabels:
    """The short names, `n1` and up, by which one prompt knows its notes."""

    def __init__(self) -> None:
        self._issued: list[Finding] = []

    def show(self, notes: Sequence[Finding], tokens: int) -> list[str]:
        """List notes from the first, for as long as they fit in `tokens`."""
        first = len(self._issued) + 1
        lines = within(tokens, (f"n{n}: {note.text}" for n, note in enumerate(notes, first)))
        self._issued += notes[: len(lines)]
        return lines

    def find(self, labels: Iterable[str]) -> list[Finding]:
        """Return the notes that a reply names. Labels that were never issued are dropped."""
        found = (re.fullmatch(r"\[?n?(\d{1,6})\]?", label.strip().lower()) for label in labels)
        numbers = dict.fromkeys(int(number[1]) for number in found if number)
        return [self._issued[n - 1] for n in numbers if 0 < n <= len(self._issued)]


def citing(notes: Iterable[Finding], labels: PassageLabels, tokens: int) -> list[str]:
    """List the notes that fit in `tokens`, each with the labels by which a writer can cite it."""
    usable = [note for note in notes if labels.find(note.passage_ids)]
    fitting = within(tokens, map(_as_cited, usable))
    return [f"{note.text} {labels.cite(note.passage_ids)}" for note in usable[: len(fitting)]]


def citing_tokens(notes: Iterable[Finding]) -> int:
    """Return the room that `citing` needs for all of the notes."""
    return sum(estimate_tokens(_as_cited(note)) + 1 for note in notes)


def _as_cited(note: Finding) -> str:
    return note.text + " [p10]" * len(note.passage_ids)


def weightiest(notes: Iterable[Finding]) -> list[Finding]:
    return sorted(notes, key=lambda note: -note.weight)


def plain(text: str) -> str:
    """Reduce the text to one line with no link or citation. Escaping is left to the renderer."""
    return " ".join(unmarked(clean(text, {}).text).replace("\\", "").split()).lstrip("# ")

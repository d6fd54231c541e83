"""The marks within a line of a document's Markdown that are not among its words."""

import re

TICKED, NOT_TICKED = "☒ (ticked)", "☐ (not ticked)"
# A code span is matched first, so that the marks inside it are left alone.
_MARKS = re.compile(
    r"(?P<code>`[^`\n]++`)"
    r"|(?P<struck>(?<![~\\])~~(?![\s~])(?:[^~\n]|~(?!~)|\n(?!\n))++~~)"
    r"|!?\[(?P<words>[^\[\]]*+)\]\((?:[^()\s]|\([^()\s]*+\))*+(?: \"[^\"\n]*+\")?\)"
    r"|(?P<footnote>(?<=\S)\[\^[\w-]{1,30}\])"
)
_ESCAPE = re.compile(r"`[^`\n]++`|\\([!-/:-@\[-`{-~])")


def readable(markdown: str) -> str:
    """Return what the text says: no struck words, link targets, footnote marks or escapes."""
    text = in_force(markdown)
    return _ESCAPE.sub(lambda found: found[1] or found[0], text) if "\\" in text else text


def in_force(markdown: str) -> str:
    """Return the Markdown without struck words, link targets and footnote marks."""
    if not _has_marks(markdown):
        return markdown
    return _MARKS.sub(lambda found: found["code"] or in_force(found["words"] or ""), markdown)


def without_targets(markdown: str) -> str:
    """Return the Markdown with each link reduced to its words."""
    if "](" not in markdown:
        return markdown
    return _MARKS.sub(
        lambda found: found[0] if found["words"] is None else found["words"], markdown
    )


def split_at_struck(markdown: str) -> list[str]:
    """Split the text so that every second part is the words of a struck span."""
    parts, done = [], 0
    for found in _MARKS.finditer(markdown):
        if found["struck"]:
            parts += [markdown[done : found.start()], found[0][2:-2]]
            done = found.end()
    return [*parts, markdown[done:]]


def masked(markdown: str) -> str:
    """Fill links and struck text with letters, so that no sentence seems to end inside one."""

    def filled(found: re.Match[str]) -> str:
        if found["footnote"]:
            return " " * len(found[0])
        return found["code"] or "X" * len(found[0])

    return _MARKS.sub(filled, markdown) if _has_marks(markdown) else markdown


def _has_marks(markdown: str) -> bool:
    return "](" in markdown or "~~" in markdown or "[^" in markdown

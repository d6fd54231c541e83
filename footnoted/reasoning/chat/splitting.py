"""Dividing one reply among the sections that it was asked for."""

import re
from collections.abc import Callable, Sequence

from footnoted.models.draft import OPENING
from footnoted.models.writing import SectionBrief
from footnoted.text.layout import blocks
from footnoted.text.outline import ALIKE, heading_of, likeness
from footnoted.text.sentences import count_words

_BOLD = re.compile(r"\*\*([^*\n]+)\*\*[:：]?")  # Some models write a heading so.
_CITED_SENTENCE = re.compile(r"(.+?(?:\][.。]|[.。] ?(?:\[[^\[\]]+\])+|\Z)) *", re.DOTALL)


def by_headings(text: str, sections: Sequence[SectionBrief]) -> dict[str, str] | None:
    """Return each section's text by its id, or None if the reply has none of the headings.

    Any text before the first heading belongs to the first section.
    """
    wanted = [section for section in sections if section.id != OPENING]
    headings = [
        (block, 0, bold[1]) if bold else (block, *heading_of(text, block))
        for block in blocks(text)
        if (bold := _BOLD.fullmatch(text, block.start, block.end)) or block.kind == "heading"
    ]
    cuts = []
    for block, _, words in headings:
        scores = [likeness(words, section.heading) for section in wanted]
        if scores and max(scores) >= ALIKE:
            cuts.append((block, wanted.pop(scores.index(max(scores))).id))
    main = [block for block, level, _ in headings if level == 2]
    named = [section.id for section in sections if section.id != OPENING]
    if wanted and len(main) == len(named):
        cuts = list(zip(main, named, strict=True))
    if not cuts:
        return None
    texts, done, id = dict.fromkeys((section.id for section in sections), ""), 0, sections[0].id
    for block, following in cuts:
        texts[id] += text[done : block.start]
        done, id = block.end, following
    texts[id] += text[done:]
    return texts


def by_content(
    text: str, sections: Sequence[SectionBrief], home: Callable[[str], str | None]
) -> dict[str, str]:
    """Divide a reply that ignored its headings. `home` names the section that a piece cites.

    A piece that has no home stays with the one before, until that section has its length.
    """
    pieces = re.split(r"(?<=\n\n)", text)
    if len(pieces) < len(sections) and not re.search(r"^\s*(?:\||```|~~~)", text, re.MULTILINE):
        lines = text.splitlines(keepends=True)
        pieces = lines if len(lines) >= len(sections) else _CITED_SENTENCE.findall(text)
    ids = [section.id for section in sections]
    texts, at, in_code = dict.fromkeys(ids, ""), 0, False
    for piece in pieces:
        if in_code:
            pass
        elif (own := home(piece)) in texts:
            at = ids.index(own)
        elif count_words(texts[ids[at]]) >= sections[at].words:
            at = min(at + 1, len(ids) - 1)
        texts[ids[at]] += piece if piece.endswith("\n") else f"{piece}\n"
        in_code ^= len(re.findall(r"(?m)^ *(?:```|~~~)", piece)) % 2 == 1
    return texts

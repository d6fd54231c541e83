"""A document's main tables, which a search by words can miss.

A column may say "revenue" where the document says "net sales". But the tables that hold its main
results are those whose figures the rest of it keeps repeating, in any field and language.
"""

import math
import re
from collections import Counter
from functools import lru_cache
from itertools import takewhile

from footnoted.models.evidence import Document
from footnoted.reasoning.contents import contents_of
from footnoted.text.inline import without_targets
from footnoted.text.outline import outline_of

# A short or round figure recurs by chance, and one that opens a row is a label.
_FIGURE = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:,\d{3})+|\d+\.\d\d+|\d{5,})(?<!00)(?!\d)")
_LABEL = re.compile(r"^\|[^|\n]*", re.M)
_MOST_REPEATS = 4
_MOST = 8  # tables, and parts of one


def key_tables(document: Document, tokens: int) -> list[str]:
    """Return the ids of the main tables' passages, as many as fit in `tokens`."""
    contents, ids = contents_of(document), []
    ranked = ranked_tables(document)
    for at in dict.fromkeys(at for best in ranked[:_MOST] for at in _whole_table(document, best)):
        if (tokens := tokens - contents.sizes[at]) < 0:
            break
        ids.append(contents.ids[at])
    return ids


def ranked_tables(document: Document) -> list[int]:
    """Return the positions of the passages whose tables have figures that recur, best first."""
    return _ranked(document.text, tuple(contents_of(document).spans))


def _whole_table(document: Document, position: int) -> list[int]:
    """Return the position of a passage, and then those of the nearest other parts of its table."""
    spans, outline = contents_of(document).spans, outline_of(document.text)

    def goes_on(at: int) -> bool:
        return at < len(spans) and outline.header(spans[at][0]).endswith("|")

    later = takewhile(goes_on, range(position + 1, position + _MOST))
    earlier = (at - 1 for at in takewhile(goes_on, range(position, 0, -1)))
    return [position, *sorted([*later, *earlier], key=lambda at: abs(at - position))][:_MOST]


@lru_cache(maxsize=16)
def _ranked(text: str, spans: tuple[tuple[int, int], ...]) -> list[int]:
    texts = [without_targets(text[start:end]) for start, end in spans]
    held = [set(_FIGURE.findall(_LABEL.sub("", one))) for one in texts]
    places = Counter(figure for figures in held for figure in figures)
    scores = {
        at: sum(min(places[figure] - 1, _MOST_REPEATS) for figure in held[at]) / math.sqrt(len(one))
        for at, one in enumerate(texts)
        if _LABEL.search(one)
    }
    return sorted(filter(scores.__getitem__, scores), key=lambda at: -scores[at])

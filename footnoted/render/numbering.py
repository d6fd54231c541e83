"""Passage markers become `[n]`, and works become the numbered list of citations."""

import re
from collections.abc import Sequence

from footnoted.models.evidence import Passage, Work, locate
from footnoted.models.report import Citation, CitedPassage
from footnoted.text.markdown import MARKER, cited

_CLUSTER = re.compile(rf"(?:{MARKER.pattern})+")
_OF_THE_CARD = {
    *("url", "doi", "published", "authors", "venue", "retracted"),
    *("identifier", "status", "version"),
}


class Numbering:
    """Numbers the cited works in order of first use, and then the others in the order given."""

    def __init__(self, body: str, works: Sequence[Work]) -> None:
        index = {snapshot: i for i, work in enumerate(works) for snapshot in work.snapshots}
        used = list(dict.fromkeys(index[locate(passage_id)[0]] for passage_id in cited(body)))
        order = list(dict.fromkeys([*used, *range(len(works))]))
        self._used = len(used)
        self._works = [works[i] for i in order]
        self._number = {s: n for n, work in enumerate(self._works, 1) for s in work.snapshots}

    def of(self, passage_id: str) -> int:
        return self._number[locate(passage_id)[0]]

    def apply(self, text: str) -> str:
        def numbered(cluster: re.Match[str]) -> str:
            numbers = sorted(set(map(self.of, MARKER.findall(cluster[0]))))
            return "".join(f"[{number}]" for number in numbers)

        return _CLUSTER.sub(numbered, text)

    def citations(self, passages: Sequence[Passage]) -> list[Citation]:
        held: dict[int, list[CitedPassage]] = {}
        for passage in passages:
            number = self.of(passage.id)
            held.setdefault(number, []).append(_cited(passage, self._works[number - 1].source.url))
        return [
            Citation(
                **work.source.model_dump(include=_OF_THE_CARD),
                title=work.source.title or work.source.file_name or work.source.domain,
                source=work.source.domain,
                quality_score=round(work.quality, 3),
                credibility_score=work.source.credibility,
                tool_source="search" if work.source.form == "excerpt" else "fetch",
                used_inline=number <= self._used,
                passages=held.get(number, []),
            )
            for number, work in enumerate(self._works, 1)
        ]


def _cited(passage: Passage, url: str) -> CitedPassage:
    # A work may be listed under the address of another copy, which has other anchors.
    anchors = passage.source.anchors if passage.source.url == url else {}
    return CitedPassage(
        id=passage.id,
        **passage.model_dump(include={"text", "page", "section", "header"}),
        anchor=next(filter(None, map(anchors.get, reversed(passage.section))), None),
        ocr=passage.ocr,
    )

"""Prompts from their templates, and evidence as a model is shown it."""

from collections.abc import Iterable, Sequence
from functools import cache
from html import escape
from urllib.parse import unquote

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from footnoted.llm.moderation import ModeratedSourceFinder
from footnoted.llm.token_counts import estimate_tokens
from footnoted.models.evidence import HIGH_CREDIBILITY, LOW_CREDIBILITY, Passage, Source
from footnoted.models.steps import Asking, Step
from footnoted.text.inline import without_targets
from footnoted.text.language import name_of
from footnoted.text.markdown import MARKER, UNSOURCED, WORKING

_TAG_TOKENS = 10

_TEMPLATES = Environment(
    loader=PackageLoader("footnoted.llm", "prompts"),
    undefined=StrictUndefined,
    trim_blocks=True,
)


def template(name: str) -> Template:
    return _TEMPLATES.get_template(f"{name}.j2")


@cache
def system_prompt() -> str:
    """Return the one system prompt that all calls share, so that a prefix cache can serve it."""
    return template("system").render()


def render(name: str, step: Step, **values: object) -> str:
    return template(name).render(step=step, language=name_of(step.job.language), **values).strip()


def within(tokens: int, texts: Iterable[str]) -> list[str]:
    """Take `texts` from the start, for as long as they fit in `tokens`."""
    kept = []
    for text in texts:
        tokens -= estimate_tokens(text) + 1
        if tokens < 0:
            break
        kept.append(text)
    return kept


class PassageLabels:
    """The short names, `p1` and up, by which one prompt knows its passages."""

    def __init__(
        self, passages: Sequence[Passage], moderation: ModeratedSourceFinder | None = None
    ) -> None:
        self._passages = {id: p for p in passages for id in (p.id, *p.twins)}
        self._moderation = moderation or ModeratedSourceFinder(Asking())
        self._labels: dict[str, str] = {}
        self.issued: dict[str, Passage] = {}
        self.clear()

    def clear(self) -> None:
        """Start a new prompt."""
        self._labels, self.issued, self._moderation.shown = {}, {}, []
        self.sources: dict[str, str] = {}  # labels, `s1` and up, by URL
        self.shown: list[Passage] = []  # the passages whose text the prompt has

    def of(self, passage: Passage) -> str:
        label = self._labels.setdefault(passage.id, f"p{len(self._labels) + 1}")
        self.issued[label] = passage
        if passage.source.url not in self._moderation.shown:
            self._moderation.shown.append(passage.source.url)
        return label

    def show(self, passages: Iterable[Passage], tokens: int) -> str:
        """Choose passages in order, skipping any that no longer fit `tokens`.

        They are set out under their source's card, and in that source's own order.
        """
        chosen: dict[str, list[Passage]] = {}
        for passage in filter(self.allows, passages):
            url = passage.source.url
            card = "" if url in chosen else _attributes(card_of(passage.source))
            size = estimate_tokens(card + _element(passage, None)) + _TAG_TOKENS * (1 + bool(card))
            if size <= tokens:
                tokens -= size
                chosen.setdefault(url, []).append(passage)
        return "\n".join(map(self._source, chosen.values()))

    def opening_tag(self, name: str, source: Source) -> str:
        """Open an element for a source. Its card is given only the first time."""
        card = "" if source.url in self.sources else _attributes(card_of(source))
        label = self.sources.setdefault(source.url, f"s{len(self.sources) + 1}")
        return f'<{name} id="{label}"{card}>'

    def _source(self, passages: list[Passage]) -> str:
        passages = sorted(passages, key=lambda p: (not p.is_card, p.snapshot, p.start))
        self.shown += passages
        lines = [
            f'<passage id="{self.of(passage)}"{_element(passage, before)}'
            for before, passage in zip([None, *passages], passages, strict=False)
        ]
        return "\n".join([self.opening_tag("source", passages[0].source), *lines, "</source>"])

    def allows(self, passage: Passage) -> bool:
        return self.admits(passage.source.url)

    def admits(self, url: str) -> bool:
        return not self._moderation.withholds(url)

    def relabel(self, draft: str) -> str:
        """Replace a draft's citations with this prompt's labels."""
        draft = WORKING.sub(lambda found: f"[= {found[1].strip()}]", draft.replace(UNSOURCED, ""))
        return MARKER.sub(lambda found: self.cite([found[1]]), draft)

    def cite(self, passage_ids: Iterable[str]) -> str:
        labels = dict.fromkeys(self.of(passage) for passage in self.find(passage_ids))
        return "".join(f"[{label}]" for label in labels)

    def find(self, passage_ids: Iterable[str]) -> list[Passage]:
        """Return the passage for each id, or its twin. Repeats and withheld sources are dropped."""
        found = (self._passages[id] for id in passage_ids if id in self._passages)
        return list({passage.id: passage for passage in filter(self.allows, found)}.values())

    def ids(self, labels: Iterable[str]) -> list[str]:
        """Turn a reply's labels into passage ids. Labels that were never issued are dropped."""
        known = (self.issued.get(label.strip("[] ").lower()) for label in labels)
        return list(dict.fromkeys(id for p in known if p for id in (p.id, *p.twins)))


def rating(source: Source) -> str:
    if source.credibility < LOW_CREDIBILITY:
        return "low"
    return "high" if source.credibility >= HIGH_CREDIBILITY else "fair"


def card_of(source: Source) -> dict[str, str]:
    """Return what a model is told about a source."""
    return {
        "title": source.title[:120],
        "file": source.file_name[-80:] if source.names != source.title else "",
        "url": "" if source.form == "file" else unquote(source.url)[:120],
        "number": source.identifier or "",
        "by": source.authors[0] + " et al." * (len(source.authors) > 1) if source.authors else "",
        "date": str(source.published or ""),
        "status": (source.status or "")[:80],
        "version": (source.version or "")[:30],
        "rating": rating(source),
        "form": "excerpt" if source.form == "excerpt" else "",
    }


def _element(passage: Passage, before: Passage | None) -> str:
    """Return the rest of a passage's element, after its id. Link targets only cost tokens."""
    goes_on = before and before.snapshot == passage.snapshot and passage.start - before.end < 4
    opening = passage.text.partition("\n\n")[0] if passage.text.startswith("#") else ""
    outer = [heading for heading in passage.section if heading not in opening]
    path = " › ".join(heading[:60] for heading in outer[-3:])
    place = {
        "section": "the same" if path and before and before.section == passage.section else path,
        "page": str(passage.page or ""),
        "form": "OCR" if passage.ocr else "",
    }
    text = passage.text if goes_on else f"{passage.header}\n{passage.text}".lstrip("\n")
    return f"{_attributes(place)}>{escape(without_targets(text), quote=False)}</passage>"


def _attributes(values: dict[str, str]) -> str:
    return "".join(f' {name}="{escape(value)}"' for name, value in values.items() if value)

"""Prompts from their templates, and evidence as a model is shown it."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from html import escape

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from footnoted.llm.moderation import ModeratedSourceFinder
from footnoted.llm.token_counts import estimate_tokens
from footnoted.models.evidence import HIGH_CREDIBILITY, LOW_CREDIBILITY, Passage, Source
from footnoted.models.steps import Asking, Step
from footnoted.text.inline import without_targets
from footnoted.text.language import name_of
from footnoted.text.markdown import MARKER

GIST_TOKENS = 24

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


def gist(text: str) -> str:
    """Cut a finding to its first clauses, which name its subject and its point."""
    kept = "".join(within(GIST_TOKENS, re.split(r"(?<=[,;，；])(?!\d)", text)))
    return text if kept == text else (kept or text[: GIST_TOKENS * 2]).rstrip(",;，； ") + "…"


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

    def of(self, passage: Passage) -> str:
        label = self._labels.setdefault(passage.id, f"p{len(self._labels) + 1}")
        self.issued[label] = passage
        if passage.source.url not in self._moderation.shown:
            self._moderation.shown.append(passage.source.url)
        return label

    def show(self, passages: Iterable[Passage], tokens: int) -> str:
        """Format the passages for a prompt, in order, skipping any that no longer fit `tokens`."""
        blocks = []
        for passage in filter(self.allows, passages):
            body = f"{_attributes(passage)}>{escape(_shown(passage), quote=False)}</passage>"
            if (size := estimate_tokens(body) + 6) <= tokens:
                tokens -= size
                blocks.append(f'<passage id="{self.of(passage)}"{body}')
        return "\n".join(blocks)

    def allows(self, passage: Passage) -> bool:
        return not self._moderation.withholds(passage.source.url)

    def relabel(self, draft: str) -> str:
        """Replace a draft's citations with this prompt's labels."""
        return MARKER.sub(lambda found: self.cite([found[1]]), draft)

    def cite(self, passage_ids: Iterable[str]) -> str:
        labels = dict.fromkeys(self.of(passage) for passage in self.find(passage_ids))
        return "".join(f"[{label}]" for label in labels)

    def shows(self, passage_ids: Iterable[str]) -> bool:
        return any(passage.id in self._labels for passage in self.find(passage_ids))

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


def _shown(passage: Passage) -> str:
    """Return the text under its table's header or its lead-in. Link targets only cost tokens."""
    return without_targets(f"{passage.header}\n{passage.text}".lstrip("\n"))


def _attributes(passage: Passage) -> str:
    source = passage.source
    opening = passage.text.partition("\n\n")[0] if passage.text.startswith("#") else ""
    outer = [heading for heading in passage.section if heading not in opening]
    shown = {
        "title": "" if passage.text.lstrip("# ").startswith(source.title) else source.title[:80],
        "file": source.file_name[-80:] if source.names != source.title else "",
        "number": source.identifier or "",
        "section": " › ".join(heading[:60] for heading in outer[-3:]),
        "site": "" if source.form == "file" else source.domain,
        "by": source.authors[0] + " et al." * (len(source.authors) > 1) if source.authors else "",
        "date": str(source.published or ""),
        "status": (source.status or "")[:80],
        "version": (source.version or "")[:30],
        "rating": rating(source),
        "form": "excerpt" if source.form == "excerpt" else "OCR" if passage.ocr else "",
    }
    return "".join(f' {name}="{escape(value)}"' for name, value in shown.items() if value)

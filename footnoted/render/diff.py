"""A diff as the same result that a research run gives."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from footnoted.evidence.credibility import quality_score
from footnoted.evidence.identity import domain_of
from footnoted.models.diff import Aside, ClaimChange, Diff, SourceChange, Statement
from footnoted.models.evidence import Passage, Source, Work, locate
from footnoted.models.report import Citation, Metadata, Report, Status
from footnoted.models.state import RunState
from footnoted.models.usage import Usage
from footnoted.models.verdicts import SourcedQuote
from footnoted.render.labels import readable_url
from footnoted.render.markdown import source_list
from footnoted.render.messages import why_unread
from footnoted.render.numbering import Numbering
from footnoted.render.phrases import read_book
from footnoted.text.inline import readable
from footnoted.text.markdown import escape

_KINDS = ("changed", "new", "unsupported")
_SHAPE = ("new_rows", "dropped_rows", "new_columns", "dropped_columns")
_QUOTES_SHOWN, _ASIDES_SHOWN = 3, 5


def _book() -> dict[str, dict[str, str]]:
    return read_book("footnoted.render", "diff.yaml")


def diff_phrase(name: str, language: str = "en", **values: object) -> str:
    return _book().get(language, _book()["en"])[name].format(**values)


def assemble_diff(
    running: Report, state: RunState, diff: Diff, passages: Sequence[Passage] = ()
) -> Report:
    """Build the finished report from `running`. `passages` are those of `diff.passage_ids`."""
    diff, citations = _numbered(diff, passages, state)
    is_cut_short = bool(diff.without_model and state.caveats)
    warnings = [*state.job.warnings, *(caveat.text for caveat in state.caveats)]
    warnings += [diff_phrase("without_model")] * bool(diff.without_model)
    metadata = Metadata(
        outcome="partial" if is_cut_short else "complete",
        warnings=list(dict.fromkeys(warnings)),
        language=state.job.language,
        diff=diff,
        timings=state.timings,
        citations=citations,
        calls=state.calls,
    )
    text = "".join(f"{block}\n\n" for block in _DiffText(diff, state).blocks())
    return running.model_copy(
        update={
            "status": Status.COMPLETED,
            "result": text + source_list(citations) if citations else text.rstrip() + "\n",
            "progress": 1.0,
            "model_used": state.calls[-1].model if state.calls else None,
            "provider": state.calls[-1].provider if state.calls else None,
            "usage": Usage.of(state.calls),
            "metadata": metadata,
        }
    )


def _numbered(
    diff: Diff, passages: Sequence[Passage], state: RunState
) -> tuple[Diff, list[Citation]]:
    """Number the sources in the order of the text. Both versions of a source share its number."""
    changes = sorted(diff.changes, key=lambda change: _KINDS.index(change.kind))
    cards = {passage.id: passage.source for passage in passages}
    quotes = diff.model_copy(update={"changes": changes}).quotes
    addresses: dict[str, str] = {}
    sources: dict[str, Source] = {}
    snapshots: dict[str, list[str]] = {}
    for quote in quotes:
        snapshot = locate(quote.passage_id)[0]
        url = addresses.setdefault(snapshot, quote.url)
        bare = Source(url=url, title=quote.title, domain=domain_of(url))
        sources[url] = cards.get(quote.passage_id, bare)
        snapshots.setdefault(url, []).append(snapshot)
    today = state.started.date()
    works = [
        Work(source=source, snapshots=snapshots[url], quality=quality_score(source, today))
        for url, source in sources.items()
    ]
    numbering = Numbering("".join(f"[@{quote.passage_id}]" for quote in quotes), works)

    def numbered(some: Sequence[SourcedQuote]) -> list[SourcedQuote]:
        return [q.model_copy(update={"citation": numbering.of(q.passage_id)}) for q in some]

    def cited(side: Statement | None) -> Statement | None:
        return side and side.model_copy(update={"quotes": numbered(side.quotes)})

    changes = [c.model_copy(update={"old": cited(c.old), "new": cited(c.new)}) for c in changes]
    diff = diff.model_copy(update={"changes": changes, "passages": numbered(diff.passages)})
    return diff, numbering.citations(passages)


class _DiffText:
    def __init__(self, diff: Diff, state: RunState) -> None:
        self._diff, self._state, self._language = diff, state, state.job.language

    def blocks(self) -> Iterator[str]:
        diff = self._diff
        yield "# " + self._say("title", old=escape(diff.old.id), new=escape(diff.new.id))
        yield self._counts()
        if diff.without_model:
            is_spent = any(caveat.kind == "budget" for caveat in self._state.caveats)
            yield "> " + " ".join(map(self._say, [*["budget"] * is_spent, "without_model"]))
        for kind in _KINDS:
            yield from self._section(
                kind, (self._change(c) for c in diff.changes if c.kind == kind)
            )
        yield from self._section("passages", map(self._quote, diff.passages))
        yield from self._section("shape", self._shape())
        yield from self._section("sources", map(self._source, diff.sources))
        yield from self._section("asides", self._asides())

    def _say(self, name: str, **values: object) -> str:
        return diff_phrase(name, self._language, **values)

    def _item(self, label: str, text: str) -> str:
        return self._say("item", label=label, text=text)

    def _section(self, name: str, items: Iterable[str]) -> list[str]:
        listed = "\n".join(f"- {item}" for item in items)
        return [f"## {self._say(name)}", listed] if listed else []

    def _counts(self) -> str:
        diff = self._diff
        kinds, sources = (
            Counter(one.kind for one in some) for some in (diff.changes, diff.sources)
        )
        news = {str(kind): count for kind, count in kinds.items()}
        news |= {name: len(getattr(diff, name)) for name in ("passages", *_SHAPE)}
        news |= {f"sources_{kind}": sources[kind] for kind in ("vanished", "retracted")}
        rest = {
            "unchanged": diff.unchanged,
            "not_compared": len(diff.not_compared),
            "sources_changed": sources["changed"],
        }
        headline, others = (
            [self._say(f"count_{name}", count=count) for name, count in counts.items() if count]
            for counts in (news, rest)
        )
        nothing = self._say("nothing_found" if diff.not_compared else "nothing")
        separator = self._say("separator")
        if not headline:
            return f"**{nothing}** {separator.join(others)}".rstrip()
        return separator.join([f"**{separator.join(headline)}**", *others])

    def _change(self, change: ClaimChange) -> str:
        old, new = change.old, change.new
        # A claim in a report's own words says more than a sentence of a source.
        told = (old if change.cause == "new_source_only" else new) or old
        assert told
        if old and new and change.kind == "changed":
            subject = _cell_name(change) if change.column else escape(told.claim)
            lines = [self._item(f"**{escape(old.value)} → {escape(new.value)}**", subject)]
            lines += [self._item(self._say("before"), quote) for quote in self._quotes(old)]
            lines += [self._item(self._say("now"), quote) for quote in self._quotes(new)]
        else:
            lines = [escape(told.claim), *self._quotes(told)]
        lines += [self._say(change.cause)] if change.cause else []
        return "\n  - ".join(lines)

    def _quotes(self, side: Statement) -> list[str]:
        return [self._quote(quote) for quote in side.quotes[:_QUOTES_SHOWN]]

    def _quote(self, quote: SourcedQuote) -> str:
        page = self._say("page", page=quote.page) if quote.page else ""
        place = ", ".join(filter(None, [escape(quote.title), page]))
        return f"“{escape(readable(quote.text))}” [{quote.citation}] {place}".rstrip()

    def _shape(self) -> Iterator[str]:
        for name in _SHAPE:
            if names := getattr(self._diff, name):
                listed = self._say("list_separator").join(map(escape, names))
                yield self._item(self._say(name), listed)

    def _source(self, source: SourceChange) -> str:
        name = escape(readable_url(source.url))
        if source.title:
            name = self._say("remark", text=escape(source.title), remark=name)
        detail = escape(why_unread(source.detail, self._language))
        return self._item(name, self._say(source.cause, detail=detail))

    def _asides(self) -> Iterator[str]:
        diff = self._diff
        groups = {
            "left_out": list(map(self._aside, diff.left_out)),
            "already_stated": list(map(self._aside, diff.already_stated)),
            "not_compared": list(map(self._aside, diff.not_compared)),
            "unseen": list(map(self._source, diff.unseen)),
        }
        for name, items in groups.items():
            if items:
                more = len(items) - _ASIDES_SHOWN
                rest = [self._say("more", count=more)] * (more > 0)
                heading = self._say("remark", text=self._say(name), remark=len(items))
                yield "\n  - ".join([heading, *items[:_ASIDES_SHOWN], *rest])

    def _aside(self, aside: Aside) -> str:
        text = escape(aside.claim)
        return (
            self._say("remark", text=text, remark=self._say(aside.cause)) if aside.cause else text
        )


def _cell_name(change: ClaimChange) -> str:
    return escape(f"{change.row} — {change.column}")

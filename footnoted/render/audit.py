"""An audit's findings, as the same result that a research run gives."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count, groupby
from typing import Protocol

from footnoted.evidence.works import sort_works
from footnoted.models.evidence import Passage, Source, Work, locate
from footnoted.models.report import Consulted, Metadata, Report, Status
from footnoted.models.steps import Audit
from footnoted.models.usage import Usage
from footnoted.models.verdicts import CitedQuote, ClaimDetail
from footnoted.models.verification import COMMENTARY, CandidateClaim, Claim, Judgement, Verdict
from footnoted.render.kinds import Kinds
from footnoted.render.labels import Labels, readable_url, upper_first
from footnoted.render.markdown import caveat_notices, source_list
from footnoted.render.messages import translated, why_unread
from footnoted.render.numbering import Numbering
from footnoted.render.verdicts import Placed, detail_of, quotes_of, verification
from footnoted.text.inline import without_targets
from footnoted.text.markdown import escape, mark

_OWN_WORDS = "commentary"
_VERDICTS: tuple[Verdict, ...] = ("contradicted", "unconfirmed", "supported")
_WORST_FIRST = (*_VERDICTS, _OWN_WORDS)
_SIDES = {"judgement": ("premise", "warning"), "absence": ("closest", "found")}


class Links(Protocol):
    """How the audited report cites. Both mappings are by address."""

    @property
    def labels(self) -> Mapping[str, str]: ...

    @property
    def written(self) -> Mapping[str, str]: ...

    def links_at(self, start: int, end: int) -> Sequence[str | None]: ...


def quoted_ids(audit: Audit) -> list[str]:
    quotes = (quote for claim in _worst_first(audit) for quote in quotes_of(_judged(claim)))
    return list(dict.fromkeys(quote.passage_id for quote in quotes))


def assemble(
    running: Report,
    audit: Audit,
    sources: Sequence[tuple[Source, str]],
    quoted: Sequence[Passage],
    links: Links | None = None,
) -> Report:
    """Build the finished report from `running`, the report that is stored so far.

    `quoted` are the passages that `quoted_ids` names.
    """
    works, unused = sort_works(sources, quoted, running.created_at.date())
    labels = _labels(works, sources, links.labels if links else {})
    in_order = sorted(quoted, key=lambda passage: labels.get(passage.snapshot, 0))
    numbering, by_id = Numbering(mark(p.id for p in in_order), works), {p.id: p for p in quoted}
    shown = {numbering.of(p.id): str(labels[p.snapshot]) for p in quoted if labels}
    citations = [
        citation.model_copy(update={"label": shown.get(number)})
        for number, citation in enumerate(numbering.citations(quoted), 1)
    ]
    written = _AuditText(audit, links, numbering, by_id, shown)
    written.add_head(sources)
    placed = written.add_verdicts()
    metadata = Metadata(
        outcome="complete" if sources else "no_evidence",
        warnings=[*audit.job.warnings, *(caveat.text for caveat in audit.caveats)],
        language=audit.job.language,
        verification=verification(placed, numbering, by_id),
        timings=audit.timings,
        citations=citations,
        consulted=[Consulted(url=work.source.url, title=work.source.title) for work in unused],
        skipped=audit.dead,
        calls=audit.calls,
    )
    return running.model_copy(
        update={
            "status": Status.COMPLETED,
            "result": written.text + source_list(citations),
            "progress": 1.0,
            "model_used": audit.calls[0].model if audit.calls else None,
            "provider": audit.calls[0].provider if audit.calls else None,
            "usage": Usage.of(audit.calls),
            "metadata": metadata,
        }
    )


def _labels(
    works: Sequence[Work], sources: Sequence[tuple[Source, str]], own: Mapping[str, str]
) -> dict[str, int]:
    """Return the report's own number for each snapshot, or nothing if it numbers no source.

    A work that has no number to itself gets one above all of the report's.
    """
    if not own:
        return {}
    given = {snapshot: int(own[source.url]) for source, snapshot in sources if source.url in own}
    spare, taken = count(max(map(int, own.values())) + 1), set[int]()
    labels: dict[str, int] = {}
    for work in works:
        numbers = {given[snapshot] for snapshot in work.snapshots if snapshot in given} - taken
        taken.add(number := min(numbers) if numbers else next(spare))
        labels |= dict.fromkeys(work.snapshots, number)
    return labels


class _AuditText:
    def __init__(
        self,
        audit: Audit,
        links: Links | None,
        numbering: Numbering,
        passages: Mapping[str, Passage],
        labels: Mapping[int, str],
    ) -> None:
        self._audit, self._links, self._labels = audit, links, labels
        self._claims = [
            (claim, detail_of(_as_claim(claim), 0, 0, numbering, passages))
            for claim in _worst_first(audit)
        ]
        self._label = Labels(audit.job.language if audit.job.language == "zh" else "en")
        self._dead = {s.url: why_unread(s.reason, self._label.language) for s in audit.dead}
        self._kinds = Kinds([detail for _, detail in self._claims], self._label)
        self.text = ""

    def add_head(self, sources: Sequence[tuple[Source, str]]) -> None:
        audit, details = self._audit, [detail for _, detail in self._claims]
        counts = Counter(detail.verdict for detail in details if detail.kind not in COMMENTARY)
        summary = self._say("claims", **{name: counts[name] for name in _VERDICTS})
        if own := [detail.verdict for detail in details if detail.kind in COMMENTARY]:
            failed = len(own) - own.count("supported")
            summary += self._say("own", count=len(own), failed=failed)
        blocks = [
            f"# {escape(audit.job.query)}",
            summary + self._say("links", read=len(sources), dead=len(audit.dead)),
            *(f"> {notice}" for notice in self._notices()),
        ]
        if dead := [
            "- " + self._say("item", role=self._link(url), text=escape(why))
            for url, why in self._dead.items()
        ]:
            blocks += [f"## {self._say('dead')}", "\n".join(dead)]
        if retracted := [f"- {self._link(s.url)}" for s, _ in sources if s.retracted]:
            blocks += [f"## {self._say('retracted')}", "\n".join(retracted)]
        self.text += "".join(f"{block}\n\n" for block in blocks)

    def add_verdicts(self) -> list[Placed]:
        """Add the claims, and return their offsets in the audited report's order."""
        placed: list[Placed] = []
        for group, claims in groupby(self._claims, lambda pair: _group(pair[0])):
            self.text += f"## {self._say(group)}\n\n"
            for claim, detail in claims:
                start = len(self.text)
                self.text += escape(claim.text)
                placed.append((_as_claim(claim), start, len(self.text)))
                lines = self._grounds(_judged(claim), detail)
                lines += [f"- {said}" for said in self._about_links(claim)]
                self.text += "".join(f"\n{line}" for line in lines) + "\n\n"
        return sorted(placed, key=lambda place: place[0].start)

    def _notices(self) -> list[str]:
        audit, language = self._audit, self._label.language
        said = [escape(translated("audit", warning, language)) for warning in audit.job.warnings]
        if language == "en":  # A caveat's own text says more than its kind's phrase.
            return said + [escape(c.text) for c in audit.caveats if c.kind != "other"]
        return [*said, *caveat_notices(audit.caveats, language).values()]

    def _grounds(self, judged: Judgement, detail: ClaimDetail) -> list[str]:
        lines = [f"- {upper_first(self._kinds.headline(detail))}"] * (detail.kind != "fact")
        for step, working in zip(self._kinds.steps(detail), detail.working, strict=True):
            lines.append(self._item("working", escape(step.equation)))
            lines += [
                f"  - {escape(figure.written)}: "
                + (self._quote(operand.quote) if operand.quote else escape(figure.origin))
                for figure, operand in zip(step.figures, working.operands, strict=True)
            ]
        figures = [operand.quote for step in detail.working for operand in step.operands]
        pro, contra = _SIDES.get(
            detail.kind, ("for", "replaced" if detail.supersedes else "against")
        )
        lines += [
            self._item(pro if at < len(judged.supporting) else contra, self._quote(quote))
            for at, quote in enumerate(detail.quotes)
            if quote not in figures or at >= len(judged.supporting)
        ]
        if detail.verdict != "supported":
            lines.append(f"- {escape(self._kinds.reason(detail) or self._say('no_source'))}")
        if searched := self._kinds.searched(detail):
            lines.append(f"- {escape(searched)}")
        return lines

    def _about_links(self, claim: CandidateClaim) -> list[str]:
        """Say what a claim cites if it failed, or if a link of its own could not be read."""
        cited = self._links.links_at(claim.start, claim.end) if self._links else []
        lines = []
        for url in cited:
            if url is None:
                lines.append(self._say("cites_nothing"))
            elif url in self._dead:
                why = escape(self._dead[url])
                lines.append(self._say("cites_dead", link=self._link(url), reason=why))
            elif not claim.supported:
                lines.append(self._say("cites", link=self._link(url)))
        if _judged(claim).kind != "fact":
            return lines
        linked = {locate(id)[0] for id in claim.cited or claim.nearby}
        if claim.supported and linked.isdisjoint(locate(id)[0] for id in claim.backing):
            lines.append(self._say("elsewhere"))
        elif not claim.supported and not cited and not claim.cited:
            lines.append(self._say("no_link" if self._links else "no_read_link"))
        return lines

    def _say(self, name: str, **values: object) -> str:
        return self._label(f"audit_{name}", **values)

    def _item(self, role: str, text: str) -> str:
        return "- " + self._say("item", role=self._say(role), text=text)

    def _quote(self, quote: CitedQuote) -> str:
        number = self._labels.get(quote.citation, quote.citation)
        page = self._label("page", page=quote.page) if quote.page else ""
        place = [escape(self._label.section(quote.section)), page]
        where = "".join(f", {part}" for part in place if part)
        return f"“{escape(without_targets(quote.text))}” [{number}]{where}"

    def _link(self, url: str) -> str:
        """Return an address as the report wrote it, after the report's number for it."""
        if not self._links:
            return escape(readable_url(url))
        label = self._links.labels.get(url)
        return f"[{label}] " * bool(label) + escape(readable_url(self._links.written.get(url, url)))


def _judged(claim: CandidateClaim) -> Judgement:
    assert claim.judgement
    return claim.judgement


def _as_claim(claim: CandidateClaim) -> Claim:
    return Claim(start=claim.start, end=claim.end, text=claim.text, judgement=_judged(claim))


def _group(claim: CandidateClaim) -> str:
    judged = _judged(claim)
    return _OWN_WORDS if claim.supported and judged.kind in COMMENTARY else judged.verdict


def _worst_first(audit: Audit) -> list[CandidateClaim]:
    return sorted(audit.claims, key=lambda claim: _WORST_FIRST.index(_group(claim)))

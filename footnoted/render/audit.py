"""An audit's findings, as the same result that a research run gives."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby

from footnoted.evidence.works import sort_works
from footnoted.models.evidence import Passage, Source, locate
from footnoted.models.report import Consulted, Metadata, Report, Status
from footnoted.models.steps import Audit
from footnoted.models.usage import Usage
from footnoted.models.verification import CandidateClaim, Claim
from footnoted.render.markdown import source_list
from footnoted.render.numbering import Numbering
from footnoted.render.verdicts import Placed, quotes_of, verification
from footnoted.text.inline import without_targets
from footnoted.text.markdown import escape, mark

_WORST_FIRST = ("contradicted", "unconfirmed", "supported")


def quoted_ids(audit: Audit) -> list[str]:
    judgements = [claim.judgement for claim in _worst_first(audit) if claim.judgement]
    quotes = (quote for j in judgements for quote in quotes_of(j))
    return list(dict.fromkeys(quote.passage_id for quote in quotes))


def assemble(
    running: Report, audit: Audit, sources: Sequence[tuple[Source, str]], quoted: Sequence[Passage]
) -> Report:
    """Build the finished report from `running`, the report that is stored so far.

    `quoted` are the passages that `quoted_ids` names.
    """
    works, unused = sort_works(sources, quoted, running.created_at.date())
    numbering, by_id = Numbering(mark(p.id for p in quoted), works), {p.id: p for p in quoted}
    citations = numbering.citations(quoted)
    text, placed = _verdicts(_head(audit, sources), audit, numbering, by_id)
    text += source_list(citations)
    metadata = Metadata(
        outcome="complete" if sources else "no_evidence",
        warnings=[caveat.text for caveat in audit.caveats],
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
            "result": text,
            "progress": 1.0,
            "model_used": audit.calls[0].model if audit.calls else None,
            "provider": audit.calls[0].provider if audit.calls else None,
            "usage": Usage.of(audit.calls),
            "metadata": metadata,
        }
    )


def _head(audit: Audit, sources: Sequence[tuple[Source, str]]) -> str:
    counts = Counter(map(_verdict, audit.claims))
    verdicts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in _WORST_FIRST[::-1])
    blocks = [
        f"# {escape(audit.job.query)}",
        f"Claims: {verdicts}. Links: {len(sources)} read, {len(audit.dead)} dead or unreadable.",
        *(f"> {escape(caveat.text)}" for caveat in audit.caveats if caveat.kind != "other"),
    ]
    if audit.dead:
        dead = (f"- {escape(link.url)}: {escape(link.reason)}" for link in audit.dead)
        blocks += ["## Dead or unreadable links", "\n".join(dead)]
    if retracted := [f"- {escape(source.url)}" for source, _ in sources if source.retracted]:
        blocks += ["## Retracted papers", "\n".join(retracted)]
    return "".join(f"{block}\n\n" for block in blocks)


def _verdicts(
    text: str, audit: Audit, numbering: Numbering, passages: Mapping[str, Passage]
) -> tuple[str, list[Placed]]:
    """Append the claims to the text. Also return their offsets, in the audited report's order."""
    placed: list[Placed] = []
    for verdict, claims in groupby(_worst_first(audit), _verdict):
        text += f"## {verdict.capitalize()}\n\n"
        for claim in claims:
            assert claim.judgement
            judged = Claim(**claim.model_dump(include=set(Claim.model_fields)))
            start, text = len(text), text + escape(claim.text)
            placed.append((judged, start, len(text)))
            text += "\n" + numbering.apply("\n".join(_grounds(claim, passages))) + "\n\n"
    return text, sorted(placed, key=lambda place: place[0].start)


def _grounds(claim: CandidateClaim, passages: Mapping[str, Passage]) -> list[str]:
    assert claim.judgement
    lines = [
        f"- {side}: “{escape(without_targets(quote.text))}” {mark([quote.passage_id])}"
        + _place(passages[quote.passage_id])
        for side, quotes in (
            ("For", claim.judgement.supporting),
            ("Against", claim.judgement.conflicting),
        )
        for quote in quotes
    ]
    linked = {locate(id)[0] for id in claim.cited or claim.nearby}
    if not claim.supported:
        lines.append(f"- {escape(claim.judgement.reason or 'No source was found to say this.')}")
        lines += ["- It has no link of its own that could be read."] * (not claim.cited)
    elif linked.isdisjoint(locate(id)[0] for id in claim.backing):
        lines.append("- It was found in another source, not in one that it links.")
    return lines


def _verdict(claim: CandidateClaim) -> str:
    assert claim.judgement
    return claim.judgement.verdict


def _worst_first(audit: Audit) -> list[CandidateClaim]:
    return sorted(audit.claims, key=lambda claim: _WORST_FIRST.index(_verdict(claim)))


def _place(passage: Passage) -> str:
    parts = [escape(" › ".join(passage.section)), f"page {passage.page}" if passage.page else ""]
    return "".join(f", {part}" for part in parts if part)

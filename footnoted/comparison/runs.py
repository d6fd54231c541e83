"""Reading two finished runs from the store, and keeping the evidence that their diff quotes."""

from collections import defaultdict
from collections.abc import Iterable

from footnoted.comparison.cells import TableComparer, shared_part
from footnoted.comparison.claims import claims_of, passage_ids
from footnoted.comparison.holdings import Holdings
from footnoted.comparison.leads import lead_facts
from footnoted.comparison.matching import Excerpts, Matcher, Party
from footnoted.errors import NotFound
from footnoted.models.comparison import Comparison, Side
from footnoted.models.diff import Compared, Diff, RunName
from footnoted.models.evidence import Document, Passage, locate
from footnoted.models.table import Table
from footnoted.models.verdicts import SourcedQuote
from footnoted.store import Store
from footnoted.text.tokens import tokens


def compare_by_code(
    store: Store, compared: Compared, owner: str, *, with_leads: bool = False
) -> Comparison:
    """Give every claim or cell of both runs the finding that code can reach.

    `with_leads` adds the passages for which a watch started the later run.
    """
    keys: dict[Side, str] = {"old": compared.old.key, "new": compared.new.key}

    def passages(side: Side, ids: Iterable[str]) -> dict[str, Passage]:
        return {passage.id: passage for passage in store.evidence.passages(keys[side], ids)}

    old, old_table = _party(store, "old", compared.old, owner)
    new, new_table = _party(store, "new", compared.new, owner)
    quoted: dict[str, list[str]] = defaultdict(list)
    for party, table, other in ((old, old_table, new_table), (new, new_table, old_table)):
        for sentence in (sentence for claim in party.claims for sentence in claim.sentences):
            quoted[sentence.passage.source.url].append(sentence.quote.text)
        # The sources of a row or a column that was dropped have not vanished.
        for quote in _cell_quotes(table and other and shared_part(table, other)):
            quoted[quote.url].append(quote.text)
    fates = old.holdings.source_changes(new.holdings, quoted)
    diff = Diff(
        **dict(compared),
        sources=[source for source in fates if source.kind != "vanished" or source.is_gone],
        unseen=[source for source in fates if source.kind == "vanished" and not source.is_gone],
    )
    excerpts = Excerpts()
    matchers = {
        ours.side: Matcher(ours, theirs, excerpts, search=old_table is None)
        for ours, theirs in ((old, new), (new, old))
    }
    if old_table and new_table:
        return TableComparer(matchers, excerpts, passages).compare(diff, old_table, new_table)
    facts = [matchers[party.side].fact(claim) for party in (old, new) for claim in party.claims]
    if with_leads and (watch := store.runs.get(compared.new.key).job.watch):
        leads = passages("new", (id for ids in watch.leads.values() for id in ids))
        in_own_source = Matcher(new, old, excerpts, search=False)
        facts += lead_facts(leads.values(), in_own_source, excerpts)
    return Comparison(diff=diff, excerpts=excerpts.items, facts=facts)


def _party(store: Store, side: Side, run: RunName, owner: str) -> tuple[Party, Table | None]:
    gone = NotFound(f"The run {run.id} is not in the store. It may have been deleted.")
    try:
        job, metadata = store.runs.get(run.key).job, store.runs.report(run.key).metadata
    except NotFound:
        raise gone from None
    state, table = store.runs.state(run.key), metadata.table
    if job.owner != owner or not (state or table):
        raise gone
    sections = state.sections if state and not table else []
    passages = store.evidence.passages(run.key, passage_ids(sections))
    quoted = [*(p.id for p in passages), *(quote.passage_id for quote in _cell_quotes(table))]
    skipped = {each.url: each.reason for each in metadata.skipped}
    scope = (state.job if state else job).scope
    holdings = Holdings(store, run.key, scope, skipped, (locate(id)[0] for id in quoted))
    claims = claims_of(sections, {p.id: p for p in passages})
    return Party(side, holdings, set(tokens(job.query)), claims), table


def _cell_quotes(table: Table | None) -> list[SourcedQuote]:
    cells = (cell for row in (table.rows if table else ()) for cell in row.cells.values())
    return [quote for cell in cells for quote in cell.quotes]


def keep_evidence(store: Store, key: str, diff: Diff) -> None:
    """Copy the texts that a diff quotes to its own run. The newer text of a source comes first."""
    wanted = {locate(id)[0] for id in diff.passage_ids}
    for run in (diff.new, diff.old):
        held = store.evidence.by_snapshot(run.key, wanted)
        store.evidence.add(key, list(held.values()))
        wanted -= held.keys()
    # A run stores a source's card only if it quotes the card itself.
    for run in (diff.new, diff.old) if wanted else ():
        cards = (Document(source=s, text=s.card) for s, _ in store.evidence.sources(run.key))
        store.evidence.add(key, [card for card in cards if card.snapshot in wanted])

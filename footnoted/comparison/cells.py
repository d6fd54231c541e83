"""Comparing two tables. Rows and columns are paired by name, and cells by their typed values."""

import math
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from footnoted.comparison.claims import QuotedClaim, quoted_sentences
from footnoted.comparison.matching import Excerpts, Matcher
from footnoted.comparison.values import Wording, contrast
from footnoted.models.columns import Column
from footnoted.models.comparison import Comparison, Excerpt, Fact, Finding, Side
from footnoted.models.diff import Aside, ClaimChange, Diff, Statement
from footnoted.models.evidence import Passage
from footnoted.models.table import Cell, Table, TableRow
from footnoted.models.verification import Quote
from footnoted.verification.judges.sentences import ParsedText

Named = TypeVar("Named", Column, TableRow)
PassageReader = Callable[[Side, Iterable[str]], Mapping[str, Passage]]

_UNFINISHED = Cell(empty="failed")
_NOT_RESEARCHED = ("budget", "finished_early", "failed")


class TableComparer:
    def __init__(
        self, matchers: Mapping[Side, Matcher], excerpts: Excerpts, passages: PassageReader
    ) -> None:
        self._matchers, self._excerpts, self._passages = matchers, excerpts, passages
        self._facts: list[Fact] = []
        self._changes: list[ClaimChange] = []
        self._not_compared: list[Aside] = []
        self._unchanged = 0

    def compare(self, diff: Diff, old: Table, new: Table) -> Comparison:
        rows, dropped_rows, new_rows = _paired(old.rows, new.rows)
        columns, dropped_columns, new_columns = _paired(old.columns, new.columns)
        for before, after in rows:
            cells = [
                (b, before.cells.get(a.name, _UNFINISHED), after.cells.get(b.name, _UNFINISHED))
                for a, b in columns
            ]
            unfinished = [c for c, *both in cells if any(x.empty in _NOT_RESEARCHED for x in both)]
            names = [None] if unfinished and len(unfinished) == len(cells) else unfinished
            self._not_compared += [_not_compared(after.name, column) for column in names]
            for column, one, other in cells:
                if column not in unfinished:
                    self._cell(after.name, column, one, other)
        settled = {
            "changes": self._changes,
            "unchanged": self._unchanged,
            "not_compared": self._not_compared,
            "new_rows": new_rows,
            "dropped_rows": dropped_rows,
            "new_columns": new_columns,
            "dropped_columns": dropped_columns,
        }
        diff = diff.model_copy(update=settled)
        return Comparison(diff=diff, excerpts=self._excerpts.items, facts=self._facts)

    def _cell(self, row: str, column: Column, old: Cell, new: Cell) -> None:
        if old.value is None and new.value is None:
            return
        if old.value is None:
            self._look_up("new", row, column, new)
        elif new.value is None:
            self._look_up("old", row, column, old)
        elif not _is_equal(old, new):
            self._differing(row, column, old, new)
        elif old.verdict == "supported" and new.verdict in ("contradicted", "unconfirmed"):
            self._look_up("old", row, column, old, is_repeated=True)
        else:
            self._unchanged += 1

    def _differing(self, row: str, column: Column, old: Cell, new: Cell) -> None:
        before, after = _statement(row, column, old), _statement(row, column, new)
        is_typed = not any(isinstance(cell.value, str | list) for cell in (old, new))
        if is_typed or column.type == "date" or column.choices:
            change = ClaimChange(kind="changed", old=before, new=after, row=row, column=column.name)
            self._changes.append(change)
            return
        ours, theirs = (
            [self._excerpts.add(Excerpt(quote=q)) for q in c.quotes] for c in (old, new)
        )
        fact = Fact(
            side="old",
            claim=before.claim,
            value=before.value,
            other_cell=after,
            row=row,
            column=column.name,
            quotes=ours,
            leads=theirs,
            rivals=theirs,
            finding=Finding(verdict="changed" if _texts_differ(old, new) else "same"),
            is_open=bool(theirs),
        )
        self._facts.append(fact)

    def _look_up(
        self, side: Side, row: str, column: Column, cell: Cell, *, is_repeated: bool = False
    ) -> None:
        """Look for a cell that only one table has in the other run's sources."""
        quotes = [Quote(passage_id=quote.passage_id, text=quote.text) for quote in cell.quotes]
        sentences = quoted_sentences(quotes, self._passages(side, (q.passage_id for q in quotes)))
        operands = " ; ".join(o.written for step in cell.working for o in step.operands if o.quote)
        told = _statement(row, column, cell)
        claim = QuotedClaim(told.claim, sentences, operands=operands)
        own = {"row": row, "column": column.name, "value": told.value, "is_repeated": is_repeated}
        self._facts.append(self._matchers[side].fact(claim).model_copy(update=own))


def shared_part(table: Table, other: Table) -> Table:
    """Return the table without the rows and the columns that the other lacks."""
    columns = [own for own, _ in _paired(table.columns, other.columns)[0]]
    rows = [
        row.model_copy(
            update={"cells": {c.name: row.cells.get(c.name, _UNFINISHED) for c in columns}}
        )
        for row, _ in _paired(table.rows, other.rows)[0]
    ]
    return Table(columns=columns, rows=rows)


def _folded(text: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(text)).casefold().split()).rstrip(".。")


def _paired(
    old: Sequence[Named], new: Sequence[Named]
) -> tuple[list[tuple[Named, Named]], list[str], list[str]]:
    """Return the pairs in the new order, and the names that only the old or only the new has."""
    most = Counter(_folded(each.name) for each in old) | Counter(_folded(each.name) for each in new)

    def by_key(items: Sequence[Named]) -> dict[tuple[str, int], Named]:
        found, seen = {}, Counter[str]()
        for item in items:
            name = _folded(item.name)
            if most[name] > 1 and isinstance(item, TableRow):
                name += _folded(sorted(item.details.items()))
            seen[name] += 1
            found[name, seen[name]] = item
        return found

    before, after = by_key(old), by_key(new)
    return (
        [(before[key], item) for key, item in after.items() if key in before],
        [item.name for key, item in before.items() if key not in after],
        [item.name for key, item in after.items() if key not in before],
    )


def _not_compared(row: str, column: Column | None) -> Aside:
    name = column.name if column else None
    told = f"{row} — {name}" if name else row
    return Aside(claim=told, row=row, column=name, cause="not_researched")


def _statement(row: str, column: Column, cell: Cell) -> Statement:
    value = cell.text or str(cell.value)
    return Statement(claim=f"{row} — {column.name}: {value}", value=value, quotes=cell.quotes)


def _is_equal(old: Cell, new: Cell) -> bool:
    one, other = old.value, new.value
    if isinstance(one, list) and isinstance(other, list):
        return set(map(_folded, one)) == set(map(_folded, other))
    if isinstance(one, bool | str | list) or isinstance(other, bool | str | list):
        return _folded(one) == _folded(other)
    assert one is not None and other is not None  # noqa: PT018
    if {old.bound, new.bound} == {"over", "under"}:
        return False
    if _folded(old.unit) == _folded(new.unit) or not (old.unit and new.unit):
        return math.isclose(one, other)
    before, after = (ParsedText(f"{cell.value} {cell.unit}").figures for cell in (old, new))
    return before == after


def _texts_differ(old: Cell, new: Cell) -> bool:
    """Whether two texts differ in their figures, names or negations, or in all of their words."""
    if isinstance(old.value, list) and isinstance(new.value, list):
        if len(old.value) != len(new.value):
            return True
        items = set(map(_folded, new.value))
        gone = [ParsedText(item).terms for item in old.value if _folded(item) not in items]
        if not all(terms & ParsedText(" ; ".join(new.value)).terms for terms in gone):
            return True
    # A text's first word is not taken for a name, but a cell's may well be one.
    before, after = (ParsedText(f"is {cell.text or cell.value}") for cell in (old, new))
    found = contrast(before, Wording(before), [Wording(after)])
    is_requoted = [q.text for q in old.quotes] != [q.text for q in new.quotes]
    is_unrelated = before.wording.isdisjoint(after.wording) and not found.shares_figure
    return bool(found.swaps) or (is_unrelated and is_requoted)

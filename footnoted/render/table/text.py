"""A table's Markdown: what affects the answer, the table itself, and the notes under it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from footnoted.models.caveat import Caveat, Kind
from footnoted.models.report import Citation, Status
from footnoted.models.state import RunState
from footnoted.models.table import Cell, Table
from footnoted.models.verdicts import CitedQuote
from footnoted.render.markdown import caveat_notices, source_list
from footnoted.render.parsed import one_line
from footnoted.render.table.cells import MOST_NAMED, Entry, TableLabels, entries, entries_of
from footnoted.text.inline import without_targets
from footnoted.text.markdown import escape

# These notices are worded as they are in a report.
_AS_IN_A_REPORT: tuple[Kind, ...] = ("rows", "search_failed", "unread", "weaker_check")
# In a group of up to this many empty cells, each is given with its own reason.
_FEW = 3
_MOST_DOUBTS = 20


def table_text(state: RunState, table: Table, citations: Sequence[Citation], status: Status) -> str:
    label = TableLabels(state.job.language)
    blocks = [f"# {_text(state.job.query)}"]
    notices = [f"> {notice}" for notice in _notices(state, table, status, label)]
    if table.rows:
        blocks += [_counts(table, label), *notices, _grid(table, label), *_notes(table, label)]
    elif status is Status.COMPLETED:
        tried = "\n".join(f"- {_text(query)}" for query in dict.fromkeys(state.queries))
        blocks += [*notices, label("no_rows"), *([label("queries_tried"), tried] if tried else [])]
    else:
        blocks += [*notices, label("no_rows_yet")]
    if citations:
        blocks += [*_colophon(citations, label), source_list(citations)]
    return "\n\n".join(blocks).rstrip("\n") + "\n"


def around_table(markdown: str) -> tuple[str, str]:
    """Return the text before the table and after it. Escaping lets no other line start as a row."""
    before, _, rest = markdown.partition("\n\n| ")
    return before, rest.partition("\n\n")[2]


def empty_sign(entry: Entry) -> str:
    return "…" if entry.verdict == "unfinished" else "—"


def _cell(entry: Entry, label: TableLabels) -> str:
    if entry.cell.value is None:
        return empty_sign(entry)
    flag = f"(**⚠ {label.verdict(entry)}**)" if entry.is_doubtful or entry.is_disputed else ""
    return " ".join(filter(None, [_text(entry.text), cites(entry.citations), flag]))


def cites(numbers: Iterable[int]) -> str:
    return "".join(f"[{number}]" for number in numbers)


def _text(text: str) -> str:
    return escape(one_line(text))


def _counts(table: Table, label: TableLabels) -> str:
    verdicts = [entry.verdict for entry in entries(table) if entry.cell.value is not None]
    return label(
        "counts",
        rows=len(table.rows),
        cells=len(table.rows) * len(table.columns),
        filled=len(verdicts),
        supported=verdicts.count("supported"),
    )


def _notices(state: RunState, table: Table, status: Status, label: TableLabels) -> list[str]:
    said = []
    if status is not Status.COMPLETED:
        ended, why = sum(r.has_ended for r in table.rows), label(f"state_{status.name.lower()}")
        said.append(label("table_unfinished", state=why, ended=ended, rows=len(table.rows)))
    failures = (_text(entry.row.name) for entry in entries(table) if entry.verdict == "failed")
    if failed := list(dict.fromkeys(failures)):
        said.append(label("table_failed", subjects=label("comma").join(label.some(failed))))
    kinds = {caveat.kind for caveat in state.caveats} | {e.verdict for e in entries(table)}
    said += [label(f"table_{k}") for k in ("budget", "finished_early", "degraded") if k in kinds]
    for kind in _AS_IN_A_REPORT:
        subjects = list(dict.fromkeys(c.subject for c in state.caveats if c.kind == kind))
        some = [Caveat(text="", kind=kind, subject=subject) for subject in label.some(subjects)]
        said += caveat_notices(some, label.language).values()
    if sites := state.job.scope.only_domains:
        said.append(label("only_sites", subjects=label("separator").join(map(_text, sites))))
    is_quoted = status is Status.COMPLETED and not state.calls and "degraded" not in kinds
    if is_quoted and table.has_values:
        said.append(label("table_extractive"))
    return said


def _grid(table: Table, label: TableLabels) -> str:
    lines = [
        [_text(name) for name in (label.row_heading(table), *(c.name for c in table.columns))],
        ["---", *("---:" if c.type in ("number", "integer") else "---" for c in table.columns)],
        *(
            [_text(row.name), *(_cell(entry, label) for entry in entries_of(row, table))]
            for row in table.rows
        ),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _notes(table: Table, label: TableLabels) -> list[str]:
    valued = [entry for entry in entries(table) if entry.cell.value is not None]

    def note(entry: Entry, text: str) -> str:
        return label("named", name=_text(entry.name), text=text)

    doubts = [note(e, _text(label.reason(e))) for e in valued if e.is_doubtful and e.cell.reason]
    if (rest := len(doubts) - _MOST_DOUBTS) > 0:
        doubts[_MOST_DOUBTS:] = [label("more", count=rest)]
    notes = {
        "workings": [
            note(e, f"{_text(e.working)} {cites(e.citations)}".strip())
            for e in valued
            if e.cell.working
        ],
        "doubts": doubts,
        "conflicts": [note(e, _sides(e)) for e in entries(table) if e.cell.conflicting],
        "empties": _empties(table, label),
    }
    return [
        f"## {label(name)}\n\n" + "\n".join(f"- {line}" for line in lines)
        for name, lines in notes.items()
        if lines
    ]


def _sides(entry: Entry) -> str:
    def quoted(quote: CitedQuote) -> str:
        return f"“{_text(without_targets(quote.text))}” [{quote.citation}]"

    own = [quoted(quote) for quote in entry.quotes[:1]] or [_text(entry.text)]
    return " ⟷ ".join(filter(None, [*own, *map(quoted, entry.cell.conflicting)]))


def _grouped(table: Table) -> dict[tuple[int, str], list[Entry]]:
    """Group the empty cells by column and cause. Column -1 has the rows that one cause emptied."""
    groups: dict[tuple[int, str], list[Entry]] = defaultdict(list)
    for row in table.rows:
        own = entries_of(row, table)
        empty = {at: entry for at, entry in enumerate(own) if entry.cell.value is None}
        if len(empty) == len(own) > 1 and len({entry.verdict for entry in own}) == 1:
            # One cell's reason stands for the row only if the others have the same.
            cell = own[0].cell
            if any(entry.cell.reason != cell.reason for entry in own):
                cell = Cell(empty=cell.empty)
            empty = {-1: own[0]._replace(cell=cell)}
        for at, entry in empty.items():
            groups[at, entry.verdict].append(entry)
    return groups


def _empties(table: Table, label: TableLabels) -> list[str]:
    lines = []
    for (at, why), group in sorted(_grouped(table).items()):
        column = label("all_columns") if at < 0 else table.columns[at].name
        explains = why == "failed" or len(group) <= _FEW
        names = [entry.row.name for entry in group]
        for place, entry in enumerate(group[:MOST_NAMED] if explains else ()):
            if why not in ("budget", "finished_early") and (reason := label.reason(entry)):
                brief = reason if len(reason) <= 200 else f"{reason[:200]}…"
                names[place] = label("aside", name=names[place], text=brief.rstrip(".。"))
        name = f"{column} · {label.verdict(group[0])}"
        lines.append(_text(label("named", name=name, text=label("comma").join(label.some(names)))))
    return lines


def _colophon(citations: Sequence[Citation], label: TableLabels) -> list[str]:
    numbered = list(enumerate(citations, 1))
    concerned = {
        "excerpts": [str(n) for n, source in numbered if source.tool_source == "search"],
        "scanned": [str(n) for n, source in numbered if any(p.ocr for p in source.passages)],
    }
    notes = [
        label(name, subjects="№ " + ", ".join(label.some(numbers)))
        for name, numbers in concerned.items()
        if numbers
    ]
    return [f"*{' '.join(notes)}*"] if notes else []

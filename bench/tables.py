"""Tables in PDF filings: whether rows stay whole, and figures stay under their headings.

    python bench/tables.py LIBRARIES [--seed N] [--verbose]

LIBRARIES holds `filings/` and `filings.jsonl`. The gold pages are those that the questions cite.
The 30 others are drawn with the seed, from the pages that have at least five rows.

The reference shares no code with the reader. It is made from the word boxes of Poppler's
`pdftotext -bbox`, which must be installed, and it takes no notice of rules or fonts.

- A row is a printed line with a label and then two or more figures, each set apart by a gap.
  It is kept if one line of the Markdown has that label, followed by just those figures.
- A figure's heading comes from the nearest line above that has no figures but years. If that has
  one cell over each figure's place, they are paired in turn. If not, it is the text straight above.
  Its year comes from the nearest such line with two years or more: the year over its group, if the
  figures fall into equal groups, or else the year straight above it.
- A figure is right if its column's header in the Markdown has that heading, or that year and no
  other. It is wrong if the header has another year, or the heading of another figure of the row
  instead. Otherwise it is under none, as is every figure of a row that is not in a table.

Figures for which the reference finds no heading are not scored, and their number is printed. Of a
header of several lines, only the lowest line and the years are checked.
The exit status is 1 if a target is missed.
"""

import argparse
import html
import json
import random
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from footnoted.documents.pdf import read_pdf

ROWS_KEPT, UNDER_YEAR, UNDER_HEADING, MILLISECONDS = 0.95, 0.8, 0.7, 44
OTHER_PAGES, FEWEST_ROWS = 30, 5
WORD = re.compile(r'<word xMin="(.+?)" yMin="(.+?)" xMax="(.+?)" yMax="(.+?)">(.*?)</word>')
FIGURE = re.compile(r"[$(−-]*\d[\d,]*(?:\.\d+)?[%) ]*")
DASH = re.compile(r"\$?[—–-]+ ?%?|N/?[AM]|\*+")
YEAR = re.compile(r"(?<![\d,.$])(?:19|20)\d\d(?!\d|[,.-]\d)")
NOTE_MARK = re.compile(r"\^\(.*?\)+|\[\^\d+\]|[⁽⁾⁰¹²³⁴-⁹]")


class Cell(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    text: str


class Row(NamedTuple):
    label: str
    figures: list[str]
    headings: list[str]
    years: list[str]


def printed_lines(file: Path, page: int) -> list[list[Cell]]:
    command = ["pdftotext", "-bbox", "-f", str(page), "-l", str(page), str(file), "-"]
    found = WORD.findall(subprocess.run(command, capture_output=True, check=True).stdout.decode())
    words = [Cell(*map(float, box), html.unescape(text).strip()) for *box, text in found]
    lines: list[list[Cell]] = []
    for word in sorted((w for w in words if w.text), key=lambda w: w.bottom):
        if lines and word.bottom - lines[-1][0].bottom < 0.3 * (word.bottom - word.top):
            lines[-1].append(word)
        else:
            lines.append([word])
    return [cells for line in lines if (cells := cells_of(sorted(line)))]


def cells_of(words: list[Cell]) -> list[Cell]:
    cells: list[Cell] = []
    for word in words:
        if cells and word.left - cells[-1].right < 0.5 * (word.bottom - word.top):
            if word.text != "$" or not FIGURE.fullmatch(cells[-1].text):
                cells[-1] = cells[-1]._replace(
                    right=word.right, text=f"{cells[-1].text} {word.text}"
                )
        elif word.text not in ("$", "%", ")", ")%"):
            cells.append(word)
    return cells


def is_value(cell: Cell) -> bool:
    is_number = FIGURE.fullmatch(cell.text) and not YEAR.fullmatch(cell.text)
    return bool(is_number or DASH.fullmatch(cell.text))


def reference(lines: list[list[Cell]]) -> Iterator[Row]:
    header: list[list[Cell]] = []
    in_body = False
    for line in lines:
        label, *values = line
        if len(values) > 1 and all(map(is_value, values)) and re.search("[A-Za-z]{2}", label.text):
            numbers = [n for n, cell in enumerate(values) if FIGURE.fullmatch(cell.text)]
            texts = [cell.text for cell in values]
            headings = headings_of(values, header, label)
            columns = (texts, headings, years_of(values, header, label))
            if len(numbers) > 1:
                yield Row(label.text, *([column[n] for n in numbers] for column in columns))
        if any(map(is_value, values)) or (len(line) == 1 and is_value(label)):
            in_body = in_body or len(values) > 0
        elif label.right - label.left > 380 and label.left < 120:
            header = []  # a line of prose ends the table
        elif values or label.left > 200:
            header, in_body = [*([] if in_body else header), line], False


def is_above(heading: Cell, figure: Cell) -> bool:
    return heading.left < figure.right - 1 and figure.left + 1 < heading.right


def headings_of(values: list[Cell], header: list[list[Cell]], label: Cell) -> list[str]:
    lowest = [line for line in header if len(line) > 1][-1:]
    cells = [c for line in lowest for c in line if c.left > label.left + 20 and letters(c.text)]
    if group_size(values, cells) == 1:
        return [cell.text for cell in cells]
    above = [[cell.text for cell in cells if is_above(cell, value)] for value in values]
    return [texts[0] if len(texts) == 1 else "" for texts in above]


def group_size(values: list[Cell], headings: list[Cell]) -> int:
    """Return how many figures each heading has, if they fall into equal groups beneath them."""
    if not headings or len(values) % len(headings):
        return 0
    size, starts = len(values) // len(headings), [values[0].left - 60, *(v.right for v in values)]
    middles = enumerate((cell.left + cell.right) / 2 for cell in headings)
    return size * all(starts[n * size] < x < starts[(n + 1) * size] + 5 for n, x in middles)


def years_of(values: list[Cell], header: list[list[Cell]], label: Cell) -> list[str]:
    for line in reversed(header):
        cells = [c for c in line if len(YEAR.findall(c.text)) == 1 and c.left > label.left + 100]
        if len(cells) < 2:
            continue
        years = [YEAR.findall(cell.text)[0] for cell in cells]
        if size := group_size(values, cells):
            return [years[n // size] for n in range(len(values))]
        pairs = list(zip(cells, years, strict=True))
        return [next((year for c, year in pairs if is_above(c, value)), "") for value in values]
    return [""] * len(values)


def letters(text: str) -> str:
    """Reduce a label or a heading to what can't differ by spacing or by the form of a note mark."""
    return re.sub(r"\(\w\)|[^a-z\d]", "", NOTE_MARK.sub("", text).lower())


def number(text: str) -> str:
    """Reduce a figure to its digits and its sign."""
    return re.sub(r"[^\d.(-]", "", text.replace("−", "-"))


def read_rows(markdown: str) -> list[tuple[str, list[str], list[str]]]:
    """Return each line's label, its figures, and the headers of those if it is a table's row."""
    rows, header = [], None
    for line in NOTE_MARK.sub("", markdown).splitlines():
        if not line.startswith("|"):
            header, words = None, re.sub(r" (?=[%)])|\$ ?", "", line).split()
            cells, heads = [word for word in words if not DASH.fullmatch(word)], []
        else:
            cells = [
                re.sub(r"\$ ", "$", cell.strip()) for cell in re.split(r"(?<!\\)\|", line)[1:-1]
            ]
            heads = header = header or cells
        first = len(cells)
        while first > 1 and (FIGURE.fullmatch(c := cells[first - 1]) or DASH.fullmatch(c) or not c):
            first -= 1
        places = [n for n in range(first, len(cells)) if FIGURE.fullmatch(cells[n])]
        figures = [number(cells[n]) for n in places]
        rows.append(
            (letters(" ".join(cells[:first])), figures, [heads[n] for n in places if heads])
        )
    return rows


def judge_year(header: str, year: str) -> str:
    found = set(YEAR.findall(header))
    return "right" if found == {year} else "wrong" if found - {year} else "none"


def judge_heading(header: str, heading: str, others: list[str]) -> str:
    if letters(heading) in letters(header):
        return "right"
    return "wrong" if any(o and letters(o) in letters(header) for o in others) else "none"


def score(rows: list[Row], markdown: str, name: str, misses: list[str]) -> Counter[str]:
    counts: Counter[str] = Counter()
    unused = read_rows(markdown)
    for row in rows:
        figures = list(map(number, row.figures))
        found = next((r for r in unused if r[1] == figures and letters(row.label) in r[0]), None)
        counts.update(rows=1, kept=bool(found), figures=len(figures))
        if found:
            unused.remove(found)
        else:
            misses.append(f"{name}: row not kept: {row.label} {row.figures}")
        headers = (found and found[2]) or [""] * len(figures)
        for figure, header, heading, year in zip(row.figures, headers, *row[2:], strict=True):
            verdicts = {
                "year": year and judge_year(header, year),
                "heading": heading and judge_heading(header, heading, row.headings),
            }
            for kind, verdict in filter(lambda pair: pair[1], verdicts.items()):
                counts.update([kind, f"{kind} {verdict}"])
                if verdict != "right":
                    wanted = year if kind == "year" else heading
                    misses.append(
                        f"{name}: {kind} {verdict}: {figure} of {wanted!r} under {header!r}"
                    )
    return counts


def report(title: str, counts: Counter[str]) -> None:
    print(f"{title}: {counts['kept']} of {counts['rows']} rows kept; {counts['figures']} figures")
    for kind in ("year", "heading"):
        right, total = counts[f"{kind} right"], counts[kind]
        print(
            f"  under their {kind}: {right} of {total} ({right / max(total, 1):.1%}),"
            f" {counts[f'{kind} wrong']} under a wrong one, {counts['figures'] - total} not scored"
        )


def read_all(folder: Path) -> tuple[dict[tuple[Path, int], str], float]:
    """Return the Markdown of every page, and the CPU milliseconds that a page took."""
    pages, started = {}, time.process_time()
    for file in sorted(folder.glob("*.pdf")):
        content = read_pdf(file.read_bytes())
        ends = [*content.page_starts[1:], len(content.text)]
        for page, (start, end) in enumerate(zip(content.page_starts, ends, strict=True), 1):
            pages[file, page] = content.text[start:end]
    return pages, 1000 * (time.process_time() - started) / len(pages)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("libraries", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="list every miss")
    options = parser.parse_args()
    folder = options.libraries / "filings"
    questions = map(json.loads, folder.with_suffix(".jsonl").read_bytes().splitlines())
    cited = sorted({(folder / e["file"], e["page"]) for q in questions for e in q["evidence"]})
    pages, milliseconds = read_all(folder)
    rest = sorted(pages.keys() - cited)
    random.Random(options.seed).shuffle(rest)
    gold, other, misses, drawn = Counter(), Counter(), [], 0
    for file, page in cited + rest:
        rows, is_gold = list(reference(printed_lines(file, page))), (file, page) in cited
        if is_gold or len(rows) >= FEWEST_ROWS:
            counts = score(rows, pages[file, page], f"{file.name} page {page}", misses)
            (gold if is_gold else other).update(counts)
            if (drawn := drawn + (not is_gold)) == OTHER_PAGES:
                break
    print("".join(f"{miss}\n" for miss in misses if options.verbose or " wrong: " in miss), end="")
    report(f"{len(cited)} gold pages", gold)
    report(f"{drawn} other pages (seed {options.seed})", other)
    print(f"reading: {milliseconds:.1f} CPU ms a page, over {len(pages)} pages")
    met = [
        gold["kept"] >= ROWS_KEPT * gold["rows"] > 0,
        gold["year right"] >= UNDER_YEAR * gold["year"] > 0,
        not gold["year wrong"],
        other["heading right"] >= UNDER_HEADING * other["heading"] > 0,
        milliseconds <= MILLISECONDS,
    ]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())

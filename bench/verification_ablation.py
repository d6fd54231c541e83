"""What each part of the rules judge buys, measured by turning it off.

    python bench/verification_ablation.py DATA

DATA is as for verification.py, whose cases these are. Only the cases in which a part made a
difference are judged again without it.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from harness import records
from verification import CORPORA, accuracy, labelled, real_sentences, with_errors

from footnoted.text.wording import negated
from footnoted.verification.judges import comparison, rules
from footnoted.verification.judges.base import Case
from footnoted.verification.judges.comparison import Comparison
from footnoted.verification.judges.figure_alignment import FigureAlignment
from footnoted.verification.shortlist import Shortlist

SIZE = 300
# Each part has its owner, its name there, and what takes its place, if that is more than None.
PARTS: dict[str, tuple[Any, ...]] = {
    "every difference (overlap is left)": (rules, "first_difference"),
    "figures": (Comparison, "wrong_figure"),
    "  by position in a copy": (FigureAlignment, "_changed"),
    "  for another thing or period": (FigureAlignment, "_misplaced"),
    "  given by a card or a heading": (FigureAlignment, "_is_in_the_setting"),
    "  derived from others": (FigureAlignment, "_is_derived"),
    "  another count of the noun": (FigureAlignment, "_counting"),
    "missing names": (Comparison, "missing_name"),
    "  identifiers": (Comparison, "_missing_identifier"),
    "changed names": (Comparison, "swapped_name"),
    "  names that change places": (comparison, "_have_changed_places"),
    "negation": (Comparison, "reversal"),
    "  its scope": (comparison, "_is_denied", lambda _, texts: any(negated(t.text) for t in texts)),
    "  opposites": (comparison, "directions", lambda _: set()),
    "near copies": (Comparison, "is_copy"),
    "exact copies": (rules, "copied_from"),
    "conflicts: series of dates": (rules, "_is_a_series"),
}


class Ablation:
    def __init__(self) -> None:
        self.cases: list[tuple[str, Case]] = []
        self._marked: list[bool] = []
        self._mattered: dict[str, set[int]] = defaultdict(set)
        self._off, self._current = "", 0
        for name, part in PARTS.items():
            self._make_switchable(name, *part)

    def add(self, group: str, case: Case) -> None:
        self.cases.append((group, case))
        self._marked.append(self._is_marked(len(self._marked)))

    def without(self, part: str) -> list[bool]:
        """Return whether each case is marked."""
        self._off, again = part, self._mattered[part]
        marked = [self._is_marked(at) if at in again else m for at, m in enumerate(self._marked)]
        self._off = ""
        return marked

    def _is_marked(self, at: int) -> bool:
        self._current, (group, case) = at, self.cases[at]
        found = rules.by_rules(case)
        return bool(found.conflicting) if group == "conflict" else found.verdict != "supported"

    def _make_switchable(
        self, part: str, owner: Any, name: str, neutral: Callable[..., Any] = lambda *_: None
    ) -> None:
        old = vars(owner)[name]

        def switched(*args: Any) -> Any:
            if self._off == part:
                return neutral(*args)
            value = getattr(old, "func", old)(*args)
            if not self._off and (value or None) != (neutral(*args) or None):
                self._mattered[part].add(self._current)
            return value

        if isinstance(old, cached_property):
            new = cached_property(switched)
            new.__set_name__(owner, name)
        setattr(owner, name, new if isinstance(old, cached_property) else switched)


def add_errors(ablation: Ablation, pairs: list[tuple[str, str]], rng: random.Random) -> None:
    for kind, wrong in with_errors(pairs, rng).items():
        for pair in wrong:
            ablation.add(kind.split()[0], Case.of_texts(*pair))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    data, ablation = parser.parse_args().data, Ablation()
    rows = [row | {"at": at} for at, row in enumerate(labelled(data))]
    for row in rows:
        ablation.add("labelled", Case.of_texts(row["claim"], row["evidence"]))
    marked, rng = ablation.without(""), random.Random(0)
    true = (r for r in rows if r["true"] and r["set"] != "ocnli" and not marked[r["at"]])
    accepted = [(row["claim"], row["evidence"]) for row in true]
    add_errors(ablation, rng.sample(accepted, min(SIZE, len(accepted))), rng)
    for name in CORPORA:
        documents, rng = records(data / "qa" / name / "corpus.jsonl"), random.Random(name)
        add_errors(ablation, pairs := real_sentences(documents, SIZE, rng), rng)
        shortlist = Shortlist(Case.of_texts("", *(d["text"] for d in documents)).passages)
        for claim, text in pairs:
            passages = [*Case.of_texts(claim, text).passages, *shortlist.bearing_on(claim)]
            ablation.add("conflict", Case(claim, passages))

    sizes = Counter(group for group, _ in ablation.cases if group != "labelled")
    print("Without", "mean", "ocnli", *(f"{g} (of {n})" for g, n in sizes.items()), sep=" | ")
    for part in ("", *PARTS):
        marked = ablation.without(part)
        scores = accuracy(rows, lambda row, marked=marked: not marked[row["at"]])
        counts = Counter(group for (group, _), m in zip(ablation.cases, marked, strict=True) if m)
        figures = (f"{scores[name]:.3f}" for name in ("mean", "ocnli"))
        print(part or "nothing", *figures, *(counts[group] for group in sizes), sep=" | ")


if __name__ == "__main__":
    main()

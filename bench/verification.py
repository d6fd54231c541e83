"""How well a judge tells supported claims from the rest, and how many planted errors it finds.

    python bench/verification.py DATA [--judge nli] [--only labels] [--scores FILE] [--size 200]

DATA holds verification/{wice,factcheck,ocnli}.jsonl ({claim, evidence, label}) and
qa/{multihop_en,cmrc_zh,rgb_zh}/corpus.jsonl ({text}). The nli judge takes its model from the
settings. --scores keeps the model's answers in a file, so that a second run costs little.
"""

import argparse
import asyncio
import hashlib
import json
import os
import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean

from harness import Record, records
from verification_errors import ERRORS

from footnoted.settings import Settings
from footnoted.text.sentences import count_words, sentences
from footnoted.verification.judges import nli
from footnoted.verification.judges.base import Case, Judge
from footnoted.verification.judges.comparison import Comparison
from footnoted.verification.judges.nli import NliJudge, Odds, Scorer, decide
from footnoted.verification.judges.rules import RulesJudge, by_rules, first_difference
from footnoted.verification.judges.sentences import sentences_of
from footnoted.verification.shortlist import Shortlist

SETS = ("wice", "factcheck", "ocnli")
CORPORA = ("multihop_en", "cmrc_zh", "rgb_zh")
FOLDS = 5
Pair = tuple[str, str]  # a claim and its evidence


def verdicts(judge: Judge, pairs: Sequence[Pair]) -> list[str]:
    judged = asyncio.run(judge.judge([Case.of_texts(*pair) for pair in pairs]))
    return [judgement.verdict for judgement in judged]


def rate(hits: Sequence[bool]) -> str:
    return f"{sum(hits)}/{len(hits)} = {mean(hits):.1%}" if hits else "none"


def labelled(data: Path) -> list[Record]:
    """With each claim's fold. A claim recurs with other passages, and keeps its fold."""
    return [
        row | {"set": name, "true": row["label"] == "supported", "fold": digest(row["claim"])}
        for name in SETS
        for row in records(data / "verification" / f"{name}.jsonl")
    ]


def digest(claim: str) -> int:
    return int(hashlib.sha256(claim.encode()).hexdigest(), 16) % FOLDS


def accuracy(rows: Sequence[Record], accepts: Callable[[Record], bool]) -> dict[str, float]:
    """Balanced, for each set, and the mean of the two English ones."""
    found = {
        name: mean(
            mean(accepts(r) == true for r in rows if r["set"] == name and r["true"] == true)
            for true in (True, False)
        )
        for name in SETS
    }
    return found | {"mean": (found["wice"] + found["factcheck"]) / 2}


def show(title: str, figures: dict[str, float]) -> None:
    print(f"{title}:", ", ".join(f"{name} {figure:.3f}" for name, figure in figures.items()))


def labels(judge: Judge, data: Path, size: int) -> None:
    rows = labelled(data)
    found = verdicts(judge, [(row["claim"], row["evidence"]) for row in rows])
    for row, verdict in zip(rows, found, strict=True):
        row["verdict"] = verdict
    show("Balanced accuracy", accuracy(rows, lambda row: row["verdict"] == "supported"))
    for name in SETS:
        own = [row for row in rows if row["set"] == name]
        called = [row for row in own if row["verdict"] == "contradicted"]
        refuted = [row for row in own if row["label"] == "refuted"]
        print(
            f"  {name}: `contradicted` is refuted {rate([r in refuted for r in called])},",
            f"is not supported {rate([not row['true'] for row in called])};",
            f"refuted is caught {rate([row['verdict'] != 'supported' for row in refuted])},",
            f"is called so {rate([row in called for row in refuted])}",
        )
    (refit_nli if isinstance(judge, NliJudge) else refit_rules)(judge, rows)
    show("Cross-validated", accuracy(rows, lambda row: row["accepted"]))


def refit_rules(_: Judge, rows: list[Record]) -> None:
    """The one threshold on overlap, chosen without the fold that it is scored on."""
    for row in rows:
        case = Case.of_texts(row["claim"], row["evidence"])
        comparison = Comparison(case, sentences_of(case.passages))
        row["overlap"] = 0 if first_difference(comparison) else comparison.overlap
    for fold in range(FOLDS):
        rest = [row for row in rows if row["fold"] != fold]
        best = max(
            (step / 20 for step in range(6, 19)),
            key=lambda least: accuracy(rest, lambda row: row["overlap"] >= least)["mean"],
        )
        for row in rows:
            if row["fold"] == fold:
                row["accepted"] = row["overlap"] >= best


def refit_nli(judge: NliJudge, rows: list[Record]) -> None:
    """One set of weights for all three sets, each set and class counting alike."""
    from unittest.mock import patch

    from sklearn.linear_model import LogisticRegression

    cases = [Case.of_texts(row["claim"], row["evidence"]) for row in rows]
    read = list(zip(rows, cases, judge.read(cases), strict=True))
    sizes = Counter((row["set"], row["true"]) for row in rows)
    for fold in [*range(FOLDS), None]:
        rest = [(row, found[0]) for row, _, found in read if found and row["fold"] != fold]
        model = LogisticRegression().fit(
            [reading.signals for _, reading in rest],
            [row["true"] for row, _ in rest],
            [len(rows) / 6 / sizes[row["set"], row["true"]] for row, _ in rest],
        )
        weights, bias = tuple(model.coef_[0]), model.intercept_[0]
        with patch.multiple("footnoted.verification.judges.nli", WEIGHTS=weights, BIAS=bias):
            for row, case, found in read:
                if row["fold"] == fold:
                    row["accepted"] = decide(case, found).verdict == "supported"
    print("Fitted on everything:", *(f"{weight:.2f}" for weight in weights), f"bias {bias:.2f}")


def with_errors(pairs: Sequence[Pair], rng: random.Random) -> dict[str, list[Pair]]:
    pages = [evidence for _, evidence in pairs]
    changed: dict[str, list[Pair]] = defaultdict(list)
    for claim, evidence in pairs:
        others = rng.sample(pages, min(20, len(pages)))
        changes = {kind: change(claim, rng, others) for kind, change in ERRORS.items()}
        changes["name from the same page"] = ERRORS["name"](claim, rng, [evidence])
        for kind, wrong in changes.items():
            changed[kind] += [(wrong, evidence)] if wrong else []
    return changed


def plant(judge: Judge, title: str, pairs: Sequence[Pair], rng: random.Random) -> None:
    print(f"{title}, not supported:")
    for kind, own in with_errors(pairs, rng).items():
        found = verdicts(judge, own)
        caught = rate([verdict != "supported" for verdict in found])
        print(f"  {kind}: {caught} ({found.count('contradicted')} contradicted)")


def real_sentences(documents: list[Record], size: int, rng: random.Random) -> list[Pair]:
    return [
        (rng.choice(found), document["text"])
        for document in rng.sample(documents, size)
        if (found := [s for s in sentences(document["text"]) if 6 <= count_words(s) <= 80])
    ]


def planted(judge: Judge, data: Path, size: int) -> None:
    for name in CORPORA:
        rng = random.Random(name)
        pairs = real_sentences(records(data / "qa" / name / "corpus.jsonl"), size, rng)
        print(f"{name}, unchanged:", rate([v == "supported" for v in verdicts(judge, pairs)]))
        plant(judge, name, pairs, rng)


def paraphrases(judge: Judge, data: Path, size: int) -> None:
    rng = random.Random(0)
    true = [
        (r["claim"], r["evidence"]) for r in labelled(data) if r["true"] and r["set"] != "ocnli"
    ]
    accepted = [p for p, v in zip(true, verdicts(judge, true), strict=True) if v == "supported"]
    plant(judge, "Paraphrases", rng.sample(accepted, min(size, len(accepted))), rng)


def languages(judge: Judge, data: Path, size: int) -> None:
    """Model-written passages in English, each with a true claim in Chinese and a false one."""
    rows = records(Path(__file__).with_name("verification_languages.jsonl"))
    for kind in ("true", "false"):
        found = verdicts(judge, [(row[kind], row["evidence"]) for row in rows])
        print(f"Chinese claims that are {kind}:", dict(Counter(found)))


def conflicts(judge: Judge, data: Path, size: int) -> None:
    """A real sentence beside the closest other pages, which seldom truly disagree with it."""
    for name in CORPORA:
        documents = records(data / "qa" / name / "corpus.jsonl")
        shortlist = Shortlist(Case.of_texts("", *(d["text"] for d in documents)).passages)
        found = [
            by_rules(
                Case(claim, [*Case.of_texts(claim, text).passages, *shortlist.bearing_on(claim)])
            )
            for claim, text in real_sentences(documents, size, random.Random(name))
        ]
        print(f"{name}, conflicts:", rate([bool(judgement.conflicting) for judgement in found]))


def speed(judge: Judge, data: Path, size: int) -> None:
    """First in the run, while no cache is warm."""
    rows = records(data / "verification" / "wice.jsonl")[:100]
    began = time.process_time()
    passages = Case.of_texts("", *(row["evidence"] for row in rows[:50])).passages
    shortlist = Shortlist(passages)
    for row in rows:
        by_rules(Case(row["claim"], shortlist.bearing_on(row["claim"])))
    spent, characters = time.process_time() - began, sum(len(p.text) for p in passages)
    print(f"rules, 100 claims against 50 pages ({characters:,} characters): {spent:.2f} CPU s")


def remembering(path: Path, settings: Settings) -> Scorer:
    known = {key: Odds(*odds) for key, *odds in records(path)} if path.exists() else {}

    def key(pair: Pair) -> str:
        return hashlib.sha256(json.dumps([settings.nli_model, *pair]).encode()).hexdigest()[:24]

    def score(pairs: Sequence[Pair]) -> list[Odds]:
        new = sorted((p for p in pairs if key(p) not in known), key=lambda p: len("".join(p)))
        for lot in (new[start : start + 48] for start in range(0, len(new), 48)):
            found = nli.score(settings.nli_model, settings.nli_dtype, lot)
            known.update(zip(map(key, lot), found, strict=True))
            with path.open("a") as file:
                file.writelines(json.dumps([key(p), *known[key(p)]]) + "\n" for p in lot)
        return [known[key(pair)] for pair in pairs]

    return score


PARTS = {
    part.__name__: part for part in (speed, labels, planted, paraphrases, languages, conflicts)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--judge", choices=["rules", "nli"], default="rules")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=list(PARTS))
    parser.add_argument("--scores", type=Path, default=Path(os.devnull))
    parser.add_argument("--size", type=int, default=300, help="sentences to plant errors in")
    options = parser.parse_args()
    nli = options.judge == "nli"
    judge = NliJudge(remembering(options.scores, Settings.load())) if nli else RulesJudge()
    for name in options.only:
        PARTS[name](judge, options.data, options.size)


if __name__ == "__main__":
    main()

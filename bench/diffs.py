"""How many changed facts `diff` reports, and how many that were only reworded.

    python bench/diffs.py run bench/diff_facts/en.jsonl

writes an old and a new folder, stores a report on each that holds every fact, and compares them by
`footnoted diff`. The home and the model are those of your settings. To score reports that a model
wrote, take the steps one by one, with `footnoted ask --docs` on each folder in between:

    python bench/diffs.py write FACTS FOLDER
    python bench/diffs.py score FACTS OLD_ID NEW_ID

Each line of FACTS has a `topic`, an `old` and a `new` wording, and whether the fact `changed`.
"""

import argparse
import json
import random
import secrets
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from harness import FOOTNOTED, ROOT, Record, records

from footnoted.settings import Settings
from footnoted.store import Store

sys.path.append(str(ROOT))
from tests.support.stored_runs import documents_in, store_report

SIDES = ("old", "new")


def write(facts: list[Record], folder: Path, one_file: bool) -> None:
    """Write a file for each topic. The new ones have their facts in another order."""
    topics = defaultdict(list)
    for fact in facts:
        topics["Notes" if one_file else fact["topic"]].append(fact)
    for side in SIDES:
        (folder / side).mkdir(parents=True, exist_ok=True)
        for number, (topic, own) in enumerate(topics.items(), 1):
            told = [fact[side] for fact in own]
            if side == "new":
                random.Random(number).shuffle(told)
            text = "\n\n".join([f"# {topic}", *told])
            (folder / side / f"topic-{number}.md").write_text(f"{text}\n", encoding="utf-8")


def store_runs(facts: list[Record], folder: Path) -> list[str]:
    """Store a report on each folder, whose claims are the facts in that folder's words."""
    ids = [f"diffs-{side}-{secrets.token_hex(3)}" for side in SIDES]
    with Store.open(Settings.load()) as store:
        for side, id in zip(SIDES, ids, strict=True):
            claims = [fact[side] for fact in facts]
            options = {"query": facts[0][side], "docs": [str(folder / side)]}
            store_report(store, id, documents_in(folder / side), claims, **options)
    return ids


def score(facts: list[Record], old: str, new: str) -> None:
    done = subprocess.run(
        [*FOOTNOTED, "diff", old, new, "--json", "-q"], stdout=subprocess.PIPE, check=True
    )
    result = json.loads(done.stdout)
    diff, usage = result["metadata"]["diff"], result["usage"]
    found = [(fact, kinds_reported(fact, diff["changes"])) for fact in facts]
    for fact, kinds in found:
        if kinds != ({"changed"} if fact["changed"] else set()):
            what = "changed" if fact["changed"] else "reworded"
            said = " and ".join(sorted(kinds)) or "nothing"
            print(f"{what}, reported as {said}: {fact['old']} -> {fact['new']}")
    for is_changed, name in ((True, "Changed"), (False, "Reworded")):
        half = [kinds for fact, kinds in found if fact["changed"] == is_changed]
        paired = sum("changed" in kinds for kinds in half)
        print(f"{name}: {sum(map(bool, half))} of {len(half)} reported, {paired} with both values")
    calls, model = len(result["metadata"]["calls"]), result["model_used"] or "no model"
    print(f"{model}: {calls} calls, {usage['total_tokens']} tokens")
    print(f"{len(diff['changes'])} changes in all: footnoted show {result['task_id']}")


def kinds_reported(fact: Record, changes: list[Record]) -> set[str]:
    """A change is about a fact if it quotes that fact's words, in either folder."""
    return {
        change["kind"]
        for change in changes
        for side in SIDES
        for quote in (change[side] or {}).get("quotes", [])
        if quote["text"] in fact[side] or fact[side] in quote["text"]
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    steps = parser.add_subparsers(dest="step", required=True)
    running, writing, scoring = (steps.add_parser(name) for name in ("run", "write", "score"))
    for step in (running, writing, scoring):
        step.add_argument("facts", type=Path)
    for step in (running, writing):
        step.add_argument("--one-file", action="store_true", help="Put all topics in one file.")
    writing.add_argument("folder", type=Path)
    scoring.add_argument("ids", nargs=2, metavar="ID")
    args = parser.parse_args()
    facts = records(args.facts)
    if args.step == "write":
        write(facts, args.folder, args.one_file)
    elif args.step == "score":
        score(facts, *args.ids)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            write(facts, Path(scratch), args.one_file)
            score(facts, *store_runs(facts, Path(scratch)))


if __name__ == "__main__":
    main()

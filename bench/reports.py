"""Whole reports: where a brief's facts were lost, and a blind judging.

    python bench/reports.py trace LIBRARIES BRIEF INBOX
    python bench/reports.py blind LIBRARIES BRIEF FOLDER NAME=REPORT.md... [--seed N]
    python bench/reports.py scores FOLDER...

BRIEF is in LIBRARIES/briefs.jsonl, or is one of the two model-written ones beside this script,
whose facts have no quotes to trace. INBOX holds one run's prompts, as NNN.prompt files.

`trace` says of each key fact whether its quote was in a researcher's prompt, and in a writer's.
`blind` writes FOLDER/task.md, which has the reports under letters and nothing that tells whose they
are, and FOLDER.key.json beside the folder. A judge answers in FOLDER/scores-ANYTHING.json.
`scores` averages the judges of each folder.
"""

import argparse
import html
import json
import random
import re
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from urllib.parse import unquote

from harness import Record, records

WEIGHTS = {"comprehensiveness": 0.3, "insight": 0.3, "following": 0.2, "readability": 0.2}
SHINGLE, ENOUGH = 12, 0.7  # A quote is in a prompt if that has this share of its runs of letters.
TASK = """\
Several reports answer the request below. Judge them as the expert who asked it, and who will act
on the answer. Check their important sentences against the library's files. Length earns nothing.

Give each report a score from 0 to 10, in halves, for comprehensiveness, insight, following (the
request) and readability. List the numbers of the key facts that it holds in full, the traps that it
falls into, and every statement of it that is wrong or out of date. Say what most holds it back.

Reply as JSON, with an entry for each letter:
{"A": {"comprehensiveness": 0, "insight": 0, "following": 0, "readability": 0, "facts": [1],
"traps": [], "wrong": ["..."], "weakness": "..."}}
"""


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", html.unescape(text).casefold())


def holds(text: str, quote: str) -> bool:
    """`text` is in the form that `letters` gives."""
    quote = letters(re.sub(r"\]\([^()]*\)", "", quote))
    runs = [quote[at : at + SHINGLE] for at in range(max(len(quote) - SHINGLE, 0) + 1)]
    return fmean(run in text for run in runs) >= ENOUGH


def trace(brief: Record, inbox: Path) -> None:
    prompts = [path.read_text(encoding="utf-8") for path in sorted(inbox.glob("*.prompt"))]
    read = letters("".join(prompt for prompt in prompts if "You are a researcher" in prompt))
    written = letters("".join(prompt for prompt in prompts if "\nRules:\n" in prompt))
    reached = [(holds(read, f["quote"]), holds(written, f["quote"])) for f in brief["facts"]]
    for number, (fact, (was_read, was_given)) in enumerate(
        zip(brief["facts"], reached, strict=True)
    ):
        if not was_given:
            step = "not noted" if was_read else "not read"
            print(f"{number + 1}. {step}: {fact['file']}: {fact['fact']}")
    read_count, given_count = map(sum, zip(*reached, strict=True))
    print(f"Of {len(reached)} facts, {read_count} were read and {given_count} reached a writer.")


def anonymous(report: str) -> str:
    """Leave out the closing note and the addresses, which would tell the system."""
    body, _, sources = report.rpartition("\n## Sources")
    body = re.sub(r"\n\*[^*\n]+\*\s*$", "\n", body)
    sources = re.sub(r"\((?:file|https?)://\S*/([^/\s]+)\) - .*", r"(\1)", sources)
    sources = unquote(sources)
    return f"{body}\n## Sources{sources}" if body else report


def blind(brief: Record, folder: Path, reports: list[str], seed: int) -> None:
    named = [entry.split("=", 1) for entry in reports]
    random.Random(f"{seed}{brief['id']}").shuffle(named)
    parts = [TASK, f"# The request\n\n{brief['question']}", "# Key facts"]
    parts += [f"{n}. {fact['fact']} ({fact['file']})" for n, fact in enumerate(brief["facts"], 1)]
    for name in ("insights", "traps", "unanswerable"):
        parts.append(f"# {name}\n\n{json.dumps(brief[name], ensure_ascii=False, indent=1)}")
    key = {chr(ord("A") + at): name for at, (name, _) in enumerate(named)}
    for letter, (_, path) in zip(key, named, strict=True):
        text = anonymous(Path(path).read_text(encoding="utf-8"))
        parts.append(f"======== Report {letter} ========\n\n{text}")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "task.md").write_text("\n\n".join(parts), encoding="utf-8")
    about = {"names": key, "facts": len(brief["facts"])}
    folder.with_name(f"{folder.name}.key.json").write_text(json.dumps(about))


def scores(folders: list[Path]) -> None:
    overall: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for folder in folders:
        key = json.loads(folder.with_name(f"{folder.name}.key.json").read_bytes())
        judges = [json.loads(path.read_bytes()) for path in sorted(folder.glob("scores-*.json"))]
        for letter, name in sorted(key["names"].items(), key=lambda entry: entry[1]):
            given = [judge[letter] for judge in judges]
            means = {part: fmean(one[part] for one in given) for part in WEIGHTS}
            score = sum(means[part] * weight for part, weight in WEIGHTS.items())
            facts = fmean(len(set(one["facts"])) for one in given) / key["facts"]
            faults = [len(one["wrong"]) + len(one["traps"]) for one in given]
            overall[name].append((score, facts))
            parts = " ".join(f"{mean:.1f}" for mean in means.values())
            print(f"{folder.name:18} {name:10} {score:.2f} ({parts}) facts {facts:.0%}", faults)
    for name, rows in overall.items():
        score, facts = map(fmean, zip(*rows, strict=True))
        print(f"{f'mean of {len(rows)}':18} {name:10} {score:.2f} facts {facts:.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    commands = parser.add_subparsers(dest="command", required=True)
    for name in ("trace", "blind"):
        command = commands.add_parser(name)
        command.add_argument("libraries", type=Path)
        command.add_argument("brief")
        command.add_argument("folder", type=Path)
    command.add_argument("reports", nargs="+")
    command.add_argument("--seed", type=int, default=0)
    commands.add_parser("scores").add_argument("folders", type=Path, nargs="+")
    args = parser.parse_args()
    if args.command == "scores":
        return scores(args.folders)
    folders = [args.libraries, *[Path(__file__).parent] * (args.command == "blind")]
    briefs = {b["id"]: b for folder in folders for b in records(folder / "briefs.jsonl")}
    if not (brief := briefs.get(args.brief)):
        parser.error(f"BRIEF: choose from {', '.join(briefs)}")
    if args.command == "trace":
        return trace(brief, args.folder)
    return blind(brief, args.folder, args.reports, args.seed)


if __name__ == "__main__":
    main()

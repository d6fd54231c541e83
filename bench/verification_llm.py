"""The `llm` judge on claims drawn from WiCE and Factcheck, with `rules` on the same claims.

    python bench/verification_llm.py DATA [--size 200] [--seed 0]

DATA holds verification/{wice,factcheck}.jsonl. The model is that of the settings. Each set gives
half of the claims, of which half are supported. No claim is drawn twice.
"""

import argparse
import asyncio
import random
from contextlib import aclosing
from pathlib import Path
from statistics import fmean

from harness import Record, records

from footnoted.llm.client import ChatClient
from footnoted.settings import Settings
from footnoted.verification.judges.base import Case
from footnoted.verification.judges.llm import LlmJudge
from footnoted.verification.judges.rules import RulesJudge

SETS = ("wice", "factcheck")


def drawn(data: Path, size: int, seed: int) -> list[Record]:
    rng, rows = random.Random(seed), []
    for name in SETS:
        own = records(data / "verification" / f"{name}.jsonl")
        rng.shuffle(own)
        own = [row | {"set": name, "true": row["label"] == "supported"} for row in own]
        true = list({row["claim"]: row for row in own if row["true"]}.values())[: size // 4]
        taken = {row["claim"] for row in true}
        false = {row["claim"]: row for row in own if not (row["true"] or row["claim"] in taken)}
        rows += [*true, *list(false.values())[: size // 4]]
    rng.shuffle(rows)
    return rows


async def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--size", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rows = drawn(args.data, args.size, args.seed)
    cases = [Case.of_texts(row["claim"], row["evidence"]) for row in rows]
    async with aclosing(ChatClient(Settings.load())) as chat:
        for title, judge in (("rules", RulesJudge()), ("llm", LlmJudge(chat))):
            judged = list(zip(rows, await judge.judge(cases), strict=True))
            for name in SETS:
                accepted, refused = (
                    fmean(
                        (found.verdict == "supported") == true
                        for row, found in judged
                        if (row["set"], row["true"]) == (name, true)
                    )
                    for true in (True, False)
                )
                print(
                    f"{title}, {name}: balanced accuracy {(accepted + refused) / 2:.3f}",
                    f"(accepts {accepted:.0%} of the supported, refuses {refused:.0%} of the rest)",
                )
    print(sum(found.judge != "llm" for _, found in judged), "verdicts were overruled by code.")


if __name__ == "__main__":
    asyncio.run(main())

"""How many true sentences of real reports the check marks, and how many planted errors it catches.

    python bench/sentences.py LIBRARIES UNPACKED [--agreeing] [--only BRIEF...] [--versions ...]

LIBRARIES holds `briefs.jsonl` and `filings/`, and UNPACKED the folders `rust-rfcs` and `laws-zh`.
The judge is the chat model of the settings. With --agreeing it is a stand-in that calls everything
supported, so that only what code checks is left.

Each report is checked twice, as a run checks it up to the rewriting: as it was written, and with
its errors planted. A sentence is marked if it would be sent for rewriting, so an error that passes
as a judgement or as background is a miss. A judge that remembers its prompts must see only one
of the two versions.
"""

import argparse
import asyncio
import html
import re
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import aclosing
from functools import partial
from pathlib import Path
from typing import Any

import sentence_set
from sentence_set import Labelled, Report

from footnoted.llm.client import ChatClient
from footnoted.llm.faults import Unusable
from footnoted.llm.turn import Prompt, Turn
from footnoted.models.request import Pipeline
from footnoted.models.steps import Asking
from footnoted.models.verification import CandidateClaim
from footnoted.models.writing import Check, Task
from footnoted.settings import Settings
from footnoted.text.markdown import cited
from footnoted.text.tokens import tokens
from footnoted.verification import check as checks
from footnoted.verification.judges.llm_prompt import MAX_EVIDENCE_TOKENS
from footnoted.verification.rewriting import evidence_for
from footnoted.verification.searching import Everything
from footnoted.verification.verifier import Verifier

WRONG_FIGURES = ("wrong figure", "wrong row or year", "bad arithmetic")
VERSIONS = {"true": False, "planted": True}
NewTurn = Callable[..., Turn]


class AgreeingTurn(Turn):
    """It knows each sentence's kind, and quotes whichever lines share the most words with it."""

    def __init__(self, chat: ChatClient, kinds: dict[str, str], **how: Any) -> None:
        super().__init__(chat, **how)
        self._kinds = kinds

    async def structured(self, system: str, prompt: Prompt, shape: Any, **_: int) -> Any:
        self.reply_tokens = 4096
        text = prompt(MAX_EVIDENCE_TOKENS)
        lines = {
            id: re.split(r"\n|(?<=。)|(?<=\. )", html.unescape(body))
            for id, body in re.findall(r'(?s)<passage id="(\w+)"[^>]*>(.*?)</passage>', text)
        }
        verdicts = []
        for id, more, claim in re.findall(r'<claim id="(\w+)"([^>]*)>(.*)</claim>', text):
            named = re.findall(r"\[(p\d+)\]", more) or lines
            quotes = covering(html.unescape(claim), [s for p in named for s in lines.get(p, ())])
            kind = self._kinds.get(html.unescape(claim), "fact")
            verdicts.append({"id": id, "kind": kind, "quotes": quotes, "verdict": "supported"})
        return shape.model_validate({"verdicts": verdicts})


def covering(claim: str, lines: Sequence[str]) -> list[str]:
    def terms(text: str) -> set[str]:
        return {*tokens(text), *re.findall(r"\d[\d.]*\d", text.replace(",", ""))}

    left, own, chosen = terms(claim), {line: terms(line) for line in lines}, []
    while (
        own and len(chosen) < 3 and left & own[best := max(own, key=lambda s: len(left & own[s]))]
    ):
        chosen.append(best)
        left -= own[best]
    return chosen


async def checked(report: Report, settings: Settings, new_turn: NewTurn) -> list[CandidateClaim]:
    by_id = {passage.id: passage for passage in report.passages}
    told = list(dict.fromkeys(id for s in report.draft.sections for id in cited(s.text)))
    everything = Everything(report.documents)

    def verifier(claims: Sequence[CandidateClaim], check: Check) -> Verifier:
        ids = dict.fromkeys([*(id for claim in claims for id in evidence_for(claim)), *told])
        passages = [by_id[id] for id in ids if id in by_id]
        return Verifier(passages, settings, report.question, check.working)

    async def batch(task: Task, claims: list[CandidateClaim]) -> Check:
        if task == "look_again":
            claims = [c.model_copy(update={"leads": everything.leads(c, told)}) for c in claims]
        own, done, asking = verifier(claims, check), [], Asking()
        while rest := claims[len(done) :]:
            turn = new_turn(request_id=str(uuid.uuid4()), asking=asking)
            try:
                if task == "judge":
                    done += await own.judge_by_model(turn, rest)
                else:
                    done += await own.look_again(turn, rest, len(report.documents))
                asking = Asking()
            except Unusable as unusable:
                if not (asking := unusable.again):
                    raise
        return Check(claims=done, working=own.working)

    first = verifier([], Check())
    claims = await first.prepare(checks.claims_in(report.draft, report.question))
    check = Check(claims=claims, working=first.working)
    for task in checks.JUDGING:
        if waiting := checks.waiting(check, task):
            batches = checks.batches(waiting, task, Pipeline())
            check = checks.merged(check, await asyncio.gather(*(batch(task, b) for b in batches)))
    return list(checks.final_claims(check))


def within(label: Labelled, claims: Sequence[CandidateClaim]) -> list[CandidateClaim]:
    own = (claim for claim in claims if claim.section == label.section and not claim.is_heading)
    # A bold mark between two sentences may count to either, so that much overlap is none.
    least = min(label.end - label.start, len("**") + 1)
    return [
        claim
        for claim in own
        if min(claim.end, label.end) - max(claim.start, label.start)
        >= min(least, claim.end - claim.start)
    ]


async def measure(path: Path, with_errors: bool, args: argparse.Namespace) -> Counter[Any]:
    """Count sentences by their kind or their type of error, and by whether they were marked."""
    report = sentence_set.report(path, args.libraries, args.unpacked, with_errors=with_errors)
    settings = Settings.load().model_copy(update={"judge": "llm"})
    claims = checks.claims_in(report.draft, report.question)
    kinds = {claim.text: label.kind for label in report.labels for claim in within(label, claims)}
    async with aclosing(ChatClient(settings)) as chat:
        turn = partial(AgreeingTurn, chat, kinds) if args.agreeing else partial(Turn, chat)
        model = settings.llm_model or "agreeing"
        claims = await checked(report, settings, partial(turn, step="judge", model=model))
    counts = Counter[Any]()
    for label in report.labels:
        if with_errors and not label.error:
            continue
        own = within(label, claims)
        is_marked = not all(claim.supported for claim in own)
        counts[with_errors, label.error or label.kind, is_marked] += 1
        is_expected = not args.agreeing or label.error in (None, *WRONG_FIGURES)
        if args.verbose and is_marked != with_errors and is_expected:
            for claim in own:
                said = claim.judgement and f"{claim.judgement.kind}: {claim.judgement.reason}"
                print(f"{path.stem}, {label.error or 'true'}: {claim.text}\n    {said}")
    return counts


def show(title: str, counts: Counter[Any], with_errors: bool, names: Sequence[str] = ()) -> None:
    def share(wanted: Sequence[str]) -> str:
        marked, rest = (sum(counts[with_errors, n, m] for n in wanted) for m in (True, False))
        return f"{marked}/{marked + rest} ({marked / max(marked + rest, 1):.1%})"

    names = names or sorted({name for planted, name, _ in counts if planted == with_errors})
    print(f"{title}: {share(names)}", *(f"{name}: {share([name])}" for name in names), sep="\n  ")


async def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("libraries", type=Path)
    parser.add_argument("unpacked", type=Path)
    parser.add_argument("--agreeing", action="store_true")
    parser.add_argument("--only", nargs="+", metavar="BRIEF")
    parser.add_argument("--versions", nargs="+", choices=VERSIONS, default=list(VERSIONS))
    parser.add_argument("--verbose", action="store_true", help="Print each mistake.")
    args = parser.parse_args()
    paths = sorted(sentence_set.FOLDER.glob("*.jsonl"))
    paths = [path for path in paths if not args.only or path.stem in args.only]
    parts = (measure(path, VERSIONS[name], args) for path in paths for name in args.versions)
    counts = sum(await asyncio.gather(*parts), Counter())
    show("True sentences marked", counts, False)
    show("Errors caught", counts, True, WRONG_FIGURES if args.agreeing else ())


if __name__ == "__main__":
    asyncio.run(main())

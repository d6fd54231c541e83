"""Asking a model what the other run says of some claims, and checking its answers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Literal

from footnoted.comparison.names import lacking_in, names_in
from footnoted.comparison.values import has_figures
from footnoted.llm.prompting import system_prompt, template
from footnoted.llm.replies import Reply
from footnoted.llm.token_counts import estimate_tokens
from footnoted.llm.turn import Turn
from footnoted.models.comparison import Answers, Difference, Excerpt, Fact, Finding, Questions
from footnoted.text.figures.matching import comparable
from footnoted.text.figures.parsing import Amount
from footnoted.text.inline import readable
from footnoted.verification.judges.sentences import ParsedText, parse_text, total_weight

_REPLY_TOKENS = 60  # for each claim
_QUOTES_SHOWN = 4
_FEW_WORDS = 0.9  # less than the weight of one word with a meaning of its own


class Values(Reply):
    in_claim: str = ""
    in_other: str = ""


class Ruling(Reply):
    id: str
    passages: list[str] = []
    differences: list[Values] = []
    verdict: Literal["same", "changed", "absent"]


class Changes(Reply):
    verdicts: list[Ruling]


async def ask(turn: Turn, questions: Questions) -> tuple[Answers, Questions | None]:
    """Ask about as many facts as one call can take. Returns the answers, and the other facts."""
    prompt, expect = _Prompt(turn, questions), _REPLY_TOKENS * (len(questions.facts) + 1)
    turn.defers = True
    reply = await turn.structured(system_prompt(), prompt.make, Changes, expect=expect)
    findings = {}
    for ruling in reply.verdicts:
        if (number := prompt.claims.get(_label(ruling.id))) is None:
            continue
        named = (prompt.passages.get(_label(label)) for label in ruling.passages)
        excerpts = list(dict.fromkeys(n for n in named if n is not None))
        if finding := _checked(ruling, questions.facts[number], excerpts, questions):
            findings[number] = finding
    rest = dict(list(questions.facts.items())[max(prompt.passed, 1) :])
    return Answers(findings=findings), questions.model_copy(
        update={"facts": rest}
    ) if rest else None


def _label(text: str) -> str:
    return text.strip("[] ").lower()


class _Prompt:
    def __init__(self, turn: Turn, questions: Questions) -> None:
        self._turn, self._questions = turn, questions
        self.claims: dict[str, int] = {}
        self.passages: dict[str, int] = {}
        self.passed = 0  # how many facts, from the first, need no further call

    def make(self, room: int) -> str:
        questions, moderation = self._questions, self._turn.moderation
        labels: dict[int, str] = {}
        claims, passages = list[str](), list[str]()
        self.claims, self.passed, moderation.shown = {}, 0, []
        most = max(1, self._turn.reply_tokens // _REPLY_TOKENS)
        for number, fact in list(questions.facts.items())[:most]:
            urls = [questions.excerpts[n].quote.url for n in (*fact.quotes, *fact.leads)]
            if not any(map(moderation.withholds, urls)):
                unshown = [n for n in fact.leads if n not in labels]
                added = {n: f"p{at}" for at, n in enumerate(unshown, len(labels) + 1)}
                label, see = f"c{len(claims) + 1}", [(added | labels)[n] for n in fact.leads]
                tags = [self._claim(label, fact, see), *map(self._passage, added.values(), added)]
                room -= estimate_tokens("\n".join(tags))
                if room < 0:
                    break
                self.claims[label], labels = number, labels | added
                claims, passages = [*claims, tags[0]], [*passages, *tags[1:]]
                moderation.shown = list(dict.fromkeys([*moderation.shown, *urls]))
            self.passed += 1
        self.passages = {label: number for number, label in labels.items()}
        is_old = next(iter(questions.facts.values())).side == "old"
        return template("compare").render(claims=claims, passages=passages, is_old=is_old).strip()

    def _claim(self, label: str, fact: Fact, see: Sequence[str]) -> str:
        own = dict.fromkeys([*fact.edited, *fact.quotes])
        quoted = [self._questions.excerpts[n] for n in own][:_QUOTES_SHOWN]
        quote = " … ".join(readable(excerpt.quote.text) for excerpt in quoted)
        shown = {
            "see": "".join(f"[{each}]" for each in see),
            "context": fact.context,
            "source": "; ".join(dict.fromkeys(map(_origin, quoted))),
            "quote": "" if quote == fact.claim else quote,
        }
        return _element("claim", label, shown, fact.claim)

    def _passage(self, label: str, number: int) -> str:
        excerpt = self._questions.excerpts[number]
        text = readable(excerpt.quote.text)
        told = " … ".join(claim for claim in self._questions.told[number] if claim != text)
        return _element("passage", label, {"source": _origin(excerpt), "reported": told}, text)


def _origin(excerpt: Excerpt) -> str:
    return " › ".join(dict.fromkeys(filter(None, [excerpt.quote.title[:120], excerpt.setting])))


def _element(name: str, label: str, attributes: dict[str, str], text: str) -> str:
    shown = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items() if value)
    return f'<{name} id="{label}"{shown}>{escape(text, quote=False)}</{name}>'


def _checked(
    ruling: Ruling, fact: Fact, excerpts: Sequence[int], questions: Questions
) -> Finding | None:
    """Return the ruling as a finding, or None if code can show that it is no answer."""
    if ruling.verdict == "absent":
        return Finding(verdict="absent", by="model")
    if ruling.verdict == "same":
        named = {n: questions.excerpts[n] for n in excerpts}
        if not named or _is_unrelated(fact, named):
            return None
        said = " ; ".join(excerpt.quote.text for excerpt in named.values())
        if fact.is_firm and not all(_has(said, each.ours) for each in fact.finding.differences):
            return fact.finding
        return Finding(verdict="same", excerpts=list(excerpts), by="model")
    found = (_difference(values, fact, excerpts, questions) for values in ruling.differences)
    if not (differences := list(filter(None, found))):
        return None
    # Another value that both runs knew of has replaced nothing.
    rivals = {n for each in questions.facts.values() for n in each.rivals}
    differences = [difference for difference in differences if difference.excerpt in rivals]
    verdict: Literal["changed", "absent"] = "changed" if differences else "absent"
    return Finding(verdict=verdict, differences=differences, by="model")


def _is_unrelated(fact: Fact, named: Mapping[int, Excerpt]) -> bool:
    """Whether code found a claim nowhere, and the passages plainly speak of something else."""
    said = ParsedText(" ; ".join(excerpt.quote.text for excerpt in named.values()))
    claim = parse_text(fact.claim)
    amounts = [f for f in claim.figures if isinstance(f, Amount) and f.dimension]
    if fact.finding.verdict != "absent" or any(has_figures(said, [each]) for each in amounts):
        return False
    # Only a sentence that may have taken the claim's place can have it in quite other words.
    if named.keys().isdisjoint(fact.rivals):
        return bool(amounts) or total_weight(claim.wording & said.terms) < _FEW_WORDS
    setting = " ; ".join([said.text, *map(_origin, named.values())])
    has_rival = any(comparable(amount, figure) for amount in amounts for figure in said.figures)
    return has_rival or bool(amounts and lacking_in(names_in(claim), setting))


def _difference(
    values: Values, fact: Fact, excerpts: Sequence[int], questions: Questions
) -> Difference | None:
    ours, theirs = (" ".join(value.split()) for value in (values.in_claim, values.in_other))
    before, after = ParsedText(ours), ParsedText(theirs)
    is_one_figure = before.figures and before.figures == after.figures
    if before.key == after.key and before.figures == after.figures:
        return None
    if is_one_figure and not any(part.strip() for part in (*before.between, *after.between)):
        return None

    def holder(value: str, numbers: Iterable[int]) -> int | None:
        return next((n for n in numbers if _has(questions.excerpts[n].quote.text, value)), None)

    quoted, excerpt = holder(ours, [*fact.edited, *fact.quotes]), holder(theirs, excerpts)
    if excerpt is None:
        told = (n for n in excerpts if any(_has(claim, theirs) for claim in questions.told[n]))
        excerpt = next(told, None)
    if excerpt is None or (quoted is None and not _has(fact.claim, ours)):
        return None
    return Difference(ours=ours, theirs=theirs, excerpt=excerpt, quoted=quoted)


def _has(text: str, value: str) -> bool:
    """Whether the text has the value's words, whatever their case and punctuation."""
    pieces = [parse_text(piece) for piece in re.split(r"…|\.\.\.", value)]
    said, wanted = parse_text(text), [piece for piece in pieces if piece.words]
    # A lone figure may have been copied without the words that give its unit in a table.
    return bool(wanted) and all(
        piece.key in said.key
        or (not piece.wording and piece.figures and has_figures(said, piece.figures))
        for piece in wanted
    )

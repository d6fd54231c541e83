"""What a chat model is shown when it judges claims, and the shape of its reply."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby

from footnoted.llm.prompting import PassageLabels, template, within
from footnoted.llm.replies import Reply
from footnoted.llm.token_counts import estimate_tokens
from footnoted.llm.turn import Turn
from footnoted.models.evidence import Passage
from footnoted.models.verification import Doubt, SentenceKind, Verdict, Working
from footnoted.text.language import name_of
from footnoted.verification.judges.base import Case
from footnoted.verification.judges.doubts import with_blanks
from footnoted.verification.judges.quotes import nearest, share
from footnoted.verification.judges.sentences import PassageSentence, lines

# One call shows at most this much evidence, however large the model's context is.
MAX_EVIDENCE_TOKENS = 48_000
LEADS_SHOWN = 2
# A lead's sentence is shown only if it has this share of the claim's words. A sentence with fewer
# neither backs nor disputes the claim.
LEAD_SHARE = 0.5
REPLY_TOKENS = 60  # for each claim
# The tags around a passage and its source take about this many tokens.
_TAG_TOKENS = 120
# The sentences to show are keyed by their passage's id and their offset in that passage.
_Chosen = dict[tuple[str, int], PassageSentence]


class Ruling(Reply):
    id: str
    kind: SentenceKind = "fact"
    quotes: list[str] = []
    conflicts: list[str] = []
    verdict: Verdict = "unconfirmed"


# Few claims need these. A provider's strict mode would make a model repeat them in every ruling.
class Detail(Reply):
    id: str
    working: list[str] = []
    premises: list[str] = []
    search: str = ""
    supersedes: bool = False
    problem: str = ""
    blanks: list[str] = []
    restated: str = ""


class BriefRulings(Reply):
    verdicts: list[Ruling]


class Rulings(BriefRulings):
    details: list[Detail] = []


@dataclass(frozen=True)
class Question(Case):
    """A case for the model, which sees whole `passages` but only the best sentences of `leads`."""

    leads: Sequence[Passage] = ()
    heading: str = ""  # of the report's section
    expressions: Sequence[str] = ()  # the writer's
    kind: SentenceKind | None = None  # as a first check found it
    # A search found these. They are shown whole, but back the claim only where they are quoted.
    found: Sequence[Passage] = ()
    doubt: Doubt | None = None
    fault: str = ""  # what code found wrong with its working


@dataclass(frozen=True)
class Setting:
    """What all the questions of one call share."""

    request: str = ""  # the user's question
    working: Sequence[Working] = ()
    again: bool = False  # The questions have been judged once, and now have a search's results.
    # The claims are not a report's. The user asks whether this evidence backs them.
    stands_alone: bool = False
    language: str | None = None  # the report's


class JudgePrompt:
    """Builds the prompt for one call, with as many of the questions as fit."""

    def __init__(self, turn: Turn, questions: Sequence[Question], setting: Setting) -> None:
        self._turn, self._questions, self._setting = turn, questions, setting
        self._wanted = [_evidence_for(question) for question in questions]
        self.asked, self.shown = 0, list[Passage]()

    def make(self, room: int) -> str:
        room, setting = min(room, MAX_EVIDENCE_TOKENS), self._setting
        results = within(room // 10, results_of(setting.working))
        room -= estimate_tokens("".join(results))
        chosen, self.asked = self._fitting(room)
        self.shown = list({e.passage.id: e.passage for e in chosen.values()}.values())
        abridged = [_abridged(passage, chosen) for passage in self.shown]
        labels = PassageLabels(abridged, self._turn.moderation)
        return (
            template("judge")
            .render(
                passages=labels.show(abridged, room),
                claims=[_tag(self._questions, at, labels) for at in range(self.asked)],
                results=results,
                question=setting.request,
                language=setting.language and name_of(setting.language),
                brief=self._turn.is_small,
                again=setting.again,
                doubts=any(q.doubt or q.fault for q in self._questions[: self.asked]),
                searches=not (setting.again or setting.stands_alone),
                needs_quotes=setting.stands_alone,
            )
            .strip()
        )

    def _fitting(self, room: int) -> tuple[_Chosen, int]:
        """Return the sentences that fit in `room` tokens, and the number of claims they cover.

        The first claim is always asked, if need be with only some of its sentences. A later claim
        is asked only if all of its sentences fit, and the reply has room for its verdict.
        """
        chosen: _Chosen = {}
        opened: set[str] = set()
        most = max(1, self._turn.reply_tokens // REPLY_TOKENS)
        pairs = list(zip(self._questions, self._wanted, strict=True))[:most]
        for number, (question, wanted) in enumerate(pairs):
            room -= (estimate_tokens(question.claim + question.context) + 25) * bool(number)
            added: _Chosen = {}
            for sentence in wanted:
                passage = sentence.passage
                place = passage.id, sentence.line.start
                size = estimate_tokens(escape(sentence.quote.text, quote=False)) + 2
                if passage.id not in opened:
                    size += _TAG_TOKENS + estimate_tokens(passage.header + "".join(passage.section))
                if place not in chosen and (size <= room or number):
                    room -= size
                    added[place] = sentence
                    opened.add(passage.id)
            if number and room < 0:
                return chosen, number
            chosen |= added
        return chosen, len(pairs)


def results_of(working: Sequence[Working]) -> list[str]:
    lines = (f"{one.expression} = {one.result}" for one in working if one.result)
    return [escape(line, quote=False) for line in dict.fromkeys(lines)]


def _evidence_for(question: Question) -> list[PassageSentence]:
    """Return the sentences to show for a question, the most important first."""
    claim, leads = question.claim, nearest(question.claim, question.leads)[:LEADS_SHOWN]
    whole = nearest(claim, [*question.passages, *question.found])
    return whole + [sentence for sentence in leads if share(claim, sentence) >= LEAD_SHARE]


def _abridged(passage: Passage, chosen: _Chosen) -> Passage:
    """Replace the sentences that were not chosen with "…".

    A table's header does not count as a sentence, so it is kept.
    """
    text, done = "", 0
    for shown, run in groupby(lines(passage), lambda line: (passage.id, line.start) in chosen):
        if not shown:
            left_out = list(run)
            text += passage.text[done : left_out[0].start] + "…"
            done = left_out[-1].end
    return passage.model_copy(update={"text": text + passage.text[done:]})


def _tag(questions: Sequence[Question], at: int, labels: PassageLabels) -> str:
    question, before = questions[at], questions[at - 1] if at else None
    hidden = question.doubt.figures if question.doubt else []
    is_known = before and question.context in (before.claim, before.context)
    shown = {
        "kind": question.kind,
        "see": labels.cite(passage.id for passage in (*question.passages, *question.found)),
        "context": "" if is_known else with_blanks(question.context, hidden),
        "working": "; ".join(question.expressions),
        "fault": question.fault,
        "restate": "yes" if question.doubt and not hidden else "",
    }
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in shown.items() if value)
    is_new = question.heading and (not before or before.heading != question.heading)
    heading = f"Under the heading: {escape(question.heading, quote=False)}\n" if is_new else ""
    claim = escape(with_blanks(question.claim, hidden), quote=False)
    return f'{heading}<claim id="c{at + 1}"{attributes}>{claim}</claim>'

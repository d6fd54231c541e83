"""A draft's check: which claims it has, which task each waits for, and the draft that results."""

import math
import re
from collections.abc import Hashable, Iterator, Sequence

from footnoted.models.draft import ENDS, Draft, Section
from footnoted.models.request import Pipeline
from footnoted.models.verification import COMMENTARY, CandidateClaim, Claim, Judgement, Rewrite
from footnoted.models.writing import Check, Task
from footnoted.text.figures.parsing import figures
from footnoted.text.markdown import MARKER, UNSOURCED, escape, mark
from footnoted.text.reasons import reason
from footnoted.text.tokens import tokens
from footnoted.verification.claims import find_claims, heading_claims
from footnoted.verification.confidence import MAX_QUOTES

JUDGING: list[Task] = ["judge", "look_again"]
# A claim is rewritten once, and the rewrite is judged as the claim was.
ALL_TASKS: list[Task] = [*JUDGING, "rewrite", *JUDGING]
_CITATIONS = re.compile(r"\[@[\w?-]+\](?:[ ,]{0,2}\[@[\w?-]+\])*")
_MAX_LEADS_FOR_HEADING = 3
# A sentence that has this share of another's words says the same.
_RESTATED = 0.8


def claims_in(draft: Draft, question: str) -> list[CandidateClaim]:
    """Return the claims of every section and heading, in the reader's order."""
    claims = []
    for section in draft.sections:
        own = find_claims(section.text)
        cited = list(dict.fromkeys(id for claim in own for id in claim.cited))
        # A heading that only repeats the user's words states nothing of its own.
        heading = [] if section.heading in question else heading_claims(escape(section.heading))
        span = {"start": 0, "end": len(section.heading), "is_heading": True}
        heading = [
            c.model_copy(update=span | {"nearby": cited[:_MAX_LEADS_FOR_HEADING]}) for c in heading
        ]
        place = {"section": section.id, "heading": section.heading}
        claims += [claim.model_copy(update=place) for claim in (*heading, *own)]
    return claims


def with_earlier_verdicts(
    claims: Sequence[CandidateClaim], earlier: Draft, question: str, sources: int
) -> list[CandidateClaim]:
    """Give each claim the verdict of an earlier one with the same words and evidence.

    An absence has all the run's `sources` as its evidence, so it is judged again if they are more.
    """
    verdicts = {
        (section.id, is_heading, claim.start): claim.judgement
        for section in earlier.sections
        for is_heading, own in ((False, section.claims), (True, [section.heading_claim]))
        for claim in filter(None, own or ())
    }
    known: dict[Hashable, Judgement] = {}
    for old in claims_in(earlier, question):
        found = verdicts.get((old.section, old.is_heading, old.start))
        if found is None and old.is_label:
            found = Judgement(verdict="supported", confidence=1, judge="rules", kind="background")
        if found and (
            found.kind != "absence" or (found.search and found.search.sources == sources)
        ):
            known[_key(old)] = found
    return [
        claim.model_copy(update={"judgement": found, "is_settled": True})
        if (found := known.get(_key(claim)))
        else claim
        for claim in claims
    ]


def _key(claim: CandidateClaim) -> Hashable:
    return claim.text, claim.context, frozenset(claim.cited), tuple(claim.expressions)


def waiting(check: Check, task: Task) -> list[CandidateClaim]:
    if task == "judge":
        return [claim for claim in check.claims if not claim.judgement]
    if task == "look_again":
        return [claim for claim in check.claims if claim.look_for and not _is_a_label(claim)]
    return [c for c in check.claims if not (c.supported or c.is_settled or _is_a_label(c))]


def batches(
    claims: Sequence[CandidateClaim], task: Task, limits: Pipeline
) -> list[list[CandidateClaim]]:
    """Split claims into batches of about equal size, and keep them in their order."""
    most = limits.rewrites_per_call if task == "rewrite" else limits.claims_per_call
    count, size = math.ceil(len(claims) / most), len(claims)
    return [list(claims[size * n // count : size * (n + 1) // count]) for n in range(count)]


def merged(check: Check, results: Sequence[Check]) -> Check:
    """Take in what a task's batches gave. A claim that they have replaces the check's own."""
    claims = {_place(c): c for part in (check, *results) for c in part.claims}
    working = {one.expression + one.result: one for p in (check, *results) for one in p.working}
    changes = {
        "claims": list(claims.values()),
        "rewrites": [rewrite for part in (check, *results) for rewrite in part.rewrites],
        "working": list(working.values()),
    }
    return check.model_copy(update=changes)


def _place(claim: CandidateClaim) -> Hashable:
    return claim.section, claim.is_heading, claim.replaces, claim.start


def accepted(check: Check) -> list[Rewrite]:
    """Return the rewrites that may go in, each with its judged claims."""
    by_place = {_place(claim): claim for claim in check.claims}
    passed = []
    for rewrite in check.rewrites:
        old = by_place[rewrite.section, rewrite.is_heading, None, rewrite.start]
        place = (rewrite.section, rewrite.is_heading, rewrite.start)
        new = [c for c in check.claims if (c.section, c.is_heading, c.replaces) == place]
        if clears(old, new):
            passed.append(rewrite.model_copy(update={"claims": new}))
    return passed


def clears(old: CandidateClaim, new: Sequence[CandidateClaim]) -> bool:
    """Whether a rewrite mends a claim. Rewording a fact as the writer's view never does."""
    if old.is_label or old.judgement is None:
        return all(claim.supported or _is_a_label(claim) for claim in new)
    if not new or not all(claim.supported for claim in new):
        return False
    kinds = {claim.judgement.kind for claim in new if claim.judgement}
    if old.judgement.kind in COMMENTARY:
        return True
    if any(_restates(claim, old) for claim in new):
        return False
    is_answered = old.judgement.verdict == "contradicted" and old.judgement.conflicting
    return bool(kinds & {"fact", "calculation"}) or (kinds == {"absence"} and not is_answered)


def _restates(new: CandidateClaim, old: CandidateClaim) -> bool:
    """Whether the writer's own words say again what a failed claim said, figures and all."""
    if not new.judgement or new.judgement.kind not in COMMENTARY:
        return False
    words = set(tokens(old.text))
    has_its_words = len(words.intersection(tokens(new.text))) >= _RESTATED * len(words)
    return has_its_words and set(figures(old.text)) <= set(figures(new.text))


def finished(check: Check, draft: Draft) -> tuple[Draft, bool]:
    """Put verdicts and rewrites into the draft. Also returns whether its body was rewritten."""
    rewrites = accepted(check)
    replaced = {
        (rewrite.section, rewrite.is_heading, rewrite.start): rewrite for rewrite in rewrites
    }
    old = [claim for claim in check.claims if claim.replaces is None]
    standing = {c.text: c for c in old if (c.section, c.is_heading, c.start) not in replaced}
    sections = []
    for section in draft.sections:
        body, heading = _Revision(section.text), _Revision(section.heading)
        for claim in (with_premises(c, standing) for c in old if c.section == section.id):
            rewrite = replaced.get((claim.section, claim.is_heading, claim.start))
            (heading if claim.is_heading else body).add(claim, rewrite)
        sections.append(
            Section(
                id=section.id,
                heading=heading.whole(),
                text=body.whole(),
                claims=body.claims,
                heading_claim=next(iter(heading.claims), None),
            )
        )
    return Draft(sections=sections), any(
        rewrite.section not in ENDS and not rewrite.is_heading for rewrite in rewrites
    )


def final_claims(check: Check) -> Iterator[CandidateClaim]:
    """Yield the claims of a check that rewrites nothing, as an audit's."""
    by_text = {claim.text: claim for claim in check.claims}
    return (with_premises(c, by_text) for c in check.claims if not _is_a_label(c))


def with_premises(claim: CandidateClaim, standing: dict[str, CandidateClaim]) -> CandidateClaim:
    """Give a judgement the quotes of its premises. It falls if one of them was contradicted."""
    own = claim.judgement
    if not own or own.kind != "judgement" or not claim.supported:
        return claim
    premises = [j for text in claim.premises if (c := standing.get(text)) and (j := c.judgement)]
    quotes = [*own.supporting, *(quote for j in premises for quote in j.supporting[:1])]
    changes: dict[str, object] = {"supporting": list(dict.fromkeys(quotes))[:MAX_QUOTES]}
    if any(premise.verdict == "contradicted" for premise in premises):
        said = reason("model.premise_failed", claim.text)
        changes |= {"verdict": "unconfirmed", "confidence": 0.25, "reason": said}
    return claim.model_copy(update={"judgement": own.model_copy(update=changes)})


def _is_a_label(claim: CandidateClaim) -> bool:
    """Whether a heading has turned out to state nothing that needs a verdict."""
    found = claim.judgement
    if not claim.is_label or found is None or found.verdict == "contradicted":
        return False
    return found.kind in COMMENTARY or not (claim.supported or figures(claim.text))


class _Revision:
    """A text that is copied claim by claim, with their rewrites and citations put in."""

    def __init__(self, old: str) -> None:
        self._old, self._done, self._text = old, 0, ""
        self.claims: list[Claim] = []

    def add(self, claim: CandidateClaim, rewrite: Rewrite | None) -> None:
        self._text += self._old[self._done : claim.start]
        self._done = claim.end
        piece = rewrite.text if rewrite else self._old[claim.start : claim.end]
        done = 0
        for one in rewrite.claims if rewrite else [claim]:
            self._text += piece[done : one.start - claim.start]
            start, done = len(self._text), one.end - claim.start
            self._text += _citing(piece[one.start - claim.start : done], one)
            if (found := one.judgement) and not _is_a_label(one):
                if rewrite:
                    said = f"{reason('model.rewritten', one.text)} {found.reason}"
                    found = found.model_copy(update={"reason": said})
                end = len(self._text)
                self.claims.append(Claim(start=start, end=end, text=one.text, judgement=found))
        self._text += piece[done:]

    def whole(self) -> str:
        return self._text + self._old[self._done :]


def _citing(markdown: str, claim: CandidateClaim) -> str:
    """Make a fact cite the passages that back it. If it cited none of them, drop the rest."""
    kind = claim.judgement.kind if claim.judgement else None
    missing = mark(id for id in claim.backing if id not in claim.cited)
    if not (missing and kind == "fact" and claim.supported) or claim.is_label:
        return markdown
    clusters = list(_CITATIONS.finditer(markdown))
    if not clusters:
        # The citation goes before the closing punctuation, unless that is Chinese or is in bold.
        words = re.sub(r"[.;:]$", "", markdown)
        space = "" if markdown.rstrip("*").endswith(("。", "！", "；")) else " "
        return f"{words}{space}{missing}{markdown[len(words) :]}"
    last = clusters[-1]
    before, after = markdown[: last.start()], markdown[last.end() :]
    # A cell's citation may be the one that its whole row relies on.
    if set(claim.cited).isdisjoint(claim.backing) and not claim.is_cell:
        bare = re.sub(rf" ?(?:{MARKER.pattern}|{re.escape(UNSOURCED)})", "", before)
        return bare + missing + after
    return before + last[0].replace(UNSOURCED, "") + missing + after

"""Hold a model's judgement to the evidence."""

from footnoted.models.verification import Judgement
from footnoted.verification.figures import figures
from footnoted.verification.judge import Case


def checked(case: Case, judgement: Judgement) -> Judgement:
    texts = {passage.id: passage.text for passage in case.passages}
    found = [q for q in judgement.supporting if q.text and q.text in texts.get(q.passage_id, "")]
    held = set(figures(" ".join(texts.values())))
    if judgement.verdict == "supported" and not (found and set(figures(case.claim)) <= held):
        return Judgement(verdict="unconfirmed", confidence=0.2, judge="rules")
    return judgement

"""Reading the prompts of a check, and the verdicts in its report."""

import html
import re

DETAILS = {"working", "premises", "search", "supersedes", "problem", "blanks", "restated"}


def passages_shown(request):
    found = re.findall(r'<passage id="(\w+)"[^>]*>([^<]*)<', request.prompt)
    return {id: html.unescape(text) for id, text in found}


def claims_asked(request):
    found = re.findall(r'<claim id="(\w+)"[^>]*>([^<]*)<', request.prompt)
    return {id: html.unescape(text) for id, text in found}


def with_labels(text, request):
    """Replace each `{words}` with the label of the passage that holds them."""
    passages = passages_shown(request).items()
    return re.sub(
        r"\{(.*?)\}",
        lambda words: next(f"[{id}]" for id, passage in passages if words[1] in passage),
        text,
    )


def judges_reply(rulings):
    """Divide each claim's ruling, given by the claim's id, into its verdict and its details."""
    given = rulings.items()
    return {
        "verdicts": [{"id": id} | {k: r[k] for k in r.keys() - DETAILS} for id, r in given],
        "details": [{"id": id} | {k: r[k] for k in r.keys() & DETAILS} for id, r in given],
    }


def backed(*quotes, **fields):
    return {"verdict": "supported", "quotes": quotes, **fields}


def refuted(*conflicts, **fields):
    return {"verdict": "contradicted", "conflicts": conflicts, **fields}


def details(report):
    """Without the list of further evidence, which a run adds to a text that cites little."""
    end = len(re.split("## (?:Further evidence|其他证据)", report.result)[0])
    return [claim for claim in report.metadata.verification.claim_details if claim.start < end]


def calls(world, step):
    return [request for request in world.requests if request.schema == step]


def steps(world):
    return [request.schema for request in world.requests if request.schema in ("judge", "mend")]

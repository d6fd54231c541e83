"""A folder of one-sentence seal surveys, and a scripted model that takes every step over it.

The model notes only the survey that it is asked about, so a test knows which facts each step has.
"""

import html
import re
import uuid

from footnoted import ResearchClient
from tests.support.research import TIDAL, angle, job_for, plan_of, review_of, step_is

PLANNED = ["Cost", "Wildlife"]  # the plan's angles, and the outline's sections
FROM_STOCK = "Estuary"  # what the lead asks for when it takes stock
HARBOURS = [f"{a}o{b}vik" for a in "BDFGHKLM" for b in "bdfgklmn"]  # for reviews to ask for
ADVICE = "Count them again before you build."
_COUNT = re.compile(r"(\w+) survey counted (\d+) seals")
_CLAIM = re.compile(r'<claim id="(\w+)"[^>]*>([^<]*)<')


def seals(name):
    return sum(name.encode())


def told(name, count=None):
    """A survey's fact as the writer words it. It is no copy, so a check has to ask the judge."""
    return f"Last winter the {name} survey counted {count or seals(name)} seals"


def gap(name, heading="Cost"):
    return {"missing": name, "heading": heading, "queries": [name]}


def labels(request):
    """The label of each survey's passage in a prompt, by the survey's name."""
    shown = re.findall(r'<passage id="(\w+)"[^>]*>([^<]*)<', request.prompt)
    return {found[1]: label for label, text in shown if (found := _COUNT.search(text))}


def claims(request):
    return [html.unescape(text) for _, text in _CLAIM.findall(request.prompt)]


def is_body(request):
    return not request.schema and "Your evidence:" in request.prompt


def is_ends(request):
    return not request.schema and not is_body(request)


def notes(request):
    part = re.search(r"Your part of it: (.*)", request.prompt)[1]
    return {
        "notes": [
            {"text": f"The {name} survey has {seals(name)} seals.", "passages": [label]}
            for name, label in labels(request).items()
            if name in part
        ]
    }


def outline(request):
    listed = re.findall(r"^- (n\d+): The (\w+) survey", request.prompt, re.MULTILINE)
    sections = [
        {
            "heading": heading,
            "notes": [label for label, name in listed if _home(name, PLANNED) == heading],
            "words": 300,
        }
        for heading in PLANNED
    ]
    return {"title": "Seals", "sections": sections, "closing": {"heading": "Advice"}}


def body(request):
    """One sentence for each survey shown, under its own heading or else the first."""
    headings = re.findall(r"^## (.*)\n\(\d+ words\)", request.prompt, re.MULTILINE) or [""]
    texts = {heading: f"## {heading}\n\n" * bool(heading) for heading in headings}
    for name, label in sorted(labels(request).items()):
        texts[_home(name, headings)] += f"{told(name)} [{label}]. "
    return "\n\n".join(texts.values())


def ends(request):
    """The opening repeats the first section, so it shows which body it was written from."""
    first = re.search(r'<section heading="[^"]*">\n(.*?)\n</section>', request.prompt, re.DOTALL)
    closing = f"\n\n## Advice\n\n{ADVICE}" * ("\n## Advice\n" in request.prompt)
    return first[1].replace("Last winter", "In short,") + closing if first else body(request)


def verdicts(request):
    def ruling(claim):
        if not (found := _COUNT.search(claim)):
            return {"kind": "judgement" if ADVICE in claim else "background"}
        words = [f"{found[1]} survey counted"]
        if int(found[2]) == seals(found[1]):
            return {"kind": "fact", "quotes": words}
        return {"kind": "fact", "conflicts": words, "verdict": "contradicted"}

    asked = _CLAIM.findall(request.prompt)
    return {"verdicts": [{"id": id, "verdict": "supported", **ruling(text)} for id, text in asked]}


def rewrites(request):
    def mended(claim):
        name = _COUNT.search(claim)[1]
        return _COUNT.sub(f"{name} survey counted {seals(name)} seals", claim.rstrip(".")) + (
            f" [{labels(request)[name]}]."
        )

    asked = _CLAIM.findall(request.prompt)
    return {"rewrites": [{"id": id, "text": mended(text)} for id, text in asked]}


def _home(name, headings):
    return name if name in headings else headings[0]


class Surveys:
    """Replies that a test scripts before `run` are used before the usual ones."""

    def __init__(self, folder, world):
        self.folder, self._world = folder, world
        folder.mkdir()
        for name in [*PLANNED, FROM_STOCK, *HARBOURS]:
            text = f"The {name} survey counted {seals(name)} seals on the sandbank last winter."
            (folder / f"{name}.md").write_text(f"# {name}\n\n{text}\n")

    def review(self, score, *gaps, changes=()):
        self._world.reply(review_of(score, *gaps, changes=changes), when=step_is("review"))

    def edit(self, replacements, **how):
        """Script a revision's edit: new words for old, or None to cut the sentences with them."""

        def edits(request):
            units = re.findall(r"\{(e\d+)\}([^{\n]*)", request.prompt)
            return {
                "edits": [
                    {"id": id, "text": "" if new is None else text.replace(old, new)}
                    for id, text in units
                    for old, new in replacements.items()
                    if old in text
                ]
            }

        self._world.reply(edits, when=step_is("edit", "A review asks"), **how)

    def script(self):
        usual = {
            "plan": plan_of(*map(angle, PLANNED), query_type="simple"),
            "orient": notes,
            "take_stock": {"gaps": [gap(FROM_STOCK)]},
            "outline": outline,
            "write": lambda request: body(request) if is_body(request) else ends(request),
            "edit": {"edits": []},
            "judge": verdicts,
            "mend": rewrites,
            "review": review_of(90),
        }
        for step, reply in usual.items():
            self._world.reply(reply, when=step_is(step), times=None)

    async def run(self, strategy="standard", question=TIDAL, pipeline=None, **options):
        """`pipeline` changes numbers of the job that no option sets."""
        self.script()
        job = job_for(question, research_strategy=strategy, docs=[str(self.folder)], **options)
        id, numbers = uuid.uuid4().hex, job.pipeline.model_copy(update=pipeline)
        job = job.model_copy(update={"id": id, "key": f"{id}.a", "pipeline": numbers})
        async with ResearchClient.connect() as client:
            return await (await client.launch(job)).result()

    def asked(self, step, pattern=""):
        return list(filter(step_is(step, pattern), self._world.requests))

    def steps(self):
        """The steps that the model was asked for, in order, each run of one step given once.

        A review runs beside its draft's check, and is listed after it.
        """
        names = [r.schema or ("body" if is_body(r) else "ends") for r in self._world.requests]
        for at in range(len(names) - 1):
            if names[at] == "review" and names[at + 1] in ("judge", "mend", "ends"):
                names[at : at + 2] = names[at + 1], "review"
        return [name for at, name in enumerate(names) if names[at - 1 : at] != [name]]

"""Scripting a model by the ids and the documents' text in its prompts, and not by their wording."""

import html
import re

from tests.research.library import QUESTION
from tests.support.research import angle, plan_of, research, step_is

_PASSAGE = re.compile(r'<passage id="(p\d+)"[^>]*>([^<]*)</passage>')


def passages(prompt):
    return {label: html.unescape(text) for label, text in _PASSAGE.findall(prompt)}


def label_of(prompt, words):
    """The id of the passage that has the words."""
    return next(label for label, text in passages(prompt).items() if words in text)


def note(prompt, words, text=None):
    return {"text": text or words, "passages": [label_of(prompt, words)]}


def id_of(prompt, words):
    """The id of the listed section, link or note that has the words."""
    return re.search(rf"\b(s\d+\.\d+|[ln]\d+)\b[^\n]*{re.escape(words)}", prompt)[1]


def scores(score):
    names = ["completeness", "depth", "source_quality", "coherence", "relevance"]
    return dict.fromkeys(names, score)


class Script:
    """A run over a folder, in which the model asks for nothing that the test does not script."""

    def __init__(self, world, folder):
        self.world, self.folder = world, folder

    def files(self, **texts):
        for name, text in texts.items():
            (self.folder / f"{name}.md").write_text(text, encoding="utf-8")

    def plan(self, *angles, **more):
        self.world.reply(plan_of(*angles, **more), when=step_is("plan"))

    def reply(self, step, *replies, about="", times=1):
        """Script a step's replies in order. Each is a value, or a function of the prompt."""
        for reply in replies:
            content = (lambda request, f=reply: f(request.prompt)) if callable(reply) else reply
            self.world.reply(content, when=step_is(step, re.escape(about)), times=times)

    def turns(self, name, *replies):
        """Script the turns of the researcher of one planned angle."""
        self.reply("orient", *replies, about=angle(name)["question"])

    def prompts(self, step, about=""):
        return [r.prompt for r in self.world.requests if step_is(step, re.escape(about))(r)]

    def read_by(self, name):
        return self.prompts("orient", angle(name)["question"])

    async def run(self, question=QUESTION, **options):
        self.plan(angle("fees", "mooring fees"))
        self.reply("orient", {"notes": []}, times=None)
        self.reply("take_stock", {"gaps": [{"missing": "Xyzzy", "queries": ["xyzzy"]}]})
        self.reply("edit", {"edits": []}, times=None)
        self.reply("review", scores(95), times=None)
        usual = {"strategy": "standard", "docs": [self.folder], "enable_verification": False}
        return await research(question, **usual | options)

"""A mock model that asks for as much, and writes as much, as a strong model was seen to.

The sizes are rounded means of a strong model's replies in a `quick`, a `standard` and a `deep` run
over Rust's RFCs. The words are still copied from the prompt, so they say nothing about quality.
"""

import re
from itertools import cycle, islice
from typing import TYPE_CHECKING, Any
from zlib import crc32

from tests.support.mock_world.index import WORD, Json
from tests.support.mock_world.model import Model

if TYPE_CHECKING:
    from tests.support.mock_world.server import World

# The length of each list, by its field's name. `findings` are release 1's notes.
ITEMS = {"findings": 5, "gaps": 2, "missing": 2, "faults": 6, "changes": 3, "passages": 2}
NONE = {"withdraw", "find", "follow", "conflicts", "details", "unmet"}
# The words of each text, by its field's name.
WORDS = {"name": 4, "title": 7, "heading": 6, "closing_heading": 5, "question": 28, "scope": 6}
WORDS |= {"missing": 14, "why": 13, "view": 115, "point": 55, "faults": 20, "wish": 45}
SENTENCE_WORDS = 10  # with the words that are put before them; a table's cell counts as a sentence
SHARE_OF_THESIS = 0.85  # of the words that it may have
JUDGEMENTS, SEARCHED = 0.45, 0.08  # as shares of the claims


class Analyst(Model):
    def __init__(self, world: "World", body: Json) -> None:
        super().__init__(world, body)
        self.step = body.get("response_format", {}).get("json_schema", {}).get("name", "")
        self.is_brief = "Note what these passages establish" in self.prompt  # as in `quick`
        self.is_first_turn = "Noted by you already" not in self.prompt
        self.texts = 0
        # The ends are written from the body, and a reply may cite whatever that cites.
        for said, label in re.findall(r"Sources say ([\w ]+) \[(p\d+)\]", self.prompt):
            if self.ids.setdefault(said, label) == label and self.length:
                self.facts.insert(0, (said, ""))

    def instance(self, schema: Json, root: Json, name: str = "", depth: int = 0) -> Any:
        if depth == 0:
            made = super().instance(schema, root)
            return made | getattr(self, f"for_{self.step}", lambda _: {})(made)
        if schema.get("type") == "array" and (count := self.count(name, depth)) is not None:
            return [self.instance(schema["items"], root, name, depth + 1) for _ in range(count)]
        if schema.get("type") == "string" and name in WORDS:
            return self.words(WORDS[name])
        return super().instance(schema, root, name, depth)

    def count(self, name: str, depth: int) -> int | None:
        if name == "angles":
            return 7 if "give 3 to 8 angles" in self.prompt else 5
        if name == "queries" and self.step == "plan":
            return 3 if "2 or 3 keyword" in self.prompt else 2
        if name == "queries":
            return 2 if self.is_brief or self.step != "orient" else int(self.is_first_turn)
        if name == "notes" and depth == 1:
            return 6 if self.is_brief else 11 if self.is_first_turn and self.may_read_on else 4
        if name == "sections" and depth == 1:
            return 7 if "share 3" in self.prompt else 5
        return 0 if name in NONE else ITEMS.get(name)

    @property
    def may_read_on(self) -> bool:
        """Whether this researcher was planned. One that is sent after a gap gives no scope."""
        return "\nScope: " in self.prompt

    def words(self, count: int) -> str:
        self.facts.append(self.facts.pop(0))
        said = WORD.findall(" ".join(sentence for sentence, _ in self.facts[-1:] + self.facts[:40]))
        self.texts += 1
        start = self.texts if len(self.facts) == 1 else 0  # so that no two are the same
        return " ".join(islice(cycle(said or ["none"]), start, start + count))

    def sentence(self, number: int) -> str:
        source, url = self.facts[number % len(self.facts)]
        said = " ".join(WORD.findall(source)[: SENTENCE_WORDS - 2])
        return f"Sources say {said} {self.marker(source, url)}."

    def prose(self) -> str:
        if not (self.length and self.ids):
            return super().prose()
        # The strong model let the old ends stand two times in three.
        if "the one word UNCHANGED" in self.prompt and crc32(self.topic.encode()) % 3:
            return "UNCHANGED"
        parts = re.findall(r"(?m)^(## .+)\n\((\d+) words\)", self.prompt)
        if closing := re.search(r"exactly this heading:\n(## .+)", self.prompt):
            opening = int(re.search(r"takes (\d+) of those words", self.prompt)[1])
            parts = [("", opening), (closing[1], int(self.length[1]) - opening)]
        lines, told = [], 0
        for heading, words in parts or [("", self.length[1].replace(",", ""))]:
            count = max(int(words) // SENTENCE_WORDS, 1)
            lines += [heading, " ".join(map(self.sentence, range(told, told + count)))]
            told += count
        return "\n\n".join(filter(None, lines))

    def for_orient(self, made: Json) -> Json:
        for note in made.get("notes", []):
            note["text"] = self.words(20 if self.is_brief else 34)
        if "read" not in made:
            return {}
        if not (self.is_first_turn and self.may_read_on):
            return {"read": [], "queries": []}
        return {"read": re.findall(r"(?m)^(s\d+): all that is unread", self.prompt)[:3]}

    def for_outline(self, made: Json) -> Json:
        most = int(re.search(r"in up to (\d+) words", self.prompt)[1])
        notes, sections = re.findall(r"(?m)^- (n\d+): ", self.prompt), made["sections"]
        for at, section in enumerate([*sections, made["closing"]]):
            section.update(notes=notes[at :: len(sections)], words=300)
        return {"thesis": self.words(round(most * SHARE_OF_THESIS))}

    def for_edit(self, _: Json) -> Json:
        units = re.findall(r"\{(e\d+)\}([^{\n]+)", self.prompt)
        count = 11 if "A review asks for these changes" in self.prompt else 15
        chosen = units[count % 2 :: max(len(units) // count, 1)][:count]
        more = "Moreover, and this bears on the decision that the reader has to make, it seems "
        return {"edits": [{"id": id, "text": more + text.strip()} for id, text in chosen]}

    def for_review(self, made: Json) -> Json:
        if "changes" not in made:
            return {}
        headings = re.findall(r'<section heading="([^"]*)"', self.prompt)[1:]
        for change, heading in zip(made["changes"], headings, strict=False):
            change["heading"] = heading
        return {"gaps": []}

    def for_judge(self, made: Json) -> Json:
        if "details" not in made or "A first check could not settle" in self.prompt:
            return {}
        own = made["verdicts"][: round(len(made["verdicts"]) * JUDGEMENTS)]
        for verdict in made["verdicts"]:
            verdict.pop("conflicts", None)  # A real model leaves empty fields out.
        for verdict in own:
            del verdict["quotes"]
            verdict["kind"] = "judgement"
        searched = own[: round(len(made["verdicts"]) * SEARCHED)]
        return {"details": [{"id": verdict["id"], "search": self.words(6)} for verdict in searched]}

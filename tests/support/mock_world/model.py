"""The mock world's chat model, which copies sentences from its prompt."""

import html
import json
import math
import random
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tests.support.mock_world.index import SENTENCE, WORD, Json

if TYPE_CHECKING:
    from tests.support.mock_world.server import World

TOPIC = re.compile(r"(?:task|query|question|prompt|human):[\s\"]*(.{12,})", re.IGNORECASE)
WRITER = r"in a detailed report|comprehensive research report answering|well-structured answer"
PASSAGE = re.compile(r'<passage id="([^"]+)"[^>]*>([^<]*)</passage>')
CLAIM = re.compile(r'<claim id="([^"]+)"[^>]*>([^<]*)<')
COLUMN = re.compile(r'<column id="([^"]+)"([^>]*)>([^<]*)<')
ROW = re.compile(r"<row[^>]*>([^<]*)<")
# What a sentence must have to give a value of each type. Any other type takes the whole sentence.
VALUES = {
    "number": r"(?<![\w.,])(?!(?:1[89]|20)\d\d\b)\d+(?:,\d{3})*(?:\.\d+)?(?: [mb]illion)?\b",
    "integer": r"(?<![\w.,])\d+(?:,\d{3})*(?![.,]?\d)(?: [mb]illion)?\b",
    "date": r"\b(?:1[89]|20)\d\d\b",
}
LENGTH = re.compile(r"about (\d[\d,]*) words", re.IGNORECASE)
USUAL = ("breadth_first", "medium", "supported")
INVENTED_PAGE, INVENTED_NUMBER = "invented-study", "73.419"
# Prompts that ask for JSON in words rather than with a schema: pattern -> reply(model, count).
RULES: dict[str, Callable[["Model", int], Any]] = {
    r'"agent_role_prompt"': lambda m, n: {"server": "Analyst", "agent_role_prompt": "Be exact."},
    r"^Write (\d+) search queries": lambda m, n: [m.query() for _ in range(n)],
    r"generate (\d+) unique search queries": lambda m, n: [
        {"query": (q := m.query()), "researchGoal": q} for _ in range(n)
    ],
    r"generate (\d+) unique questions": lambda m, n: {"questions": [m.query() for _ in range(n)]},
    r'"followUpQuestions"': lambda m, n: {
        "learnings": [{"insight": s, "sourceUrl": u} for s, u in m.facts[:n]],
        "followUpQuestions": [m.query() for _ in range(n)],
    },
}


class Model:  # makes the reply to one chat request
    def __init__(self, world: "World", body: Json) -> None:
        self.world, self.body, self.asked = world, body, 0
        texts = []
        for message in body["messages"]:
            given = message.get("content") or ""
            parts = [given] if isinstance(given, str) else [p.get("text", "") for p in given]
            texts.append((message["role"], "\n".join(parts)))
        self.prompt = "\n".join(t for _, t in texts)
        user = next((t for role, t in texts if role == "user"), self.prompt)
        self.topic = " ".join((m[1] if (m := TOPIC.search(user)) else user).split()[:40]).strip('"')
        self.length, self.claims = LENGTH.search(self.prompt), CLAIM.findall(self.prompt)
        self.columns = {name: rest for name, *rest in COLUMN.findall(self.prompt)}
        self.writer = bool(self.length or re.search(world.args.writer_pattern, self.prompt))
        # The corpus sentences that the prompt holds, each with the page it truly comes from.
        home, said = world.index.home, dict.fromkeys(SENTENCE.split(self.prompt))
        facts = [(s, world.url(home[s])) for s in said if s in home]
        self.ids = {
            sentence: name
            for name, text in PASSAGE.findall(self.prompt)
            for sentence in SENTENCE.split(html.unescape(text).strip())
            if len(sentence) > 15
        }
        facts = [(s, world.url(home.get(s, "unknown"))) for s in self.ids] or facts
        self.facts: list[tuple[str, str]] = facts or [(self.topic or "No text.", "")]
        random.Random(0).shuffle(self.facts)
        # Sub-tasks share their pages, so timing decides which minor ones a prompt also holds. The
        # sentences nearest the topic go first, so that a test can count on finding them in a reply.
        asked = set(WORD.findall(self.topic.lower()))
        self.facts.sort(key=lambda fact: -len(asked.intersection(WORD.findall(fact[0].lower()))))

    def query(self) -> str:
        """The topic's first words plus the title of a related document, another one each time."""
        self.asked += 1
        hits = self.world.index.search(self.topic, 7 * self.asked)
        return " ".join([hits[-1][0]["title"] if hits else "", *self.topic.split()[:6]]).strip()

    def marker(self, sentence: str, url: str) -> str:
        if sentence in self.ids:
            return f"[{self.ids[sentence]}]"
        return f"([source]({url}))" if url else ""

    def prose(self) -> str:
        args, lines, size = self.world.args, list[str](), 0
        usual = args.report_words if self.writer else args.reply_words
        while size < (int(self.length[1].replace(",", "")) if self.length else usual):
            sentence, url = self.facts[len(lines) % len(self.facts)]
            said = f"It is reported that {sentence}" if args.reword and self.ids else sentence
            lines.append(f"{said} {self.marker(sentence, url)}".strip())
            size += max(1, len(WORD.findall(said)))
        if self.writer and self.world.faults.invent:
            lines[1:1] = [
                f"A later study confirmed this. ([source]({self.world.url(INVENTED_PAGE)}))",
                f"The measured share was {INVENTED_NUMBER} percent. {self.marker(*self.facts[0])}",
            ]
        return "\n".join(lines)

    def instance(self, schema: Json, root: Json, name: str = "", depth: int = 0) -> Any:  # noqa: C901
        """A valid instance of the usual JSON Schema keywords (`pattern` is not honoured)."""
        if "$ref" in schema:
            target = root
            for step in schema["$ref"].split("/")[1:]:
                target = target[step]
            return self.instance(target, root, name, depth)
        if options := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
            return self.instance(options[-1 if depth > 5 else 0], root, name, depth)
        if values := [schema["const"]] if "const" in schema else schema.get("enum"):
            return next((v for v in USUAL if v in values), values[0])
        kind = schema.get("type", "object" if "properties" in schema else "string")
        if name in self.world.args.empty.split():
            return [] if kind == "array" else {}
        match kind[0] if isinstance(kind, list) else kind:
            case "object":
                fields = schema.get("properties", {})
                keys = schema.get("required", []) if depth > 5 else fields
                made = {k: self.instance(fields.get(k, {}), root, k, depth + 1) for k in keys}
                return (
                    self.filled(*self.columns[name])
                    if name in self.columns
                    else self.grounded(made)
                )
            case "array" if "verdict" in name and self.claims and self.ids:
                item = schema["items"]
                return [self.judged(self.instance(item, root, "", depth), *c) for c in self.claims]
            case "array":
                n = max(schema.get("minItems", 0), min(schema.get("maxItems", 3), 3 * (depth < 5)))
                items = schema.get("prefixItems") or [schema.get("items", {})] * n
                return [self.instance(item, root, name, depth + 1) for item in items]
            case "integer" | "number" if schema.get("maximum") == 100:
                return 85
            case "integer" | "number":
                top: Any = schema.get("maximum", schema.get("exclusiveMaximum", math.inf))
                low = schema.get("exclusiveMinimum", min(0, top - 2))
                step = 1 if "integer" in kind else min(1, (top - low) / 2)
                return schema.get("minimum", low + step)
            case "boolean" | "null":
                return False if "boolean" in kind else None
        self.facts.append(self.facts.pop(0))
        value, url = self.facts[-1]
        if "passage" in name and value in self.ids:
            value = self.ids[value]
        elif re.search("quer|topic|question", name):
            value = self.query()
        elif "brief" in name:
            value = self.topic
        elif "url" in name.lower() or schema.get("format") == "uri":
            value = url or self.world.url("unknown")
        elif re.search("summary|report|markdown|answer", name):
            value = self.prose()
        return value.ljust(schema.get("minLength", 0), ".")[: schema.get("maxLength")]

    def grounded(self, made: Json) -> Json:
        """Start an object's lists of passage ids with the passages that its text comes from."""
        quoted = [self.ids[v] for v in made.values() if isinstance(v, str) and v in self.ids]
        for key, value in made.items():
            if "passage" in key and isinstance(value, list) and all(map(self.is_id, value)):
                made[key] = list(dict.fromkeys(quoted + value))[: len(value)]
        return made

    def judged(self, made: Json, name: str, claim: str) -> Json:
        """Point a verdict at its claim and the nearest sentence. This judge never disagrees."""
        words = set(WORD.findall(html.unescape(claim)))
        quote = max(self.ids, key=lambda sentence: len(words.intersection(WORD.findall(sentence))))
        if most := re.search(r"to (\d+) telling words", self.prompt):
            few = " ".join(quote.split()[: int(most[1])])
        wanted = {
            "quote": few if most else quote,
            "passage": self.ids[quote],
            "claim|^id$": name,
            "confidence": 0.9,
        }
        for key, value in made.items():
            if re.search("conflict|contradict", key) and isinstance(value, list):
                made[key] = []
            elif found := next((v for k, v in wanted.items() if re.search(k, key)), None):
                made[key] = [found] if isinstance(value, list) else found
        return made

    def filled(self, attributes: str, description: str) -> Json:
        """Fill a table's cell from the sentence nearest its column and row, if one has a value."""
        column = {k: html.unescape(v) for k, v in re.findall(r'(\w+)="([^"]*)"', attributes)}
        asked = set(WORD.findall(f"{column['name']} {description}".lower()))
        row = set(WORD.findall(" ".join(ROW.findall(self.prompt)).lower()))
        pattern = re.compile(VALUES.get(column["type"], ".+"))
        lines = {s.splitlines()[-1]: name for s, name in self.ids.items()}
        usable = [line for line in lines if pattern.search(line) and line[0] not in "#-"]
        if not usable:
            return {"status": "not_found"}

        def nearness(line: str) -> int:
            words = set(WORD.findall(line.lower()))
            return 2 * len(words & asked) + len(words & row)

        quote = max(usable, key=nearness)
        value = column.get("choices", "").partition(" | ")[0] or pattern.findall(quote)[0]
        value = {"boolean": "true", "list": [value]}.get(column["type"], value)
        return {"passages": [lines[quote]], "quotes": [quote], "value": value, "status": "found"}

    def is_id(self, value: object) -> bool:
        return value in self.ids.values()

    def tool_calls(self) -> list[Json]:
        """Use a search-like tool for --tool-rounds turns, then stop (or finish, if forced)."""
        tools = [t["function"] for t in self.body.get("tools") or [] if "function" in t]
        choice = self.body.get("tool_choice") or "auto"
        done = sum(bool(m.get("tool_calls")) for m in self.body["messages"])
        working = done < self.world.args.tool_rounds
        if not tools or choice == "none" or (choice == "auto" and not working):
            return []
        wish = r"search(?!.*complete)" if working else "complete|finish|final|done"
        wish = f"^{re.escape(choice['function']['name'])}$" if isinstance(choice, dict) else wish
        tool = next((t for t in tools if re.search(wish, t["name"], re.IGNORECASE)), tools[0])
        schema, calls = tool.get("parameters", {"type": "object"}), []
        single = choice != "auto" or '"array"' in json.dumps(schema)
        for i in range(1 if single or self.body.get("parallel_tool_calls") is False else 3):
            call = {"name": tool["name"], "arguments": json.dumps(self.instance(schema, schema))}
            calls.append({"index": i, "id": f"call{done}{i}", "type": "function", "function": call})
        return calls

    def content(self) -> str:
        if spec := (self.body.get("response_format") or {}).get("json_schema"):
            return json.dumps(self.instance(spec["schema"], spec["schema"]))
        for pattern, rule in RULES.items():
            if not self.writer and (found := re.search(pattern, self.prompt)):
                return json.dumps(rule(self, int(found[1]) if found.groups() else 3))
        return self.prose()

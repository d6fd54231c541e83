"""A reply's text without its wrapping, and the typed value in it."""

import json
import re
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

import json_repair
from pydantic import BaseModel, ConfigDict

_TAG = "(?:think|thinking|thought|reasoning)"
_OPENING = re.compile(rf"\s*<{_TAG}>", re.IGNORECASE)
_TAG_OR_CODE = re.compile(
    rf"(?P<fence>^ *(?:```|~~~))|`[^`\n]+`|(?P<opening><{_TAG}>)|(?P<closing></{_TAG}>)",
    re.I | re.M,
)
# A tag that ends reasoning follows a whole sentence or line. One that is spoken of is within one.
_AT_A_BREAK = re.compile(r"(?:\A|[\n.。!！?？}\]]) *\Z")
_SENTENCE_GOES_ON = re.compile(r" [a-z]|[,.;:，。；\"”’)）]")
# A tag that nothing opened is the report's own if it follows a citation or is in indented code.
_IN_A_REPORT = re.compile(r"(?:\[p\d+\][.。:：]?\s*|\n {4,})\Z")
_FENCED = re.compile(
    r"\A```(?:(?:json|markdown|md)\r?\n(.*?)|\r?\n((?:(?!\n```).)*))(?:\n```)?\Z", re.S | re.I
)
_MAX_STARTS = 20  # braces at which the JSON is looked for
_MAX_REPAIRED = 50_000  # characters


def _strict(schema: dict[str, Any]) -> None:
    """Require every property, as providers' strict mode demands. Drop titles to save tokens."""
    schema.pop("title", None)
    schema.update(required=list(schema["properties"]), additionalProperties=False)
    for field in schema["properties"].values():
        field.pop("title", None)
        field.pop("default", None)


class Reply(BaseModel):
    """The base of a structured reply. Defaults forgive a model that leaves a field out."""

    model_config = ConfigDict(json_schema_extra=_strict)


R = TypeVar("R", bound=Reply)


def unwrapped(text: str) -> str:
    """Drop inline reasoning, and a fence around the whole reply."""
    text = text[_end_of_reasoning(text) :]
    while _OPENING.match(text) and (end := _end_of_reasoning(text)):
        text = text[end:]
    return _FENCED.sub(r"\1\2", text.strip())


def _end_of_reasoning(text: str) -> int:
    """Return where the answer starts. A report about reasoning models may name the tags too.

    Some chat templates open the tag themselves, and a cut reply never closes it.
    """
    opened = _OPENING.match(text)
    start = opened.end() if opened else _end_of_json(text)
    in_fence, mentions, closings = False, 0, []
    for found in _TAG_OR_CODE.finditer(text, start):
        if found["fence"]:
            in_fence = not in_fence
        elif found["opening"]:
            mentions += 1
        elif found["closing"]:
            at_a_break = _AT_A_BREAK.search(text, max(0, found.start() - 8), found.start())
            is_named = in_fence or mentions or _SENTENCE_GOES_ON.match(text, found.end())
            if not opened and _IN_A_REPORT.search(text, max(0, found.start() - 16), found.start()):
                continue
            if not is_named and (at_a_break or text.startswith(("{", "\n\n{"), found.end())):
                return found.end()
            if not is_named and opened and text[found.start() - 1] != " ":
                return found.end()
            mentions = max(0, mentions - 1)
            closings.append(found.end())
    return next(iter(closings), len(text)) if opened else 0


def _end_of_json(text: str) -> int:
    """Return the end of the object that the text opens with. A tag in its strings is only text."""
    with suppress(ValueError, RecursionError):
        if text.lstrip().startswith("{"):
            return json.JSONDecoder().raw_decode(text, text.index("{"))[1]
    return 0


def is_whole_json(text: str) -> bool:
    with suppress(ValueError, RecursionError):
        return bool(json.JSONDecoder().raw_decode(text, text.index("{")))
    return False


def parsed(text: str, shape: type[R]) -> R:
    """Parse the text's first JSON object that has a field of `shape`, or else repair the text."""
    for brace in islice(re.finditer("{", text), _MAX_STARTS):
        with suppress(ValueError, RecursionError):
            found, _ = json.JSONDecoder().raw_decode(text, brace.start())
            if found.keys() & shape.model_fields.keys():
                return shape.model_validate(found)
    repaired = None
    with suppress(ValueError, RecursionError):
        repaired = json_repair.loads(text[max(text.find("{"), 0) :][:_MAX_REPAIRED])
    return shape.model_validate(repaired)

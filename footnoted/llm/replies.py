"""A reply's text without its wrapping, and the typed value in it."""

import json
import re
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

import json_repair
from pydantic import BaseModel, ConfigDict

_TAG = "(?:think|thinking|thought|reasoning)"
# Some chat templates open the tag themselves, and a cut reply never closes it.
_REASONING = re.compile(rf"\A.*</{_TAG}>|\A\s*<{_TAG}>.*", re.DOTALL | re.IGNORECASE)
_FENCED = re.compile(r"\A```(?:json|markdown|md)?\r?\n(.*?)(?:\n```)?\Z", re.DOTALL | re.IGNORECASE)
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
    return _FENCED.sub(r"\1", _REASONING.sub("", text, count=1).strip())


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

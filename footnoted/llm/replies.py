"""A reply's text without its wrapping, and the typed value in it."""

import re
from typing import Any, TypeVar

import json_repair
from pydantic import BaseModel, ConfigDict

_REASONING = re.compile(r"\A.*?</think(?:ing)?>|\A\s*<think(?:ing)?>.*", re.DOTALL)
_FENCED = re.compile(r"\A```(?:json|markdown|md)?\n(.*?)(?:\n```)?\Z", re.DOTALL)


def _strict(schema: dict[str, Any]) -> None:
    """Providers' strict mode wants every property required. Titles only cost tokens."""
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


def parsed(text: str, shape: type[R]) -> R:
    return shape.model_validate(json_repair.loads(text))

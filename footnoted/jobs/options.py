"""Options as people write them in Python or a shell, checked before anything is started."""

import os
import secrets
from datetime import date, datetime
from typing import Any

from pydantic import TypeAdapter, ValidationError

from footnoted.errors import UsageError
from footnoted.models.base import explain
from footnoted.models.request import Identifier, ResearchRequest

_SHORT_NAMES = {"strategy": "research_strategy", "session": "session_id"}
_LISTS = ("docs", "search", "preferred_domains", "excluded_domains")
_IDENTIFIER: TypeAdapter[str] = TypeAdapter(Identifier)


def request_from(question: str | ResearchRequest, options: dict[str, Any]) -> ResearchRequest:
    given = {_SHORT_NAMES.get(k, k): value for k, value in options.items() if value is not None}
    for name in given.keys() & _LISTS:
        entries = given[name] if isinstance(given[name], list | tuple | set) else [given[name]]
        given[name] = [os.fspath(e) if isinstance(e, os.PathLike) else e for e in entries]
    if isinstance(given.get("since"), str):
        given["since"] = _day(given["since"])
    asked = question.model_dump() if isinstance(question, ResearchRequest) else {"query": question}
    try:
        return ResearchRequest.model_validate(asked | given)
    except ValidationError as error:
        raise UsageError(explain(error)) from None


def run_id(chosen: str | None) -> str:
    check_name("id", chosen)
    return chosen or f"task-{secrets.token_hex(6)}"


def run_key(id: str) -> str:
    """Make a run's key, which names it in the store. An id can be reused, but a key is unique."""
    return f"{id[:100]}.{secrets.token_hex(6)}"


def check_name(option: str, name: str | None) -> None:
    if name is not None and not is_identifier(name):
        raise UsageError(f"{option}: use 1 to 128 ASCII letters, digits and the signs : _ . -")


def is_identifier(text: str) -> bool:
    try:
        _IDENTIFIER.validate_python(text)
    except ValidationError:
        return False
    return True


def _day(text: str) -> date:
    try:
        return datetime.fromisoformat(text.strip()).date()
    except ValueError:
        raise UsageError(f"since: {text!r} is not a date. Write it as YYYY-MM-DD.") from None

"""Options as people write them in Python or a shell, checked before anything is started."""

import os
import secrets
from datetime import date, datetime
from pathlib import Path
from typing import Any

from pydantic import Field, StrictBool, TypeAdapter, ValidationError

from footnoted.errors import UsageError
from footnoted.jobs.preset_files import UnknownPreset, find
from footnoted.models.base import explain
from footnoted.models.request import Identifier, ResearchRequest

_SHORT_NAMES = {"strategy": "research_strategy", "session": "session_id"}
_LISTS = (
    *("docs", "search", "sources", "sections"),
    *("preferred_domains", "excluded_domains", "only_domains"),
)
_IDENTIFIER: TypeAdapter[str] = TypeAdapter(Identifier)
# Shannon's clients give these options inside `context`. Never add one: the name may be in use as a
# caller's own key.
_IN_CONTEXT = (
    "research_strategy",
    "max_iterations",
    "max_concurrent_agents",
    "enable_verification",
    "report_mode",
)


class StrictRequest(ResearchRequest):
    """A request whose research options have Shannon's types, so that "3" is not a number."""

    max_iterations: int | None = Field(None, ge=1, le=50, strict=True)
    max_concurrent_agents: int | None = Field(None, ge=1, le=20, strict=True)
    enable_verification: StrictBool | None = None


def with_context_options(request: ResearchRequest, home: Path) -> ResearchRequest:
    """Fill the research options that are not explicit from `context`. Warn of an invalid value."""
    found, warnings = {}, [*request.warnings]
    for name in _IN_CONTEXT:
        value = request.context.get(name)
        if value in (None, "") or getattr(request, name) is not None:
            continue
        try:
            typed = StrictRequest.model_validate({"query": "?", name: value})
            if typed.research_strategy:
                find(typed.research_strategy, home)
            found[name] = getattr(typed, name)
        except UnknownPreset as error:
            warnings.append(f"context.{name} has no effect: {error.fault}")
        except ValidationError as error:
            warnings.append(f"context.{name} has no effect: {error.errors()[0]['msg']}.")
    return request.model_copy(update=found | {"warnings": warnings})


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

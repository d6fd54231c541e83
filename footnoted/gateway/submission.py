"""A submitted task as Shannon's clients write it, and the request that it stands for."""

import json
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from footnoted.errors import UsageError
from footnoted.gateway.capabilities import models_offered, search_offered
from footnoted.jobs.options import StrictRequest
from footnoted.jobs.sources import remote_sources
from footnoted.models.brief import MAX_WORDS, MIN_WORDS
from footnoted.models.request import ResearchRequest
from footnoted.settings import Settings

# The unknown keys of `context` are limited because they travel in the input of every step.
MAX_NOTES_BYTES = 16 * 1024
MAX_NAMES_IN_A_WARNING = 20
REVIEW_SECONDS = 900

Mode = Literal["simple", "standard", "complex", "supervisor"]
Provider = Literal[
    "openai", "anthropic", "google", "groq", "xai", "deepseek", "qwen",
    "zai", "kimi", "minimax", "ollama", "mistral", "cohere",
]  # fmt: skip

_OTHER_NAMES = {
    "model_override": "model",
    "require_review": "review_plan",
    "iterative_max_iterations": "max_iterations",
    "strategy": "research_strategy",
}
_OPERATORS_OWN = {"docs", "base_url", "api_base", "api_key"} | {
    name for name in Settings.model_fields if name.endswith(("_url", "_key", "_file"))
} - {"webhook_url"}  # This name may be in use as a caller's own key in `context`.
_NOT_OPTIONS = {"query", "context", "warnings", "docs"}
# Only these are read from `context`. Never add one: the name may be in use as a caller's own key.
_IN_CONTEXT = {
    "research_strategy", "max_iterations", "max_concurrent_agents", "enable_verification",
    "report_mode", "language", "style", "search", "search_type", "since", "preferred_domains",
    "excluded_domains", "session_id", "review_plan", "review_timeout", "model", "model_tier",
    "max_cost", "max_tokens", "use_cache", "mode", "provider_override", "force_research",
    "enable_citations",
}  # fmt: skip


def _folded(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _reviewed(value: object) -> object:
    return {"manual": True, "auto": False}.get(value, value) if isinstance(value, str) else value


class Submission(StrictRequest):
    """Release 1's options may also be given inside `context`. The top level beats it."""

    model_config = ConfigDict(extra="ignore")

    max_tokens: int | None = Field(None, gt=0, le=10**12, strict=True)
    words: int | None = Field(None, ge=MIN_WORDS, le=MAX_WORDS, strict=True)
    review_plan: Annotated[bool | None, BeforeValidator(_reviewed)] = None
    mode: Annotated[Mode | None, BeforeValidator(_folded)] = None
    provider_override: Annotated[Provider | None, BeforeValidator(_folded)] = None
    force_research: bool | None = None
    enable_citations: bool | None = None
    docs: SkipJsonSchema[list[str]] = []
    warnings: SkipJsonSchema[list[str]] = []

    @model_validator(mode="before")
    @classmethod
    def _gather_options(cls, body: Any) -> Any:
        if not isinstance(body, dict) or not isinstance(body.get("context") or {}, dict):
            return body
        top, context = _given(body), _given(body.get("context") or {})
        if named := sorted(_OPERATORS_OWN & (top.keys() | context.keys())):
            raise ValueError(f"{named[0]}: only the operator sets paths, addresses and keys.")
        known = cls.model_fields.keys() - _NOT_OPTIONS
        notes = {name: value for name, value in context.items() if name not in _IN_CONTEXT}
        if len(json.dumps(notes, ensure_ascii=False).encode()) > MAX_NOTES_BYTES:
            raise ValueError(f"context holds over {MAX_NOTES_BYTES // 1024} KiB of unknown keys.")
        unknown = sorted(top.keys() - known - {"query", "context"})
        unknown += [f"context.{name}" for name in notes]
        options = {name: value for name, value in context.items() if name in _IN_CONTEXT}
        options |= {name: value for name, value in top.items() if name in known}
        asked = {"query": top.get("query", ""), "context": notes, "warnings": _unused(unknown)}
        return options | asked

    def request(self, settings: Settings, new_session: str) -> ResearchRequest:
        if self.model and self.model not in (models := models_offered(settings)):
            raise UsageError(f"Invalid model_override (allowed: {', '.join(models) or 'none'})")
        if self.search and not {*self.search} <= {*(offered := search_offered(settings))}:
            raise UsageError(f"Invalid search (allowed: {', '.join(offered)})")
        filled = {
            "sources": remote_sources(self.sources),
            "session_id": self.session_id or (None if self.follows else new_session),
            "review_timeout": self.review_timeout or REVIEW_SECONDS,
            "warnings": [*self.warnings, *self._without_effect(settings)],
            "context": self.context
            | self.model_dump(include={"force_research"}, exclude_none=True),
        }
        return ResearchRequest(**self.model_dump(include={*ResearchRequest.model_fields}) | filled)

    def _without_effect(self, settings: Settings) -> list[str]:
        reasons = {
            "mode": self.mode and "the plan decides how the work is split",
            "provider_override": self.provider_override and "the operator sets the provider",
            "force_research": self.force_research is False and "every task is research",
            "enable_citations": self.enable_citations is False and "every report cites its sources",
            "review_timeout": self.review_timeout and not self.review_plan and "review_plan is off",
            "model_tier": self.model_tier
            and not settings.llm_small_model
            and "no second model is set up",
        }
        return [f"{name} has no effect: {why}." for name, why in reasons.items() if why]


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    """Return the fields that are set, under footnoted's names for them.

    An empty value counts as unset, because clients in Go send one for a field that they don't set.
    """
    given = {name: value for name, value in fields.items() if value not in (None, "")}
    renamed = {ours: given.pop(name) for name, ours in _OTHER_NAMES.items() if name in given}
    return renamed | given


def _unused(names: list[str]) -> list[str]:
    shown = [name[:60] for name in names[:MAX_NAMES_IN_A_WARNING]]
    more = f" and {len(names) - len(shown)} more" if len(names) > len(shown) else ""
    return [f"These fields have no effect: {', '.join(shown)}{more}."] if names else []

"""Which model takes a step, and whether a job may ask for it."""

import json

from footnoted.errors import UsageError
from footnoted.llm.prices import price_of
from footnoted.models.request import Job
from footnoted.settings import Settings


def model_for(job: Job, settings: Settings, *, writes: bool) -> str | None:
    """The large model writes and the small one does the rest, unless the job says otherwise."""
    large = job.model_tier == "large" or (writes and job.model_tier != "small")
    if job.model or large or not settings.llm_model:
        return job.model or settings.llm_model
    return settings.llm_small_model or settings.llm_model


def check_job(job: Job, settings: Settings) -> None:
    """Check the job's models in a client. A client with no model set leaves this to the worker."""
    if settings.llm_model:
        check_models(job, settings)


def check_models(job: Job, settings: Settings) -> None:
    """Refuse a model that the operator has not allowed, and a cost limit that can't be kept."""
    offered = (settings.llm_model, settings.llm_small_model, *settings.llm_allowed_models)
    allowed = list(dict.fromkeys(filter(None, offered)))
    if job.model and job.model not in allowed:
        raise UsageError(
            f'The model "{job.model}" is not allowed here (allowed: {", ".join(allowed) or "none"})'
            ". Add it to FOOTNOTED_LLM_ALLOWED_MODELS."
        )
    for model in (model_for(job, settings, writes=writes) for writes in (True, False)):
        if model and job.max_cost is not None and not price_of(model, settings):
            example = json.dumps({model: {"input": 0.5, "output": 2}})
            raise UsageError(
                f'The price of "{model}" is unknown, so a cost limit can\'t be kept. Limit the '
                "tokens instead (--max-tokens), or give the price in USD per million tokens: "
                f"FOOTNOTED_LLM_PRICES='{example}'",
                code="no_price",
                model=model,
            )

"""Checking claims."""

from typing import Literal

from pydantic import BaseModel


class VerificationSettings(BaseModel):
    # auto: `llm` in a run that has a model, else `nli` if `nli_model` is set, else `rules`.
    judge: Literal["auto", "rules", "nli", "llm"] = "auto"
    nli_model: str | None = None  # a name on the Hugging Face hub, or a folder

"""Checking claims."""

from typing import Literal

from pydantic import BaseModel

DEFAULT_NLI_MODEL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"


class VerificationSettings(BaseModel):
    # auto: `llm` if a model is set, else `nli` if the `models` extra is installed, else `rules`.
    judge: Literal["auto", "rules", "nli", "llm"] = "auto"
    nli_model: str = DEFAULT_NLI_MODEL  # a name on the Hugging Face hub, a folder, or "off"
    # bfloat16 is faster on a processor that has it, and far slower on one that hasn't.
    nli_dtype: Literal["float32", "bfloat16"] = "float32"

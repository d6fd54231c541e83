"""The chat model."""

from typing import Any

from pydantic import AliasChoices, BaseModel, Field, SecretStr


class ModelSettings(BaseModel):
    llm_model: str | None = None
    llm_small_model: str | None = None
    llm_base_url: str = Field(
        "https://api.openai.com/v1",
        validation_alias=AliasChoices("FOOTNOTED_LLM_BASE_URL", "OPENAI_BASE_URL"),
    )
    llm_api_key: SecretStr | None = Field(
        None, validation_alias=AliasChoices("FOOTNOTED_LLM_API_KEY", "OPENAI_API_KEY")
    )
    llm_context_tokens: int = Field(120_000, ge=2048)
    llm_timeout: float = Field(120, gt=0)
    llm_temperature: float = Field(0.3, ge=0, le=2)
    llm_extra_body: dict[str, Any] = {}

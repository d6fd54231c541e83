"""The chat model."""

import re
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, Field, HttpUrl, SecretStr, field_validator
from typing_extensions import TypedDict  # pydantic refuses typing's before Python 3.12

from footnoted.settings.names import Names

PerMillion = Annotated[float, Field(ge=0, allow_inf_nan=False)]  # USD for a million tokens


class Price(TypedDict):
    input: PerMillion
    output: PerMillion


class ModelSettings(BaseModel):
    llm_model: str | None = None
    llm_small_model: str | None = None
    llm_allowed_models: Names = []  # what a request may name, besides those two
    llm_base_url: str = Field(
        "https://api.openai.com/v1",
        validation_alias=AliasChoices("FOOTNOTED_LLM_BASE_URL", "OPENAI_BASE_URL"),
    )
    llm_api_key: SecretStr | None = Field(
        None, validation_alias=AliasChoices("FOOTNOTED_LLM_API_KEY", "OPENAI_API_KEY")
    )
    llm_context_tokens: int = Field(120_000, ge=2048)
    llm_max_output_tokens: int = Field(4096, ge=256)
    llm_rpm: int | None = Field(None, ge=1)  # for all workers together
    llm_concurrency: int = Field(64, ge=1)  # the most that one worker's limiter grows to
    llm_timeout: float = Field(120, gt=0)  # seconds of silence
    llm_temperature: float = Field(0.3, ge=0, le=2)
    llm_extra_body: dict[str, Any] = {}  # null removes a field
    llm_prices: dict[str, Price] = {}  # by model

    @field_validator("llm_base_url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        try:
            HttpUrl(url)
        except ValueError:
            raise ValueError("it must be an address such as http://localhost:11434/v1") from None
        return url.strip()

    @field_validator("llm_api_key")
    @classmethod
    def _fit_for_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        """An HTTP library would refuse any other key, and quote it in its error."""
        text = key.get_secret_value().strip() if key else ""
        if not re.fullmatch(r"[ -~]*", text):
            raise ValueError("it holds a line break or a character that is not ASCII")
        return SecretStr(text) if text else None

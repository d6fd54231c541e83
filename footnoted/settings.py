"""Settings, from the environment or a `.env` file. Keys live here and never in a payload."""

from pathlib import Path
from typing import Annotated, Any

from platformdirs import user_data_path
from pydantic import AliasChoices, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict, SettingsError

from footnoted.errors import UsageError


def _split(value: object) -> object:
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value


Names = Annotated[list[str], NoDecode, BeforeValidator(_split)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="FOOTNOTED_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        env_parse_none_str="null",  # lets a command unset for its worker what a `.env` file sets
        extra="ignore",
        populate_by_name=True,
    )

    home: Path = Field(default_factory=lambda: user_data_path("footnoted"))
    database_url: SecretStr | None = None
    task_queue: str = "footnoted"

    # The chat model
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

    # Sources
    search: Names = []
    docs: Names = []
    searxng_url: str | None = None
    wikipedia_url: str = "https://{language}.wikipedia.org"
    allow_private_urls: bool = False
    search_timeout: float = Field(10, gt=0)  # seconds for one query, in all
    page_timeout: float = Field(15, gt=0)  # seconds for one download, redirects included
    page_max_bytes: int = Field(25_000_000, gt=0)  # after decompression

    @classmethod
    def load(cls) -> "Settings":
        """Read the environment, and name the variable that is wrong, but never its value."""
        try:
            return cls()
        except ValidationError as error:
            faults = (f"{_variable(str(e['loc'][0]))}: {e['msg']}" for e in error.errors())
            raise UsageError("; ".join(faults)) from None
        except SettingsError as error:
            raise UsageError(f"A FOOTNOTED_ setting is not valid JSON: {error}") from None


def _variable(field: str) -> str:
    return field if field.isupper() else f"FOOTNOTED_{field.upper()}"

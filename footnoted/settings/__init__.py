"""Settings, from the environment or a `.env` file. Keys live here and never in a payload."""

from pathlib import Path
from typing import Any

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from footnoted.errors import UsageError
from footnoted.settings.env_file import ENV_FILE, env_file_encoding
from footnoted.settings.groups import (
    CacheSettings,
    GatewaySettings,
    ModelSettings,
    RankingSettings,
    SourceSettings,
    VerificationSettings,
    WebhookSettings,
)


class Settings(
    ModelSettings,
    SourceSettings,
    RankingSettings,
    VerificationSettings,
    CacheSettings,
    WebhookSettings,
    GatewaySettings,
    BaseSettings,
):
    model_config = SettingsConfigDict(
        env_prefix="FOOTNOTED_",
        env_file=ENV_FILE,
        env_ignore_empty=True,
        # With "null", a command can unset for its worker a value that a `.env` file sets.
        env_parse_none_str="null",
        extra="ignore",
        populate_by_name=True,
    )

    home: Path = Field(default_factory=lambda: user_data_path("footnoted"))
    database_url: SecretStr | None = None
    task_queue: str = "footnoted"
    payload_codec: str | None = None  # "module:name" of a codec for what Temporal stores
    # A fault that may pass is waited out for this many seconds.
    fault_patience: float = Field(600, ge=0, le=1200)

    def __init__(self, **values: Any) -> None:
        if values.get("_env_file", ENV_FILE) is not None:
            values.setdefault("_env_file_encoding", env_file_encoding())
        super().__init__(**values)

    @classmethod
    def load(cls) -> "Settings":
        """Read the settings. An error names the variable that is wrong, but never its value."""
        try:
            return cls()
        except ValidationError as error:
            faults = (f"{_variable(str(e['loc'][0]))}: {e['msg']}" for e in error.errors())
            raise UsageError("; ".join(faults)) from None
        except SettingsError as error:
            raise UsageError(f"A FOOTNOTED_ setting is not valid JSON: {error}") from None


def needs_cluster(setting: str) -> str:
    return f'{setting} needs the cluster extra. In a checkout, run: pip install ".[cluster]"'


def _variable(field: str) -> str:
    return field if field.isupper() else f"FOOTNOTED_{field.upper()}"

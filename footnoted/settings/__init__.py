"""Settings, from the environment or a `.env` file. Keys live here and never in a payload."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from footnoted.errors import UsageError
from footnoted.settings.groups import (
    CacheSettings,
    GatewaySettings,
    ModelSettings,
    RankingSettings,
    SourceSettings,
    VerificationSettings,
)


class Settings(
    ModelSettings,
    SourceSettings,
    RankingSettings,
    VerificationSettings,
    CacheSettings,
    GatewaySettings,
    BaseSettings,
):
    model_config = SettingsConfigDict(
        env_prefix="FOOTNOTED_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        # With "null", a command can unset for its worker a value that a `.env` file sets.
        env_parse_none_str="null",
        extra="ignore",
        populate_by_name=True,
    )

    home: Path = Field(default_factory=lambda: user_data_path("footnoted"))
    database_url: SecretStr | None = None
    task_queue: str = "footnoted"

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

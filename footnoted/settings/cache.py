"""The caches."""

from pydantic import BaseModel, Field, SecretStr

_YEAR = 365 * 24 * 3600


class CacheSettings(BaseModel):
    cache_seconds: float = Field(3600, ge=0, le=_YEAR)  # 0 turns caching off
    cache_reports: int = Field(100, ge=0)  # for each owner, the most recently used
    redis_url: SecretStr | None = None

"""The caches."""

from pydantic import BaseModel


class CacheSettings(BaseModel):
    pass

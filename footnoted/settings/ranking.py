"""Local models that rank and compare passages."""

from pydantic import BaseModel


class RankingSettings(BaseModel):
    pass

"""Local models that rank and compare passages."""

from pydantic import BaseModel


class RankingSettings(BaseModel):
    # Each is a name on the Hugging Face hub, a folder, or "off". Unset, it is a multilingual
    # model if the `models` extra is installed, and else off.
    reranker: str | None = None
    embedder: str | None = None

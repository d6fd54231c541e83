"""What a caller may ask of a fork."""

from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BeforeValidator, ConfigDict, Field, StrictBool

from footnoted.gateway.capabilities import check_model
from footnoted.models.base import Model, folded
from footnoted.models.brief import MAX_SECTIONS, MAX_WORDS, MIN_WORDS
from footnoted.models.request import Heading, Instructions, ModelTier, OnFault, Style
from footnoted.settings import Settings


class ForkRequest(Model):
    """An option of the text that is left out stays as it was. The model and the budget don't."""

    model_config = ConfigDict(extra="forbid")

    step: Annotated[Literal["write", "verify"], BeforeValidator(folded)] = Field(
        "write", validation_alias=AliasChoices("from", "step")
    )
    instructions: Instructions | None = None
    words: int | None = Field(None, ge=MIN_WORDS, le=MAX_WORDS)
    sections: list[Heading] | None = Field(None, max_length=MAX_SECTIONS)
    style: Annotated[Style | None, BeforeValidator(folded)] = None
    language: str | None = Field(None, max_length=40)
    report_mode: bool | None = None
    enable_verification: StrictBool | None = None
    model: str | None = Field(None, validation_alias=AliasChoices("model", "model_override"))
    model_tier: Annotated[ModelTier | None, BeforeValidator(folded)] = None
    max_cost: float | None = Field(None, gt=0, allow_inf_nan=False)
    max_tokens: int | None = Field(None, gt=0, le=10**12, strict=True)
    on_fault: Annotated[OnFault | None, BeforeValidator(folded)] = None
    webhook: str | None = None

    def options(self, settings: Settings) -> dict[str, Any]:
        check_model(self.model, settings)
        return self.model_dump(exclude={"step"}, exclude_none=True)

"""Why a model call gave nothing usable."""

from footnoted.errors import CodedError
from footnoted.models.steps import Asking


class ModelFault(CodedError):
    """The provider failed or refused. `transient` tells whether trying again can help."""

    def __init__(
        self,
        message: str,
        *,
        transient: bool = False,
        seconds: float | None = None,
        may_be_billed: bool = False,
        code: str = "",
        **values: object,
    ) -> None:
        super().__init__(message, code=code, **values)
        self.transient, self.may_be_billed = transient, may_be_billed
        self.seconds = seconds  # how long the provider asks us to wait, if it says


class SettingsFault(ModelFault):
    """No call will work until a person changes the setting that the message names."""


class RateLimited(ModelFault):
    def __init__(self, message: str, seconds: float | None) -> None:
        super().__init__(message, seconds=seconds, code="rate_limited")


class Unexplained(ModelFault):
    """The provider refused the call, for a reason that we don't know."""


class FieldRefused(ModelFault):
    def __init__(self, message: str, field: str, *, too_large: bool) -> None:
        super().__init__(message)
        self.field, self.too_large = field, too_large


class Overflow(ModelFault):
    def __init__(self, message: str, context: int | None) -> None:
        super().__init__(message)
        self.context = context  # the model's context size, if the provider states it


class Moderated(ModelFault):
    """The provider's content filter refused the prompt."""


class Unusable(Exception):
    """There is no reply to use. `again` says how to ask once more, if that can help."""

    def __init__(self, problem: str, again: Asking | None) -> None:
        super().__init__(problem)
        self.again = again


class OverBudget(Exception):
    """The call does not fit its allowance, and was not made."""

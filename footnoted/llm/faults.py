"""Why a model call gave nothing usable."""

from footnoted.models.asking import Asking


class ModelFault(Exception):
    """The provider failed or refused. `passing` tells whether trying again can help."""

    def __init__(self, message: str, *, passing: bool) -> None:
        super().__init__(message)
        self.passing = passing


class Unusable(Exception):
    """A paid reply that can't be used. `again` says how to ask once more, if that can help."""

    def __init__(self, problem: str, again: Asking | None) -> None:
        super().__init__(problem)
        self.again = again

"""How a model is asked. Asking again is a new activity, so what went wrong travels here."""

from footnoted.models.base import Model


class Asking(Model):
    repair: str | None = None  # what was wrong with the last reply

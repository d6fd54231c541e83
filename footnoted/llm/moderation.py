"""Finding the source that a provider's content filter objects to."""

from footnoted.models.steps import Asking


class ModeratedSourceFinder:
    """Sources are withheld one more at a time, the lowest-ranked first, until a prompt passes.

    The last one is then an offender, and the others are let back in. That takes few paid calls,
    since a refusal is free as a rule.
    """

    def __init__(self, asking: Asking) -> None:
        self.offenders, self.suspects = list(asking.offenders), list(asking.suspects)
        self.shown: list[str] = []  # URLs, best first; whatever makes the prompt fills this in

    def withholds(self, url: str) -> bool:
        return url in self.offenders or url in self.suspects

    def refused(self) -> bool:
        """False when no source is left to blame."""
        self.suspects += self.shown[-1:]
        return bool(self.shown)

    def passed(self) -> bool:
        """False when the prompt lacked sources that may be innocent."""
        others = self.suspects[:-1]
        self.offenders, self.suspects = self.offenders + self.suspects[-1:], []
        return not others

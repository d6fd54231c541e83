"""Finding the source that a provider's content filter objects to."""

from footnoted.models.steps import Asking


class ModeratedSourceFinder:
    """Withholds one more source at a time, the lowest-ranked first, until a prompt passes.

    The source that was withheld last is then an offender, and the others are let back in. That
    takes few paid calls, since a refusal is free as a rule.
    """

    def __init__(self, asking: Asking) -> None:
        self.offenders, self.suspects = list(asking.offenders), list(asking.suspects)
        # The code that makes the prompt fills this with its sources' URLs, best first.
        self.shown: list[str] = []

    def withholds(self, url: str) -> bool:
        return url in self.offenders or url in self.suspects

    def refused(self) -> bool:
        """Withhold the lowest-ranked source after a refusal. Returns False if none is left."""
        self.suspects += self.shown[-1:]
        return bool(self.shown)

    def passed(self) -> bool:
        """Blame the last suspect and clear the others, since the prompt has passed.

        Returns False if there were others, because the prompt then lacked sources that may be fine.
        """
        others = self.suspects[:-1]
        self.offenders, self.suspects = self.offenders + self.suspects[-1:], []
        return not others

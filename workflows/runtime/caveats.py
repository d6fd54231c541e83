"""What was skipped, cut or replaced during a workflow. It ends up in `metadata.warnings`."""

from footnoted.models.caveat import Caveat


class CaveatList:
    """Holds each caveat once. A part of a run may have its own list, which also feeds the run's."""

    def __init__(self, items: list[Caveat], parent: "CaveatList | None" = None) -> None:
        self.items, self._parent = items, parent

    def add(self, *caveats: Caveat) -> None:
        self.items += [caveat for caveat in dict.fromkeys(caveats) if caveat not in self.items]
        if self._parent:
            self._parent.add(*caveats)

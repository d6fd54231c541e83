"""Something that was skipped, cut or replaced during a run."""

from typing import Literal

from footnoted.models.base import Model

# Each kind but "other" affects the answer, and has a phrase that is shown at the report's head.
Kind = Literal[
    "degraded",
    "budget",
    "finished_early",
    "unanswered",
    "not_found",
    "search_failed",
    "unread",
    "unwritten",
    "cut",
    "weaker_check",
    "unmet",
    "rows",  # Its subject says how a table's rows were found, in the run's language.
    "other",
]


class Caveat(Model):
    text: str  # in English, for `metadata.warnings`
    kind: Kind = "other"
    # This fills the blank in the kind's phrase, such as with a sub-task's name or a section's
    # heading.
    subject: str = ""


WEAKER_CHECK = Caveat(text="Some claims were checked by a weaker judge.", kind="weaker_check")
FINISHED_EARLY = Caveat(text="The run was told to finish with what it had.", kind="finished_early")

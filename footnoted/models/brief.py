"""What a reader wants of a report, besides the answer to their question."""

from typing import Literal

from footnoted.models.base import Model

MIN_WORDS, MAX_WORDS = 20, 20_000
MAX_SECTIONS, MAX_HEADING_CHARACTERS = 20, 120
MAX_INSTRUCTION_CHARACTERS = 4_000
MAX_QUESTIONS = 3

RequirementKind = Literal["format", "audience", "period", "scope", "other"]


class Requirement(Model):
    """Something that the reader stated, in the planner's words."""

    kind: RequirementKind
    text: str


class OpenQuestion(Model):
    """An ambiguity that would change the research. Until it is answered, `assumption` holds."""

    question: str
    assumption: str
    choices: list[str] = []  # likely answers


class Brief(Model):
    """How the request was understood. It starts from the options, and the planner completes it."""

    # In Chinese and Japanese, each character counts as a word, as it does in a word processor.
    words: int | None = None
    is_limit: bool = False  # The report may be shorter than `words`, but not longer.
    sections: list[str] = []  # required headings, in order
    is_one_piece: bool = False  # The form that was asked for, such as an email, has no sections.
    requirements: list[Requirement] = []
    questions: list[OpenQuestion] = []

    @property
    def has_demands(self) -> bool:
        return bool(self.words or self.sections or self.requirements)

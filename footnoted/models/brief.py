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
    quote: str = ""  # the reader's own words


class OpenQuestion(Model):
    """An ambiguity that would change the research. Until it is answered, `assumption` holds."""

    question: str
    assumption: str
    choices: list[str] = []  # likely answers


class Brief(Model):
    """How the request was understood. It starts from the options, and the planner completes it."""

    words: int | None = None
    in_characters: bool = False  # `words` counts characters, as it does in Chinese and Japanese.
    is_limit: bool = False  # The report may be shorter than `words`, but not longer.
    sections: list[str] = []  # required headings, in order
    is_one_piece: bool = False  # The form that was asked for, such as an email, has no sections.
    requirements: list[Requirement] = []
    questions: list[OpenQuestion] = []
    # These follow from the rest and the preset, and become the job's `words` and `report_mode`.
    aim: int | None = None
    report_mode: bool | None = None

    @property
    def has_demands(self) -> bool:
        return bool(self.words or self.sections or self.requirements)

    @property
    def is_worth_showing(self) -> bool:
        return self.has_demands or bool(self.questions)

    @property
    def demands(self) -> list[str]:
        """What the report has to meet, under English labels."""
        unit = "characters" if self.in_characters else "words"
        length = f"Length: {'at most' if self.is_limit else 'about'} {self.words} {unit}"
        return [
            *[length] * bool(self.words),
            *[f"Sections: {'; '.join(self.sections)}"] * bool(self.sections),
            *(f"{each.kind.capitalize()}: {each.text}" for each in self.requirements),
        ]

"""What a user asks for, and the `Job` that it becomes once every option is resolved."""

import re
from datetime import date
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, ConfigDict, Field, StringConstraints, WithJsonSchema

from footnoted.models.base import Model, folded
from footnoted.models.brief import (
    MAX_HEADING_CHARACTERS,
    MAX_INSTRUCTION_CHARACTERS,
    MAX_SECTIONS,
    MAX_WORDS,
    MIN_WORDS,
    Brief,
)
from footnoted.models.columns import TableSpec
from footnoted.models.diff import Compared
from footnoted.models.watched import Watched

Strategy = Literal["quick", "standard", "deep", "academic"]  # the built-in presets
Style = Literal["academic", "analytical", "brief"]
SearchType = Literal["auto", "web", "news", "academic"]
Complexity = Literal["simple", "medium", "complex"]
OnFault = Literal["pause", "finish"]
ModelTier = Literal["small", "medium", "large"]
RunKind = Literal["research", "audit", "table", "diff", "check"]

KIND_NAMES: dict[RunKind, str] = {
    "research": "a report",
    "audit": "an audit",
    "table": "a table",
    "diff": "a diff",
    "check": "a watch's check",
}
LOCAL_OWNER = "local"
MAX_QUERY_CHARACTERS = 10_000
MAX_SELECTION_CHARACTERS = 2_000
MAX_PRESET_NAME = 64
# A run waits at most this long for a person to review its plan or to resume it.
MAX_WAIT_SECONDS = 7 * 24 * 3600


def _search_type(value: object) -> object:
    return folded(value) if folded(value) in (*get_args(SearchType), None) else "auto"


def _heading(value: object) -> object:
    """Take a heading as people type it, with or without its Markdown marks."""
    return re.sub(r"^#+ ", "", " ".join(value.split())) if isinstance(value, str) else value


# This is a built-in preset's name or a user's. Only `resolve` can tell whether that one exists.
PresetName = Annotated[
    str,
    StringConstraints(min_length=1, max_length=MAX_PRESET_NAME),
    BeforeValidator(folded),
    WithJsonSchema(
        {
            "anyOf": [
                {"type": "string", "enum": list(get_args(Strategy))},
                {"type": "string", "description": "The name of a user's own preset."},
            ]
        }
    ),
]
Instructions = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=MAX_INSTRUCTION_CHARACTERS)
]
Heading = Annotated[
    str,
    StringConstraints(min_length=1, max_length=MAX_HEADING_CHARACTERS),
    BeforeValidator(_heading),
]
Identifier = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9:_.-]{1,128}$")]
Question = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_QUERY_CHARACTERS)
]


class ResearchRequest(Model):
    """A question and its explicit options. `None` leaves an option to the profile or preset."""

    model_config = ConfigDict(extra="forbid")

    query: Question
    research_strategy: PresetName | None = None
    max_iterations: int | None = Field(None, ge=1, le=50)
    max_concurrent_agents: int | None = Field(None, ge=1, le=20)
    enable_verification: bool | None = None
    report_mode: bool | None = None
    language: str | None = Field(None, max_length=40)
    style: Annotated[Style | None, BeforeValidator(folded)] = None
    instructions: Instructions | None = None
    words: int | None = Field(None, ge=MIN_WORDS, le=MAX_WORDS)
    sections: list[Heading] | None = Field(None, max_length=MAX_SECTIONS)
    sources: list[str] = []  # web addresses, files and uploads that must be read
    only_domains: list[str] = []
    docs: list[str] = []
    search: list[str] = []
    search_type: Annotated[SearchType | None, BeforeValidator(_search_type)] = None
    since: date | None = None
    preferred_domains: list[str] | None = None
    excluded_domains: list[str] | None = None
    session_id: Identifier | None = None
    follows: str | None = Field(None, max_length=1000)  # the run that a follow-up is asked from
    # This is the passage of that run's report which the follow-up is about.
    selection: str | None = Field(None, max_length=MAX_SELECTION_CHARACTERS)
    review_plan: bool | None = None
    review_timeout: float | None = Field(None, gt=0, le=MAX_WAIT_SECONDS)
    model: str | None = Field(None, max_length=200)  # The operator must allow it.
    model_tier: Annotated[ModelTier | None, BeforeValidator(folded)] = None
    max_cost: float | None = Field(None, gt=0, allow_inf_nan=False)  # USD
    max_tokens: int | None = Field(None, gt=0)
    use_cache: bool | None = None
    on_fault: Annotated[OnFault | None, BeforeValidator(folded)] = None
    # This address is told when the run ends. It may hold a token, so it is never put in the job.
    webhook: str | None = Field(None, max_length=2000)
    warnings: list[str] = []  # These concern the request itself, and the result repeats them.
    context: dict[str, Any] = {}  # the caller's own notes, echoed in the result


class Effort(Model):
    """What one sub-task may spend."""

    queries: int = Field(ge=1)
    cycles: int = Field(ge=1)


class Shares(Model):
    """The part of what is left of the budget that each stage may spend."""

    plan: float = 0.25
    research: float = 0.7  # This is lowered by the next two, to keep enough for later stages.
    kept_for_sections: float = 0.25
    kept_for_checking: float = 0.1
    take_stock: float = 0.1
    follow_up: float = 0.25
    outline: float = 0.1
    body: float = 0.45
    answer: float = 0.6  # a text with no sections
    ends: float = 0.3
    edit: float = 0.25
    unchecked: float = 2  # The last four are multiplied by this if no check has to follow.
    check: float = 0.9
    translate: float = 0.2


class Pipeline(Model):
    """The numbers that decide a run's steps, besides those that a user can set."""

    model_config = ConfigDict(extra="forbid")

    reading_tokens: int = Field(12_000, ge=500)  # what a researcher is shown in one turn
    # A researcher has this many turns beyond its cycles of searching, to read what it has found.
    reading_turns: int = Field(1, ge=0)
    queries_per_turn: int = Field(3, ge=1)
    # A researcher is asked for at most this many notes in one turn. Any more are kept too.
    notes_per_turn: int = Field(20, ge=1)
    follow_ups: int = Field(3, ge=1)  # the most researchers that the lead sends after taking stock
    review_gaps: int = Field(2, ge=1)  # the most that a review sends
    words_per_call: int = Field(1400, ge=1)  # Shorter sections share one writer, up to this length.
    words_per_passage: int = Field(90, ge=1)  # A writer who is asked for more pads the text.
    fewest_passages: int = 3  # A researcher with fewer never has enough.
    fewest_cited: int = 6  # sources, if the notes point at that many
    # Calls judge side by side, so smaller ones end sooner. But each repeats the instructions, and a
    # writer's judgement can rest only on the claims of its own call.
    claims_per_call: int = Field(25, ge=1)
    rewrites_per_call: int = Field(8, ge=1)
    length_tolerance: float = Field(0.1, gt=0)  # A text further from its asked length is edited.
    brief_edits: int = Field(2, ge=0)  # the most edits that bring a finished text to its brief
    small_gains: int = Field(3, ge=1)  # This many small gains in a row end a run.
    later_round_cost: float = Field(0.5, gt=0)  # as a part of the average round's
    # After this many rounds the run continues as new, which keeps it far inside Temporal's limits.
    rounds_per_history: int = Field(8, ge=1)
    shares: Shares = Shares()


class Preset(Model):
    """How much work a run does, and how long a text it writes."""

    model_config = ConfigDict(extra="forbid")

    max_concurrent_agents: int
    max_subtasks: int
    min_iterations: int
    max_iterations: int
    quality_threshold: float
    min_gain: float
    report_words: int
    enable_verification: bool
    report_mode: bool
    chase_gaps: bool = True
    opening_last: bool = True
    pipeline: Pipeline = Pipeline()
    search_type: SearchType = "auto"
    style: Style = "analytical"


class SearchScope(Model):
    """Where a run looks. Folders with no back end named keep the run off the web."""

    docs: list[str] = []  # absolute paths
    # These are the names of back ends. If there are none, the worker's settings decide.
    search: list[str] = []
    search_type: SearchType = "auto"
    since: date | None = None
    preferred_domains: list[str] = []
    excluded_domains: list[str] = []
    only_domains: list[str] = []
    sources: list[str] = []  # These must be read, beside the search.


class Fork(Model):
    """The finished run whose evidence a job starts from."""

    id: str | None = None  # Release 1 kept only the key.
    key: str
    step: Literal["write", "verify"]
    has_new_instructions: bool = False  # A model has to read them before anything is written.


class Audited(Model):
    """Somebody's report, to be checked against the sources that it links."""

    url: str  # the report's own address, which its relative links start from
    text: str


class Origin(Model):
    """The run that a fork came from, as users see it. Its `key` works wherever an id does."""

    task_id: str
    step: Literal["write", "verify"]
    key: str  # This names that very run, even after its id has been used again.


class Job(Model):
    """The workflow's input: a request with the profile and preset turned into plain values."""

    id: str  # the name that users see, and the workflow id
    key: str  # This names the run in the store, since a workflow id can be used again.
    owner: str = LOCAL_OWNER
    query: str
    language: str  # an ISO 639-1 code, such as "zh"
    language_is_guess: bool = False  # The planner may then correct it.
    research_strategy: PresetName
    # A user's own preset is kept for forks, since its file may have changed or gone by then.
    preset: Preset | None = None
    style: Style = "analytical"
    instructions: str = ""
    standing_instructions: str = ""  # the profile's and the preset's, which the request's beat
    brief: Brief = Brief()
    # Those of `words`, `sections` and `report_mode` that were options, which beat the question.
    explicit: list[str] = []
    scope: SearchScope = SearchScope()
    max_concurrent_agents: int = Field(ge=1, le=20)
    max_subtasks: int = Field(ge=1)
    effort: dict[Complexity, Effort]
    min_iterations: int = Field(ge=1, le=50)
    max_iterations: int = Field(ge=1, le=50)
    quality_threshold: float
    min_gain: float
    words: int = Field(ge=1)  # the length to aim at, in English words or their equivalent
    # These are the preset's lengths, for a brief that changes `report_mode` and sets none.
    usual_words: dict[Literal["report", "answer"], int] = {}
    enable_verification: bool
    report_mode: bool
    chase_gaps: bool = True
    opening_last: bool = True
    pipeline: Pipeline = Pipeline()
    session_id: str | None = None
    follows: str | None = None  # the key of the run that this one is asked from
    selection: str = ""
    # The request's excluded domains, without the profile's. It is None if that is not known.
    own_exclusions: list[str] | None = None
    review_plan: bool = False
    review_timeout: float = MAX_WAIT_SECONDS
    model: str | None = None
    model_tier: ModelTier | None = None
    max_cost: float | None = None
    max_tokens: int | None = None
    use_cache: bool = True
    # What a lasting fault does. With None it pauses the run, unless it is a model that is down.
    on_fault: OnFault | None = None
    # The run began with these settings, and must not go on without them. Only names are kept.
    needs: list[str] = []
    fork: Fork | None = None
    audit: Audited | None = None  # If this is set, the run is an AuditWorkflow.
    table: TableSpec | None = None  # If this is set, it is a TableWorkflow.
    compared: Compared | None = None  # If this is set, it is a DiffWorkflow.
    watch: Watched | None = None
    warnings: list[str] = []
    context: dict[str, Any] = {}

    @property
    def kind(self) -> RunKind:
        if self.watch and self.watch.role == "check":
            return "check"
        if self.compared:
            return "diff"
        return "audit" if self.audit else "table" if self.table else "research"

    @property
    def searches(self) -> bool:
        """A fork, an audit and a diff have their sources already."""
        return not self.fork and self.kind not in ("audit", "diff")

    @property
    def forked_from(self) -> Origin | None:
        if not (fork := self.fork):
            return None
        return Origin(task_id=fork.id or fork.key, key=fork.key, step=fork.step)

    @property
    def request_text(self) -> str:
        """All that the reader wrote. Its figures are premises, which need no source."""
        quotes = (each.quote for each in self.brief.requirements)
        parts = (self.query, self.instructions, self.standing_instructions, *self.brief.sections)
        return "\n".join(filter(None, (*parts, *quotes)))

    def briefed(self, brief: Brief) -> "Job":
        report_mode = self.report_mode if brief.report_mode is None else brief.report_mode
        changes = {"brief": brief, "words": brief.aim or self.words, "report_mode": report_mode}
        return self.model_copy(update=changes)

"""People's own presets: one YAML file each, in the folder `presets` of the home.

A name is only ever looked up among the files that are there, and is never made into a path.
"""

import unicodedata
from collections.abc import Callable
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Self, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from footnoted.errors import UsageError
from footnoted.evidence.scope import is_within
from footnoted.jobs.plain_yaml import read_mapping
from footnoted.jobs.profile import domains, language_code
from footnoted.models.base import Model, explain, folded
from footnoted.models.brief import MAX_SECTIONS, MAX_WORDS, MIN_WORDS
from footnoted.models.profile import Profile
from footnoted.models.request import (
    MAX_PRESET_NAME,
    Heading,
    Instructions,
    SearchType,
    Strategy,
    Style,
)

BUILT_IN: tuple[Strategy, ...] = get_args(Strategy)
MAX_BYTES = 64 * 1024
_EXTENSIONS = (".yaml", ".yml")
# Lists of runs show "audit" where a run's preset would stand.
_TAKEN = (*BUILT_IN, "audit")


class BrokenPreset(UsageError):
    """The message has no path, so a gateway's callers may see it. A note says where the file is."""

    def __init__(self, path: Path, fault: str) -> None:
        name = path.name if path.name.isprintable() else ascii(path.name)
        super().__init__(f"{name}: {fault}", code="broken_preset", name=name, detail=fault)
        self.add_note(f"It is in {path.parent}.")


class UnknownPreset(UsageError):
    def __init__(self, name: str, choices: list[str]) -> None:
        self.name, self.choices = name, choices
        self.fault = f"there is no preset {name!r}. Choose from {', '.join(map(repr, choices))}."
        super().__init__(f"research_strategy: {self.fault}", code="no_preset", name=name)


def _checked_by(check: Callable[[Any], Any]) -> AfterValidator:
    """Use a check of what people type as a validator, so that its error gains the field's name."""

    def validate(value: Any) -> Any:
        try:
            return check(value)
        except UsageError as error:
            raise ValueError(str(error).removeprefix("language: ")) from None

    return AfterValidator(validate)


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _distinct(headings: list[str]) -> list[str]:
    if twice := repeated(headings):
        raise ValueError(f"{twice!r} is given twice")
    return headings


def repeated(headings: list[str]) -> str | None:
    same = [heading.casefold() for heading in headings]
    return next((heading for heading in headings if same.count(heading.casefold()) > 1), None)


_Domains = Annotated[list[str], BeforeValidator(_as_list), _checked_by(domains)]


class _Settable(Model):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        known = list(cls.model_fields)
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                close = get_close_matches(key.lower()[:100], known, 1)
                hint = f"Did you mean {close[0]}?" if close else f"Use {', '.join(known)}."
                raise ValueError(f"{key[:100]!r} is not a key of a preset. {hint}")
        return given


class OwnPipeline(_Settable):
    """Those numbers of `Pipeline` in which the built-in presets differ."""

    reading_tokens: int | None = Field(None, ge=500, le=200_000)
    reading_turns: int | None = Field(None, ge=0, le=5)
    notes_per_turn: int | None = Field(None, ge=1, le=100)
    follow_ups: int | None = Field(None, ge=1, le=10)
    words_per_call: int | None = Field(None, ge=1, le=MAX_WORDS)


class OwnPreset(_Settable):
    """What a file says. `None` leaves a value to the preset that it extends."""

    description: Annotated[str, StringConstraints(strip_whitespace=True, max_length=300)] = ""
    extends: Annotated[Strategy, BeforeValidator(folded)] = "standard"
    instructions: Instructions = ""
    sections: Annotated[
        list[Heading],
        Field(max_length=MAX_SECTIONS),
        BeforeValidator(_as_list),
        AfterValidator(_distinct),
    ] = []
    words: int | None = Field(None, ge=MIN_WORDS, le=MAX_WORDS)
    style: Annotated[Style | None, BeforeValidator(folded)] = None
    language: Annotated[str, Field(max_length=40), _checked_by(language_code)] = ""
    preferred_domains: _Domains = []
    excluded_domains: _Domains = []
    only_domains: _Domains = []
    search_type: Annotated[SearchType | None, BeforeValidator(folded)] = None
    max_concurrent_agents: int | None = Field(None, ge=1, le=20)
    max_subtasks: int | None = Field(None, ge=1, le=20)
    min_iterations: int | None = Field(None, ge=1, le=50)
    max_iterations: int | None = Field(None, ge=1, le=50)
    quality_threshold: float | None = Field(None, ge=0, le=100)
    min_gain: float | None = Field(None, ge=0, le=100)
    report_words: int | None = Field(None, ge=MIN_WORDS, le=MAX_WORDS)
    enable_verification: bool | None = None
    report_mode: bool | None = None
    chase_gaps: bool | None = None
    opening_last: bool | None = None
    pipeline: OwnPipeline = OwnPipeline()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.sections and self.report_mode is False:
            raise ValueError("sections: a short answer has none. Remove them or report_mode.")
        if self.max_iterations and (self.min_iterations or 1) > self.max_iterations:
            raise ValueError("min_iterations: it is more than max_iterations.")
        if both := [name for name in self.only_domains if is_within(name, self.excluded_domains)]:
            raise ValueError(f"only_domains: {both[0]} is in excluded_domains too.")
        return self


def folder_in(home: Path) -> Path:
    return home.expanduser() / "presets"


def files_in(home: Path) -> list[Path]:
    """Return the presets' files. Hidden ones are left out, since editors keep copies in them."""
    folder = folder_in(home)
    try:
        found = [path for path in folder.iterdir() if path.suffix.lower() in _EXTENSIONS]
    except FileNotFoundError:
        return []
    except OSError as error:
        raise BrokenPreset(folder, f"can't read the folder: {error.strerror}.") from None
    return sorted((p for p in found if not p.name.startswith(".")), key=lambda p: (name_of(p), p))


def name_of(path: Path) -> str:
    # macOS may store an accented letter as two characters, which nobody types.
    return unicodedata.normalize("NFC", path.stem.strip().lower())


def names_in(home: Path) -> list[str]:
    """Return every name that a request may give, the built-in ones first."""
    own = (name_of(path) for path in files_in(home) if not _fault_of_name(name_of(path)))
    return [*BUILT_IN, *dict.fromkeys(own)]


def find(name: str, home: Path) -> OwnPreset | None:
    """Read the preset of this name, and no other file. A built-in one gives None."""
    if name in BUILT_IN:
        return None
    files, wanted = files_in(home), unicodedata.normalize("NFC", name)
    if path := next((path for path in files if name_of(path) == wanted), None):
        return read(path, files)
    raise UnknownPreset(name, names_in(home))


def check_depth(old: Profile, new: Profile, home: Path) -> None:
    """Refuse a new depth that no run could use. One whose file has gone blocks no other change."""
    if new.research_strategy and new.research_strategy != old.research_strategy:
        try:
            find(new.research_strategy, home)
        except UnknownPreset as error:
            raise UsageError(f"depth: {error.fault}", code="no_preset", name=error.name) from None


def warnings_for(name: str, home: Path) -> list[str]:
    """Tell someone who wrote `deep.yaml` why it has no effect on their run."""
    with suppress(BrokenPreset):  # A folder that can't be read must not stop a built-in preset.
        hiding = (path for path in files_in(home) if name in BUILT_IN and name_of(path) == name)
        return [f"{path.name}: {_fault_of_name(name)}" for path in hiding]
    return []


def read(path: Path, files: list[Path]) -> OwnPreset:
    """Read one of the folder's `files`. Raises `BrokenPreset`."""
    name = name_of(path)
    if fault := _fault_of_name(name):
        raise BrokenPreset(path, fault)
    if twin := next((other for other in files if other != path and name_of(other) == name), None):
        raise BrokenPreset(path, f"{twin.name!r} has the same name. Rename or remove one of them.")
    try:
        return OwnPreset.model_validate(read_mapping(path, MAX_BYTES))
    except ValidationError as error:
        raise BrokenPreset(path, explain(error).removeprefix("input: ")) from None
    except UsageError as error:
        raise BrokenPreset(path, str(error)) from None


def _fault_of_name(name: str) -> str | None:
    if name in _TAKEN:
        return f"{name} is a built-in name, so this file is not used. Rename it."
    if not name.isprintable() or not 0 < len(name) <= MAX_PRESET_NAME:
        return f"a preset's name has 1 to {MAX_PRESET_NAME} printable characters. Rename it."
    return None

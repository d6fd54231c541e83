"""All presets as people are shown them: the built-in ones, their own, and those that are broken."""

from footnoted.jobs import preset_files, presets
from footnoted.jobs.preset_files import BrokenPreset, OwnPreset
from footnoted.models.base import Model
from footnoted.models.request import ResearchRequest, Strategy, Style
from footnoted.settings import Settings


class ListedPreset(Model):
    """A preset, with what a report gets from it if nothing else is asked."""

    name: str
    description: str
    extends: Strategy | None  # A built-in preset extends none.
    instructions: str
    sections: list[str]
    words: int
    style: Style
    report_mode: bool
    enable_verification: bool


class PresetList(Model):
    default: Strategy
    presets: list[ListedPreset]
    broken: list[str]  # Each names a file and its fault.


def list_presets(settings: Settings) -> PresetList:
    known = presets.load()
    listed = [
        _listed(name, OwnPreset(description=known.descriptions.get(name, "")), settings)
        for name in known.strategies
    ]
    broken = []
    try:
        files = preset_files.files_in(settings.home)
    except BrokenPreset as error:
        files, broken = [], [str(error)]
    for path in files:
        try:
            own = preset_files.read(path, files)
            listed.append(_listed(preset_files.name_of(path), own, settings))
        except BrokenPreset as error:
            broken.append(str(error))
    return PresetList(default=known.default, presets=listed, broken=broken)


def _listed(name: str, own: OwnPreset, settings: Settings) -> ListedPreset:
    request = ResearchRequest(query="?", research_strategy=name, language=own.language or "en")
    nowhere = settings.model_copy(update={"search": [], "docs": []})
    job = presets.resolve(request, nowhere, id="", key="")
    return ListedPreset(
        name=name,
        description=own.description,
        extends=None if name in preset_files.BUILT_IN else own.extends,
        instructions=job.standing_instructions,
        sections=job.brief.sections,
        words=job.brief.words or job.words,
        style=job.style,
        report_mode=job.report_mode,
        enable_verification=job.enable_verification,
    )

"""Whether the presets can be read."""

from footnoted.errors import UsageError
from footnoted.jobs.preset_files import folder_in
from footnoted.jobs.preset_list import list_presets
from footnoted.settings import Settings


def files(settings: Settings) -> str:
    found = list_presets(settings)
    usable = ", ".join(preset.name for preset in found.presets)
    if found.broken:
        faults = " ".join(f"{fault.rstrip('.')}." for fault in found.broken)
        raise UsageError(f"In {folder_in(settings.home)}: {faults} These work: {usable}.")
    return usable

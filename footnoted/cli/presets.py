"""`presets`: list the built-in presets and the user's own."""

import typer

from footnoted.cli import terminal
from footnoted.cli.profile import AsJson

commands = typer.Typer()


@commands.command()
def presets(as_json: AsJson = False) -> None:
    """List the presets that --strategy takes, and say what is wrong with any broken one.

    Your own are the files NAME.yaml in the folder `presets` of FOOTNOTED_HOME.
    """
    from footnoted.jobs.preset_files import folder_in
    from footnoted.jobs.preset_list import list_presets
    from footnoted.settings import Settings

    settings = Settings.load()
    found = list_presets(settings)
    if as_json:
        print(terminal.inert_json(found.model_dump_json(indent=2)))
        return
    width = max(len(preset.name) for preset in found.presets)
    for preset in found.presets:
        origin = f"extends {preset.extends}" if preset.extends else "built in"
        about = terminal.one_line(preset.description)
        print(f"{preset.name:<{width}}  {origin:<16}  {about}".rstrip())
    for fault in found.broken:
        print(f"Broken: {terminal.one_line(fault)}")
    terminal.say(f"Your own presets are the files NAME.yaml in {folder_in(settings.home)}.")

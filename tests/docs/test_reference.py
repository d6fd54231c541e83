"""The manual names all that the product has, and nothing that it lacks."""

import re
from urllib.parse import urlsplit

import pytest
from pydantic import TypeAdapter
from typer.main import get_command

import footnoted
from footnoted import EventType, Report, Settings
from footnoted.cli import app
from footnoted.models.report import Metadata
from footnoted.temporal.embedded.program import ProgramSettings
from tests.api.surface import facts
from tests.docs.manual import DOCS, PAGES, ROOT, links, read, rows, sections

SETTINGS = {
    name.upper(): field
    for name, field in (Settings.model_fields | ProgramSettings.model_fields).items()
}
CLI = DOCS / "cli.md"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def documented_defaults():
    table = rows(read(DOCS / "settings.md"))
    return {name: row[1] for row in table for name in re.findall(r"`([A-Z_]+)`", row[0])}


def test_the_tables_have_every_setting_and_no_other():
    assert documented_defaults().keys() == SETTINGS.keys()


def test_the_defaults_are_the_real_ones():
    for name, written in documented_defaults().items():
        field = SETTINGS[name]
        default = field.get_default(call_default_factory=True)
        if written.startswith("`"):
            value = TypeAdapter(field.annotation).validate_python(written.strip("`"))
            assert value == default, name
        elif written == "none":
            assert default in (None, [], {}), name
        else:
            assert not isinstance(default, int | float), name


@each_page
def test_a_setting_that_is_mentioned_exists(page):
    assert set(re.findall(r"FOOTNOTED_([A-Z_]+)", read(page))) <= SETTINGS.keys()


def commands(group, path=()):
    for name, command in getattr(group, "commands", {}).items():
        yield " ".join([*path, name]), command
        yield from commands(command, (*path, name))


def follow(link, page):
    parts = urlsplit(link)
    return page.parent / parts.path if parts.path else page, parts.fragment


COMMANDS = dict(commands(get_command(app)))


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_row_or_the_section_that_it_links_has_every_option(name):
    own = [row for row in rows(read(CLI)) if re.match(rf"\[?`{name}[ `]", row[0])]
    assert own, f"cli.md has no row for {name}"
    linked = (sections(page)[anchor] for page, anchor in (follow(x, CLI) for x in links(own[0][0])))
    text = " ".join([*own[0], *linked, sections(CLI)["shared-options"]])

    params = COMMANDS[name].params
    options = {o for p in params for o in (*p.opts, *p.secondary_opts) if o[0] == "-"}

    assert options <= set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", text))


def test_the_python_page_has_every_event_error_and_field_of_the_result():
    errors = [name for name in footnoted.__all__ if is_error(getattr(footnoted, name))]
    fields = Report.model_fields | Metadata.model_fields | Metadata.model_computed_fields

    assert {*EventType, *errors, *fields} <= set(re.findall(r"`(\w+)", read(DOCS / "python.md")))


def is_error(value):
    return isinstance(value, type) and issubclass(value, Exception)


@each_page
def test_relative_links_resolve(page):
    for link in links(read(page)):
        if not urlsplit(link).scheme:
            target, anchor = follow(link, page)
            assert target.exists(), link
            assert not anchor or anchor in sections(target), link


def test_the_readme_links_every_page():
    assert {ROOT / link for link in links(read(ROOT / "README.md"))} >= {*DOCS.glob("*.md")}


def test_the_map_of_a_run_names_every_activity_and_only_files_that_exist():
    page = sections(DOCS / "architecture.md")
    text = page["map-of-a-run"]
    stages = [line.split("|")[3:6] for line in text.splitlines() if line.count("|") == 6][2:]
    folders = ("workflows", "activities", "footnoted")
    named = [
        f"{folder}/{path}"
        for cells in stages
        for folder, cell in zip(folders, cells, strict=True)
        for path in re.findall(r"`([\w/]+(?:\.py|\.j2|/))`", cell)
    ]
    named += re.findall(rf"`((?:{'|'.join(folders)})/[\w/.]*)`", text + page["layout"])
    activities = {fact.split()[1] for fact in facts() if fact.startswith("activity ")}

    assert "workflows/stages/write.py" in named
    assert [path for path in named if not (ROOT / path).exists()] == []
    assert activities <= set(re.findall(r"`(\w+)`", text))

import json
from pathlib import Path

import pytest

from footnoted.cli.output import Output
from footnoted.errors import FootnotedError, UsageError
from footnoted.settings import Settings
from footnoted.store import Store
from tests.support.reports import english
from tests.support.research import TIDAL, job_for


@pytest.fixture
def stored():
    """The finished run task-1, and task-2, which has not begun."""
    with Store.open(Settings()) as store:
        store.runs.create(job := job_for(), "queue")
        store.runs.finish(job.key, english())
        store.runs.create(job.model_copy(update={"id": "task-2", "key": "task-2.a"}), "queue")


def test_ask_saves_by_extension(cli, keyless_worker):
    asked = cli("ask", TIDAL, "--strategy", "quick", "-o", "tidal.HTML")
    assert (asked.returncode, asked.stdout) == (0, ""), asked.stderr
    assert "<mark>" in Path("tidal.HTML").read_text(encoding="utf-8")


def test_export(cli, stored):
    assert cli("export", "task-1", "-o", "a.docx", "-o", "a.ris").returncode == 0
    assert Path("a.docx").read_bytes().startswith(b"PK")
    unfinished = cli("export", "task-2", "-o", "a.ris")
    assert (unfinished.returncode, "it is queued" in unfinished.stderr) == (2, True)
    assert Path("a.ris").read_bytes().startswith(b"TY  - JOUR\r\n")


@pytest.mark.parametrize(
    ("file", "named"),
    [("a.doc", r"can't write \.doc"), ("no/a.md", "does not exist"), (".", "is a folder")],
)
def test_a_bad_file_is_refused_when_it_is_named(file, named):
    with pytest.raises(UsageError, match=named):
        Output(False, Path(file))


def test_a_file_is_replaced_through_its_link_and_keeps_its_mode():
    Path("kept.md").touch(0o600)
    Path("link.md").symlink_to("kept.md")
    Output(False, Path("link.md")).deliver(english())
    assert Path("kept.md").read_text(encoding="utf-8") == english().result
    assert Path("kept.md").stat().st_mode & 0o777 == 0o600
    assert sorted(file.name for file in Path().iterdir()) == ["kept.md", "link.md"]


def test_a_folder_that_goes_during_the_run_costs_no_report():
    Path("out").mkdir()
    destination = Output(False, Path("out/a.docx"))
    Path("out").rmdir()
    with pytest.raises(FootnotedError, match="kept: footnoted export task-1"):
        destination.deliver(english())


def test_profile(cli):
    cli("profile", "set", "--style", "Brief", "--exclude-domain", "https://www.A.org/, b.org")
    cli("profile", "set", "--exclude-domain", "c.org", "--prefer-domain", "b.org")
    assert "style           brief" in cli("profile").stdout
    assert json.loads(cli("profile", "unset", "style", "C.org", "--json").stdout) == {
        "style": None,
        "research_strategy": None,
        "language": None,
        "preferred_domains": ["b.org"],
        "excluded_domains": ["a.org"],
    }


def test_clearing_the_history_deletes_runs_only_when_told_to(cli, stored):
    assert cli("profile", "history").stdout.count(TIDAL) == 2
    assert "still has 2 runs" in cli("profile", "history", "--clear").stderr
    unconfirmed = cli("profile", "history", "--clear", "--delete-runs", input="")
    assert (unconfirmed.returncode, "--yes" in unconfirmed.stderr) == (2, True)
    deleted = cli("profile", "history", "--clear", "--delete-runs", "--yes")
    assert "Deleted 1 run.\n" in deleted.stderr
    assert "`footnoted list` still has 1 run: " in deleted.stderr

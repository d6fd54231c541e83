import subprocess
import sys

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from footnoted.errors import UsageError
from footnoted.models.report import Status
from footnoted.settings import Settings
from footnoted.store import Store, schema
from footnoted.store.database import Database
from footnoted.store.migrations import configuration
from tests.support.research import job_for

OPEN = """
import sys
from footnoted.settings import Settings
from footnoted.store import Store
print(flush=True)
sys.stdin.read()
Store.open(Settings()).cache.put("opened", sys.argv[1], "yes", 600)
print("alembic" in sys.modules)
"""


def open_in_processes(number):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    commands = ([sys.executable, "-c", OPEN, str(n)] for n in range(number))
    processes = [subprocess.Popen(command, **pipes) for command in commands]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.close()
    said = []
    for process in processes:
        with process:
            said.append(process.stdout.read().strip())
    return said


def test_the_migrations_give_the_schema(store, database):
    assert ScriptDirectory.from_config(configuration()).get_current_head() == schema.REVISION
    with store.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []
        if database == "sqlite":
            assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_an_older_store_is_brought_up_to_date_and_keeps_its_runs(database, monkeypatch):
    upgrade = command.upgrade
    with monkeypatch.context() as older:
        older.setattr(command, "upgrade", lambda config, _: upgrade(config, "0001"))
        with Store(Database.open(Settings())) as store:
            store.runs.create(job := job_for(), "q")
    with Store.open(Settings()) as store:
        store.runs.end(job.key, Status.CANCELLED, "Enough.")
        assert store.runs.get(job.key).job == job
        assert store.counters.totals()


def test_of_processes_that_start_together_one_migrates_and_the_rest_never_load_alembic(database):
    assert sorted(open_in_processes(3)) == ["False", "False", "True"]
    with Store.open(Settings()) as store:
        assert [store.cache.get("opened", name) for name in "012"] == ["yes"] * 3


def test_a_store_from_a_newer_release_is_refused(store):
    with store.database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UsageError, match=r"newer release.*Upgrade"):
        Store.open(Settings())


def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path):
    (tmp_path / "store.db").write_text("my notes " * 100)
    with pytest.raises(UsageError, match=r"store\.db.*not a database.*FOOTNOTED_HOME"):
        Store.open(Settings(home=tmp_path))
    assert (tmp_path / "store.db").read_text() == "my notes " * 100


def test_a_home_may_have_any_name(tmp_path):
    home = tmp_path / "研究 50% ?#"
    Store.open(Settings(home=home)).close()
    assert (home / "store.db").exists()


@pytest.mark.parametrize(
    "url",
    [
        "hunter2",
        "mysql://me:hunter2@127.0.0.1/db",
        "sqlite://",
        "postgres://me:p@hunter2@127.0.0.1/db",
        "postgres://me:hunter2/db",
    ],
)
def test_a_bad_address_is_refused_without_its_password(url):
    with pytest.raises(UsageError, match="FOOTNOTED_DATABASE_URL") as caught:
        Store.open(Settings(database_url=url))
    assert "hunter2" not in str(caught.value)


@pytest.mark.full
def test_what_postgresql_refuses_is_told_without_the_password(postgres, dead_url):
    secret = postgres.replace("@", ":hunter2@")
    refusals = {
        f"{secret}_absent": 'database "postgres_absent" does not exist',
        secret.replace("footnoted", "stranger"): 'role "stranger" does not exist',
        f"{secret}?colour=red": "colour",
        dead_url.replace("http://", "postgres://me:hunter2@") + "/db": "refused",
    }
    for url, cause in refusals.items():
        with pytest.raises(UsageError, match=f"{cause}.*FOOTNOTED_DATABASE_URL") as caught:
            Store.open(Settings(database_url=url))
        assert "hunter2" not in str(caught.value)


def test_postgresql_without_its_driver_names_the_extra(monkeypatch, dead_url):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(UsageError, match=r'pip install "\.\[cluster\]"'):
        Store.open(Settings(database_url=dead_url.replace("http", "postgres")))


def test_cache_entries_expire_and_belong_to_an_owner(store):
    store.cache.put("kind", "name", "old", 60)
    store.cache.put("kind", "name", "new", 60)
    store.cache.put("kind", "name", "hers", 60, owner="ann")
    store.cache.put("kind", "stale", "value", -1)
    assert store.cache.get("kind", "name") == "new"
    assert store.cache.get("kind", "name", "ann") == "hers"
    assert store.cache.get("kind", "name", "bob") is None
    assert store.cache.get("other", "name") is None
    assert store.cache.get("kind", "stale") is None

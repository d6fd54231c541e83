import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from footnoted.errors import UsageError
from footnoted.settings import Settings
from footnoted.store import Store, schema
from footnoted.store.migrations import configuration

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


def test_the_migrations_give_the_schema(store):
    assert ScriptDirectory.from_config(configuration()).get_current_head() == schema.REVISION
    with store.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_of_processes_that_start_together_one_migrates_and_the_rest_never_load_alembic():
    assert sorted(open_in_processes(3)) == ["False", "False", "True"]
    with Store.open(Settings()) as store:
        assert [store.cache.get("opened", name) for name in "012"] == ["yes"] * 3


def test_a_store_from_a_newer_release_is_refused(store):
    with closing(sqlite3.connect(Settings().home / "store.db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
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


@pytest.mark.parametrize("url", ["hunter2", "mysql://me:hunter2@127.0.0.1/db", "sqlite://"])
def test_a_bad_address_is_refused_without_its_password(url):
    with pytest.raises(UsageError, match="FOOTNOTED_DATABASE_URL") as caught:
        Store.open(Settings(database_url=url))
    assert "hunter2" not in str(caught.value)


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

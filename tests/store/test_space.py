"""Deleting on a full disk, and giving space back."""

import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
from sqlalchemy import event

from footnoted.errors import StoreFault
from footnoted.models.evidence import Document, Source
from footnoted.settings import Settings
from footnoted.store import Store, space
from footnoted.store.leftovers import Leftovers

sqlite_only = pytest.mark.parametrize("database", ["sqlite"], indirect=True)
MEGABYTE = 2**20


@pytest.fixture
def large(store, create):
    """The runs "a" and "b", which have each read a megabyte."""
    for key in "ab":
        text = f"sentinel-{key} " * (MEGABYTE // 11)
        source = Source(url="https://example.org/", domain="example.org")
        store.evidence.add(create(key), [Document(source=source, text=text)])


def file(suffix=""):
    return Settings().home / f"store.db{suffix}"


def no_free_space(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))


@sqlite_only
@pytest.mark.parametrize("room", [True, False])
def test_the_file_shrinks_with_or_without_room_for_a_copy(store, large, monkeypatch, room):
    if not room:
        no_free_space(monkeypatch)
    store.runs.delete("a")
    assert store.database.compact()
    assert MEGABYTE < file().stat().st_size < 1.5 * MEGABYTE
    assert file("-wal").stat().st_size == 0
    assert file(".reserve").exists() == room
    assert store.evidence.everything("b")[0].text.startswith("sentinel-b")


@sqlite_only
def test_an_earlier_releases_file_shrinks_once_there_is_room(store, large, monkeypatch):
    store.close()
    with closing(sqlite3.connect(file())) as db:
        db.executescript("PRAGMA auto_vacuum=NONE; VACUUM")
    store.runs.delete("a")
    with monkeypatch.context() as full:
        no_free_space(full)
        assert not store.database.compact(thorough=True)
    assert store.database.compact(thorough=True)
    assert file().stat().st_size < 1.5 * MEGABYTE


@sqlite_only
def test_a_deletion_that_finds_the_disk_full_takes_the_reserve(store, large, monkeypatch):
    no_free_space(monkeypatch)

    @event.listens_for(store.database.engine, "before_cursor_execute")
    def refuse(connection, cursor, statement, *_):
        if statement.startswith(("DELETE", "UPDATE")) and file(".reserve").exists():
            raise sqlite3.OperationalError("database or disk is full")

    with pytest.raises(StoreFault, match=r"disk is full.*footnoted prune"):
        store.runs.update("a", step="plan")
    store.runs.delete("a")
    assert store.database.compact()
    store.close()
    assert [key.encode() in file().read_bytes() for key in ("sentinel-a", "sentinel-b")] == [
        False,
        True,
    ]


def test_opening_takes_only_part_of_the_reserve_and_only_on_a_full_disk(monkeypatch):
    Store.open(Settings()).close()
    reserve, whole = space.Reserve(file()), file(".reserve").stat().st_size
    assert not reserve.give_to_open()
    no_free_space(monkeypatch)
    assert reserve.give_to_open()
    assert whole / 2 < file(".reserve").stat().st_size < whole


def test_a_nearly_full_disk_gets_a_smaller_reserve(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=300_000))
    Settings().home.joinpath("store.db").touch()
    space.Reserve(file()).fill()
    assert 100_000 < file(".reserve").stat().st_size < 200_000


def test_a_leftover_outlasts_the_cache_and_belongs_to_its_owner(store, create):
    store.cache.put("page", "name", "text", 60, owner="bob")
    for key, owner in {"a": "ann", "b": "ann", "c": "cy"}.items():
        store.cache.put("page", "name", "text", 60, owner=owner, keep=1)
        store.runs.delete(create(key, owner=owner), started=key != "b")
    store.cache.clear("ann")
    leftovers = Leftovers(store.database)
    assert [each.key for each in leftovers.of("ann")] == ["a"]
    assert [store.cache.get("page", "name", owner) for owner in ("bob", "cy")] == ["text", None]
    leftovers.drop(leftovers.of("ann"))
    assert [each.key for each in leftovers.all()] == ["c"]


def test_a_session_goes_with_its_last_run(store, create):
    for key in "ab":
        create(key, session_id="trip")
    store.runs.delete("a")
    assert store.sessions.count("local") == 1
    store.runs.delete("b")
    assert store.sessions.count("local") == 0

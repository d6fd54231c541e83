import uuid

import pytest

from footnoted.jobs.presets import resolve
from footnoted.models.request import ResearchRequest
from footnoted.settings import Settings
from footnoted.store import Store
from tests.support.services import running_postgres


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server.url


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.full)])
def database(request, monkeypatch):
    """The kind of the empty database that the settings now name."""
    if request.param == "postgres":
        import psycopg

        url, name = request.getfixturevalue("postgres"), f"test_{uuid.uuid4().hex}"
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        plain = url.replace("postgresql://", "postgres://").removesuffix("postgres") + name
        monkeypatch.setenv("FOOTNOTED_DATABASE_URL", plain)
    return request.param


@pytest.fixture
def store(database):
    with Store.open(Settings()) as store:
        yield store


@pytest.fixture
def create(store):
    """Records a run, and gives its key."""

    def create(key, id=None, owner="local", **options):
        request = ResearchRequest(**{"query": "What does tidal power cost?"} | options)
        store.runs.create(resolve(request, Settings(), id=id or key, key=key, owner=owner), "q")
        return key

    return create

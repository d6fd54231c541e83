"""A run's notes and drafts in the store."""

import pytest

from footnoted.errors import NotFound
from footnoted.models.draft import Draft, Section
from footnoted.models.report import Status
from footnoted.models.research import Notebook


def draft(text):
    return Draft(sections=[Section(id="s1", heading="Cost", text=text)])


def test_an_artifact_is_named_by_its_content_and_comes_back_whole(store, create):
    create("a")
    one, other = draft("潮汐\0"), draft("Dear.")
    first, second, again = (store.artifacts.put("a", each) for each in (one, other, one))
    notebook = store.artifacts.put("a", Notebook())

    assert first == again != second
    assert store.artifacts.many("a", [second, first, second], Draft) == [other, one, other]
    assert store.artifacts.names("a", Notebook) == [notebook]


def test_a_run_has_only_its_own_artifacts(store, create):
    name = store.artifacts.put(create("a"), draft("Dear."))

    with pytest.raises(NotFound, match=name):
        store.artifacts.get(create("b"), name, Draft)


def test_artifacts_go_with_their_run_and_another_runs_copy_stays(store, create):
    [name] = {store.artifacts.put(create(key), draft("Dear.")) for key in "ab"}
    store.runs.end("a", Status.FAILED, "failed")
    store.runs.delete("a")

    assert [store.artifacts.names(key, Draft) for key in "ab"] == [[], [name]]
    with pytest.raises(NotFound):  # A step that was still running leaves nothing behind.
        store.artifacts.put("a", draft("Late."))

import pytest

from footnoted.errors import NotFound
from footnoted.models.evidence import Document, Source
from footnoted.store.schema import snapshots


def document(url, text, page_starts=(), **source):
    return Document(source=Source(url=url, **source), text=text, page_starts=list(page_starts))


def whole(document):
    return f"{document.snapshot}-0-{len(document.text)}"


def test_passages_come_in_the_order_asked_with_their_pages(store, create):
    pdf, page = document("a", "第一页\0第二页", [0, 4]), document("b", "plain")
    store.evidence.add(create("run"), [pdf, page])
    ids = [f"{pdf.snapshot}-4-7", whole(page), f"{pdf.snapshot}-0-3"]
    passages = store.evidence.passages("run", ids)
    assert [(p.text, p.page) for p in passages] == [("第二页", 2), ("plain", None), ("第一页", 1)]
    assert [p.id for p in passages] == ids


def test_a_url_keeps_its_first_text_and_its_highest_relevance(store, create):
    first, changed = document("a", "first", relevance=0.2), document("a", "changed", relevance=0.9)
    other = document("b", "other", relevance=0.5)
    store.evidence.add(create("run"), [first, other, changed, first])
    ranked = [(s.url, s.relevance, name) for s, name in store.evidence.sources("run")]
    assert ranked == [("a", 0.9, first.snapshot), ("b", 0.5, other.snapshot)]
    held = store.evidence.documents("run", ["a", "unread"])
    assert {url: found.text for url, found in held.items()} == {"a": "first"}
    assert store.evidence.passages("run", [whole(changed)])[0].text == "changed"


@pytest.mark.parametrize("text", ["the whole page", "an excerpt"])
def test_a_page_replaces_an_excerpt_whose_passages_stay_readable(store, create, text):
    excerpt = document("a", "an excerpt", form="excerpt", relevance=0.7)
    store.evidence.add(create("run"), [excerpt, document("a", text), excerpt])
    current = store.evidence.documents("run", ["a"])["a"]
    assert (current.text, current.source.form, current.source.relevance) == (text, "page", 0.7)
    assert len(store.evidence.sources("run")) == 1
    assert store.evidence.passages("run", [whole(excerpt)])[0].text == "an excerpt"


def test_a_copied_text_is_credited_to_its_most_credible_source(store, create):
    copies = [document(url, "same", credibility=c) for url, c in [("a", 0.3), ("b", 0.9), ("c", 0)]]
    store.evidence.add(create("run"), copies)
    assert store.evidence.passages("run", [whole(copies[0])])[0].source.url == "b"


def test_a_run_cannot_read_what_only_another_has_read(store, create):
    private = document("a", "private")
    store.evidence.add(create("hers"), [private])
    assert store.evidence.documents(create("his"), ["a"]) == {}
    with pytest.raises(NotFound):
        store.evidence.passages("his", [whole(private)])


def test_deleting_a_run_keeps_the_snapshots_that_others_use(store, create):
    shared = document("a", "shared")
    store.evidence.add(create("one"), [shared, document("b", "only in one")])
    store.evidence.add(create("two"), [shared])
    store.runs.delete("one")
    assert store.evidence.passages("two", [whole(shared)])[0].text == "shared"
    with store.database.read() as connection:
        assert connection.scalars(snapshots.select()).all() == [shared.snapshot]

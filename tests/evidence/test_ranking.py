from datetime import date

from footnoted.evidence.ranking import MAX_PASSAGES, MAX_RERANKED, rank
from footnoted.jobs.presets import resolve
from footnoted.models.evidence import Document, Source
from footnoted.models.plan import Angle
from footnoted.models.request import ResearchRequest
from footnoted.models.steps import ObserveStep
from footnoted.reasoning.planning import make_subtask
from footnoted.settings import Settings


def page(url, text, **source):
    return Document(source=Source(url=url, **source), text=text)


def ranked(queries, documents, seen=(), rerank=None, **options):
    job = resolve(ResearchRequest(query=queries[0], **options), Settings(), id="run", key="run")
    subtask = make_subtask(Angle(name="a", objective="a", queries=queries), 1, job)
    step = ObserveStep(job=job, today=date(2025, 1, 1), subtask=subtask, queries=queries, seen=seen)
    return rank(step, documents, rerank)


def urls(result):
    return [passage.source.url for passage in result.passages]


PAGES = [
    page("bread", "Bakers feed a starter with flour."),
    page("seals", "Tidal turbines do not harm seals."),
    page("cost", "Tidal power costs 178 euros."),
]


def test_the_best_match_is_first_and_an_unrelated_page_is_left_out():
    result = ranked(["cost of tidal power"], PAGES)
    assert urls(result) == ["cost", "seals"]
    assert (
        1 >= result.relevance["cost"] > result.relevance["seals"] > result.relevance["bread"] == 0
    )


def test_a_passage_is_shown_once():
    first = ranked(["cost of tidal power"], PAGES).passages[0]
    assert urls(ranked(["cost of tidal power"], PAGES, [first.id])) == ["seals"]


def test_an_excerpt_ranks_below_a_page_that_says_the_same():
    excerpt = page("excerpt", "Tidal power costs 178 euros!", form="excerpt")
    assert urls(ranked(["tidal power"], [excerpt, PAGES[2]])) == ["cost", "excerpt"]


def test_a_long_page_leaves_room_for_other_sources_and_queries():
    book = page("book", "".join(f"## Part {n}\n\nTidal power, tidal power.\n\n" for n in range(60)))
    result = ranked(["tidal power", "starter flour"], [book, *PAGES])
    assert len(result.passages) == MAX_PASSAGES
    assert {"bread", "cost"} <= set(urls(result))


def test_a_passage_is_found_by_the_heading_far_above_it():
    text = "## Maintenance\n\n" + "A crane lifts each unit out of the water.\n\n" * 80
    assert len(ranked(["maintenance"], [page("guide", text)]).passages) > 1


def test_nothing_to_rank():
    assert ranked(["the of"], PAGES).passages == ranked(["tidal"], []).passages == []


def test_a_preferred_domain_ranks_higher():
    pages = [
        page("https://one.example/a", "Tidal power costs 178 euros."),
        page("https://www.two.example/a", "Tidal power costs 178 euros, by one estimate."),
    ]
    plain = ranked(["tidal power"], pages)
    preferring = ranked(["tidal power"], pages, preferred_domains=["two.example"])
    assert urls(preferring) == urls(plain)[::-1]
    assert max(preferring.relevance, key=preferring.relevance.get) == pages[1].source.url


def test_a_reranker_changes_the_order_unless_it_gives_no_scores():
    def likes_seals(pairs):
        return [float("seals" in text) for _, text in pairs]

    assert urls(ranked(["cost of tidal power"], PAGES, rerank=likes_seals)) == ["seals", "cost"]
    assert ranked(["tidal"], PAGES, rerank=lambda pairs: None) == ranked(["tidal"], PAGES)


def test_several_books_give_a_model_a_few_passages_of_each():
    shown = []

    def recording(pairs):
        shown.extend(text for _, text in pairs)
        return [0.5] * len(pairs)

    books = [page(f"book{n}", f"Tidal power in book{n} is steady. " * 8000) for n in range(3)]
    ranked(["tidal power"], books, rerank=recording)
    assert len(shown) == MAX_RERANKED
    assert max(map(len, shown)) < 2000
    assert all(any(f"book{n}" in text for text in shown) for n in range(3))

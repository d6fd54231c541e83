"""The replies are model-written, in the shapes that the services document."""

from datetime import date

import pytest
from aiohttp import web

TEXT = "Tidal power costs 178 euros per megawatt hour at the northern array."
DOI = "10.1234/tide"


def feed(entries="", total=0):
    return f"""<feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom"
    xmlns:opensearch="http://a9.com/-/spec/opensearch/1.1/">
    <opensearch:totalResults>{total}</opensearch:totalResults>{entries}</feed>""".encode()


def entry(site, more=""):
    return f"""<entry><id>{site.url}/abs/1v1</id><title>Tidal\n arrays</title>
    <summary>We measure tides.</summary><published>2021-02-03T04:05:06Z</published>
    <link href="{site.url}/abs/1v1" rel="alternate"/>
    <link href="{site.url}/pdf/1v1" rel="related" title="pdf"/>
    <author><name>Ann Lee</name></author><author><name>Bo Wu</name></author>{more}</entry>"""


def work(site, **changes):
    return {
        "doi": f"https://doi.org/{DOI}",
        "title": "Tidal <i>arrays</i>",
        "publication_date": "2022-03-04",
        "authorships": [{"author": {"display_name": "Ann Lee"}}],
        "primary_location": {
            "landing_page_url": f"{site.url}/paper",
            "source": {"display_name": "Tides"},
        },
        "best_oa_location": None,
        "is_retracted": False,
        "abstract_inverted_index": {"follow": [1], "tides": [0, 2]},
    } | changes


@pytest.fixture
def gather(gatherer_with, job_with):
    async def gathered(*search, query="tidal cost", **options):
        job = job_with(search=list(search), **{"search_type": "academic"} | options)
        return await gatherer_with(search_timeout=3).gather(job, [query])

    return gathered


async def test_an_arxiv_paper_is_read_in_full(site, gather, pdf):
    site.serve("/arxiv/api/query", feed(entry(site), 1))
    site.serve("/pdf/1v1", pdf(["Introduction"], [TEXT]))
    (paper,) = (await gather("arxiv", query='the "tidal" ti:(cost)', since="2020-01-02")).documents
    source = paper.source
    assert (source.url, source.title, source.venue) == (
        f"{site.url}/abs/1v1",
        "Tidal arrays",
        "arXiv",
    )
    assert (source.authors, source.published) == (["Ann Lee", "Bo Wu"], date(2021, 2, 3))
    assert paper.text[paper.page_starts[1] :] == TEXT
    asked = site.requests[0].query["search_query"]
    assert asked.startswith(
        "(all:tidal AND all:ti AND all:cost) AND submittedDate:[202001020000 TO"
    )


@pytest.mark.parametrize(
    ("body", "answered"),
    [
        (feed(), True),
        (feed(total=7), False),
        (
            feed("<entry><id>https://arxiv.org/api/errors#x</id><title>Error</title></entry>", 1),
            False,
        ),
        (b"<html></html>", False),
    ],
    ids=["nothing", "empty by mistake", "error", "no feed"],
)
async def test_arxiv_keeps_failed_apart_from_empty(site, gather, body, answered):
    site.serve("/arxiv/api/query", body)
    got = await gather("arxiv")
    assert (got.answered, got.documents, bool(got.warnings)) == (answered, [], not answered)


async def test_arxivs_406_is_waited_out(site, gather):
    replies = iter([web.Response(status=406), web.Response(body=feed(entry(site), 1))])
    site.routes["/arxiv/api/query"] = lambda _: next(replies)
    got = await gather("arxiv")
    assert ([d.text for d in got.documents], got.warnings) == (["We measure tides."], [])


async def test_a_broken_entry_costs_arxiv_no_other(site, gather):
    broken = "<entry><title>No address</title><summary>Be\x08ll</summary></entry>"
    site.serve("/arxiv/api/query", feed(broken + entry(site), 2))
    assert [d.text for d in (await gather("arxiv")).documents] == ["We measure tides."]


async def test_a_closed_paper_gives_its_abstract(site, gather):
    site.answer("/openalex/works", {"results": [work(site)]})
    got = await gather("openalex", query="tides NOT waves?", since="2020-01-02")
    (paper,) = got.documents
    source = paper.source
    assert (paper.text, source.form, source.title) == (
        "tides follow tides",
        "excerpt",
        "Tidal arrays",
    )
    assert (source.doi, source.venue, source.authors) == (DOI, "Tides", ["Ann Lee"])
    assert [s.reason for s in got.skipped] == ["no open full text; the abstract stands in"]
    assert (site.count("/paper"), got.warnings, source.retracted) == (0, [], False)
    sent = site.requests[0].query
    assert (sent["search"], sent["filter"]) == (
        "tides not waves",
        "from_publication_date:2020-01-02",
    )


async def test_papers_come_first_and_once(site, gather, pdf):
    site.finds([site.page("/blog", TEXT), site.page(f"/doi/{DOI}", TEXT)])
    free = {"pdf_url": f"{site.url}/gone.pdf", "landing_page_url": site.url + "/repository"}
    site.answer("/openalex/works", {"results": [work(site, best_oa_location=free)]})
    site.page("/repository", "An abstract of it.", '<meta name="citation_pdf_url" content="/full">')
    site.serve("/full", pdf([TEXT]))
    site.serve("/arxiv/api/query", feed(entry(site, f"<arxiv:doi>{DOI}</arxiv:doi>"), 1))
    got = await gather("searxng", "openalex", "arxiv")
    assert [d.source.url for d in got.documents] == [f"{site.url}/paper", f"{site.url}/blog"]
    assert (got.documents[0].text, got.documents[0].page_starts) == (TEXT, [0])


@pytest.mark.parametrize(
    ("update", "in_openalex", "retracted"),
    [("correction", False, False), ("retraction", False, True), ("correction", True, True)],
)
async def test_a_pages_doi_is_checked(site, gather, store, update, in_openalex, retracted):
    site.finds([site.page("/paper", TEXT, f'<meta name="citation_doi" content="{DOI}">')])
    site.answer(f"/crossref/works/{DOI}", {"message": {"updated-by": [{"type": update}]}})
    site.answer(f"/openalex/works/doi:{DOI}", work(site, is_retracted=in_openalex))
    got = await gather("searxng")
    assert (got.documents[0].source.retracted, got.warnings) == (retracted, [])
    assert store.evidence.sources("run")[0][0].retracted == retracted


async def test_a_retraction_reaches_the_users_own_copy(site, gather, tmp_path):
    (own := tmp_path / "paper.md").write_text(f"DOI: {DOI}\n\n{TEXT}")
    site.answer("/openalex/works", {"results": [work(site, is_retracted=True)]})
    got = await gather("openalex", docs=[own])
    assert [document.source.retracted for document in got.documents] == [True, True]


async def test_a_check_that_fails_is_reported(site, gather):
    site.answer("/openalex/works", {"results": [work(site)]})
    site.serve(f"/crossref/works/{DOI}", status=403)
    assert (await gather("openalex")).warnings == [
        "Checking for retractions with crossref failed: HTTP 403."
    ]


async def test_other_runs_ask_no_catalogue(site, gather):
    site.finds(
        [
            site.page(f"/doi/{DOI}", TEXT, "<title>RETRACTED: Tidal arrays</title>"),
            site.page("/10.1234/b", TEXT),
        ]
    )
    got = await gather("searxng", search_type="web")
    assert [document.source.retracted for document in got.documents] == [True, False]
    assert site.count("/crossref") + site.count("/openalex") == 0

"""The replies are model-written, in the shapes that Europe PMC documents."""

from datetime import date

import pytest

from footnoted.documents.content import Unreadable
from footnoted.sources.backends.jats import read_jats

ABSTRACT = "Results: Counts fell to 10⁵ (p<0.05). Conclusion: It works."
RECORD = {
    "id": "123",
    "source": "MED",
    "pmcid": "PMC9",
    "doi": "10.1234/Kelp",
    "title": "Growth of &lt;i&gt;Laminaria&lt;/i&gt;.",
    "authorString": "Lee A, Wu B.",
    "journalInfo": {"journal": {"title": "Tides"}},
    "abstractText": (
        "<h4>Results</h4>Counts fell to 10<sup>5</sup> (p<0.05).<h4>Conclusion</h4>It works."
    ),
    "firstPublicationDate": "2022-03-04",
    "isOpenAccess": "Y",
    "pubTypeList": {"pubType": ["Journal Article"]},
}
PAPER = b"""<?xml version="1.0"?><!DOCTYPE article PUBLIC "-//NLM//DTD JATS//EN" "JATS.dtd">
<article xmlns:mml="http://www.w3.org/1998/Math/MathML"><front><article-meta>
<abstract><p>Kelp grows.</p></abstract></article-meta></front>
<body><sec><label>1</label><title>Results</title>
<p>It grew by 5<xref ref-type="bibr">12</xref> in <italic>May</italic>
(<xref ref-type="bibr">Wu</xref>).</p>
<sec><title>Sites</title><list><list-item><p>North</p></list-item></list>
<table-wrap><label>Table 1</label><caption><title>Yields</title></caption><table>
<thead><tr><th>Site</th><th>kg/m<sup>2</sup></th></tr></thead>
<tbody><tr><td>North</td><td>7</td></tr></tbody></table></table-wrap></sec></sec></body>
<back><ref-list><ref>Somebody else's paper</ref></ref-list></back></article>"""


@pytest.fixture
def gather(site, gatherer_with, job_with):
    async def gathered(*records, reply=None, query="kelp growth", **options):
        found = {"hitCount": len(records), "resultList": {"result": records}}
        site.answer("/rest/search", reply or found)
        gatherer = gatherer_with(europepmc_url=f"{site.url}/rest", search_timeout=3)
        return await gatherer.gather(job_with(search=["europepmc"], **options), [query])

    return gathered


async def test_an_open_paper_is_read_in_full(site, gather):
    site.serve("/rest/PMC9/fullTextXML", PAPER)
    got = await gather(None, {"id": 1}, RECORD, query='AUTH:"kelp" NOT growth*', since="2020-01-02")
    (paper,) = got.documents
    source = paper.source
    assert (source.url, source.form) == ("https://europepmc.org/article/MED/123", "page")
    assert (source.title, source.venue) == ("Growth of Laminaria", "Tides")
    assert (source.doi, source.published) == ("10.1234/kelp", date(2022, 3, 4))
    assert (source.authors, source.retracted, got.warnings) == (["Lee A", "Wu B"], False, [])
    assert paper.text.split("\n\n") == [
        "Kelp grows.",
        "## 1 Results",
        "It grew by 5¹² in May (Wu).",
        "### Sites",
        "- North",
        "Table 1",
        "Yields",
        "| Site | kg/m² |\n| --- | --- |\n| North | 7 |",
    ]
    sent = site.requests[0].query
    assert sent["query"].startswith("(auth kelp growth) AND FIRST_PDATE:[2020-01-02 TO ")
    assert (sent["format"], sent["resultType"]) == ("json", "core")


@pytest.mark.parametrize("is_open", ["Y", "N"])
async def test_with_no_full_text_the_abstract_stands_in(site, gather, is_open):
    got = await gather(RECORD | {"isOpenAccess": is_open})
    assert [(d.text, d.source.form) for d in got.documents] == [(ABSTRACT, "excerpt")]
    assert got.skipped[0].reason == "no open full text; the abstract stands in"
    assert site.count("/rest/PMC9") == (is_open == "Y")


async def test_a_free_link_is_read_if_the_xml_is_missing(site, gather, pdf):
    links = [
        {"availabilityCode": "S", "documentStyle": "pdf", "url": f"{site.url}/paid"},
        {"availabilityCode": "F", "documentStyle": "pdf", "url": f"{site.url}/free"},
    ]
    site.serve("/free", pdf([text := "Kelp grew by five metres in May at the northern site."]))
    got = await gather(RECORD | {"fullTextUrlList": {"fullTextUrl": links}})
    assert ([d.text for d in got.documents], site.count("/paid")) == ([text], 0)


@pytest.mark.parametrize(
    ("mark", "retracted"),
    [
        ({"pubTypeList": {"pubType": ["Retracted Publication"]}}, True),
        ({"pubTypeList": {"pubType": ["preprint-withdrawal"]}}, True),
        ({"commentCorrectionList": {"commentCorrection": [{"type": "Retraction in"}]}}, True),
        ({"commentCorrectionList": {"commentCorrection": [{"type": "Retraction of"}]}}, False),
        ({"commentCorrectionList": {"commentCorrection": [{"type": "Erratum in"}]}}, False),
    ],
)
async def test_a_retraction_is_marked(gather, mark, retracted):
    assert (await gather(RECORD | mark)).documents[0].source.retracted == retracted


@pytest.mark.parametrize(
    ("reply", "answered"),
    [(None, True), ({"version": "6.9"}, False), ({"errCode": 404, "errMsg": "No query"}, False)],
)
async def test_failed_is_kept_apart_from_empty(gather, reply, answered):
    got = await gather(reply=reply)
    assert (got.answered, got.documents, bool(got.warnings)) == (answered, [], not answered)


async def test_a_query_with_no_english_is_not_sent(site, gather):
    got = await gather(query="海带生长")
    assert (site.requests, ["no English words" in w for w in got.warnings]) == ([], [True])


def test_a_paper_cannot_include_a_local_file(tmp_path):
    (secret := tmp_path / "secret").write_text("sesame")
    head = f'<!DOCTYPE article [<!ENTITY x SYSTEM "{secret.as_uri()}">]>'
    text = read_jats(f"{head}<article><body><p>Open &x;</p></body></article>".encode()).text
    assert (text[:4], "sesame" in text) == ("Open", False)


@pytest.mark.parametrize("data", [b"<article><front/></article>", b"<article><body>"])
def test_xml_with_no_body_is_unreadable(data):
    with pytest.raises(Unreadable):
        read_jats(data)


async def test_a_paper_that_openalex_found_first_is_read_in_full(site, gatherer_with, job_with):
    work = {"id": f"{site.url}/work", "doi": "https://doi.org/10.1234/kelp"}
    work["primary_location"] = {"landing_page_url": f"{site.url}/paper"}
    site.answer("/openalex/works", {"results": [work]})
    site.answer("/rest/search", {"hitCount": 1, "resultList": {"result": [RECORD]}})
    site.serve("/rest/PMC9/fullTextXML", PAPER)
    job = job_with(search=["openalex", "europepmc"])
    got = await gatherer_with(europepmc_url=f"{site.url}/rest").gather(job, ["kelp"])
    assert [document.text[:11] for document in got.documents] == ["Kelp grows."]

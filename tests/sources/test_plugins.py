"""Back ends from other packages, which serve their own documents."""

import os
import re
import sys
import tomllib
from io import BytesIO
from zipfile import ZipFile

import pytest

from footnoted import ResearchClient
from footnoted.render.export import export
from footnoted.sources.backends.base import Backend, Hit, Results, Unreadable
from footnoted.sources.choice import web_backends
from tests.docs.manual import DOCS, blocks

TEXT = "Tidal power costs about 190 euros for each megawatt hour."
LEAVE = "How many days of annual leave do staff and directors get?"


class Shelf(Backend):
    """Finds `hits` for any query, and reads a handle from `documents`."""

    hits, documents, calls = [], {}, []

    async def search(self, query):
        self.calls.append(("search", query.owner, query.run_id))
        return Results(self.hits)

    async def read(self, hit):
        self.calls.append(("read", hit.owner, hit.run_id))
        if hit.handle not in self.documents:
            raise Unreadable("it was shredded")
        return self.documents[hit.handle]


@pytest.fixture
def install(tmp_path, monkeypatch, request):
    def installed(points):
        (info := tmp_path / "site" / "ours-1.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text("Name: ours\nVersion: 1\n")
        lines = (f"{name} = {target}\n" for name, target in points.items())
        (info / "entry_points.txt").write_text("[footnoted.backends]\n" + "".join(lines))
        monkeypatch.syspath_prepend(info.parent)
        web_backends.cache_clear()
        request.addfinalizer(web_backends.cache_clear)
        return info.parent

    return installed


@pytest.fixture
def gather(install, gatherer_with, job_with, monkeypatch):
    install({"shelf": f"{__name__}:Shelf"})
    monkeypatch.setattr(Shelf, "calls", [])

    async def gathered(hits, documents=None, key="run", owner="local", only=(), **settings):
        monkeypatch.setattr(Shelf, "hits", hits)
        monkeypatch.setattr(Shelf, "documents", documents or {})
        job = job_with(search=["shelf"], key=key, only_domains=list(only))
        job = job.model_copy(update={"owner": owner})
        return await gatherer_with(**settings).gather(job, ["tides"])

    return gathered


@pytest.mark.parametrize("on_demand", [False, True])
@pytest.mark.parametrize("kind", ["text", "html", "utf-16", "pdf"])
async def test_a_served_document_is_read_in_full(gather, pdf, kind, on_demand):
    served = {
        "text": TEXT,
        "html": f"<html><meta charset=gbk><body><p>{TEXT}</p></body></html>",
        "utf-16": TEXT.encode("utf-16"),
        "pdf": pdf([TEXT]),
    }[kind]
    how = {"handle": "12"} if on_demand else {"content": served}
    got = await gather([Hit("kb://handbook/12", "Costs", "Tidal…", **how)], {"12": served})
    (document,) = got.documents
    source = document.source
    assert (document.text.strip(), got.skipped) == (TEXT, [])
    assert (source.title, source.domain, source.form) == ("Costs", "handbook", "page")


async def test_any_part_of_an_address_tells_documents_apart(gather):
    addresses = ["kb://a#1", "kb://a#2", "wiki://a#1", "kb://a:b/?ref=1", "urn:memo:2024 Q1"]
    hits = [Hit(url, content=f"{TEXT} Number {n}.") for n, url in enumerate(addresses)]
    got = await gather(hits, only=["a.example"])
    assert [document.source.url for document in got.documents] == addresses


async def test_a_web_address_that_comes_with_its_content_is_not_fetched(site, gather):
    got = await gather([Hit(f"{site.url}/a", content=TEXT)], allow_private_urls=False)
    assert (got.documents[0].text, site.requests) == (TEXT, [])


async def test_a_hit_that_nobody_can_read_is_listed_with_the_reason(gather, tmp_path):
    (own := tmp_path / "own.txt").write_text(TEXT)
    cases = [
        (Hit("kb://a/bare", excerpt=TEXT), "a hit from shelf is not a web page"),
        (Hit("kb://a/gone", handle="gone"), "it was shredded"),
        (Hit("kb://a/none", handle="none"), "served NoneType"),
        (Hit("kb://a/empty", content=""), "empty"),
        (Hit("kb://a/large", content=b"x" * 2_000_000), "larger than 1 MB"),
        (Hit("12", content=TEXT), "no valid address"),
        (Hit("kb://[", content=TEXT), "no valid address"),
        (Hit("JavaScript:void(0)", content=TEXT), "not safe"),
        (Hit(own.as_uri(), handle="own"), "not safe"),
    ]
    got = await gather([hit for hit, _ in cases], {"none": None}, page_max_bytes=1_000_000)
    reasons = {skipped.url: skipped.reason for skipped in got.skipped}
    assert (got.documents, got.answered) == ([], True)
    for hit, reason in cases:
        assert reason in reasons[hit.url]


async def test_each_owner_has_a_cache_and_is_named_to_the_back_end(gather):
    async def text_for(owner, key):
        hits, documents = [Hit("kb://a/1", handle="1")], {"1": f"{TEXT} For {key}."}
        got = await gather(hits, documents, key, owner, cache_seconds=60)
        return got.documents[0].text.split()[-1]

    texts = [await text_for(*run) for run in (("ana", "a"), ("bo", "b"), ("ana", "c"))]
    assert texts == ["a.", "b.", "a."]
    assert Shelf.calls == [
        (step, *run) for run in (("ana", "a"), ("bo", "b")) for step in ("search", "read")
    ]


@pytest.fixture
def handbook(install, monkeypatch):
    """The manual's plug-in, installed under the entry point that the manual gives."""
    code = {block.language: block.code for block in blocks(DOCS / "search.md")}
    folder = install(tomllib.loads(code["toml"])["project"]["entry-points"]["footnoted.backends"])
    (folder / "handbook.py").write_text(code["python"], encoding="utf-8")
    paths = [str(folder), *filter(None, [os.environ.get("PYTHONPATH")])]
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(paths))
    yield
    sys.modules.pop("handbook", None)


async def test_the_manuals_plug_in_gives_each_owner_their_own_report(handbook, worker_with):
    worker_with({"FOOTNOTED_SEARCH": "handbook", "FOOTNOTED_CACHE_SECONDS": "60"})
    async with ResearchClient.connect() as client:
        ana, bo, again = [
            await (await client.for_owner(owner).submit(LEAVE)).result()
            for owner in ("ana", "bo", "ana")
        ]
    assert ("35 days" in ana.result, again.metadata.cached_from) == (True, ana.task_id)
    assert "35 days" not in bo.model_dump_json()
    assert [(c.url, c.tool_source) for c in bo.metadata.citations] == [
        ("kb://handbook/12", "fetch")
    ]
    assert bo.metadata.verification.supported_claims == bo.metadata.verification.total_claims > 0

    html = export(bo, "html").content.decode()
    assert "kb://handbook/12" in html
    assert not re.search(r"""href=["']?kb:""", html)
    with ZipFile(BytesIO(export(bo, "docx").content)) as word:
        assert b"kb://handbook/12" in word.read("word/document.xml")
        assert not any(b"kb:" in word.read(n) for n in word.namelist() if n.endswith(".rels"))

import asyncio
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from footnoted.evidence.terms import index_text, passage_terms
from footnoted.sources.folders.index import FolderIndex, IndexProgress, Stopped


def names(documents):
    return [document.source.url.rsplit("/", 1)[1] for document in documents]


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "我的 notes #1").mkdir()
    return path


@pytest.fixture
def index(folder, tmp_path):
    return FolderIndex(tmp_path / "home", [str(folder)])


def fill(folder, count):
    for n in range(count):
        (folder / f"{n}.txt").write_text(f"Buoy {n} measures the tides.")


async def test_every_kind_is_found_with_no_request(folder, pdf, site, gatherer_with, job_with):
    (folder / "deep").mkdir()
    (folder / "deep" / "a.MD").write_text("# Turbines\n\nThe turbines turn.")
    (folder / "b.txt").write_bytes("青屿潮汐电站的总装机容量是二十四兆瓦。".encode("gbk"))
    (folder / "c.html").write_text("<html><body><p>The barrage opened in 1966.</p></body></html>")
    (folder / "d.pdf").write_bytes(pdf(["Nothing here."], ["Lagoons store water."]))
    gatherer, job = gatherer_with(), job_with(docs=[folder])
    got = await gatherer.gather(job, ["turbine", "装机容量是多少", "barrages", "lagoon"])
    assert names(got.documents) == ["a.MD", "b.txt", "c.html", "d.pdf"]
    source = got.documents[0].source
    assert (source.url, source.title) == ((folder / "deep" / "a.MD").as_uri(), "Turbines")
    assert (source.domain, source.form) == ("local", "file")
    assert len(got.documents[3].page_starts) == 2
    nothing = await gatherer.gather(job, ["zebra", 'NEAR("x" *) OR title:', "the"])
    assert (nothing.documents, nothing.answered, nothing.warnings) == ([], True, [])
    assert site.requests == []


async def test_one_file_of_any_name_and_the_web_together(folder, site, gatherer_with, job_with):
    fill(folder, 2)
    (folder / "NOTES").write_text("Tides are regular.")
    site.finds([site.page("/page", "Tides follow the moon, twice a day.")])
    job = job_with(docs=[folder / "NOTES"], search=["searxng"])
    assert names((await gatherer_with().gather(job, ["tides"])).documents) == ["NOTES", "page"]


async def test_what_is_left_out_is_reported_in_every_run(folder, pdf, gatherer_with, job_with):
    (folder / "blank.pdf").write_bytes(pdf([]))
    (folder / "link.md").symlink_to(folder / "nowhere")
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.txt")
    for name in (".hidden.md", "plan.dwg", "logo.png", "app.log.1"):
        (folder / name).write_text("tides")
    for key in ("first", "second"):
        got = await gatherer_with().gather(job_with(key=key, docs=[folder]), ["tides"])
        assert got.documents == []
        reasons = {skipped.url.rsplit("/", 1)[1]: skipped.reason for skipped in got.skipped}
        assert reasons.pop("blank.pdf")
        assert reasons == {
            "plan.dwg": "this kind of file is not read",
            "link.md": "no such file or directory",
            "pipe.txt": "not a regular file",
        }
        unread, others, empty = got.warnings
        assert unread == "4 files could not be read."
        assert "2 files (app.log.1, logo.png)" in others
        assert str(folder) in empty


async def test_unread_files_that_could_bear_on_the_answer_are_named_first(
    folder, gatherer_with, job_with
):
    fill(folder, 1)
    for name in (*(f"plan{n}.dwg" for n in range(6)), "z tidal.pages", "tidal.png", "logo.png"):
        (folder / name).write_bytes(b"\0")
    got = await gatherer_with().gather(
        job_with("What does tidal power cost?", docs=[folder]), ["a"]
    )
    named = [caveat.subject.split(" (")[0] for caveat in got.caveats]
    assert named == ["z tidal.pages", "tidal.png", "plan0.dwg", "plan1.dwg", "plan2.dwg", "…"]
    assert got.caveats[-1].subject == "… (+3)"


def test_a_subfolder_that_is_too_deep_is_skipped_by_name(folder, index):
    fill(folder, 1)
    (deep := folder.joinpath("deep", *["d"] * 150)).mkdir(parents=True)
    (deep / "lost.txt").write_text("Tides.")
    listing = index.update(IndexProgress())
    assert [file.name for file in listing.files.values()] == ["0.txt"]
    assert [(skipped.url, skipped.reason) for skipped in listing.skipped] == [
        ((folder / "deep").as_uri(), "it has folders more than 100 levels deep")
    ]


def test_a_file_is_found_by_its_path_and_its_card(folder, index):
    fill(folder, 3)
    (folder / "Birch").mkdir()
    (folder / "Birch" / "lease.md").write_text("---\nowner: Tova\n---\n# Terms\n\nIt is due.")
    index.update(IndexProgress())
    assert names(index.search(["birch"])) == names(index.search(["Tova"])) == ["lease.md"]


def test_a_query_is_stemmed_as_each_file_is(folder, index):
    fill(folder, 3)
    (folder / "de.txt").write_text("Die Fristen für Lagerverträge betragen vier Monate.", "utf-8")
    (folder / "es.txt").write_text("Los alquileres de los almacenes suben cada año.", "utf-8")
    index.update(IndexProgress())
    assert [names(index.search([q])) for q in ("Frist", "alquiler")] == [["de.txt"], ["es.txt"]]


def test_a_search_does_not_split_the_files_again(folder, index):
    (folder / "a.md").write_text("# Tides\n\nThey turn.\n\n## Costs\n\nTurbines are dear.")
    index.update(IndexProgress())
    (found,) = index.search(["turbine"])
    assert passage_terms(found) is found.indexed
    assert found.indexed.passages == index_text(found.text, [], "en")


def test_an_index_of_release_1_is_replaced_unasked(folder, index):
    fill(folder, 2)
    index.path.parent.mkdir(parents=True)
    old = index.path.with_name(index.path.name.replace("-v3", "-v2"))
    with closing(sqlite3.connect(old)) as db:
        db.execute("CREATE VIRTUAL TABLE windows USING fts5(title, body)")
    index.update(IndexProgress())
    assert (names(index.search(["tides"])), old.exists()) == (["0.txt", "1.txt"], False)


async def test_a_folder_that_has_gone_is_a_failure(folder, gatherer_with, job_with):
    job = job_with(docs=[folder])
    folder.rmdir()
    assert not (await gatherer_with().gather(job, ["tides"])).answered


async def test_children_share_one_indexing(folder, gatherer_with, job_with):
    fill(folder, 30)
    reports = []

    async def on_index(done, total):
        reports.append((done, total))

    gatherer, job = gatherer_with(), job_with(docs=[folder])
    children = [gatherer.gather(job, [f"buoy {n}"], on_index=on_index) for n in (7, 8, 9)]
    found = [names(got.documents) for got in await asyncio.gather(*children)]
    assert [(len(f), f[0]) for f in found] == [(10, "7.txt"), (10, "8.txt"), (10, "9.txt")]
    assert (reports[-1], reports.count((30, 30))) == ((30, 30), 1)


async def test_a_cancelled_indexing_is_taken_up_again(folder, gatherer_with, job_with):
    fill(folder, 300)
    gatherer, job = gatherer_with(), job_with(docs=[folder])
    first = asyncio.create_task(gatherer.gather(job, ["buoy"]))
    await asyncio.sleep(0.01)
    first.cancel()
    await asyncio.wait([first])
    assert names((await gatherer.gather(job, ["buoy 299"])).documents)[0] == "299.txt"


def test_only_changes_are_read_again(folder, index):
    fill(folder, 5)
    index.update(IndexProgress())
    (folder / "0.txt").unlink()
    (folder / "4.txt").write_text("Now about the moon.")
    (folder / os.fsdecode(b"caf\xe9.txt")).write_text("Also about the moon.")
    index.update(progress := IndexProgress())
    assert (progress.done, progress.total) == (2, 2)
    assert names(index.search(["tides"])) == ["1.txt", "2.txt", "3.txt"]
    assert sorted(names(index.search(["moon"]))) == ["4.txt", "caf%E9.txt"]


def test_an_update_can_be_stopped(folder, index):
    fill(folder, 2)
    (progress := IndexProgress()).stop.set()
    with pytest.raises(Stopped):
        index.update(progress)


def test_a_long_file_is_found_by_its_best_part(folder, index):
    fill(folder, 20)
    filler = "Gulls circle above grey harbour walls. " * 5000
    (folder / "book.txt").write_text(f"{filler} The Vestrand lagoon has high tides. {filler}")
    index.update(IndexProgress())
    assert names(index.search(["Vestrand tides"]))[0] == "book.txt"


def test_processes_share_an_index(folder, index, tmp_path):
    fill(folder, 400)
    code = """import sys, pathlib
from footnoted.sources.folders.index import FolderIndex, IndexProgress
index = FolderIndex(pathlib.Path(sys.argv[1]), sys.argv[2:])
index.update(progress := IndexProgress())
print(progress.done, len(index.search(["tides"])))"""
    command = [sys.executable, "-c", code, tmp_path / "home", folder]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    assert sorted(p.communicate()[0].strip() for p in processes) == ["0 10", "0 10", "400 10"]


@pytest.mark.parametrize("updated", [True, False])
@pytest.mark.parametrize("damage", ["overwritten", "holed", "cut", "deleted"])
def test_a_damaged_index_is_built_again(index, folder, damage, updated):
    (folder / "tides.md").write_text("Tides rise twice a day.")
    index.update(IndexProgress())
    whole = index.path.read_bytes()
    left = {"overwritten": b"x" * 999, "holed": whole[:4096].ljust(len(whole)), "cut": whole[:5000]}
    index.path.unlink()
    if damage in left:
        index.path.write_bytes(left[damage])
    if updated:
        assert len(index.update(IndexProgress()).files) == 1
    assert [found.text for found in index.search(["tides"])] == ["Tides rise twice a day."]


def test_an_index_that_was_never_finished_is_not_searched_as_it_is(index, folder):
    (folder / "tides.md").write_text("Tides rise twice a day.")
    progress = IndexProgress()
    progress.stop.is_set = iter([False, True]).__next__  # it takes the lock, and then stops
    with pytest.raises(Stopped):
        index.update(progress)
    assert len(index.search(["tides"])) == 1


async def test_content_decides_what_is_read(folder, pdf, gatherer_with, job_with):
    (folder / "2501.10120").write_bytes(pdf(["Tides rise."]))
    (folder / "download.bin").write_bytes(pdf(["Tides fall."]))
    (folder / "NOTES").write_text("Tides turn.")
    (folder / "misnamed.pdf").write_text("Tides ebb.")
    (folder / "rows.csv").write_text("site,tides\nVestrand,high\n")
    (folder / "rows.json").write_text('{"tides": 1}\n{"tides": 2}\n')
    (folder / "tides.py").write_text("tides = 1")
    (folder / "id_tides").write_text("-----BEGIN PRIVATE KEY-----\ntides")
    (folder / "~$ock.docx").write_bytes(b"\0")
    (folder / "cut.docx").write_bytes(b"PK\3\4\0\0")
    got = await gatherer_with().gather(job_with(docs=[folder]), ["tides"])
    assert (len(got.documents), got.files.indexed, got.files.unreadable) == (6, 6, 1)
    assert "Left out 2 files" in got.warnings[1]
    assert {document.source.credibility for document in got.documents} == {0.8}


async def test_old_files_do_not_crowd_out_new_ones(folder, gatherer_with, job_with):
    for n in range(12):
        (folder / f"{n}.md").write_text("---\ndate: 2019-01-01\n---\nTides, tides.")
    (folder / "new.md").write_text("---\ndate: 2025-01-01\n---\nGulls follow the tides inland.")
    got = await gatherer_with().gather(job_with(docs=[folder], since="2024-01-01"), ["tides"])
    assert (names(got.documents), got.warnings) == (["new.md"], [])


async def test_academic_on_folders_alone_asks_nobody(folder, site, gatherer_with, job_with):
    (folder / "paper.md").write_text("# Tides\n\nDOI: 10.1234/tide\n\nTides are regular.")
    job = job_with(docs=[folder], research_strategy="academic")
    got = await gatherer_with().gather(job, ["tides"])
    assert (got.documents[0].source.doi, site.requests) == ("10.1234/tide", [])

"""Rows as people type and save them."""

import io
import random
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
import xlsxwriter

from footnoted import Row, Settings, UsageError
from footnoted.store import Store
from footnoted.tables.job import table_job, table_request

NAMES = ["Acme, Inc.", "Müller & Söhne", "3M"]


@pytest.fixture
def store():
    with Store.open(Settings()) as opened:
        yield opened


@pytest.fixture
def resolved(store):
    def resolve(rows, topic="Annual figures", columns=("Revenue",), **options):
        request = table_request(topic, {"rows": rows, "columns": columns, **options})
        job, attached = table_job(store, request, Settings(), id="t", key="t.1")
        return job, attached.rows

    return resolve


@pytest.fixture
def read(resolved, tmp_path):
    def from_file(name, content, **options):
        data = content if isinstance(content, bytes) else content.encode()
        (tmp_path / name).write_bytes(data)
        return resolved(tmp_path / name, **options)

    return from_file


def names(rows):
    return [row.name for row in rows]


def test_a_legal_form_after_every_name_is_no_second_column(read):
    _, rows = read("a.csv", "Acme, Inc.\nBorealis, Ltd.\n")
    assert [row.name for row in rows] == ["Acme, Inc.", "Borealis, Ltd."]


def workbook(**sheets):
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        for name, lines in sheets.items():
            sheet = book.add_worksheet(name)
            for n, line in enumerate(lines):
                sheet.write_row(n, 0, line)
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "heading"),
    [
        ("a.txt", "\ufeffAcme, Inc.\r\n\r\n  Müller & Söhne \r\n3M", ""),
        ("a.txt", "Acme, Inc.\nMüller & Söhne\n3M\n".encode("utf-16"), ""),
        ("a.txt", "Firms to look at\n- Acme, Inc.\n* Müller & Söhne\n• 3M\n", ""),
        ("a.txt", "1.\tAcme, Inc.\n2.\tMüller & Söhne\n3.\t3M\n", ""),
        ("a.txt", "名单：\n1、Acme, Inc.\n2、Müller & Söhne\n（3）3M\n", ""),
        ("a.md", "# Firms\n\n1. **Acme, Inc.**\n2. [Müller & Söhne](https://m.test)\n3. 3M", ""),
        ("a.md", "| Firm | HQ |\n|--|--|\n|Acme, Inc.|A|\n|Müller & Söhne|B|\n|3M|C|", "Firm"),
        ("a.txt", "Company\tHQ\nAcme, Inc.\tA\nMüller & Söhne\tB\n3M\tC\n", "Company"),
        ("list", "Acme, Inc.\nMüller & Söhne\n3M\n", ""),
        ("list", 'name,hq\n"Acme, Inc.",A\nMüller & Söhne,B\n3M,C\n', "name"),
        ("a.csv", "Acme, Inc.\nMüller & Söhne\n3M\n", ""),
        ("a.csv", "```csv\nCompany\nAcme, Inc.\nMüller & Söhne\n3M\n```\n", "Company"),
        ("a.csv", 'Our list\n\n公司名称\n"Acme, Inc."\nMüller & Söhne\n3M\n', "公司名称"),
        ("a.csv", 'Company,Revenue\n"Acme, Inc.",\nMüller & Söhne,\n3M\n', "Company"),
        ("a.csv", '1,"Acme, Inc.",7\n2,Müller & Söhne,8\n3,3M,9\n', ""),
        ("a.csv", ',Maker\n0,"Acme, Inc."\n1,Müller & Söhne\n2,3M\n', "Maker"),
        ("a.csv", 'Ticker,Maker\nACM,"Acme, Inc."\nMUS,Müller & Söhne\nMMM,3M\n', "Maker"),
        ("a.csv", 'Sector,Company\nA,"Acme, Inc."\nB,Müller & Söhne\nC,3M\n', "Company"),
        ("a.csv", 'Maker,Country\n"Acme, Inc.",A\nMüller & Söhne,B\n3M,C\n', "Maker"),
        (
            "a.csv",
            "Stand 2024;;\n;;\nNr;Firma;Anteil\n1;Acme, Inc.;1,5\n2;Müller & Söhne;2,5\n3;3M;1\n"
            ";Total;5\n",
            "Firma",
        ),
        ("a.xlsx", workbook(Firms=[[name] for name in NAMES]), ""),
        ("a.xlsx", workbook(Firms=[[name, 5] for name in NAMES]), ""),
        (
            "a.xlsx",
            workbook(
                Readme=[["Ask Ann first."]],
                Firms=[["Suppliers"], [], ["ID", "Name"], *enumerate(NAMES, 101)],
            ),
            "Name",
        ),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "bytes",
)
def test_a_file_gives_the_same_rows_however_it_was_saved(read, name, content, heading):
    job, rows = read(name, content)

    assert names(rows) == NAMES
    assert job.table.row_heading == heading
    assert job.table.rows_read_as.endswith("3 rows, from 'Acme, Inc.' to '3M'.")


@pytest.mark.parametrize(
    "lines",
    [
        ["1. FC Köln", "Werder Bremen", "Hertha BSC"],
        ["Rock", "Pop", "Country", "Jazz"],
        ["Smith,John", "Doe,Jane"],
        ["1.5 °C", "2.0 °C", "-18 °C"],
        ["/r/python", "Node.js", "Amazon.com", "notes.md"],
    ],
)
def test_a_name_is_not_taken_for_something_else(read, lines):
    _, rows = read("a.txt", "\n".join(lines))
    assert rows == [Row(name=line) for line in lines]


def test_what_is_ambiguous_is_said_and_can_be_settled(read):
    unknown = "Vessel,Flag\nAurora,Malta\nBoreas,Panama\n"
    job, rows = read("a.csv", unknown)
    assert rows[0] == Row(name="Aurora", details={"Flag": "Malta"})
    assert "--no-header" in job.warnings[0]
    assert not read("a.csv", unknown, topic="Vessels in port")[0].warnings
    assert names(read("a.csv", unknown, header=False)[1]) == ["Vessel", "Aurora", "Boreas"]
    assert names(read("a.csv", "Vessel\nAurora\n", header=True)[1]) == ["Aurora"]

    two = "Vessel,Company\nAurora,Acme\nBoreas,3M\n"
    with pytest.raises(UsageError, match=r"'Vessel', 'Company'.*--name-column"):
        read("a.csv", two)
    assert names(read("a.csv", two, name_column=" company")[1]) == ["Acme", "3M"]
    assert names(read("a.csv", two, name_column=1)[1]) == ["Aurora", "Boreas"]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("\n \n", {}, "no names"),
        ("Company,HQ\n", {}, "no names"),
        ("Company,HQ\n,Oslo\n,Bern\n", {}, "which column"),
        ("Company,HQ\n3M,A\nAcme, Inc.,B\n", {}, "'Acme, Inc., B' has more fields"),
        ("Company,HQ\n3M,A\n", {"name_column": "Firm"}, "no column 'Firm'"),
        ("Company\n3M\n", {"columns": ["company"]}, "already the heading"),
        ("%PDF-1.7\n", {}, "--row"),
        ("x" * 301, {}, "longer than 300"),
        ("\n".join(f"Firm {n}" for n in range(1001)), {}, "at most 1,000"),
        ("a," * 201, {}, "200 columns"),
        ("a\n" * 100_000, {}, "1,000 rows"),
        ("3M\n", {"max_rows": 5}, "max_rows"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else None,
)
def test_a_bad_file_is_refused_with_its_cause(read, content, options, cause):
    with pytest.raises(UsageError, match=cause):
        read("a.csv", content, **options)


def test_duplicates_are_merged_and_namesakes_told_apart(read):
    lines = "id,Name,State,Revenue\n1,Salem,OR,5\n2,Salem,MA,5\n3,SALEM ,or,5\n4,,TX,\n5,Ely,NV,\n"
    job, rows = read("a.csv", lines)

    assert names(rows) == ["Salem (OR)", "Salem (MA)", "Ely"]
    assert rows[0].details == {"id": "1", "State": "OR", "Revenue (given)": "5"}
    assert job.warnings == [
        "These lines have no name, and got no row: '4, TX'.",
        "These rows were given more than once: 'Salem'.",
    ]


def test_rows_keep_their_order_and_end_with_names_of_their_own(resolved):
    chance = random.Random(7)
    for _ in range(30):
        given = [
            (chance.choice(["a", "b", "a (x)", "a (2)"]), chance.choice(["", "x", "y", "2"]))
            for _ in range(12)
        ]
        _, rows = resolved([{"name": name, "place": place} for name, place in given])
        assert [row.details.get("place", "") for row in rows] == [
            place for _, place in dict.fromkeys(given)
        ]
        assert len(set(names(rows))) == len(rows)


def test_a_document_is_a_row_with_a_source(resolved, store, tmp_path):
    folder = tmp_path / "papers"
    (folder / "2024").mkdir(parents=True)
    for name in ("a.md", "2024/b.txt", ".hidden.md", "丙.xyz", "caf\udce9.md"):
        (folder / name).write_text("Text.")
    upload = store.uploads.add("local", "d.md", b"Text.", Settings())

    listed = [upload.source, "https://Example.test/a#top", str(folder / "2024/b.txt")]
    job, rows = resolved(listed, row_lists=folder)

    assert [(row.name, row.source) for row in rows] == [
        ("d.md", upload.source),
        ("https://example.test/a", "https://example.test/a"),
        ("b.txt", str(folder / "2024/b.txt")),
        ("a.md", str(folder / "a.md")),
        ("2024/b.txt", str(folder / "2024/b.txt")),
    ]
    assert "丙.xyz (this kind" in job.warnings[0]
    assert "not in UTF-8" in job.warnings[0]
    with pytest.raises(UsageError, match=r"^rows: .*gone\.pdf does not exist"):
        resolved([str(folder / "gone.pdf")])


def test_only_a_list_on_the_disk_may_name_a_file(resolved, read, store, tmp_path):
    (own := tmp_path / "own.md").write_text("Text.")
    assert read("a.txt", f"{own}\n")[1][0].source == str(own)
    for line in (own, own.as_uri()):
        upload = store.uploads.add("local", "a.csv", f"name\n{line}\n".encode(), Settings())
        for rows in (upload.source, f"{line}\n"):
            with pytest.raises(UsageError, match="A path is not read"):
                resolved(rows)


def test_a_list_on_the_web_is_read_under_the_readers_rules(resolved, tmp_path, monkeypatch):
    (tmp_path / "firms.csv").write_text("Company;HQ\n3M;Saint Paul\n")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/firms.csv"
        with pytest.raises(UsageError, match="private"):
            resolved(url)
        monkeypatch.setenv("FOOTNOTED_ALLOW_PRIVATE_URLS", "true")
        assert resolved(url)[1] == [Row(name="3M", details={"HQ": "Saint Paul"})]
        server.shutdown()


def test_a_table_takes_only_the_options_that_fit(resolved):
    job, _ = resolved(None, strategy="quick", max_rows=7, review_plan=False)
    assert (job.table.finds_rows, job.table.max_rows) == (True, 7)
    assert (job.enable_verification, job.max_concurrent_agents) == (True, 8)
    assert resolved(["a"], max_concurrent_agents=2)[0].max_concurrent_agents == 2
    unfit = {"words": 500, "sections": ["A"], "review_plan": True, "follows": "task-1"}
    for name, value in (unfit | {"enable_verification": False}).items():
        with pytest.raises(UsageError, match=f"^{name}: a table can't take it"):
            resolved(["a"], **{name: value})
    for rows in ({"name": "a"}, 5, [""], [None], "no-such-file", ""):
        with pytest.raises(UsageError, match=r"^rows: "):
            resolved(rows)


def test_a_checked_request_can_be_given_again():
    request = table_request("T", {"rows": ["a", "www.a.test"], "columns": ["b:int", "c:x|y"]})
    assert table_request("T", request.model_dump(mode="json", exclude={"query"})) == request

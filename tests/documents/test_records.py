import pytest

from footnoted.documents.parse import parse


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "saved",
    [
        'site,cost,note\nÅs,"1,5","a\nb"\nBay,2,\n',
        "sep=;\r\nsite;cost;note\r\n;;\r\nÅs;1,5;a b\r\n\r\nBay;2;\r\n",
        "\nsite\tcost\tnote\nÅs\t1,5\ta b\nsite\tcost\tnote\nBay\t2",
    ],
)
def test_each_row_of_a_table_names_its_columns(saved, encoding):
    text = parse(saved.encode(encoding), "text/csv").text
    assert text == "site: Ås; cost: 1,5; note: a b\n\nsite: Bay; cost: 2"


def test_what_stands_above_the_header_stays():
    saved = b"Costs by site,,,\n\nPlace,,Money,\nsite,sea,cost,year\nBay,North,2,2020\n"
    assert parse(saved, "text/csv").text.split("\n\n") == [
        "Costs by site",
        "Place; Money",
        "site: Bay; sea: North; cost: 2; year: 2020",
    ]


def test_an_array_reads_as_its_lines_do():
    assert parse(b'[\n {"a": 1},\n {"a":\n 2}\n]', "application/jsonl").text == "a: 1\n\na: 2"


def test_a_table_is_known_without_its_name_but_prose_is_not_taken_for_one():
    assert parse(b"a,b,c\n1,2,3\n4,5,6").text.startswith("a: 1; b: 2")
    prose = "Tides rise, fall, and turn.\nGulls dive, feed, and rest.\nWe watch, wait, and go."
    assert parse(prose.encode()).text == prose


def test_json_lines_lose_nothing():
    lines = [
        '{"id": 1, "title": "Bay", "text": "One.\\nTwo."}',
        "",
        '{"cost": 1.50, "at": {"sea": "\\u6f6e"}, "tags": ["a", "b"], "open": true, "x": null}',
        '{"cut": ',
        "[" * 5000,
    ]
    assert parse("\r\n".join(lines).encode("utf-16")).text.split("\n\n") == [
        *["## Bay", "id: 1", "One.", "Two."],
        *["cost: 1.50; at sea: 潮; tags: a, b; open: true", '{"cut":', "[" * 5000],
    ]

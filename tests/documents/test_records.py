import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footnoted.documents.content import Unreadable
from footnoted.documents.parse import parse


def read(saved):
    """Read CSV whose lines are parted by slashes. A table's header is returned in brackets."""
    text = parse(saved.replace("/", "\n").encode(), "text/csv").text
    blocks = []
    for block in text.split("\n\n"):
        header, *rest = [line.removeprefix("| ").removesuffix(" |") for line in block.split("\n")]
        blocks += [f"[{header}]", *rest[1:]] if rest else [header]
    return "/".join(blocks).replace(" | ", ",")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "saved",
    [
        'site,cost,note\nÅs,"1,5","a\nb"\nBay,2,\n',
        "sep=;\r\nsite;cost;note\r\n;;\r\nÅs;1,5;a b\r\n\r\nBay;2;\r\n",
        "\nsite\tcost\tnote\nÅs\t1,5\ta b\nsite\tcost\tnote\nBay\t2",
    ],
)
def test_a_table_is_read_however_it_was_saved(saved, encoding):
    text = parse(saved.encode(encoding), "text/csv").text
    assert text == "| site | cost | note |\n| --- | --- | --- |\n| Ås | 1,5 | a b |\n| Bay | 2 |  |"


@pytest.mark.parametrize(
    "header",
    [
        "Shop,2023,2023,2024,2024/,Sales,Profit,Sales,Profit",
        "Shop,2023,,2024,/,Sales,Profit,Sales,Profit",
        "Shop,,2023,,2024/,Sales,Profit,Sales,Profit",
        ",2023,,2024,/Shop,Sales,Profit,Sales,Profit/",
    ],
)
def test_a_header_of_two_rows_is_joined(header):
    expected = "[Shop,2023 Sales,2023 Profit,2024 Sales,2024 Profit]/Alder,410,35,455,41"
    assert read(f"{header}/Alder,410,35,455,41") == expected


@pytest.mark.parametrize(
    ("saved", "expected"),
    [
        ("Costs,,/Unit:,tonnes,//a,b,c/x,1,2", "Costs/Unit: tonnes/[a,b,c]/x,1,2"),
        (
            ",2023,,2024,,/a,S,P,S,P,Note/x,1,2,3,4,y",
            "[a,2023 S,2023 P,2024 S,2024 P,Note]/x,1,2,3,4,y",
        ),
        ("name,mass,size/,kg,cm/Ann,60,170", "[name,mass kg,size cm]/Ann,60,170"),
        ("name,score,/Ann,absent,x/Bo,4,y", "[name,score,]/Ann,absent,x/Bo,4,y"),
        ("Ann,3,4/Bo,5,6", "[,,]/Ann,3,4/Bo,5,6"),
        ("name,city/Ann,Oslo//Bo,Rome/Cy,Bern", "[name,city]/Ann,Oslo/Bo,Rome/Cy,Bern"),
        (
            "a,2023,2024/x,1,2//Debts,,/y,3,4//Audited,,",
            "[a,2023,2024]/x,1,2/Debts,,/y,3,4/Audited",
        ),
        ("a,2023,2024/x,1,2/a,2021,2022/y,3,4", "[a,2023,2024]/x,1,2/[a,2021,2022]/y,3,4"),
        ("a,b,c/x,1,2//Later,,/a,b,c/y,3,4", "[a,b,c]/x,1,2/Later/[a,b,c]/y,3,4"),
        ("a,b,,c,d/x,1,,y,2/z,3,,,", "[a,b]/x,1/z,3/[c,d]/y,2"),
        ("a,,2023,,2024/x,,1,,2", "[a,2023,2024]/x,1,2"),
    ],
)
def test_titles_headers_and_tables_are_told_apart(saved, expected):
    assert read(saved) == expected


def test_a_table_of_prose_is_read_as_records():
    prose = "The tide turns. " * 20
    assert read(f"id,title,text/1,Bay,{prose}") == f"## Bay/id: 1/{prose.strip()}"


def test_a_table_of_too_many_cells_is_refused():
    with pytest.raises(Unreadable, match="more than 5,000,000 cells"):
        read("a,b/" * 3000 + "," * 3000 + "c")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(
        st.lists(st.sampled_from(["", "", "w", "n", "2023"]), min_size=2, max_size=6), max_size=8
    )
)
def test_no_cell_is_lost_whatever_the_layout(kinds):
    rows = [
        [{"w": f"w{r}x{c}", "n": f"{r + 1}.{c}"}.get(kind, kind) for c, kind in enumerate(row)]
        for r, row in enumerate([["w", "w"], *kinds])
    ]
    text = read("/".join(map(",".join, rows)))
    assert [cell for row in rows for cell in row if cell not in text] == []


def test_an_array_reads_as_its_lines_do():
    assert parse(b'[\n {"a": 1},\n {"a":\n 2}\n]', "application/jsonl").text == "a: 1\n\na: 2"


def test_a_table_is_known_without_its_name_but_prose_is_not_taken_for_one():
    assert parse(b"a,b,c\n1,2,3\n4,5,6").text.startswith("| a | b | c |")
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


def test_a_quotation_mark_that_is_never_closed_costs_no_rows():
    assert read('part,size/Pipe,"5 inch/Bolt,3') == "[part,size]/Pipe,5 inch/Bolt,3"


def test_the_lines_of_a_cell_stay_apart():
    assert read('shop,staff/A,"Ada/Bo"/B,"12/13"') == "[shop,staff]/A,Ada; Bo/B,12; 13"


def test_a_field_below_a_table_is_not_put_under_its_header():
    assert read("item,2023,2024/A,1,2/B,3,4//VAT:,20").endswith("B,3,4/VAT: 20")

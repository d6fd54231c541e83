from hypothesis import given, settings
from hypothesis import strategies as st

from footnoted.documents.pdf import read_pdf
from tests.support.pdfs import Entry, Ink, make_pdf, rule

XS = (50, 250, 330, 410, 490)


def printed(*rows, xs=XS, top=700, step=14, font="F"):
    return [
        (text, x, top - step * n, 10, font)
        for n, row in enumerate(rows)
        for text, x in zip(row, xs, strict=False)
        if text
    ]


def rows_of(*pages):
    lines = read_pdf(make_pdf(*pages)).text.splitlines()
    return [
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in lines
        if line.startswith("|") and not line.startswith("| ---")
    ]


def box(xs, ys):
    return [rule(x, ys[0], x, ys[-1]) for x in xs] + [rule(xs[0], y, xs[-1], y) for y in ys]


figures = st.integers(-999, 99_999).map(lambda n: f"({-n})" if n < 0 else f"{n:,}")
cells = st.lists(figures | st.sampled_from(["", "-"]), min_size=3, max_size=3)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(cells, min_size=1, max_size=6), st.booleans(), st.booleans())
def test_every_figure_stays_under_its_year(values, flush_right, by_column):
    rows = [["Item", "2022", "2023", "2024"], ["Sales", "1,000", "2,000", "3,000"]]
    rows += [[f"Cost {'ABCDEF'[n]}", *row] for n, row in enumerate(values) if any(row)]
    page = [
        (text, x - flush_right * (x > 50) * 5.2 * len(text), y, size)
        for text, x, y, size, _ in printed(*rows)
    ]
    assert rows_of(sorted(page, key=lambda cell: cell[1] * by_column)) == rows


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(cells.filter(any), min_size=1, max_size=2), st.sampled_from([0, 50]))
def test_a_column_keeps_its_heading_if_it_is_empty_or_set_to_the_other_side(values, offset):
    header = ["Item", "2022", "2023", "2024"]
    body = [[f"Cost {'AB'[n]}", *row] for n, row in enumerate(values)]
    page = [
        (text, x + (x > 50 and offset and offset + 20 - 5.56 * len(text)), y, size)
        for text, x, y, size, _ in printed([], *body)
    ]
    assert rows_of([*printed(header), *page]) == [header, *body]


def test_a_table_of_words_keeps_its_empty_column_and_its_years():
    rows = [["Depot", "2022", "2023", "2024"], ["North", "", "Open", "Shut"]]
    assert rows_of(printed(*rows)) == rows


def test_a_title_between_two_tables_parts_them():
    first = [["Item", "Budget", "Actual"], ["Fees", "1", "2"], ["Rent", "3", "4"]]
    second = [["Depot", "Vans", "Staff"], ["North", "5", "6"]]
    page = [*printed(*first), ("Depots", 50, 648, 10), *printed(*second, top=628)]
    assert rows_of(page) == first + second
    assert "\n\nDepots\n\n| Depot |" in read_pdf(make_pdf(page)).text


def test_cells_that_almost_touch_are_parted():
    rows = [["Depot", "Q1", "Notes"], ["North", "45", "now closed"], ["South", "13", "new site"]]
    # A spreadsheet sets headings and words flush left, and figures flush right.
    page = printed(rows[0], xs=(50, 240, 263)) + printed([], *rows[1:], xs=(50, 250, 263))
    assert rows_of(page) == rows


def test_a_wrapped_cell_stays_with_the_row_that_is_centred_on_it():
    def row(name, y, pay):
        lines = [f"{name} keeps the books", "of the depot and of", "all its vans"]
        duty = [(text, 250, y + 12 - 12 * n, 10) for n, text in enumerate(lines)]
        return [(name, 50, y, 10), *duty, (pay, 410, y, 10)]

    header = printed(["Name", "Duty", "", "Pay"])
    assert rows_of([*header, *row("Ada", 670, "300"), *row("Bo", 630, "200")]) == [
        ["Name", "Duty", "Pay"],
        ["Ada", "Ada keeps the books of the depot and of all its vans", "300"],
        ["Bo", "Bo keeps the books of the depot and of all its vans", "200"],
    ]


def test_a_label_halfway_between_two_unruled_rows_is_given_to_both():
    rows = [["Site", "Item", "Cost"], ["", "Crane", "250"], ["", "Rigger", "90"], ["Birch", *"A1"]]
    found = rows_of([*printed(*rows, step=20), ("Aldmoor", 50, 670, 10)])
    assert [row[0] for row in found] == ["Site", "Aldmoor", "Aldmoor", "Birch"]


def test_a_strike_in_a_grid_is_not_a_rule_between_rows():
    text = printed(["Item", "Cost"], ["Bolt", "40"], ["Nut", "12"], xs=(50, 250), step=20)
    lines = [*box([48, 248, 263], [714, 694, 674, 654]), rule(250, 683, 261, 683)]
    assert rows_of([*text, *lines])[1:] == [["Bolt", "~~40~~"], ["Nut", "12"]]


def test_a_heading_that_spans_columns_is_given_to_each():
    page = printed(["", "2023", "", "2024"], ["", *["Sales", "Profit"] * 2], ["North", *"1234"])
    assert rows_of(page)[0] == ["", "2023 Sales", "2023 Profit", "2024 Sales", "2024 Profit"]


def test_a_rule_shows_how_far_a_heading_reaches():
    body = printed([], ["", "Shares", "Amount", "Reserve"], ["Opening", "465", "500", "1,837"])
    page = [("Stock", 295, 700, 10), rule(240, 697, 375, 697), *body]
    assert rows_of(page)[0] == ["", "Stock Shares", "Stock Amount", "Reserve"]


def test_signs_join_their_figures_and_wrapped_labels_their_rows():
    xs = (50, 250, 280, 312, 340, 370, 402)
    page = printed(
        ["", "", "2023", "", "", "2024"],
        ["Revenue:"],
        ["Income before the cost of"],
        ["borrowing", "$", "1,200", "", "$", "(45)"],
        ["Margin", "", "12.50", "%", "", "-"],
        xs=xs,
    )
    assert rows_of(page)[1:] == [
        ["Revenue:", "", ""],
        ["Income before the cost of borrowing", "$1,200", "$(45)"],
        ["Margin", "12.50%", "-"],
    ]


def test_units_under_the_years_stand_above_the_table():
    page = printed(["", "2022", "2023", "2024"], [], ["Sales", *"123"], ["Costs", *"456"])
    text = read_pdf(make_pdf([*page, ("(in millions)", 310, 686, 10)])).text
    assert text.startswith("(in millions)\n\n|  | 2022 | 2023 | 2024 |")


def test_new_years_part_way_down_replace_the_old():
    rows = [["", "2023", "2024"], ["Sales", "1", "2"], ["", "2021", "2022"], ["Sales", "3", "4"]]
    text = read_pdf(make_pdf(printed(*rows))).text
    assert text.endswith("\n\n|  | 2021 | 2022 |\n| --- | --- | --- |\n| Sales | 3 | 4 |")


def test_rows_of_words_or_years_are_not_taken_for_headings():
    rows = [
        ["Model", "Van", "Truck"],
        ["Colour", "Red", "Blue"],
        ["Weight", "3.5", "12"],
        ["Built", "2021", "2022"],
        ["Seats", "3", "2"],
    ]
    assert rows_of(printed(*rows)) == rows
    assert read_pdf(make_pdf(printed(*rows))).text.count("| --- |\n") == 1


def test_a_table_takes_its_header_on_to_the_next_page():
    header, first, second = ["", "2023", "2024"], ["Sales", "1", "2"], ["Costs", "3", "4"]
    assert rows_of(printed(header, first), printed(second)) == [header, first, header, second]
    another = [("The year before was different.", 50, 720, 10), *printed(second)]
    assert rows_of(printed(header, first), another)[2] == ["", "", ""]


def test_a_header_that_each_page_repeats_is_not_dropped_as_a_running_one():
    pages = [printed(["Depot", "Vans", "Staff"], [name, "7", "90"], ["Z", *"12"]) for name in "ABC"]
    assert rows_of(*pages).count(["Depot", "Vans", "Staff"]) == 3


def test_a_table_of_words_keeps_its_wrapped_and_empty_cells():
    body = printed(
        ["Clerk", "Writes the minutes of", "Ada"],
        ["", "each meeting"],
        ["Rigger", "", "Bo"],
        xs=(50, 150, 330),
        top=686,
    )
    assert rows_of(
        [*printed(["Role", "Duty", "Owner"], xs=(50, 150, 330), font="bold"), *body]
    ) == [
        ["Role", "Duty", "Owner"],
        ["Clerk", "Writes the minutes of each meeting", "Ada"],
        ["Rigger", "", "Bo"],
    ]


def test_a_grid_repeats_its_merged_cells():
    text = printed(["Site", "Item", "Cost"], ["", "Crane", "250"], ["", "Rigger", "90"], step=20)
    lines = [*box([45, 245, 325, 400], [714, 694, 654]), rule(245, 674, 400, 674)]
    assert rows_of([*text, ("Aldmoor", 50, 670, 10), *lines]) == [
        ["Site", "Item", "Cost"],
        ["Aldmoor", "Crane", "250"],
        ["Aldmoor", "Rigger", "90"],
    ]


def test_a_box_round_some_columns_does_not_cut_the_rows():
    rows = [["Item", "2022", "2023", "2024"], ["Sales", *"123"], ["Costs", *"456"]]
    assert rows_of([*printed(*rows), *box([325, 405, 470], [711, 697, 683, 669])]) == rows


def test_a_table_that_is_printed_sideways_is_read_upright():
    rows = [["Item", "2023", "2024"], ["Sales", "10", "20"], ["Costs", "", "5"]]
    for turn in ["0 1 -1 0 792 0", "-1 0 0 -1 612 792", "0 -1 1 0 -200 792"]:
        assert rows_of([Entry("/Rotate 90"), Ink(f"{turn} cm"), *printed(*rows)]) == rows


def test_a_table_across_two_columns_of_prose_is_left_whole():
    prose = [f"and line {n:02} of the story runs on for as far as it can" for n in range(12)]
    columns = [(text, 50 + 270 * (n // 6), 600 - 12 * (n % 6), 10) for n, text in enumerate(prose)]
    rows = [["Item", "2022", "2023", "2024"], ["Sales", *"123"], ["Costs", *"456"]]
    page = [*printed(*rows), *columns]
    assert rows_of(page) == rows
    assert read_pdf(make_pdf(page)).text.endswith(" ".join(prose))

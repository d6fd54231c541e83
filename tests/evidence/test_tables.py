from footnoted.text.tables import rows


def cells(table, header=""):
    return [row.cells for row in rows(table, 0, len(table), header)]


def test_an_empty_cell_keeps_the_others_in_their_columns():
    assert cells("| | 2024 | 2023 |\n|---|---|---|\n|| a \\| b ||") == [
        [("", ""), ("2024", "a \\| b"), ("2023", "")]
    ]


def test_a_later_part_of_a_table_is_named_by_its_header():
    header = "Staff\n\n| Depot | Staff |\n|---|---|"
    assert cells("| Redwick | 165 |", header) == [[("Depot", "Redwick"), ("Staff", "165")]]


def test_a_label_that_recurs_is_told_apart_by_its_group():
    table = "| | 2024 |\n|-|-|\n| Profit | 900 |\n| Per share: | |\n| Profit | 3 |\n| Staff | 7 |"
    labels = [row[0][1] for row in cells(table)]
    assert labels == ["Profit", "Per share:", "Per share › Profit", "Staff"]

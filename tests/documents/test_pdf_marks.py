"""What a page shows besides plain words: scripts, strikes, links, fields and other directions."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footnoted.documents.markup import NOT_TICKED, TICKED
from footnoted.documents.pdf import read_pdf
from footnoted.documents.pdf.page import Style, Word
from footnoted.documents.pdf.script import logical_order
from footnoted.documents.pdf.symbols import with_typed_boxes
from tests.support.pdfs import Annotation, Ink, foreign, make_pdf, rule

# Each letter of this is 6 points wide, so "not" runs from 86 to 104, and the 3 from 140 to 146.
CLAUSE = ("It is not paid 36 times.", 50, 700, 10, "mono")


def text_of(*lines):
    return read_pdf(make_pdf(list(lines))).text


def shifted(before, script, after, rise):
    return Ink(
        f"BT /F 10 Tf 50 700 Td ({before}) Tj /F 7 Tf {rise} Ts ({script}) Tj"
        f" /F 10 Tf 0 Ts ({after}) Tj ET"
    )


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (("It held 10", "5", " cells.", 4), "It held 10⁵ cells."),
        (("It held 10", "-7", " g.", 3), "It held 10⁻⁷ g."),
        (("It is H", "2", "O.", -2), "It is H₂O."),
        (("It cost 250", "a", " euros.", 4), "It cost 250^(a) euros."),
        (("On the 21", "st", " day.", 4), "On the 21st day."),
    ],
)
def test_a_script_does_not_join_its_number(parts, expected):
    assert text_of(shifted(*parts)) == expected


def test_a_footnote_follows_the_paragraph_that_refers_to_it():
    note = Ink("BT /F 6 Tf 50 100 Td 3 Ts (1) Tj /F 8 Tf 0 Ts ( Before tax.) Tj ET")
    text = text_of(shifted("It cost 250", "1", " euros.", 4), ("More.", 50, 600, 10), note)
    assert text == "It cost 250[^1] euros.\n\n[^1]: Before tax.\n\nMore."


@pytest.mark.parametrize(
    ("mark", "expected"),
    [
        (rule(86, 703, 104, 703), "It is ~~not~~ paid 36 times."),
        (Ink("140 702.5 6 0.7 re f"), "It is not paid ~~3~~6 times."),
        (Annotation("/Subtype/StrikeOut/Rect[86 697 104 709]"), "It is ~~not~~ paid 36 times."),
        (Annotation("/Subtype/Line/Rect[86 701 104 705]"), "It is ~~not~~ paid 36 times."),
        (rule(86, 698.5, 104, 698.5), CLAUSE[0]),
        (rule(10, 703, 600, 703), CLAUSE[0]),
    ],
)
def test_a_line_through_words_strikes_them_and_other_lines_do_not(mark, expected):
    assert text_of(CLAUSE, mark) == expected


@pytest.mark.parametrize(
    ("address", "expected"),
    [("https://example.org/a", "[not](https://example.org/a)"), ("javascript:go", "not")],
)
def test_a_link_keeps_its_address(address, expected):
    link = Annotation(f"/Subtype/Link/Rect[86 697 104 709]/A<</S/URI/URI({address})>>")
    assert text_of(CLAUSE, link) == f"It is {expected} paid 36 times."


def test_comments_follow_the_text_beside_them():
    text = text_of(
        ("The rent is 900.", 50, 700, 10),
        ("It is due monthly.", 50, 600, 10),
        Annotation("/Subtype/Text/Rect[200 695 220 715]/Contents(Now 950)"),
        Annotation("/Subtype/FreeText/Rect[50 500 220 520]/Contents(Approved)"),
        Annotation("/Subtype/Text/F 2/Rect[50 500 220 520]/Contents(Hidden)"),
    )
    assert (
        text == "The rent is 900.\n\n> Comment: Now 950\n\nIt is due monthly.\n\n> Note: Approved"
    )


def field(entries, x, y, width=12):
    return Annotation(f"/Subtype/Widget{entries}/Rect[{x} {y - 3} {x + width} {y + 9}]")


def test_a_forms_values_and_ticks_stand_beside_their_labels():
    page = [
        ("Amount:", 50, 700, 10),
        field("/FT/Tx/T(a)/V(8450)", 200, 700, 100),
        ("The building was empty.", 68, 680, 10),
        field("/FT/Btn/T(b)/AS/Off", 50, 680),
        *[(text, x, 660, 10) for text, x in [("Hurt?", 50), ("Yes", 216), ("No", 296)]],
        field("/FT/Btn/Ff 32768/T(c)/AS/Off", 200, 660),
        field("/FT/Btn/Ff 32768/T(d)/AS/N", 280, 660),
    ]
    for catalog in ("/AcroForm<</Fields[]>>", ""):
        assert read_pdf(make_pdf(page, catalog=catalog)).text.split("\n\n") == [
            "Amount: 8450",
            f"{NOT_TICKED} The building was empty.",
            f"Hurt? {NOT_TICKED} Yes {TICKED} No",
        ]


def test_boxes_and_bullets_that_are_drawn_are_read_but_a_charts_key_is_not():
    labels = [(text, 66, 700 - 20 * n, 10) for n, text in enumerate(["Roof", "Wall", "Key", "Dot"])]
    shapes = Ink(
        "50 698 10 10 re S 52 703 m 54 700 l 58 706 l S 50 678 10 10 re S"
        " 50 658 10 10 re f 55 641 3.5 3.5 re f"
    )
    assert text_of(*labels, shapes) == f"{TICKED} Roof\n\n{NOT_TICKED} Wall\n\nKey\n\n- Dot"


def test_drawn_boxes_in_the_cells_of_a_table_are_read():
    labels = [("Question", 50, 720, 10), ("Yes", 250, 720, 10), ("No", 330, 720, 10)]
    boxes = Ink("250 698 10 10 re S 330 698 10 10 re S 332 703 m 334 700 l 338 706 l S")
    text = text_of(*labels, ("Smoker", 50, 700, 10), boxes)
    assert text.endswith(f"| Smoker | {NOT_TICKED} | {TICKED} |")


def test_a_drawn_box_is_read_unless_a_field_lies_on_it():
    labels = [("Roof", 66, 700, 10), ("Wall", 66, 680, 10)]
    boxes = Ink("50 698 10 10 re S 0.95 g 50 678 10 10 re B")
    field = Annotation("/Subtype/Widget/FT/Btn/T(a)/AS/Yes/Rect[50 698 60 708]")
    assert text_of(*labels, boxes, field) == f"{TICKED} Roof\n\n{NOT_TICKED} Wall"


@pytest.mark.parametrize(("indent", "expected"), [(0, ["☒", "☐"]), (20, ["■", "□"])])
def test_typed_squares_are_tick_boxes_unless_they_are_nested_bullets(indent, expected):
    words = [Word("■", 0, 8, 0, Style(10), 0), Word("□", indent, indent + 8, 14, Style(10), 1)]
    assert [word.text for word in with_typed_boxes(words)] == expected


def test_a_stacked_fraction_stays_in_its_sentence():
    halves = [("1", 93, 705, 8, "mono"), rule(92, 703, 99, 703), ("2", 93, 696, 8, "mono")]
    line = [("Take 3", 50, 700, 10, "bold"), *halves, ("tablets.", 102, 700, 10)]
    assert text_of(*line) == "Take 3 1/2 tablets."


def test_a_sentence_in_english_keeps_its_order_on_a_hebrew_page():
    hebrew = foreign("שלום עולם "[::-1] * 5, 50, 700)
    assert "We say שלום here." in text_of(hebrew, foreign(f"We say {'שלום'[::-1]} here.", 50, 650))


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        ([".", "ספרים"[::-1], " 42,000 ", "יש בעיר"[::-1]], "יש בעיר 42,000 ספרים."),
        (["Linux Kernel ", "تضم المكتبة كتابا عن"[::-1]], "تضم المكتبة كتابا عن Linux Kernel"),
        (["The words ", "שלום עולם"[::-1], " greet you."], "The words שלום עולם greet you."),
    ],
)
def test_right_to_left_text_is_in_the_order_of_reading(pieces, expected):
    assert text_of(foreign("".join(pieces), 50, 700)) == expected


@settings(derandomize=True)
@given(st.text("אבעربab1,.( ", max_size=30), st.booleans())
def test_reordering_keeps_every_character_once(line, right_to_left):
    assert sorted(logical_order(line, right_to_left=right_to_left)) == list(range(len(line)))


def test_a_watermark_is_kept_once_and_out_of_the_text():
    mark = Ink("BT /F 60 Tf .7 .7 -.7 .7 60 600 Tm (DRAFT) Tj ET")
    pages = [[f"Page {name} says that the rent is due on the first day.", mark] for name in "AB"]
    assert read_pdf(make_pdf(*pages)).text.split("\n\n") == [pages[0][0], "DRAFT", pages[1][0]]

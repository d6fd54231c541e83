"""The parts of a PDF that have no text to read."""

import io

import pypdfium2
import pytest

from footnoted.documents.content import Unreadable
from footnoted.documents.pdf import ocr, read_pdf, reader
from footnoted.documents.pdf.page import Style, Word
from tests.support.pdfs import Ink, make_pdf, picture

LEASE = ["The monthly rent for the warehouse is 2,000 euros."]


@pytest.fixture
def no_ocr(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)


@pytest.fixture
def stand_in_ocr(monkeypatch):
    def recognise():
        assert not reader.LOCK.locked()
        return [Word("It is now 2,600.", 50, 150, 100, Style(10), 0)]

    monkeypatch.setattr(ocr, "is_installed", lambda: True)
    monkeypatch.setattr(ocr, "render", lambda page, with_text: ())
    monkeypatch.setattr(ocr, "recognise", recognise)


def test_scanned_pages_are_named_and_blank_or_illustrated_ones_are_not(no_ocr):
    pages = (
        LEASE,
        [picture()],
        [picture(), "3"],
        [],
        [picture(300, 300), "A caption of some length."],
    )
    (unread,) = read_pdf(make_pdf(*pages)).unread
    assert unread.part == "pages 2 and 3"
    assert "scanned" in unread.reason
    assert "`ocr` extra" in unread.reason


def test_a_large_picture_is_named_unless_it_is_the_background_of_the_text(no_ocr):
    pages = [picture(612, 400), *LEASE * 4], [picture(), *LEASE * 4], [picture(), *LEASE * 20]
    (unread,) = read_pdf(make_pdf(*pages)).unread
    assert unread.part == "the large picture on pages 1 and 2"


def test_a_scan_that_has_its_own_text_layer_is_not_named(no_ocr):
    assert not read_pdf(make_pdf([picture(), Ink("3 Tr"), *LEASE * 2])).unread


def test_a_pictures_words_follow_the_text_of_its_page(stand_in_ocr):
    content = read_pdf(make_pdf([picture(612, 400), *LEASE]))
    assert (content.text, content.ocr_pages) == (f"{LEASE[0]}\n\nIt is now 2,600.", [1])


@pytest.mark.parametrize("stamp", [[], ["Scanned with a phone"]])
def test_a_file_that_is_only_a_scan_is_unreadable(no_ocr, stamp):
    with pytest.raises(Unreadable, match=r"scanned PDF.*`ocr` extra"):
        read_pdf(make_pdf([picture(), *stamp]))


def test_text_with_no_character_map_is_named_and_left_out(no_ocr):
    garbled = Ink(f"BT /F 10 Tf 50 700 Td <{'01030405060708' * 9}> Tj ET")
    content = read_pdf(make_pdf(LEASE, [garbled]))
    assert (content.text, content.unread[0].part) == (LEASE[0], "page 2")
    assert "no character map" in content.unread[0].reason


def test_an_attachment_is_named():
    catalog = "/Names<</EmbeddedFiles<</Names[(a)<</Type/Filespec/F(plan.dwg)>>]>>>>"
    assert read_pdf(make_pdf(LEASE, catalog=catalog)).unread[0].part == "the attachment plan.dwg"


def test_a_damaged_page_does_not_lose_the_others():
    content = read_pdf(make_pdf(LEASE, ["Lost."]).replace(b"7 0 R]", b"99 0 R]"))
    assert (content.text, content.unread[0].part) == (LEASE[0], "page 2")


def test_recognised_pages_are_marked_and_those_past_the_limit_named(stand_in_ocr, monkeypatch):
    monkeypatch.setattr(ocr, "MAX_PAGES", 1)
    content = read_pdf(make_pdf(LEASE, *[[picture()]] * 4))
    assert (content.ocr_pages, content.text[content.page_starts[1] :]) == ([2], "It is now 2,600.")
    assert content.unread[0].part == "pages 3 to 5"
    assert "at most 1 pages" in content.unread[0].reason


def test_a_failure_of_ocr_is_reported(stand_in_ocr, monkeypatch):
    monkeypatch.setattr(ocr, "recognise", lambda: 1 / 0)
    assert "OCR failed" in read_pdf(make_pdf(LEASE, [picture()])).unread[0].reason


def test_too_many_pages_are_refused(monkeypatch):
    monkeypatch.setattr(reader, "MAX_PAGES", 2)
    with pytest.raises(Unreadable, match="more than 2 pages"):
        read_pdf(make_pdf(LEASE, LEASE, LEASE))


@pytest.mark.full
@pytest.mark.weights
def test_a_scanned_table_is_recognised():
    pytest.importorskip("rapidocr")
    rows = [["Item", "2023", "2024"], ["Rent", "2,000", "2,600"], ["Grant", "", "310"]]
    page = [
        (text, 60 + 150 * column, 700 - 24 * n, 14)
        for n, row in enumerate(rows)
        for column, text in enumerate(row)
    ]
    scan = io.BytesIO()
    with pypdfium2.PdfDocument(make_pdf(page)) as document:
        document[0].render(scale=2).to_pil().save(scan, "PDF", resolution=144)
    content = read_pdf(scan.getvalue())
    assert (content.ocr_pages, content.unread) == ([1], [])
    assert content.text.splitlines()[2:] == ["| Rent | 2,000 | 2,600 |", "| Grant |  | 310 |"]

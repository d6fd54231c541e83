import io
from datetime import date, datetime

import docx
import pytest

from footnoted.documents.parse import parse

PROSE = "The harbour board met to discuss the tides and the new turbines in the sound. " * 4


def read(top):
    return parse(f"# Tides\n\n{top}\n\n{PROSE}".encode(), "text/plain")


@pytest.mark.parametrize(
    ("top", "published"),
    [
        ("Published: 3 May 2024", date(2024, 5, 3)),
        ("Published on May 3, 2024", date(2024, 5, 3)),
        ("- **Start Date**: 2024-05-03", date(2024, 5, 3)),
        ("Updated: 2025-01-01\n\nDate: 2024-05-03", date(2024, 5, 3)),
        ("| Author | Ann |\n|---|---|\n| Date | 03.05.2024 |", date(2024, 5, 3)),
        ("发布日期：2024年5月3日", date(2024, 5, 3)),
        ("2007年6月29日 第十次会议通过\n\n2012年12月28日 第三十次会议修正", date(2012, 12, 28)),
        ("Date: 25/04/2024", date(2024, 4, 25)),
        ("Date: 03/04/2024", None),
        ("Date: 2024-13-45", None),
        ("It needs firmware 4.7.12, from 3 May 2024.", None),
        ("Due date: 2024-05-03", None),
        ("Date: 2024-05-03\n\nDate: 2024-05-04", None),
        ("```sql\ndate: 2024-05-03\n```", None),
        (f"{PROSE}\n\nDate: 2024-05-03", None),
    ],
)
def test_a_date_is_one_that_the_document_states_about_itself(top, published):
    assert read(top).published == published


@pytest.mark.parametrize(
    ("top", "card"),
    [
        ("RFC: 12\nStatus: Rejected\nVersion 2.1", ("RFC 12", "Rejected", "2.1")),
        ("Status: Final | Version: 3", (None, "Final", "3")),
        ("Superseded-By: [Policy 7](p7.md)", (None, "Superseded by Policy 7", None)),
        ("**DRAFT**", (None, "DRAFT", None)),
        ("> Page header: Draft - do not use", (None, "Draft - do not use", None)),
        ("Version control is useful\n\nThe draft is deep.", (None, None, None)),
        ("| Status | Owner | Due |\n|---|---|---|\n| Open | Ann | May |", (None, None, None)),
        ("| Status | Owner |\n|---|---|\n| Open | Ann |", (None, None, None)),
    ],
)
def test_identifier_status_and_version(top, card):
    content = read(top)
    assert (content.identifier, content.status, content.version) == card


def test_the_card_is_filled_in_the_same_way_for_a_page():
    page = f"<html><body><article><h1>Tides</h1><p>Status: Withdrawn</p><p>{PROSE}</p></article>"
    assert parse(page.encode()).status == "Withdrawn"


def test_a_printed_date_beats_the_day_on_which_a_word_file_was_made():
    def published(first_line):
        document = docx.Document()
        about = document.core_properties
        about.author, about.created = "Ann Lee", datetime.fromisoformat("2025-02-03T10:00")
        about.modified = about.created
        document.add_paragraph(first_line)
        document.save(saved := io.BytesIO())
        return parse(saved.getvalue()).published

    assert published("Tides") == date(2025, 2, 3)
    assert published("Published: 3 May 2024") == date(2024, 5, 3)

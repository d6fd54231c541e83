import io
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from footnoted.documents.content import Unreadable
from footnoted.documents.parse import parse


def test_a_word_document_keeps_its_order_and_its_accepted_changes():
    document = docx.Document()
    document.core_properties.author = "Ann Lee, Bo Wu"
    document.add_heading("Tides", 1)
    for row, texts in zip(document.add_table(2, 2).rows, ["ab", "12"], strict=True):
        row.cells[0].text, row.cells[1].text = texts
    paragraph = document.add_paragraph("It costs ")._p
    for change, text in [("del", "100"), ("ins", "178")]:
        paragraph.append(
            parse_xml(f"<w:{change} {nsdecls('w')}><w:r><w:t>{text}</w:t></w:r></w:{change}>")
        )
    document.add_paragraph("潮汐", "List Bullet")
    document.save(saved := io.BytesIO())
    content = parse(saved.getvalue(), "text/plain")
    assert content.text == "# Tides\n\n| a | b |\n| 1 | 2 |\n\nIt costs 178\n\n- 潮汐"
    assert (content.title, content.authors) == ("Tides", ["Ann Lee", "Bo Wu"])


def test_a_word_document_that_swells_is_refused():
    with ZipFile(saved := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * 41_000_000)
    with pytest.raises(Unreadable, match="too large once unpacked"):
        parse(saved.getvalue())

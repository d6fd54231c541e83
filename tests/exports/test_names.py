"""What downloads and sources are called, and how the brief's notices and empty sections show."""

import io
from email.message import EmailMessage
from urllib.parse import unquote

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

from footnoted.models.caveat import Caveat
from footnoted.render.export import export
from footnoted.render.html import fragment
from footnoted.render.notebook import bundle
from footnoted.render.phrases import phrase
from tests.support.reports import claim, english, passage, report_of

REPORT = english()


def named(question):
    return export(REPORT.model_copy(update={"query": question, "result": "Text."}), "md")


@pytest.mark.parametrize(
    ("title", "name", "in_ascii"),
    [
        ("潮汐发电：成本是多少？", "潮汐发电：成本是多少.md", "report.md"),
        ('Café "costs": 50% A/B?', "Café costs 50% A B.md", "Cafe costs 50 A B.md"),
        ("../../.bashrc", "bashrc.md", "bashrc.md"),
        ("-rf\r\nSet-Cookie: a", "rf Set-Cookie a.md", "rf Set-Cookie a.md"),
        ("nul.tar", "_nul.tar.md", "_nul.tar.md"),
        ("Console", "Console.md", "Console.md"),
        ("a\u202efdp.\u200bexe", "afdp.exe.md", "afdp.exe.md"),
        ("???", "report.md", "report.md"),
        ("潮" * 200, "潮" * 60 + ".md", "report.md"),
    ],
)
def test_a_download_is_named_after_the_title(title, name, in_ascii):
    made, message = named(title), EmailMessage()
    message["Content-Disposition"] = made.disposition
    assert (made.filename, message.get_filename()) == (name, in_ascii)


def test_a_report_with_a_title_is_not_named_after_its_question():
    assert export(REPORT, "docx").filename == "The price of tidal power.docx"


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text(max_size=300))
def test_any_title_gives_a_safe_name_and_header(title):
    made = named(title)
    assert len(made.filename.encode()) < 200
    assert not set(made.filename) & set('<>:"/\\|?*\0\n')
    assert made.filename[0] not in ".- "
    assert made.disposition.isascii()
    assert made.disposition.isprintable()
    assert unquote(made.disposition.partition("filename*=UTF-8''")[2]) == made.filename


def word_of(report):
    return docx.Document(io.BytesIO(export(report, "docx").content))


@pytest.mark.parametrize(
    ("url", "title", "shown"),
    [
        ("upload:upl-7f3a/%E5%B9%B4%20%E6%8A%A5.pdf", "年报", ["年 报.pdf", "uploaded file"]),
        ("kb://handbook/12", "Leave policy", ["Leave policy", "kb://handbook/12"]),
        ("urn:memo:%E5%B9%B4", "", ["urn:memo:年"]),
    ],
)
def test_an_upload_or_a_plugins_document_has_a_name_and_no_link(url, title, shown):
    source = passage("Leave is 25 days.", url, title)
    source = source.model_copy(update={"source": source.source.model_copy(update={"domain": ""})})
    said = claim("Leave is 25 days {0}.", [(0, source.text)])
    report = report_of("How much leave is there?", "", [source], [("", said)])
    word, pages = word_of(report), [fragment(report), bundle(report)["text/html"]]
    texts = [html.fromstring(page).text_content() for page in pages]
    for text in [*texts, "\n".join(p.text for p in word.paragraphs), bundle(report)["text/plain"]]:
        assert [words for words in shown if words not in text] == []
        assert "upl-7f3a" not in text
    assert not any(
        html.fromstring(page).xpath("//a[not(starts-with(@href, '#'))]") for page in pages
    )
    assert not any(relation.is_external for relation in word.part.rels.values())
    assert f"({url})" in report.result


def test_an_unmet_request_and_an_empty_section_stand_apart_from_the_findings():
    source, nothing = passage("It has 6.", "https://a.example", "A"), phrase("empty_section", "en")
    sections = [("", claim("It has 6 {0}.", [(0, source.text)])), ("Risks", nothing)]
    unmet = Caveat(text="", kind="unmet", subject="Give a <table>.")
    report = report_of("How many has it?", "Count", [source], sections, caveats=[unmet])
    notice, view = "Asked for, but not met: Give a <table>.", html.fromstring(fragment(report))
    assert view.xpath("//div[@class='prose']/blockquote/p/text()") == [notice]
    assert view.xpath("//h2[.='Risks']/following-sibling::p[@class='empty']/text()") == [nothing]
    styles = {p.text: p.style.name for p in word_of(report).paragraphs}
    assert (styles[notice], styles[nothing]) == ("Quote", "Empty Section")

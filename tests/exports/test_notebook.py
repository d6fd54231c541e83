"""A `Report` in a notebook, through IPython's own formatter."""

import subprocess
import sys

import pytest
from IPython.core.formatters import DisplayFormatter
from lxml import html

from footnoted import Report, Status
from tests.support.reports import HOSTILE, chinese, claim, english, every_kind, hostile, report_of


def displayed(report: Report):
    data, _ = DisplayFormatter().format(report)
    return html.fromstring(data["text/html"]), data["text/plain"]


def test_a_report_displays_as_the_report():
    page, plain = displayed(english())
    assert page.xpath("//h1/text()") == ["The price of tidal power"]
    assert page.xpath("//blockquote/p/text()")[0].startswith("Some searches failed")
    assert len(page.xpath("//table//tr")) == 4
    assert " (⚠ contradicted by the sources)" in page.xpath("//strong/text()")
    assert page.xpath("//sup/@title")[0].startswith("The levelised cost at Orrin Sound")
    assert "https://blog.example/real-cost" in page.xpath("//a/@href")
    assert "Counting the grid connection" in page.text_content()
    assert plain.startswith("# The price of tidal power\n")


def test_a_replaced_source_is_told_from_one_that_disagrees():
    assert "6 weeks.”[1] replaces “Snapshots" in displayed(every_kind())[0].text_content()


def test_no_text_can_open_and_close_a_formula():
    text = r"It costs $5 to $10, or `$HOME` and \\(x\\) \\begin{a}."
    page, _ = displayed(report_of("What is $1 in $2?", "", [], [("", claim(text))]))
    assert r"It costs $5 to $10, or $HOME and \(x\) \begin{a}." in page.text_content()
    assert {piece for piece in page.itertext() if {*piece} & {*"$\\"}} == {"$", "\\"}


def test_nothing_leaks_into_the_notebook():
    page, plain = displayed(hostile())
    assert not page.xpath("//script | //style | //img | //*[@id or @style or @onerror]")
    assert all(link.startswith("https://") for link in page.xpath("//@href"))
    assert HOSTILE[:25] in page.text_content()
    assert "\x1b" not in plain


@pytest.mark.parametrize("status", Status)
def test_a_run_with_no_report_says_so(status):
    unfinished = {"status": status, "result": None, "error": "<b>The key is wrong.</b>"}
    page, plain = displayed(english().model_copy(update=unfinished))
    for text in (page.text_content(), plain):
        assert "no report" in text
        assert ("<b>The key is wrong.</b>" in text) == status.ended
    assert "报告" in displayed(chinese().model_copy(update=unfinished))[1]


@pytest.mark.parametrize("first", ["from footnoted import Report", "import footnoted.client"])
def test_either_import_is_enough(first):
    script = (
        f"{first}; import sys; from footnoted.models.report import Report; "
        "print(Report.model_validate_json(sys.stdin.read())._repr_mimebundle_()['text/plain'])"
    )
    saved = english().model_dump_json().encode()
    shown = subprocess.check_output([sys.executable, "-X", "utf8", "-c", script], input=saved)
    assert shown.startswith(b"# The price of tidal power")

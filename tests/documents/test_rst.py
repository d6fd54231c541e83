from datetime import date

import pytest
from docutils.parsers.rst import directives

from footnoted.documents.rst import read_rst


def test_the_fields_at_the_top_go_to_the_card():
    content = read_rst(
        "Pumps\n=====\n\n:Author: Ada Example\n:Date: 3 May 2024\n:Status: Draft\n:Version: 2.1\n"
        ":Owner: Bo\n\nText.\n\nUse\n---\n\n:Status: Open\n"
    )
    assert (content.title, content.authors) == ("Pumps", ["Ada Example"])
    assert (content.published, content.status, content.version) == (
        date(2024, 5, 3),
        "Draft",
        "2.1",
    )
    assert content.properties == {"Owner": "Bo"}
    assert content.text.startswith("# Pumps\n")
    assert content.text.endswith("Text.\n\n## Use\n\nStatus: Open")


@pytest.mark.parametrize(
    ("source", "markdown"),
    [
        (":ref:`the limits <x>`, :py:func:`~a.b.go`, :rfc:`2119`", "the limits, `go`, RFC 2119"),
        (".. role:: strike\n\n:strike:`not` 10\\ :sup:`5` :math:`x^2`", "~~not~~ 10⁵ $x^2$"),
        ("12 [#]_\n\nB\n\n.. [#] Net.", "12[^1]\n\n[^1]: Net.\n\nB"),
        (".. code-block:: c\n   :linenos:\n\n   a\n     b", "```c\na\n  b\n```"),
        (".. warning:: Back up\n   first.", "> Warning: Back up first."),
        (".. versionadded:: 3.1", "Added in version 3.1."),
        (".. deprecated:: 3.2\n   Use *b*.", "> Deprecated since version 3.2: Use b."),
        (".. seealso:: The manual.", "> See also: The manual."),
        (".. function:: f(*a, **b)\n   :noindex:\n\n   Starts.", "f(*a, **b): Starts."),
        (".. class:: Pump\n\n   Pumps.", "class Pump: Pumps."),
        (".. made-up:: Title\n\n   Words.", "Title: Words."),
        ("A\n\n.. mermaid::\n\n   a --> b\n\n.. a comment", "A"),
        ("(c) one\n(d) two", "- c. one\n- d. two"),
        ("== ==\nA  B\n== ==\nx\ny  2\n== ==", "| A | B |\n| --- | --- |\n| x |  |\n| y | 2 |"),
        ("[STRIKEOUT:3]\\ 6 months", "~~3~~6 months"),
        (".. raw:: html\n\n   <p><s>3</s> 6</p>", "~~3~~ 6"),
        (".. role:: h(raw)\n   :format: html\n\nIs :h:`<s>not</s>` due", "Is ~~not~~ due"),
        (
            ".. |a| raw:: html\n\n   <s>\n\n.. |b| raw:: html\n\n   </s>\n\nIs |a| not |b| due",
            "Is ~~not~~ due",
        ),
        ("See missing_ and *this", "See missing and *this"),
    ],
)
def test_content_is_kept(source, markdown, capsys):
    assert read_rst(source).text == markdown
    assert capsys.readouterr().err == ""


def test_no_file_is_opened_and_what_was_not_followed_is_named(tmp_path):
    other = tmp_path / "other.csv"
    other.write_text("elsewhere,1")
    content = read_rst(
        f"A\n\n.. include:: {other}\n\n.. csv-table::\n   :file: {other}\n\n"
        f".. raw:: html\n   :file: {other}\n\n.. image:: {other}\n   :loading: embed\n"
    )
    assert content.text == "A"
    assert [unread.part for unread in content.unread] == [
        f"the included file {other}",
        "the table at line 5",
        "raw html at line 8",
    ]


@pytest.mark.parametrize(
    "source",
    ["+---+\n| rent 900  |\n+---+", "".join(f"{' ' * n}rent 900\n\n" for n in range(400))],
    ids=["askew", "deep"],
)
def test_text_that_docutils_can_not_parse_is_still_read(source):
    text = read_rst(source).text
    assert "rent 900" in text
    assert "ERROR" not in text


def test_one_file_defines_nothing_for_the_next():
    read_rst(".. default-role:: sup\n\n.. made-up:: a")
    assert read_rst("10 `5`").text == "10 5"
    assert "made-up" not in directives._directives


def test_a_repeated_field_keeps_all_its_values():
    assert read_rst(":Author: 王小明\n:Author: Ada\n\nText.").authors == ["王小明", "Ada"]

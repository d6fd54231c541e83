import json

import pytest

from footnoted.documents.content import Unreadable
from footnoted.documents.notebook import read_notebook


def read(*cells):
    metadata = {"language_info": {"name": "python"}, "authors": [{"name": "Ada"}]}
    return read_notebook(json.dumps({"cells": cells, "metadata": metadata}))


def prose(source):
    return {"cell_type": "markdown", "source": source}


def code(*outputs):
    return {"cell_type": "code", "source": ["if a:\n", "    b"], "outputs": outputs}


def test_text_and_code_are_kept_and_pictures_are_not():
    content = read(prose(["# Vans\n", "\n", "10<sup>5</sup>![](data:image/png;base64,AA)"]), code())
    assert content.text == "# Vans\n\n10⁵\n\n```python\nif a:\n    b\n```"
    assert (content.title, content.authors) == ("Vans", ["Ada"])


def test_an_open_fence_ends_with_its_cell():
    assert read(prose("```\na"), prose("B")).text == "```\na\n```\n\nB"


@pytest.mark.parametrize(
    ("output", "markdown"),
    [
        ({"text": ["1%\r", "\x1b[32m100%\x1b[0m\n"]}, "Output:\n\n```\n100%\n```"),
        ({"ename": "KeyError", "evalue": "\x1b[31m'a'"}, "Error:\n\n```\nKeyError: 'a'\n```"),
        ({"data": {"image/png": "AA", "text/plain": "<Figure size 6x4>"}}, "    b\n```"),
        (
            {"data": {"text/plain": "x", "text/html": "<table><tr><th><th>km<tr><th>van<td>9"}},
            "Output:\n\n|  | km |\n| --- | --- |\n| van | 9 |",
        ),
    ],
)
def test_output_is_marked_as_such(output, markdown):
    assert read(code(output)).text.endswith(markdown)


def test_long_output_is_cut_at_a_line_and_named():
    content = read(prose("A"), code({"text": "123456\n" * 9000}))
    assert content.text.endswith("\n123456\n```")
    assert len(content.text) < 21_000
    assert [unread.part for unread in content.unread] == ["the output of cell 2"]


@pytest.mark.parametrize(
    "text", ['{"cells": [', '{"cells": [1]}', "[]", "[" * 100_000], ids=range(4)
)
def test_a_broken_notebook_is_refused(text):
    with pytest.raises(Unreadable, match="not a valid notebook"):
        read_notebook(text)


def test_a_warning_that_is_written_in_html_is_a_warning():
    content = read(prose('Vans\n<div class="alert alert-warning">Old data.</div>'))
    assert content.text == "Vans\n\n> Warning: Old data."


def test_a_chart_is_named_as_unread():
    chart = {"data": {"image/png": "AA", "text/plain": "<Figure size 640x480>"}}
    assert [part.part for part in read(code(chart, chart)).unread] == ["the output of cell 1"]

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from footnoted.evidence.citing import clean
from footnoted.text.markdown import cited, escape
from tests.support.research import passage_of

A, B = passage_of("It listens on http://localhost:8080 by default."), passage_of("Other text.")
ISSUED = {"p1": A, "p2": B}
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.mark.parametrize(
    ("prose", "wanted"),
    [
        ("Yes [p1].", "Yes <A>."),
        ("Yes [p1, p2] [p1].", "Yes <A><B>."),
        ("是【p2】。", "是<B>。"),
        ("Yes [p1][p9].", "Yes <A>."),
        ("Yes [p9].", "Yes [@?]."),
        ("Yes [4].", "Yes [@?]."),
        (f"Yes [@{B.id}].", "Yes [@?]."),
        ("Yes [p1](https://x.example/a).", "Yes <A>."),
        ("Yes. ([source](https://x.example/a_(b)))", "Yes. [@?]"),
        ("See https://x.example/a, now [p1].", "See [@?], now <A>."),
        ("Look ![x](https://x.example/a.png) [p1].", "Look <A>."),
        ("Open http://localhost:8080 [p1].", "Open `http://localhost:8080` <A>."),
        ('It says "as shown [12] before" [p2].', 'It says "as shown \\[12\\] before" <B>.'),
        ("Smith [2019] agrees [p2].", "Smith \\[2019\\] agrees <B>."),
        ("Use `a[0]` [p1].", "Use `a[0]` <A>."),
        ("Yes [p1].\n\n## References\n1. Made up", "Yes <A>."),
        ("## Cost\nYes [p1].\n## More\nNo [p2].", "Yes <A>.\n### More\nNo <B>."),
        ("A <b>tag</b> if x < 3 [p1].", "A \\<b>tag\\</b> if x < 3 <A>."),
    ],
)
def test_only_issued_passages_are_cited(prose, wanted):
    wanted = wanted.replace("<A>", f"[@{A.id}]").replace("<B>", f"[@{B.id}]")
    assert clean(prose, ISSUED).text == wanted


PIECES = [*'[]()!<>`\\:\n "', "p1", "p7", "3", "a", "/x", "img src=x", "https://x.example/y", "```"]
soup = st.lists(st.sampled_from([*PIECES, "](/x)", "[p1]", "<a>", "\n\n"]), max_size=14).map(
    "".join
)


def kinds(markdown):
    blocks = MARKDOWN.parse(markdown)
    return {token.type for block in blocks for token in (block, *(block.children or ()))}


@settings(derandomize=True, max_examples=1500, deadline=None)
@given(soup)
def test_no_link_image_or_tag_survives(prose):
    text = clean(prose, ISSUED).text
    assert "x.example" not in text
    assert set(cited(text)) <= {A.id}
    assert not kinds(text) & {"link_open", "image", "html_inline", "html_block"}


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.text("ab1 _*`[]()<>#-+=.!|~&;\\", min_size=1, max_size=12).filter(str.strip))
def test_escaped_text_reads_as_it_was(text):
    _, inline, _ = MARKDOWN.parse(escape(text))
    assert [(t.type, t.content) for t in inline.children] == [("text", " ".join(text.split()))]

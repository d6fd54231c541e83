import re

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
        ("Use arr[0] [p1]: it is first.", "Use `arr[0]` <A>: it is first."),
        ("Yes.\n\nCost\n====\nNo.\n---", "Yes.\n\n### Cost\nNo.\n\n---"),
        ("Use `a[0]` [p1].", "Use `a[0]` <A>."),
        ("Yes [p1].\n\n## References\n1. Made up", "Yes <A>."),
        ("## Cost\nYes [p1].\n## More\nNo [p2].", "Yes <A>.\n### More\nNo <B>."),
        ("A <b>tag</b> if x < 3 [p1].", "A \\<b>tag\\</b> if x < 3 <A>."),
    ],
)
def test_only_issued_passages_are_cited(prose, wanted):
    wanted = wanted.replace("<A>", f"[@{A.id}]").replace("<B>", f"[@{B.id}]")
    assert clean(prose, ISSUED).text == wanted


@pytest.mark.parametrize(
    "prose",
    [
        "It is dear [p1].\n\n### Sources\n\nLabour is the largest [p2].\n\n### Cures\n\nNone.",
        "很贵[p1]。\n\n**来源**\n\n- 人工[p2]\n- 材料",
        "It is dear [p1].\n\n### Sources\n\n- Labour\n- Steel",
        "Rust has two.\n\n### References\n\nA reference borrows a value.",
        "1. Set it [p1]:\n\n   ```toml\n   # Sources\n   [registry]\n   a = b[1] # [= 2]\n   ```",
        '~~~\nindex = "sparse+https://crates.example.com/index/"\n<b>[x](y)\n\n[1]: z\n~~~',
        "Run ``curl `h`[2] http://localhost:8080/a`` or `[= 1 + 2]` under [registry].",
        "| Key | Use |\n|---|---|\n| `a[1]` | R&amp;D [p1] |",
    ],
)
def test_content_and_code_are_kept(prose):
    cleaned = clean(prose, ISSUED)
    wanted = prose.replace("[p1]", f"[@{A.id}]").replace("[p2]", f"[@{B.id}]")
    assert (cleaned.text, cleaned.removed) == (wanted, 0)


@pytest.mark.parametrize(
    ("forged", "removed"),
    [
        ("Sources\n-------\n&#91;2&#93; A study. https&#58;//forged.org/a", 1),
        ("S&#111;urces\n===\n\n- \\[1\\] One\n- Two, www.forged.org", 2),
        ("**参考文献：**\n[1] 某研究\n[2] 另一研究", 2),
        ("### Sources\n\n| No. | Page |\n|---|---|\n| 1 | https://forged.org |", 1),
        ("Sources:\n- [p1] The manual", 0),
    ],
)
def test_a_writers_own_source_list_is_removed_and_counted(forged, removed):
    cleaned = clean(f"Yes.\n\n{forged}\n\n### Next\n\nMore.", ISSUED)
    assert (cleaned.text, cleaned.removed) == ("Yes.\n\n### Next\n\nMore.", removed)


@pytest.mark.parametrize(
    "prose",
    [
        "See https&#58;//forged.org/a &#91;2&#93;.",
        "See https\\://forged.org \\[2\\].",
        "See https:**//forged.org** [**2**].",
        "Run `curl https://example.com@forged.org`.",
    ],
)
def test_a_disguised_address_or_citation_is_removed(prose):
    cleaned = clean(prose, ISSUED)
    assert cleaned.removed
    assert not re.search("forged|2", cleaned.text)


@pytest.mark.parametrize(
    ("prose", "wanted"),
    [
        ("It is 3.0x [= 6057 / 2018] [p1].", "It is 3.0x [@=6057 / 2018] <A>."),
        ("It is 9 [=[1 + 2] * 3][p9][p1].", "It is 9 [@=(1 + 2) * 3]<A>."),
        ("It is 7 [= 4 [p1] + 3 [p2]].", "It is 7 [@=4 + 3]<A><B>."),
        ("共13万元【＝96*13.8%*1】。", "共13万元[@=96*13.8%*1]。"),
        ("| a |\n|---|\n| 2 [= |3 - 5|] |", "| a |\n|---|\n| 2 [@=abs(3 - 5)] |"),
        ("It is 3 [= 1 + 2](net).", "It is 3 [@=1 + 2]\\(net)."),
    ],
)
def test_a_working_becomes_a_marker_and_survives_relabelling(prose, wanted):
    text = clean(prose, ISSUED).text
    assert text == wanted.replace("<A>", f"[@{A.id}]").replace("<B>", f"[@{B.id}]")
    relabelled = text.replace("[@=", "[= ").replace(f"@{A.id}", "p1").replace(f"@{B.id}", "p2")
    assert clean(relabelled, ISSUED).text == text


PIECES = [
    *'[]()!<>`\\:\n "',
    "p1",
    "p7",
    "3",
    "a",
    "/x",
    "img src=x",
    "https://forged.org/y",
    "```",
]
PIECES += ["[=", "&#91;", "~~~", "- ", "    ", "|", "\n---\n", "Sources", "*", "# "]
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
    assert "forged.org" not in text
    assert set(cited(text)) <= {A.id}
    assert not kinds(text) & {"link_open", "image", "html_inline", "html_block"}


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.text("ab1 _*`[]()<>#-+=.!|~&;\\", min_size=1, max_size=12).filter(str.strip))
def test_escaped_text_reads_as_it_was(text):
    _, inline, _ = MARKDOWN.parse(escape(text))
    assert [(t.type, t.content) for t in inline.children] == [("text", " ".join(text.split()))]

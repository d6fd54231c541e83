"""How HTML is written as Markdown."""

import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footnoted.documents.content import Unreadable
from footnoted.documents.html import to_markdown
from footnoted.text.inline import readable

TEX = '<math><semantics><mi>x</mi><annotation encoding="application/x-tex">x\\,y</annotation>'
INLINE = [
    ("<p class=strike>120</p>", "120"),
    ("<style>@media screen{.a{text-decoration:line-through}}</style><b class=a>9", "~~9~~"),
    ("<style>@media print{.a{text-decoration:line-through}}</style><b class=a>9", "9"),
    ("<span class=strike>9</span> 10<span class=sup>5</span>", "~~9~~ 10⁵"),
    ('10<span style="vertical-align:4px">3</span>', "10³"),
    ('Seats <span style="vertical-align:top">3</span>', "Seats 3"),
    ('5 <font face="Symbol">m</font>g', "5 μg"),
    ('<span style="font-family:Wingdings">þ</span> Alarm', "☒ (ticked) Alarm"),
    ("<p>☐ Empty</p>", "☐ (not ticked) Empty"),
    ('<style>.y::before{content:"\\2713";display:block}</style><p class=y>SSO', "✓ SSO"),
    ("<div><span>Seats</span><span>5</span><span>10</span></div>", "Seats 5 10"),
    ("<p><span>20</span><span>23</span></p>", "2023"),
    ("<button class=accordion>Refunds</button><p hidden>None.</p>", "Refunds\n\nNone."),
    ("<button aria-controls=menu>Open</button><p id=menu hidden>Home</p>A", "A"),
    (
        '<style>li:before{content:counters(n,".")}</style><ol start=2><li>a<ol><li>b</ol></ol>',
        "2. a\n   - 2.1. b",
    ),
    (
        "<style>.t{display:table}.t>div{display:table-row}.t>div>div{display:table-cell}</style>"
        "<div class=t><div><div>Plan</div><div>Month</div><div>Year</div></div>"
        "<div><div>Team</div><div></div><div>400</div></div></div>",
        "| Plan | Month | Year |\n| --- | --- | --- |\n| Team |  | 400 |",
    ),
    (
        "<table><tr><td>In tonnes<td><td><tr><td>Site<td>2023<td>2024<tr><td>A<td>1<td>2</table>",
        "In tonnes\n\n| Site | 2023 | 2024 |\n| --- | --- | --- |\n| A | 1 | 2 |",
    ),
    ("is <del>not</del> due in <s>3</s>6", "is ~~not~~ due in ~~3~~6"),
    ("<strike>a <s>b</s></strike><s>c</s>", "~~a bc~~"),
    ('<span style="TEXT-DECORATION: red line-through">9</span> 8', "~~9~~ 8"),
    ("<style>.p .old{text-decoration:line-through}</style><p class=p><b class=old>9", "~~9~~"),
    ("<style>.p .old{text-decoration:line-through}</style><b class=old>9", "9"),
    ('<i class="line-through">9</i> <i class="hover:line-through">8</i>', "~~9~~ 8"),
    ('<p style="display:flex"><b>12</b><b>5</b></p>', "12 5"),
    ("<del><p>a</p><p>b</p></del>", "~~a~~\n\n~~b~~"),
    ("<code>a<del>b</del></code>", "a~~b~~"),
    ('<del><a href="/a">old</a></del>', "~~old~~"),
    ("10<sup>5</sup> H<sub>2</sub>O 1<sup>st</sup>", "10⁵ H₂O 1st"),
    ("10<sup><s>5</s>6</sup>", "10~~⁵~~⁶"),
    ("<style>.c{vertical-align:super}</style>10<span class=c>5</span>", "10⁵"),
    ('12<span style="position:relative;top:-3pt">1</span>', "12¹"),
    ("a ~~b~~ <b>c_d</b> 2*3", r"a \~\~b\~\~ c_d 2*3"),
    ("<p># a</p><p>| b</p><p>1. c</p><p>-5</p>", "\\# a\n\n\\| b\n\n1. c\n\n-5"),
    ("one<br>two<br>Three", "one two\n\nThree"),
    ("a&#1;b &#xFDD1;0", "a b 0"),
    ('a<p hidden>b</p><i style="display: none">c</i><template>d</template>', "a"),
    ("<style>.t{display:none}.t.on{display:block}</style><p class=t>a<p class='t on'>b", "b"),
    ("<style>@media print{.t{display:none}}</style><p class=t>a", "a"),
    (f'<span class="katex">{TEX}</semantics></math><span>xy</span></span>', r"$x\,y$"),
    ('<span class="MathJax">x2</span><script type="math/tex">x^2</script>', "$x^2$"),
    ("<math><mn>2</mn><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "2 1/2"),
    ("<mjx-container>?<math><msup><mn>10</mn><mn>5</mn></msup></math></mjx-container>", "10⁵"),
    ("<label for=a>Sum</label><input id=a value=8450>", "Sum: 8450"),
    ("<input type=radio id=a checked><label for=a>Yes</label>", "☒ (ticked) Yes"),
    ("Size <select><option>S<option selected>M</select>", "Size M"),
    ("a <input type=password value=b><input type=hidden value=c>", "a"),
]
BLOCKS = [
    ("<ol start=3><li>a<li value=9>b<ul><li>c</ul><li>d</ol>", "3. a\n9. b\n   - c\n10. d"),
    ("<ol type=I start=4><li><p>a</ol>", "- IV. a"),
    ("<ol><li><h3>Step</h3><p>Do it.</ol>", "1. Step\n\n   Do it."),
    ("<h2>a <span><h3>b</h3></span></h2>", "## a b"),
    ("<ol reversed><li>a<li>b</ol>", "2. a\n1. b"),
    ("<ol style='list-style-type:lower-alpha'><li>a</ol>", "- a. a"),
    ("<ul><li>a<pre>b\n  c</pre></ul>", "- a\n\n   ```\n   b\n     c\n   ```"),
    ('<pre><code class="language-py">a\n\n    b</code></pre>', "```py\na\n\n    b\n```"),
    ('<pre><span class="line">a</span><span class="line"> b</span></pre>', "```\na\n b\n```"),
    ("<table><tr><td class=linenos><pre>1</pre><td><pre>a</pre></table>", "```\na\n```"),
    ("<p><code>a<br>  b</code></p>", "```\na\n  b\n```"),
    ('a<pre class="mermaid">b --> c</pre><div class="mermaid">d</div>', "a"),
    ("<details><summary>Refunds</summary><p>None.</p></details>", "Refunds: None."),
    ("<blockquote><p>a</p><p>b</p></blockquote>", "> a\n>\n> b"),
    (
        '<div class="admonition warning"><p class="admonition-title">Heat<p>Hot.',
        "> Warning: Heat: Hot.",
    ),
    ('<div class="markdown-alert"><p class="markdown-alert-title">Tip<p>A.<p>B.', "> Tip: A. B."),
    (
        '<div class="alert alert-danger">No:<pre>rm</pre></div>',
        "> Danger: No:\n>\n> ```\n> rm\n> ```",
    ),
    ('<b role="tab">Mac</b><div role="tabpanel" hidden>Use brew.</div>', "Mac:\n\nUse brew."),
    (
        '<p>12<sup><a href="#n" id="r">1</a></sup><p>B<ol><li id="n">Net. <a href="#r">↩</a></ol>',
        "12[^1]\n\n[^1]: Net.\n\nB",
    ),
    (
        '<p>12 <a href="#_ftn1">[1]</a><p>B<p><a name="_ftn1" href="#_ftnref1">[1]</a> Net.',
        "12[^1]\n\n[^1]: Net.\n\nB",
    ),
]
TABLES = [
    ("<tr><th>P<th>M<th>Y<tr><td>Team<td><td>400", ["P|M|Y", "Team||400"]),
    ("<tr><td>P<td>M<td>Y<tr><td>Team<td>4<td>40", ["P|M|Y", "Team|4|40"]),
    ("<tr><th>By<td><ul><li>Ada<li>Bo</ul><tr><th>In<td>1988", ["|", "By|Ada; Bo", "In|1988"]),
    (
        "<tr><th rowspan=2>A<th colspan=2>2023<tr><th>In<th>Out"
        "<tr><td rowspan=0>x<td>1<td>2<tr><td colspan=2>3",
        ["A|2023 In|2023 Out", "x|1|2", "x|3|3"],
    ),
    (
        "<tr><td><td colspan=3>2023<tr><td>Loss<td>$<td>(212<td>)<tr><td>Tax<td colspan=2>5<td>",
        ["|2023", "Loss|$(212)", "Tax|5"],
    ),
    (
        '<tr><th>A<th>B<th>C<tr><td><img alt="Yes"><td><i class="fa fa-times"></i>'
        "<td><svg><title>Add-on</title></svg>",
        ["A|B|C", "Yes|✗|Add-on"],
    ),
    ("<tr><th>A<th>B<tr><td hidden>x<td>1<td>2", ["A|B", "1|2"]),
    ("<tr><th>A<th>B<tr><td>-<td><ol><li>x<li>y</ol>", ["A|B", "-|1. x; 2. y"]),
]


def cells(markdown):
    rows = [line for line in markdown.split("\n") if line.startswith("| ") and "---" not in line]
    return ["|".join(cell.strip() for cell in row[1:-1].split("|")) for row in rows]


@pytest.mark.parametrize(("markup", "markdown"), INLINE + BLOCKS)
def test_markup_keeps_its_meaning(markup, markdown):
    assert to_markdown(markup) == markdown


@pytest.mark.parametrize(("markup", "rows"), TABLES)
def test_a_value_stays_under_its_heading(markup, rows):
    assert cells(to_markdown(f"<table>{markup}</table>")) == rows


def test_a_caption_and_a_line_of_units_stand_above_the_table():
    table = "<table><caption>Fees</caption><tr><td colspan=2>In euros<tr><th>A<th>B<tr><td>1<td>2"
    assert to_markdown(table).startswith("Fees\n\nIn euros\n\n| A | B |")


def test_text_that_strays_from_the_cells_is_kept():
    assert to_markdown("<table><b>In euros</b><tr><th>A<th>B").startswith("In euros\n\n| A | B |")


def test_a_table_that_lays_out_the_page_is_prose():
    inner = "<table><tr><th>A<th>B<tr><td>1<td>2</table>"
    text = to_markdown(f"<table><tr><td>Welcome to all<td><h2>Fees</h2>{inner}</table>")
    assert text == "Welcome to all\n\n## Fees\n\n| A | B |\n| --- | --- |\n| 1 | 2 |"


def test_links_are_made_absolute():
    links = '<a href="b c">B</a> <a href="#x">C</a> <a href="javascript:x()">D</a>'
    assert to_markdown(links, "https://example.org/a/") == "[B](https://example.org/a/b%20c) C D"
    assert "example.org/z/b" in to_markdown(f'<base href="/z/">{links}', "https://example.org/a/")


@pytest.mark.parametrize(
    ("markup", "reason"),
    [
        ("<div>" * 500 + "a", "nested more than"),
        ("<table><tr><th>a" + "<td colspan=1000000 rowspan=0>b" * 9 + "<tr><td>c" * 999, "cells"),
    ],
    ids=["depth", "spans"],
)
def test_html_past_a_limit_is_refused(markup, reason):
    with pytest.raises(Unreadable, match=reason):
        to_markdown(markup)


@settings(derandomize=True, deadline=None)
@given(st.text("ab1 ~*_[]()^#>|-+.<&!=\\", max_size=20))
def test_text_is_never_taken_for_markup(text):
    words = " ".join(text.split())
    assert readable(to_markdown(f"<p>{html.escape(words)}</p>")) == words


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(["", "7", "x y"]), min_size=2, max_size=2), max_size=5))
def test_empty_cells_keep_their_places(rows):
    body = "".join(f"<tr><td>r{n}<td>{a}<td>{b}" for n, (a, b) in enumerate(rows))
    written = cells(to_markdown(f"<table><tr><th>N<th>A<th>B{body}</table>"))
    assert written == ["N|A|B", *(f"r{n}|{a}|{b}" for n, (a, b) in enumerate(rows))]

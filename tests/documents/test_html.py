"""What is kept of a whole page, and what its card says."""

from datetime import date

import pytest

from footnoted.documents.content import Unreadable
from footnoted.documents.html import read_html
from footnoted.documents.parse import parse

PROSE = "".join(
    f"<p>Berth {n} is inspected by the harbour office at the start of each season, and the holder"
    " is told of any repairs that are needed before a boat may be moored there again.</p>"
    for n in range(4)
)
LINKS = "".join(f'<li><a href="/{n}">Section {n}</a></li>' for n in range(8))


def site(content="", head="", after=""):
    return read_html(
        f"<html><head>{head}</head><body><nav><ul>{LINKS}</ul></nav>"
        f"<article><h1>Berths</h1>{PROSE}{content}</article>{after}"
        f"<footer><ul>{LINKS}</ul>© 2019 Harbour</footer></body></html>"
    )


def test_a_page_gives_paragraphs_and_metadata():
    first = "潮汐电站利用涨潮和落潮之间的水位差发电，出力可以提前多年准确预测。" * 8
    markup = f"""<html><head><meta charset="gbk"><title>潮汐</title>
    <meta name="citation_doi" content="doi:10.1234/Tide.5"><meta name="author" content="王小明">
    <meta name="citation_journal_title" content="Tides"><meta name="citation_pdf_url" content="/a">
    <meta property="article:published_time" content="2021-06-07T10:00:00Z"></head>
    <body><nav><a href="/">首页</a></nav><article><p>{first}</p><p>One sentence
    on <b>two</b> lines.</p></article></body></html>"""
    content = parse(markup.encode("gbk"))
    assert content.text == f"{first}\n\nOne sentence on two lines."
    assert (content.title, content.doi, content.authors) == ("潮汐", "10.1234/tide.5", ["王小明"])
    assert (content.published, content.venue, content.pdf_url) == (date(2021, 6, 7), "Tides", "/a")


@pytest.mark.parametrize(
    "markup",
    ["<p>Tides.</p>", "<title>T</title><main>Tides.</main>", "<html><body></body></html>Tides."],
)
def test_a_fragment_of_html_is_read(markup):
    assert parse(markup.encode(), "text/html").text == "Tides."


def test_a_page_with_no_text_is_refused():
    with pytest.raises(Unreadable, match="JavaScript"):
        read_html("<html><script>run()</script><noscript>Turn scripts on.</noscript></html>")


def test_menus_and_comments_are_dropped():
    comments = '<div id="comments"><p>What a dreadful harbour this is, I must say to you.</p></div>'
    text = site(after=comments).text
    assert text.startswith("# Berths\n\nBerth 0")
    assert text.endswith("moored there again.")


@pytest.mark.parametrize(
    ("markup", "kept"),
    [
        ('<aside class="admonition note"><p>It is 5 m.</p></aside>', "> Note: It is 5 m."),
        ("<aside>Correction: it is 5 m.</aside>", "> Correction: it is 5 m."),
        ("<div><table><tr><th>Fee<td>9<tr><th>Tax<td>2</table></div>", "| Fee | 9 |"),
        ('<div class="share-table"><table><tr><th>A<td>9<tr><th>B<td>2</table></div>', "| A | 9 |"),
        ("<div><div><del>$20</del> $15</div></div>", "~~$20~~ $15"),
        ("<aside><p>This leaves out the north.</p></aside>", "This leaves out the north."),
        ("<div><pre>a\n  b</pre></div>", "```\na\n  b\n```"),
        ('<section id="cookies"><h2>Cookies</h2><p>None.</p></section>', "## Cookies\n\nNone."),
        ('<h2>See also</h2><ul><li><a href="/t">Tides</a></ul>', "- [Tides](/t)"),
        ('<dl><dt>Owner<dd><a href="/a">Ada</a></dl>', "Owner: [Ada](/a)"),
        ("<form><label><input type=checkbox> Empty</label></form>", "☐ (not ticked) Empty"),
    ],
)
def test_short_parts_of_the_article_are_kept(markup, kept):
    assert kept in site(markup).text


def test_a_banner_that_says_how_to_read_the_page_is_kept():
    assert "DRAFT - superseded" in site(after="<footer>DRAFT - superseded</footer>").text


def test_every_part_of_a_plain_document_is_kept():
    text = read_html(f"<p>Ref 7</p><div>{PROSE}</div><div class='tags'>Rent: 900</div>").text
    assert text.startswith("Ref 7")
    assert text.endswith("Rent: 900")


def test_a_very_large_page_is_selected_by_its_markup():
    rows = "".join(f"<p>Line {n}</p>" for n in range(13_000))
    text = read_html(f"<nav><ul>{LINKS}</ul></nav><main>{rows}</main>").text
    assert text.split("\n\n") == [f"Line {n}" for n in range(13_000)]


def test_headings_lead_to_their_ids():
    content = site(
        '<section id="fees"><h2>Fees <code>x</code><a class="headerlink" href="#fees">¶</a></h2>'
        '<p>A.</p></section><h2 id="tax"><a href="#tax">#</a> Tax</h2><p>B.</p>'
        '<a name="old"></a><h2>Old</h2><h3 id="a">Same</h3><p>C.</p><h3 id="b">Same</h3><p>D.</p>'
    )
    assert content.anchors == {"Fees x": "fees", "Tax": "tax", "Old": "old"}
    assert "## Fees x\n\nA.\n\n## Tax\n" in content.text


@pytest.mark.parametrize(
    "markup",
    [
        "<p>It needs firmware 4.7.12 or Python 3.9.10.</p>",
        "<pre>SELECT * FROM t WHERE day > '2021-03-04 10:00:00'</pre>",
        '<p>The pump was updated on <time datetime="2021-03-04">4 March</time>.</p>',
        '<p>Deadline: <time datetime="2021-03-04">4 March</time></p>',
        '<p class="due-date">2021-03-04</p>',
        '<p class="date">Python 3.9.10</p>',
        '<p class="date">03/04/2021</p>',
        '<div class="comment"><time datetime="2021-03-04">Posted 4 March</time></div>',
        '<table><tr><td>Launch<td class="date">2021-03-04</table>',
        '<p class="date">2021-03-04</p><p class="date">2020-01-02</p>',
        '<meta itemprop="copyrightYear" content="2019">',
        '<meta name="generator" content="LibreOffice"><meta name="created" content="2021-03-04">',
        '<script type="application/ld+json">{"comment": {"datePublished": "2021-03-04"}}</script>',
    ],
)
def test_the_date_of_something_else_is_not_the_pages(markup):
    assert site(markup).published is None


@pytest.mark.parametrize(
    "markup",
    [
        '<meta name="citation_publication_date" content="2021/03/04">',
        '<script type="application/ld+json">{"@graph": [{"datePublished": "2021-03-04"}]}</script>',
        '<link rel="canonical" href="https://example.org/2021/03/04/berths">',
        '<time datetime="2021-03-04T10:00">Thursday</time>',
        '<p class="byline">By Ada, March 4, 2021</p>',
        "<p>Updated <time>5 May 2022</time></p><p>Published <time>4 March 2021</time></p>",
        "<div>2021-03-04 09:20 来源：港务局</div>",
    ],
)
def test_the_date_that_a_page_states_is_read(markup):
    assert site(markup).published == date(2021, 3, 4)


def test_short_facts_beside_the_prose_are_kept():
    page = f"<ul>{LINKS}</ul><div><h1>Berth</h1><div>{PROSE}</div><div>30 EUR</div></div>"
    assert read_html(page).text.endswith("\n\n30 EUR")


def test_a_subject_that_is_named_like_a_widget_is_kept():
    text = site('<div class="share-price">Price 12.40</div><div class="share">Tweet</div>').text
    assert text.endswith("\n\nPrice 12.40")


def test_an_author_in_linked_data_is_read_whatever_the_script():
    data = '{"@type": "Article", "author": [{"name": "王小明"}]}'
    assert site(head=f'<script type="application/ld+json">{data}</script>').authors == ["王小明"]


def test_an_export_has_neither_its_templates_date_nor_its_author():
    fields = {"generator": "LibreOffice", "author": "python-docx", "changed": "2013-12-23T23:15:00"}
    content = site(head="".join(f'<meta name={k} content="{v}">' for k, v in fields.items()))
    assert (content.published, content.authors) == (None, [])


def test_embedded_documents_and_scans_are_named_as_unread():
    content = read_html("<h1>Lease</h1><img src=logo.png><img src=1.jpg><iframe src=a.pdf>")
    assert [part.part for part in content.unread] == ["the embedded document a.pdf", "1 picture"]
    assert not site("<img src=1.jpg>").unread

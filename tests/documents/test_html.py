from datetime import date

from footnoted.documents.parse import parse


def test_a_page_gives_paragraphs_and_metadata():
    first = "潮汐电站利用涨潮和落潮之间的水位差发电，出力可以提前多年准确预测。" * 8
    markup = f"""<html><head><meta charset="gbk"><title>潮汐</title>
    <meta name="citation_doi" content="doi:10.1234/Tide.5">
    <meta property="article:published_time" content="2021-06-07T10:00:00Z"></head>
    <body><nav><a href="/">首页</a></nav><article><p>{first}</p><p>One sentence
    on <b>two</b> lines.</p><table><tr><td>a</td><td>1</td></tr><tr><td>b</td><td>2</td></tr>
    </table></article></body></html>"""
    content = parse(markup.encode("gbk"))
    assert content.text == f"{first}\n\nOne sentence on two lines.\n\n| a | 1 |\n| b | 2 |"
    assert (content.title, content.doi) == ("潮汐", "10.1234/tide.5")
    assert content.published == date(2021, 6, 7)


def test_a_fragment_of_html_is_read():
    assert parse(b"<p>Tides are regular.</p>", "text/html").text == "Tides are regular."

from datetime import date

import pytest

from footnoted.documents.content import Unreadable
from tests.support.office import lines, read, unread


def book(**parts):
    def page(body):
        head = '<head><title/><link rel="stylesheet" href="a.css"/></head>'
        return f"<html>{head}<body>{body}</body></html>"

    names = ("two", "one", "lost", "notes")
    items = "".join(f'<item id="{name}" href="{name}.xhtml"/>' for name in names)
    spine = "".join(f'<itemref idref="{name}"/>' for name in names)
    about = "<title>Tides</title><creator>Ann Lee</creator><date>2020-02-03</date>"
    reference = '<a epub:type="noteref" href="notes.xhtml#n">1</a>'
    return read(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="b/b.opf"/></container>',
            "b/b.opf": f"<package><metadata>{about}</metadata><manifest>{items}</manifest>"
            f"<spine>{spine}</spine></package>",
            "b/two.xhtml": page(
                f'<h1>Ebb</h1><p>It is <span class="x">not</span> 12{reference}</p>'
            ),
            "b/one.xhtml": page("<h1>Flood</h1><p>10<sup>5</sup>&nbsp;m</p>"),
            "b/notes.xhtml": page('<aside id="n"><p>Or so.</p></aside>'),
            "b/a.css": ".x { text-decoration: line-through }",
            **{f"META-INF/{name}.xml": xml for name, xml in parts.items()},
        }
    )


def test_a_book_is_read_in_order_with_its_styles_and_notes():
    content = book()
    assert lines(content) == ["# Ebb", "It is ~~not~~ 12[^1]", "[^1]: Or so.", "# Flood", "10⁵ m"]
    assert (content.title, content.authors) == ("Tides", ["Ann Lee"])
    assert (content.published, unread(content)) == (date(2020, 2, 3), ["the chapter lost.xhtml"])


def test_a_locked_file_says_so():
    with pytest.raises(Unreadable, match="DRM"):
        book(encryption='<a><CipherReference URI="b/one.xhtml"/></a>')

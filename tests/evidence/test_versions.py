from datetime import date

import pytest

from footnoted.evidence.versions import outdated
from footnoted.models.evidence import Source

SOURCES = [
    Source(url="old", title="Harbour Act", domain="law.example", published=date(2011, 3, 1)),
    Source(url="new", title="Harbour Act", domain="law.example", published=date(2022, 3, 1)),
    Source(url="copy", title="Harbour Act", domain="blog.example", published=date(2015, 3, 1)),
    Source(url="undated", title="Harbour Act", domain="law.example"),
    Source(url="other", title="Ferry Act", domain="law.example", published=date(2001, 3, 1)),
]


@pytest.mark.parametrize(
    ("asked", "expected"),
    [("mooring fees", {"old"}), ("mooring fees 2011", set()), ("mooring fees FY2010", set())],
)
def test_an_earlier_version_is_outdated_unless_its_year_is_asked_for(asked, expected):
    assert outdated(SOURCES, asked) == expected

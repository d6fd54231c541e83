from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footnoted.evidence.credibility import credibility_of, quality_score
from footnoted.evidence.identity import domain_of, work_key
from footnoted.models.evidence import Source
from footnoted.sources.fusion import fuse

TODAY = date(2026, 1, 1)


def key(url, **fields):
    return work_key(Source(url=url, **fields))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("https://WWW.a.example:443/x/?b=2&a=1#top", "http://a.example/x?a=1&utm_medium=m&b=2"),
        ("https://a.example/潮汐", "https://a.example/%e6%bd%ae%E6%B1%90"),
        ("https://doi.org/10.1234%2FAb.5", "https://a.example/doi/10.1234/ab.5/full"),
        ("https://a.example/pdf/10.1234/ab.pdf", "https://b.example/get?doi=10.1234/ab"),
        ("https://arxiv.org/abs/2501.10120", "https://arxiv.org/pdf/2501.10120v2.pdf"),
    ],
)
def test_one_work(one, other):
    assert key(one) == key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("https://a.example/X", "https://a.example/x"),
        ("https://a.example/?id=1", "https://a.example/?id=2"),
        ("https://a.example/?q=%B3%B1", "https://a.example/?q=%B3%B2"),
        ("https://a.example:81/", "https://a.example/"),
        ("file:///a/10.1234/x.pdf", "file:///b/10.1234/x.pdf"),
    ],
)
def test_two_works(one, other):
    assert key(one) != key(other)


def test_a_doi_from_the_page_joins_a_doi_in_an_address():
    assert key("https://a.example/paper", doi="10.1234/AB") == key("https://doi.org/10.1234/ab")


def test_credibility_goes_by_whole_labels():
    default = credibility_of("a.example")
    for high in ("energy.gov", "stats.gov.cn", "cs.mit.edu", "nature.com", "cn.reuters.com"):
        assert credibility_of(high) > default
    for low in ("old.reddit.com", "zhihu.com", "blogs.nature.com", "academia.edu"):
        assert credibility_of(low) < default
    for alike in ("notnature.com", "nature.com.a.example", "gov.example", "printer.local"):
        assert credibility_of(alike) == default
    assert domain_of("https://nature.com@www.a.example./x") == "a.example"


@settings(derandomize=True, deadline=None)
@given(st.floats(0.1, 0.9), st.none() | st.dates())
def test_quality_rises_with_relevance_and_falls_for_an_excerpt(relevance, published):
    def score(**fields):
        usual = {"url": "u", "title": "t", "relevance": relevance, "published": published}
        return quality_score(Source(**usual | fields), TODAY)

    assert 0 < score(form="excerpt") < score() < score(relevance=1) <= 1
    assert score(published=date(2001, 1, 1)) < score(published=TODAY)


def test_fusion_favours_agreement_but_keeps_each_first_hit_near_the_top():
    assert fuse(["abcdz", "ebfgz"])[:3] == ["b", "a", "e"]

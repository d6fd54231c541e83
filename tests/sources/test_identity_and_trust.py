from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footnoted.errors import UsageError
from footnoted.evidence.credibility import load_ratings, quality_score
from footnoted.evidence.identity import domain_of, work_key
from footnoted.evidence.ranking import fuse
from footnoted.evidence.scope import is_excluded
from footnoted.evidence.works import copies, sketch
from footnoted.models.evidence import Source
from footnoted.models.request import SearchScope
from footnoted.settings import Settings
from footnoted.sources import choose

TODAY = date(2026, 1, 1)
credibility_of = load_ratings().of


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
        (
            "https://ar5iv.labs.arxiv.org/html/2501.10120",
            "https://doi.org/10.48550/arXiv.2501.10120",
        ),
        ("http://arxiv.org/abs/hep-th/9901001v3", "https://cn.arxiv.org/pdf/hep-th/9901001"),
        (
            "https://b.example/content/10.1101/2020.01.02.345v2.full",
            "https://doi.org/10.1101/2020.01.02.345",
        ),
        (
            "https://www.nature.com/articles/s41586-020-1.pdf",
            "https://doi.org/10.1038/s41586-020-1",
        ),
        ("https://en.m.wikipedia.org/wiki/Tide", "https://en.wikipedia.org/wiki/Tide"),
        ("https://amp.a.example/story/amp/", "https://a.example/story/index.html"),
        ("https://web.archive.org/web/2020id_/http://a.example/x?id=1", "https://a.example/x?id=1"),
        ("https://a-example.cdn.ampproject.org/c/s/a.example/x", "https://a.example/x"),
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
        ("https://m.example/", "https://amp.example/"),
        ("https://en.wikipedia.org/wiki/Tide", "https://de.wikipedia.org/wiki/Tide"),
        ("https://doi.org/10.1016/s01(20)1", "https://doi.org/10.1016/s01(20)2"),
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


def story(numbers):
    names = ("".join(chr(97 + int(digit)) for digit in str(n)) for n in numbers)
    return " ".join(f"The array named {name} is rated at 12.5 megawatts." for name in names)


@pytest.mark.parametrize("length", [6, 60, 2000])
def test_copies_share_most_sentences_and_no_disagreement(length):
    original = story(range(length))

    def is_copy(text):
        return list(copies([sketch(original), sketch(text)])) == [(0, 1)]

    assert is_copy(f"Reprinted here by kind permission of the agency.\n{original.upper()}")
    assert is_copy(story(range(length * 5 // 6)))
    assert not is_copy(story(range(length * 2 // 3, length * 2)))
    assert not is_copy(story(range(length // 6)))
    assert not is_copy(original.replace("12.5", "12.6"))
    assert not is_copy(original.replace(" is ", " is not "))


def test_exclusion_covers_subdomains_and_archives_but_no_look_alike():
    scope = SearchScope(excluded_domains=["a.example", "xn--fiq228c.example"])
    barred = [
        "https://b.A.example./",
        "https://中文.example/",
        "https://web.archive.org/web/1/a.example/",
    ]
    allowed = ["https://nota.example/", "https://a.example.org/", "https://b.example/a.example"]
    assert [url for url in barred + allowed if is_excluded(url, scope)] == barred


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_users_ratings_lie_over_the_shipped_ones(encoding):
    own = "domains:\r\n  WWW.Reddit.com: 0.9\r\n  blog.a.example: 1\r\n"
    own += "tiers:\r\n  official: {score: 0.1, domains: [b.example]}\r\n"
    (Settings().home / "credibility.yaml").write_bytes(own.encode(encoding))
    rating = choose(SearchScope(), Settings()).ratings.of
    domains = ["old.reddit.com", "blog.a.example", "b.example", "energy.gov"]
    assert [rating(domain) for domain in domains] == [0.9, 1, 0.1, credibility_of("energy.gov")]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("domains: {a.example: 9}", r"domains\.a\.example.*less than or equal to 1"),
        ("domain: {}", "domain: Extra"),
        ("domains: [", "not valid YAML"),
        ("- a.example", "should have"),
        (None, "No such file"),
    ],
)
def test_a_faulty_ratings_file_is_named(tmp_path, text, fault):
    if text:
        (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(UsageError, match=rf"mine\.yaml.*{fault}"):
        choose(SearchScope(), Settings(credibility_file=tmp_path / "mine.yaml"))

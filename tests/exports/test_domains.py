"""Which entries a list of domains takes, in the profile and in a request alike."""

import pytest

from footnoted import Settings, UsageError
from footnoted.jobs.presets import resolve
from footnoted.jobs.profile import changed, domains
from footnoted.models.profile import Profile
from footnoted.models.request import LOCAL_OWNER, ResearchRequest
from footnoted.store import Store

OLD = Profile(excluded_domains=["daily", "mail", "a.org"])


def scope(profile=None, **options):
    request = ResearchRequest(query="Tides?", **options)
    stored = (profile or Profile()).model_dump()
    return resolve(request, Settings(), id="a", key="a", profile=stored).scope


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("Daily Mail", "'Daily Mail' is a name, not a domain"),
        ("daily mail", "is a name"),
        ("bbc.co.uk, Reuters", "'Reuters' is a name"),
        ("FT", "is a name"),
        ("人民日报", "is a name"),
        ("medium.com/@someone", "only a part of medium.com"),
        ("https://medium.com/@someone", "only a part of medium.com"),
        ("https://github.com/someone", "only a part of github.com"),
        ("https://a.edu/~someone/", "only a part of a.edu"),
        ("bbc.co.uk/sport", "only a part of bbc.co.uk"),
        ("10.0.0.0/8", "only a part"),
        ("someone@a.org", "not a domain"),
    ],
)
def test_a_name_or_a_part_of_a_site_is_refused(typed, reason):
    for field in ("excluded_domains", "preferred_domains"):
        with pytest.raises(UsageError, match=reason):
            changed(OLD, {field: typed})
    for field in ("excluded_domains", "preferred_domains", "only_domains"):
        with pytest.raises(UsageError, match=reason):
            scope(OLD, **{field: [typed]})


@pytest.mark.parametrize(
    ("typed", "hosts"),
    [
        ("https://medium.com/?utm_source=x a.org/ b.org/index.html", "medium.com a.org b.org"),
        ("https://www.dailymail.co.uk/news/article-1.html", "dailymail.co.uk"),
        ("*.example.org, LocalHost, intranet", "example.org localhost intranet"),
        (".gov *.edu cn", "gov edu cn"),
        ("http://wiki/ .中国", ".wiki .xn--fiqs8s"),
        ("192.0.2.1:8080 [2001:db8::1]", "192.0.2.1 2001:db8::1"),
    ],
)
def test_a_whole_site_passes_and_passes_again(typed, hosts):
    assert domains([typed]) == domains(hosts.split()) == hosts.split()


def test_an_old_profile_can_be_used_and_changed():
    assert scope(OLD).excluded_domains == OLD.excluded_domains
    assert scope(OLD, excluded_domains=OLD.excluded_domains) == scope(OLD)
    assert changed(OLD, {"style": "brief"}).excluded_domains == OLD.excluded_domains
    assert changed(OLD, {"excluded_domains": "mail, b.org"}).excluded_domains == ["mail", "b.org"]


def test_an_old_entry_can_be_taken_off(cli):
    store = Store.open(Settings())
    store.profiles.update(LOCAL_OWNER, lambda _: OLD)
    assert cli("profile", "unset", "Daily").returncode == 0
    assert store.profiles.get(LOCAL_OWNER).excluded_domains == ["mail", "a.org"]
    store.close()


@pytest.mark.parametrize("allowed", ["A.org", "docs.a.org"])
def test_an_allowed_site_lifts_the_profiles_exclusion_but_not_the_requests(allowed):
    profile = Profile(excluded_domains=["a.org", "old.docs.a.org"])
    assert scope(profile, only_domains=[allowed]).excluded_domains == ["old.docs.a.org"]
    with pytest.raises(UsageError, match=r"is allowed, but the same request excludes a\.org"):
        scope(only_domains=[allowed], excluded_domains=["a.org"])


def test_instructions_keep_their_case():
    assert changed(Profile(), {"instructions": " For the CFO "}).instructions == "For the CFO"

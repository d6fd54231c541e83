from pathlib import Path

import pytest

from footnoted.errors import UsageError
from footnoted.jobs import presets
from footnoted.jobs.options import request_from
from footnoted.settings import Settings


def job(question="What does tidal power cost?", settings=None, profile=None, **options):
    request = request_from(question, options)
    return presets.resolve(request, settings or Settings(), id="id", key="key", profile=profile)


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        ("quick", (3, 1, 1, 300, False, False)),
        (None, (4, 1, 5, 1400, True, True)),
        (" Deep ", (5, 1, 8, 4000, True, True)),
        ("academic", (6, 1, 8, 4000, True, True)),
    ],
)
def test_presets(strategy, expected):
    j = job(strategy=strategy)
    effort = j.max_concurrent_agents, j.min_iterations, j.max_iterations, j.words
    assert (*effort, j.enable_verification, j.report_mode) == expected


def test_an_option_beats_the_profile_which_beats_the_preset():
    profile = {"research_strategy": "academic", "style": "brief", "excluded_domains": ["a.org"]}
    assert job(strategy="academic", profile={"style": None}).style == "academic"
    preferred = job(profile=profile)
    assert (preferred.style, preferred.scope.search_type) == ("brief", "academic")
    assert preferred.scope.excluded_domains == ["a.org"]
    explicit = job(profile=profile, style="analytical", excluded_domains=[], report_mode=False)
    assert (explicit.style, explicit.scope.excluded_domains) == ("analytical", [])
    assert explicit.words == 300


def test_options_that_others_follow():
    assert job(strategy="quick", report_mode=True).words == 1200
    assert job(strategy="deep", max_iterations=1).min_iterations == 1


def test_the_language_is_the_questions_unless_one_is_asked_for():
    assert job("对比 LangChain LlamaIndex AutoGen").language == "zh"
    assert job("对比 LangChain LlamaIndex AutoGen", language="English").language == "en"


def test_the_settings_say_where_to_look_only_if_the_request_does_not(docs):
    settings = Settings(docs=[str(docs)], search=["searxng"])
    Path("mine").mkdir()

    def places(**options):
        scope = job(settings=settings, **options).scope
        return scope.docs, scope.search

    assert places() == ([], ["searxng"])
    assert places(docs=[Path("mine"), "./mine/"]) == ([str(Path("mine").resolve())], [])
    assert places(search="Wikipedia, searxng") == ([], ["wikipedia", "searxng"])
    assert places(search="docs") == ([str(docs)], ["docs"])
    settings = Settings(docs=[str(docs)], search=[])
    assert places() == ([str(docs)], ["searxng", "docs"])
    settings = Settings(docs=[str(docs)], search=[], searxng_url=None)
    assert places() == ([str(docs)], ["docs"])


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"question": "  "}, "query"),
        ({"strategy": "fast"}, "strategy.*'quick'"),
        ({"max_iterations": 51}, "max_iterations.*50"),
        ({"docs": "missing"}, "missing does not exist"),
        ({"docs": ""}, "docs.*empty"),
        ({"search": "gogle"}, "gogle.*searxng"),
        ({"search": "docs"}, "needs a folder"),
        ({"language": "Elvish"}, "Elvish"),
        ({"since": "2024"}, "since.*YYYY-MM-DD"),
        ({"stratgy": "quick"}, "stratgy"),
    ],
)
def test_a_mistake_is_named(options, named):
    with pytest.raises(UsageError, match=named):
        job(**options)


def test_a_typo_in_the_presets_file_is_named(monkeypatch, tmp_path):
    edited = tmp_path / "presets.yaml"
    edited.write_text(presets.PRESETS_FILE.read_text().replace("min_gain", "min_gian", 1))
    monkeypatch.setattr(presets, "PRESETS_FILE", edited)
    with pytest.raises(UsageError, match=r"presets\.yaml.*quick\.min_gian"):
        job()

"""Which sources a request gives, and what of its words may be searched for."""

from datetime import date
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footnoted.errors import UsageError
from footnoted.gateway.submission import Submission
from footnoted.jobs.services import check_given_files
from footnoted.jobs.sources import MAX_SOURCES
from footnoted.models.steps import Step
from footnoted.reasoning.queries import searchable
from footnoted.settings import Settings
from footnoted.text.addresses import addresses_in, without_addresses
from footnoted.text.language import detect
from tests.support.research import job_for

PAGE = "https://example.org/page"
UPLOAD = "upl-" + "a" * 24


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        (f"Summarise {PAGE}.", [PAGE]),
        (f"Is it true ({PAGE})? See <{PAGE}#top>, too", [PAGE]),
        (f"Read [{PAGE}]({PAGE}), **{PAGE}** and '{PAGE}'", [PAGE]),
        (f"{PAGE},{PAGE}2", [PAGE, f"{PAGE}2"]),
        (f"(see {PAGE}_(planet))", [f"{PAGE}_(planet)"]),
        (f"{PAGE}?a=1&b[]=2!", [f"{PAGE}?a=1&b[]=2"]),
        (f"请总结{PAGE}的内容，以及{PAGE}2。", [PAGE, f"{PAGE}2"]),
        (f"{PAGE}/这篇文章讲了什么", [f"{PAGE}/"]),
        (f"总结{PAGE}/潮汐能这个页面", [f"{PAGE}/潮汐能"]),
        ("Summarise example.org/page or www.example.org", [PAGE, "https://www.example.org"]),
        ("Is Node.js/Deno, ASP.NET/C# or setup.py used at Booking.com? me@www.example.org", []),
        ("Read /etc/hosts, file:///etc/hosts, upload:x and ftp://example.org/page", []),
        ("Why https:// and not http://[oops or https://a:b@example.org/x?", []),
    ],
)
def test_addresses_are_found_in_a_question(question, expected):
    assert job_for(question).scope.sources == expected
    assert job_for("Why?", instructions=question).scope.sources == expected


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([PAGE, "http://", "www.", "的", *"()[]/.,a ，"])).map("".join))
def test_any_text_gives_addresses_that_it_holds_and_loses_them(text):
    assert all(address in text for address in addresses_in(text))
    assert PAGE not in without_addresses(text)
    assert len(job_for(f"Why {text}").scope.sources) <= MAX_SOURCES


def test_sources_are_taken_as_people_type_them():
    (file := Path("my notes.md").resolve()).write_text("Notes.")
    typed = ['"my notes.md"', file.as_uri(), " example.org/page", "<HTTPS://Example.org/page#a>"]
    more = [UPLOAD, f"upload:{UPLOAD}", "localhost:21000/a b"]

    assert job_for(sources=typed + more).scope.sources == [
        *(str(file), PAGE, f"upload:{UPLOAD}", "http://localhost:21000/a%20b")
    ]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("notes.md", "notes.md does not exist"),
        ("papers/a.pdf", "does not exist"),
        (".", "is a folder.*--docs"),
        (" ", "is empty"),
        ("a\0b", "can't open"),
        ("ftp://example.org/a", "http or https"),
        ("https://", "not a valid web address"),
        ("https://ann:secret@example.org:x", "^(?!.*secret).*password"),
        ("x" * 2001, "longer than 2,000"),
    ],
)
def test_a_wrong_source_is_refused(source, message):
    with pytest.raises(UsageError, match=message):
        job_for(sources=[source])


def test_the_number_of_sources_is_limited():
    pages = [f"{PAGE}{n}" for n in range(MAX_SOURCES + 1)]
    with pytest.raises(UsageError, match="at most 20"):
        job_for(sources=pages)

    job = job_for(" ".join(pages))
    assert job.scope.sources == pages[:-1]
    assert pages[-1] in job.warnings[0]


def test_a_worker_names_a_file_that_it_cannot_see():
    (file := Path("a.md")).write_text("Notes.")
    check_given_files(job := job_for(sources=["a.md"]))
    file.unlink()

    with pytest.raises(UsageError, match=r"can't see .*a\.md"):
        check_given_files(job)


def submitted(**fields):
    return Submission.model_validate({"query": "Why?", **fields}).request(Settings(), "s")


def test_over_http_a_source_is_never_a_file():
    (file := Path("example.org/page").resolve()).parent.mkdir()
    file.write_text("Private.")
    messages = set()
    for path in (str(file), f"{file}2", file.as_uri(), "./example.org/page", "~/a.md", "a.md"):
        with pytest.raises(UsageError) as refused:
            submitted(sources=[path])
        messages.add(str(refused.value))

    assert len(messages) == 1
    sources = submitted(sources=["example.org/page", UPLOAD]).sources
    assert job_for(sources=sources).scope.sources == [PAGE, f"upload:{UPLOAD}"]


@pytest.mark.parametrize("words", ["150", 150.0, True])
def test_over_http_words_is_a_strict_integer(words):
    assert submitted(words=150).words == 150
    with pytest.raises(ValueError, match="words"):
        submitted(words=words)


@pytest.mark.parametrize(
    ("query", "sent"),
    [
        (f"Read this page and summarise it in 150 words: {PAGE}", []),
        (f"请阅读{PAGE}，并用不超过200字总结一下主要内容", []),
        ("What does plan.md say about the risks?", []),
        (f"Is [tidal power]({PAGE}) cheap?", ["Is tidal power cheap?"]),
        ("tidal power ~/deals/Secret Bid.pdf plan.md", ["tidal power"]),
        ("What is /etc/fstab for?", ["What is /etc/fstab for?"]),
        ("tides site:example.org/page", ["tides site:example.org/page"]),
    ],
)
def test_no_address_or_path_is_searched_for(query, sent):
    Path("plan.md").write_text("Notes.")
    step = Step(job=job_for(sources=["plan.md"]), today=date(2026, 1, 1))

    assert searchable([query], step) == sent


@pytest.mark.parametrize(
    ("question", "language"),
    [
        ("Summarise https://zh.example.org/wiki/潮汐能发电站", "en"),
        ("总结 example.org/what-is-the-cost-of-a-tide", "zh"),
        (f"{PAGE}，讲了什么", "zh"),
    ],
)
def test_an_address_does_not_decide_the_language(question, language):
    assert detect(question) == language

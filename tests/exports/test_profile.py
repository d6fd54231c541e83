import pytest

from footnoted import ResearchClient
from footnoted.errors import UsageError
from footnoted.jobs.options import request_from
from footnoted.jobs.presets import resolve
from footnoted.jobs.profile import changed, domains
from footnoted.models.profile import Profile
from footnoted.settings import Settings
from tests.support.research import job_for, research


def job(profile, **options):
    return resolve(request_from("Why?", options), Settings(), id="a", key="a", profile=profile)


@pytest.mark.parametrize(
    ("typed", "hosts"),
    [
        ("https://www.Example.com/a?b#c", ["example.com"]),
        (" example.com., *.example.com；site:example.com:8443\r\n", ["example.com"]),
        ("Bücher.de 例子。中国", ["xn--bcher-kva.de", "xn--fsqu00a.xn--fiqs8s"]),
        ("\ufeff.gov", ["gov"]),
    ],
)
def test_domains_as_people_type_them(typed, hosts):
    assert domains([typed]) == domains(hosts) == hosts


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"style": "witty"}, "style.*'brief'"),
        ({"depth": 5}, "depth.*string"),
        ({"language": "elvish"}, "elvish"),
        ({"colour": "red"}, "colour"),
        ({"excluded_domains": ["<b>.org"]}, "not a domain"),
        ({"excluded_domains": ["https://"]}, "not a domain"),
        ({"excluded_domains": 5}, "excluded_domains"),
        ({"excluded_domains": ["a.org"] * 501}, "500"),
    ],
)
def test_a_mistake_is_named(changes, named):
    with pytest.raises(UsageError, match=named):
        changed(Profile(), changes)


def test_a_domain_is_on_one_list_at_a_time():
    excluded = changed(Profile(preferred_domains=["a.org"]), {"excluded_domains": "www.a.org"})
    assert excluded == Profile(excluded_domains=["a.org"])
    assert changed(excluded, {"preferred_domains": ["a.org"]}).excluded_domains == []


def test_exclusions_add_up_unless_they_are_lifted_by_name():
    profile = {"excluded_domains": ["a.org"], "preferred_domains": ["b.org"]}
    more = job(profile, excluded_domains="https://B.org/").scope
    assert (more.excluded_domains, more.preferred_domains) == (["a.org", "b.org"], [])
    lifted = job(profile, preferred_domains="a.org").scope
    assert (lifted.excluded_domains, lifted.preferred_domains) == ([], ["a.org"])


def test_each_style_has_its_length():
    styles = ("brief", "analytical", "academic")
    assert [job({"style": style}).words for style in styles] == [700, 1400, 1750]
    assert [job({"style": s}, strategy="academic").words for s in styles] == [1600, 3200, 4000]
    assert [job({"style": s}, strategy="quick").words for s in styles] == [150, 300, 300]


async def test_each_owner_has_a_profile_and_a_history():
    async with ResearchClient.connect() as mine:
        theirs, runs = mine.for_owner("ana"), mine.backend.store.runs
        for owner, key in (("local", "a"), ("ana", "b")):
            runs.create(job_for(f"{key}?").model_copy(update={"owner": owner, "key": key}), "q")
        await mine.profile.update({"depth": " Deep", "language": "中文"})
        assert await mine.profile.clear_history() == 1
        runs.create(job_for("Later?").model_copy(update={"key": "c"}), "q")
        assert await mine.profile.update({"language": None}) == Profile(research_strategy="deep")
        assert [asked.query for asked in await mine.profile.history()] == ["Later?"]
        assert await mine.count() == 2
        assert await theirs.profile.get() == Profile()
        assert [asked.query for asked in await theirs.profile.history()] == ["b?"]


@pytest.fixture
async def profile(keyless_worker):
    """The shared worker's, so it is put back as it was."""
    async with ResearchClient.connect() as client:
        yield client.profile
        await client.profile.update(dict.fromkeys(Profile.model_fields))


async def test_a_domain_that_the_profile_excludes_never_appears(profile, world, docs):
    where = {"docs": [docs], "search": ["searxng"]}
    (docs / "tidal-cost.md").write_text("# Notes\n\nTidal power costs 190 euros, say my notes.")
    assert world.url in (await research(**where)).result
    await profile.update({"excluded_domains": [f"{world.url}/page/"]})
    report = await research(**where)
    assert "190 euros" in report.result
    assert "127.0.0.1" not in report.result
    read = [*report.metadata.citations, *report.metadata.consulted]
    assert all(source.url.startswith("file:") for source in read)


async def test_a_run_from_temporals_own_tools_has_the_profile(
    profile, keyless_worker, temporal_client
):
    await profile.update({"depth": "quick", "language": "zh"})
    result = await temporal_client.execute_workflow(
        "ResearchWorkflow",
        {"query": "What does tidal power cost?"},
        id="typed-with-a-profile",
        task_queue=keyless_worker.task_queue,
    )
    assert result["metadata"]["language"] == "zh"

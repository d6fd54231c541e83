"""Which keys of `context` are options, from Python or Temporal and over HTTP."""

import pytest
from pydantic import ValidationError

from footnoted import ResearchRequest, Settings, UsageError
from footnoted.gateway.submission import Submission
from footnoted.jobs.presets import resolve
from tests.support.research import TIDAL, job_for


def over_http(**body):
    request = Submission.model_validate({"query": TIDAL, **body}).request(Settings(), "session")
    return resolve(request, Settings(), id="id", key="key")


each_entrance = pytest.mark.parametrize("job", [job_for, over_http])


@each_entrance
@pytest.mark.parametrize(
    ("name", "given", "taken", "explicit"),
    [
        ("research_strategy", " Quick", "quick", "deep"),
        ("max_iterations", 2, 2, 3),
        ("max_concurrent_agents", 20, 20, 1),
        ("enable_verification", False, False, True),
        ("report_mode", False, False, True),
    ],
)
def test_a_research_option_takes_effect_unless_it_is_explicit(job, name, given, taken, explicit):
    assert getattr(job(), name) != taken
    assert getattr(job(context={name: given}), name) == taken
    assert getattr(job(context={name: given}, **{name: explicit}), name) == explicit
    assert job(context={name: given}).warnings == []


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("research_strategy", "fast"),
        ("research_strategy", ["quick"]),
        ("max_iterations", 51),
        ("max_iterations", "2"),
        ("max_concurrent_agents", True),
        ("enable_verification", "no"),
        ("report_mode", {"a": 1}),
    ],
)
def test_a_value_that_http_refuses_is_elsewhere_left_with_a_warning(name, value):
    with pytest.raises((ValidationError, UsageError), match=name):
        over_http(context={name: value})

    job = job_for(context={name: value})
    assert (getattr(job, name), job.context) == (getattr(job_for(), name), {name: value})
    assert [warning.split(":")[0] for warning in job.warnings] == [f"context.{name} has no effect"]


def test_the_context_beats_the_profile():
    request = ResearchRequest(query=TIDAL, context={"research_strategy": "quick"})
    job = resolve(request, Settings(), id="id", key="key", profile={"research_strategy": "deep"})
    assert job.research_strategy == "quick"


def test_other_keys_stay_the_callers_own():
    context = {"style": "brief", "model": "sedan", "max_cost": 1, "max_iterations": None}
    assert job_for(context=context) == job_for().model_copy(update={"context": context})


@each_entrance
def test_on_fault_is_a_field_and_is_never_read_from_the_context(job):
    assert job(on_fault="finish").on_fault == "finish"
    noted = job(context={"on_fault": "page the team"})
    assert (noted.on_fault, noted.context) == (None, {"on_fault": "page the team"})

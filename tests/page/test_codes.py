"""The codes and values from which the page words an error. These need no browser."""

import pytest

from tests.support.gateway import finished, submit


@pytest.mark.parametrize(
    ("body", "code", "values"),
    [
        ({"query": " "}, "missing", {"field": "query"}),
        ({"max_iterations": 51}, "less_than_equal", {"field": "max_iterations", "le": 50}),
        ({"sections": ["a"] * 500}, "too_long", {"field": "sections"}),
        ({"excluded_domains": [1]}, "invalid", {"field": "excluded_domains"}),
        ({"sections": ["a" * 121]}, "entry_too_long", {"field": "sections", "max_length": 120}),
        ({"sections": ["Cost", "cost"]}, "section_twice", {"name": "Cost"}),
        ({"sources": ["my notes"]}, "not_an_address", {"typed": "my notes"}),
        ({"sources": ["upload:upl-" + "0" * 24]}, "upload_gone", {}),
        ({"research_strategy": "gone"}, "no_preset", {"name": "gone"}),
        ({"follows": "gone"}, "nothing_to_follow", {}),
        ({"max_cost": 1}, "no_price", {"model": "mock"}),
    ],
)
def test_a_refusal_has_its_code_beside_its_text(api, body, code, values):
    answer = api.post("/tasks", json={"query": "Tides?"} | body).json()
    assert answer["error"]
    assert answer["code"] == code
    assert answer["values"].items() >= values.items()


def test_a_tasks_request_has_only_the_options_that_were_its_own(api):
    asked = {"query": "Tides?", "research_strategy": "quick", "style": "brief", "words": 200}
    task = finished(api, submit(api, **asked))["task_id"]
    answer = api.get(f"/tasks/{task}/request").json()
    del answer["review_timeout"]  # The gateway gives every task one.
    assert answer == asked

"""No request that Schemathesis derives from the OpenAPI document gets a 5xx."""

import os

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from tests.support.gateway import finished, running_gateway, submit

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 8))  # for each route, valid and again invalid


def test_no_request_gets_a_server_error(api):
    report = finished(api, submit(api))
    real = {"task_id": report["task_id"], "session_id": report["session_id"]}
    # Nobody serves the queue, so the tasks that are submitted cost nothing.
    variables = {"TASK_QUEUE": "fuzzed", "REQUESTS_PER_MINUTE": "0", "RUNS_PER_KEY": "0"}
    env = os.environ | {f"FOOTNOTED_{name}": value for name, value in variables.items()}
    with running_gateway(env) as gateway:
        schema = schemathesis.openapi.from_url(f"{gateway.url}/openapi.json")
        operations = [found.ok() for found in schema.get_all_operations()]
        statuses = set()
        for operation in sorted(operations, key=lambda each: each.method.upper() == "DELETE"):
            statuses |= fuzz(operation, real)
        assert gateway.log() == ""
    api.patch("/profile", json=dict.fromkeys(api.get("/profile").json()))
    assert statuses >= {200, 201, 400, 404, 409}


def fuzz(operation, real):
    statuses = set()
    has_input = operation.body or list(operation.iter_parameters())
    modes = list(GenerationMode) if has_input else [GenerationMode.POSITIVE]

    @settings(
        max_examples=EXAMPLES * len(modes),
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.one_of([operation.as_strategy(mode) for mode in modes]), st.booleans())
    def call(case, unknown):
        if not unknown:  # a made-up id gets no further than a 404
            case.path_parameters.update({k: real[k] for k in case.path_parameters if k in real})
        response = case.call(timeout=60)
        assert response.status_code < 500, response.text
        statuses.add(response.status_code)

    call()
    return statuses

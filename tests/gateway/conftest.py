import os
from contextlib import ExitStack

import pytest

from tests.support.gateway import running_gateway

KEYS = "ann:anns-secret, bob:bobs-secret"


@pytest.fixture(scope="session")
def shared_gateway():
    """Gives the session's gateway for a set of variables, and starts it at the first call."""
    gateways = {}

    def gateway_with(**variables):
        key = frozenset(variables.items())
        if key not in gateways:
            settings = {f"FOOTNOTED_{name.upper()}": value for name, value in variables.items()}
            gateways[key] = stack.enter_context(running_gateway(os.environ | settings))
        return gateways[key]

    with ExitStack() as stack:
        yield gateway_with


@pytest.fixture
def gateway_with(worker, shared_gateway):
    return shared_gateway


@pytest.fixture
def gateway(gateway_with):
    """With no keys, in front of the mock world's worker."""
    return gateway_with(requests_per_minute="0")


@pytest.fixture
def keyed(gateway_with):
    return gateway_with(requests_per_minute="0", api_keys=KEYS)


@pytest.fixture
def api(gateway):
    with gateway.api() as client:
        yield client

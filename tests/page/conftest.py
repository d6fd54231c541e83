import os

import pytest
from playwright.async_api import expect

from tests.gateway.conftest import gateway_with, keyed, shared_gateway  # noqa: F401
from tests.presets.conftest import save  # noqa: F401
from tests.support.browser import PATIENCE, browser, page  # noqa: F401
from tests.support.gateway import running_gateway

expect.set_options(timeout=PATIENCE)


@pytest.fixture
def gateway(gateway_with):  # noqa: F811
    return gateway_with(requests_per_minute="0", temporal_ui_url="http://127.0.0.1:1/ui")


@pytest.fixture
def api(gateway):
    with gateway.api() as client:
        yield client


@pytest.fixture
def own_gateway(worker):
    """For a test that stops its gateway, or gives it other settings."""
    return lambda port=0, **variables: running_gateway(os.environ | variables, port)

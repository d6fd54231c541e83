"""Which addresses get a listed price. Nothing is sent to any of them, and no name is looked up."""

import socket

import pytest

from footnoted.errors import UsageError
from footnoted.llm.choice import check_job
from footnoted.llm.prices import price_of
from footnoted.models.usage import Allowance
from footnoted.settings import Settings
from tests.support.research import job_for

NAMES = {
    "gpu.corp.example": "10.1.2.3",
    "gateway.example": "93.184.216.34",
    "behind-clash.example": "198.18.0.7",
    "own.openai.azure.com": "10.1.2.4",
}


@pytest.fixture
def resolver(monkeypatch):
    real = socket.getaddrinfo

    def resolve(host, port, **options):
        return real(NAMES.get(host, host), port, **options, flags=socket.AI_NUMERICHOST)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)


@pytest.mark.parametrize(
    "host",
    [
        *("localhost:11434", "127.0.0.1:1234", "[::1]:1234", "192.168.1.9", "100.100.1.2"),
        *("ollama", "host.docker.internal", "studio.local", "gpu.corp.example"),
    ],
)
def test_a_private_server_gets_no_hosted_price(resolver, host):
    assert price_of("deepseek-r1", Settings(llm_base_url=f"http://{host}/v1")) is None


@pytest.mark.parametrize(
    "host",
    ["gateway.example", "behind-clash.example", "unresolved.example", "own.openai.azure.com"],
)
def test_a_public_gateway_or_a_known_seller_does(resolver, host):
    assert price_of("gpt-6-luna", Settings(llm_base_url=f"https://{host}/v1"))(1000, 500, 0) > 0


def test_a_local_gateway_to_a_paid_model_is_not_taken_to_be_free():
    assert price_of("gpt-6-luna", Settings())(1000, 500, 0) > 0
    for model in ("deepseek-r1", "gpt-oss-20b", "gemma-3-27b-it"):
        with pytest.raises(UsageError, match="FOOTNOTED_LLM_PRICES"):
            check_job(job_for(max_cost=1), Settings(llm_model=model))


async def test_a_model_that_is_declared_free_works_under_a_cost_limit(model_with):
    model = model_with(llm_prices={"mock": {"input": 0, "output": 0}})
    check_job(job_for(max_cost=1), model.client.settings)
    await model.ask(lambda turn: turn.prose("Be exact.", lambda _: "Hi."), Allowance(cost=0.01))
    assert model.calls[0].cost == 0

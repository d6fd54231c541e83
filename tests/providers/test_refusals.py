"""Errors are told apart by status and body. The bodies are model-written, after providers' docs."""

import time
from email.utils import formatdate

import pytest

from footnoted.cli.diagnostics import probe_model
from footnoted.errors import FootnotedError, UsageError
from footnoted.llm.faults import (
    ModelFault,
    Moderated,
    Overflow,
    RateLimited,
    SettingsFault,
    Unexplained,
)
from footnoted.llm.refusals import Refusal
from footnoted.settings import Settings

QUOTA = "You exceeded your current quota, please check your plan and billing details."


def error(message="", **fields):
    return {"error": {"message": message, **fields}}


def fault_of(status, body, headers=None, host="example.org"):
    return Refusal(status, body, headers or {}, host).fault("m", "FOOTNOTED_LLM_MODEL", [])


@pytest.mark.parametrize(
    ("status", "body", "advice"),
    [
        (401, "<html>Unauthorized</html>", "Set FOOTNOTED_LLM_API_KEY"),
        (400, [error("API key not valid. Pass a valid one.", code=400)], "refused the key"),
        (403, error("Country not supported"), "FOOTNOTED_LLM_API_KEY"),
        (404, error("The model `m` does not exist", code="model_not_found"), "FOOTNOTED_LLM_MODEL"),
        (404, {"error": "model 'm' not found"}, "FOOTNOTED_LLM_MODEL"),
        (400, error("Model Not Exist"), "FOOTNOTED_LLM_MODEL"),
        (400, error("m is not a valid model ID", code=400), "FOOTNOTED_LLM_MODEL"),
        (404, "404 page not found", "FOOTNOTED_LLM_BASE_URL"),
        (301, "", "FOOTNOTED_LLM_BASE_URL"),
        (429, error(QUOTA, type="insufficient_quota"), "no credit"),
        (429, error(code="project_spend_limit_exceeded"), "no credit"),
        (402, error("Insufficient Balance"), "no credit"),
        (400, error("Access denied", code="Arrearage"), "no credit"),
        (400, error("Your credit balance is too low"), "no credit"),
    ],
)
def test_what_a_person_must_mend_names_the_setting(status, body, advice):
    fault = fault_of(status, body)
    assert isinstance(fault, SettingsFault)
    assert advice in str(fault)


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [
        (429, error("Rate limit reached for m on tokens per min"), RateLimited),
        (429, [error(QUOTA, code=429, status="RESOURCE_EXHAUSTED")], RateLimited),
        (429, error("Allocated quota exceeded", code="insufficient_quota"), RateLimited),
        (429, error("Request too large for m", code="rate_limit_exceeded"), Overflow),
        (400, {"error": "The number of tokens is greater than the context length"}, Overflow),
        (400, error(code="context_length_exceeded"), Overflow),
        (400, error("Range of input length should be [1, 30720]"), Overflow),
        (413, "<html>Too large</html>", Overflow),
        (400, error(code="data_inspection_failed"), Moderated),
        (400, error("Content Exists Risk"), Moderated),
        (403, error("m requires moderation, and your input was flagged", code=403), Moderated),
        (400, None, Unexplained),
    ],
)
def test_other_refusals(status, body, kind):
    assert type(fault_of(status, body)) is kind


def test_dashscopes_insufficient_quota_is_a_throttle():
    body = error(QUOTA, code="insufficient_quota")
    assert isinstance(fault_of(429, body, host="dashscope.aliyuncs.com"), RateLimited)


@pytest.mark.parametrize("status", [408, 409, 500, 502, 503, 529])
def test_passing_faults(status):
    assert fault_of(status, "Try later").transient


@pytest.mark.parametrize(
    ("headers", "body", "seconds"),
    [
        ({"retry-after-ms": "1500", "retry-after": "2"}, "", 1.5),
        ({"retry-after": "0.5"}, "", 0.5),
        ({"retry-after": "soon"}, error("Please try again in 120ms."), 0.12),
        ({}, [error(details=[{"retryDelay": "37s"}])], 37),
        ({}, "", None),
    ],
)
def test_the_delay_that_is_asked_for(headers, body, seconds):
    assert fault_of(429, body, headers).seconds == seconds


def test_a_delay_may_be_a_date():
    later = formatdate(time.time() + 300, usegmt=True)
    assert 240 < fault_of(429, "", {"retry-after": later}).seconds <= 300


def has(field):
    return lambda request: field in request.body


async def test_refused_fields_are_dropped_and_remembered(model_with, world):
    model = model_with(llm_extra_body={"enable_thinking": False})
    refusals = {
        "temperature": error("Only 1 is allowed", param="temperature", code="unsupported_value"),
        "max_tokens": error("'max_tokens' is not supported. Use 'max_completion_tokens'."),
        "stream": error("Your organization must be verified", param="stream"),
        "enable_thinking": [error('Unknown name "enable_thinking": Cannot find field.')],
        "response_format": error("This response_format type is unavailable now"),
    }
    for field, body in refusals.items():
        world.reply(status=400, body=body, when=has(field), times=None)
    role = error("'messages[0].role' does not support 'system'.", param="messages[0].role")
    world.reply(status=400, body=role, when=lambda r: len(r.body["messages"]) > 1, times=None)
    world.reply('{"queries": ["x"]}', times=None)

    assert await model.queries() == ["x"]
    assert {"type": "json_object"} in [r.body.get("response_format") for r in world.requests]
    assert world.requests[-1].body.keys() == {"model", "messages", "max_completion_tokens"}
    assert world.requests[-1].prompt.startswith("Be exact.")
    assert "enable_thinking" in model.caveats[0].text
    sent = len(world.requests)
    await model.queries()
    assert (len(world.requests), len(model.calls)) == (sent + 1, 2)


async def test_a_cap_that_is_too_large_is_lowered(model, world):
    body = error("Range of max_tokens should be [1, 2000]")
    world.reply(status=400, body=body, when=lambda r: r.body["max_tokens"] > 2000, times=None)
    await model.prose()
    assert world.requests[-1].body["max_tokens"] == 1024


async def test_a_server_that_refuses_everything_is_given_up_on(model, world):
    said = "Bad: temperature, stream, max_tokens, max_completion_tokens, 'system', response_format"
    world.reply(status=400, body=said, times=None)
    with pytest.raises(ModelFault, match="HTTP 400"):
        await model.queries()


async def test_extra_fields_may_remove_ours_but_not_lift_the_cap(model_with, world):
    await model_with(llm_extra_body={"temperature": None, "max_tokens": 9999, "seed": 1}).prose()
    body = world.requests[0].body
    assert ("temperature" in body, body["max_tokens"], body["seed"]) == (False, 4096, 1)


@pytest.mark.parametrize("end", ["/", "/chat/completions", "?api-version=1"])
async def test_the_address_as_people_paste_it(model_with, world, end):
    model = model_with(llm_base_url=f"{world.url}/v1{end}", llm_api_key=" sk-pasted\n")
    await model.prose()
    assert world.requests[0].headers["authorization"] == "Bearer sk-pasted"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("FOOTNOTED_LLM_API_KEY", "sk-secret\nmore"),
        ("FOOTNOTED_LLM_API_KEY", "“sk-secret”"),
        ("FOOTNOTED_LLM_BASE_URL", "secret:11434/v1"),
        ("FOOTNOTED_LLM_PRICES", '{"m": {"input": -1, "output": 1}}'),
    ],
)
def test_a_bad_setting_is_named_and_not_quoted(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(UsageError, match=name) as refused:
        Settings.load()
    assert "secret" not in str(refused.value)


async def test_the_probe_tries_each_model_and_waits_for_none(model_with, world):
    settings = model_with(llm_small_model="small").client.settings
    assert "small at 127.0.0.1" in await probe_model(settings)

    world.reply(status=404, body=error("Unknown model"), when=lambda r: r.body["model"] == "small")
    with pytest.raises(FootnotedError, match="FOOTNOTED_LLM_SMALL_MODEL"):
        await probe_model(settings)
    world.faults(rate_429=1, retry_after=500)
    with pytest.raises(FootnotedError, match="429"):
        await probe_model(settings)

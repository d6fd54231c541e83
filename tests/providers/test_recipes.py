"""The manual's recipes, each against a model-written stand-in for its provider on loopback.

A stand-in has the address, the authentication and the refusals that the provider's documentation,
its SDK or its users' reports give. None was recorded from the live service.
"""

import json
import re
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass
from io import StringIO

import httpx
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from dotenv import dotenv_values

from footnoted.llm.client import ChatClient
from footnoted.llm.prices import price_of
from footnoted.llm.request import ChatRequest
from footnoted.reasoning.chat.reviewer import ReviewReply
from footnoted.settings import Settings
from tests.docs.manual import DOCS, sections

RECIPES = {
    name: dotenv_values(stream=StringIO(found[1]))
    for name, text in sections(DOCS / "providers.md").items()
    if (found := re.search(r"```dotenv\n(.*?)```", text, re.DOTALL))
}
USUAL = {"model", "messages", "max_tokens", "temperature", "stream", "stream_options"}
USAGE = {"prompt_tokens": 90, "completion_tokens": 7, "total_tokens": 97}


def format_of(body):
    return body.get("response_format", {}).get("type")


def openai(body):
    if "max_tokens" in body:
        said = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
        return {"error": {"message": said, "param": "max_tokens", "code": "unsupported_parameter"}}
    if body.get("temperature", 1) != 1:
        said = "Unsupported value: 'temperature' does not support 0.3 with this model."
        return {"error": {"message": said, "param": "temperature", "code": "unsupported_value"}}


def anthropic(body):
    if "temperature" in body:
        return {"error": {"message": "`temperature` is deprecated for this model."}}
    if format_of(body) == "json_object":
        return {"error": {"message": "response_format.type: Input should be 'json_schema'"}}
    if '"maximum"' in json.dumps(body):
        said = "For 'integer' type, properties maximum, minimum are not supported"
        return {"error": {"message": f"response_format.json_schema.schema: {said}"}}


def gemini(body):
    if unknown := body.keys() - USUAL - {"response_format", "reasoning_effort"}:
        said = f'Invalid JSON payload received. Unknown name "{min(unknown)}": Cannot find field.'
        return [{"error": {"code": 400, "message": said, "status": "INVALID_ARGUMENT"}}]


def no_schema(body):
    if format_of(body) == "json_schema":
        return {"error": {"message": "This response_format type is unavailable now"}}


def dashscope(body):
    return None if body["model"].endswith("max") else no_schema(body)


def lm_studio(body):
    if format_of(body) == "json_object":
        return {"error": "'response_format.type' must be 'json_schema' or 'text'"}


@dataclass(frozen=True)
class Provider:
    url: str
    refusal: Callable = lambda body: None
    key_header: str | None = "Authorization"
    cap: str = "max_tokens"
    formats: tuple[str, ...] = ("json_schema",)  # that its models end up with
    opening: str = ""  # what it sends ahead of the first token


AZURE = "https://your-resource.openai.azure.com/openai"
FILTER_RESULTS = 'data: {"choices": [], "prompt_filter_results": [{"prompt_index": 0}]}\n\n'
REASONING = {"refusal": openai, "cap": "max_completion_tokens"}
PROVIDERS = {
    "openai": Provider("https://api.openai.com/v1/chat/completions", **REASONING),
    "anthropic": Provider("https://api.anthropic.com/v1/chat/completions", anthropic),
    "gemini": Provider(
        "https://generativelanguage.googleapis.com/v1beta/openai/chat/completions", gemini
    ),
    "deepseek": Provider(
        "https://api.deepseek.com/chat/completions",
        no_schema,
        formats=("json_object",),
        opening=": keep-alive\n\n",
    ),
    "openrouter": Provider(
        "https://openrouter.ai/api/v1/chat/completions", opening=": OPENROUTER PROCESSING\n\n"
    ),
    "azure": Provider(f"{AZURE}/v1/chat/completions", opening=FILTER_RESULTS, **REASONING),
    "azure-with-a-dated-api": Provider(
        f"{AZURE}/deployments/gpt-6.2-sol/chat/completions?api-version=2025-04-01-preview",
        key_header="api-key",
        opening=FILTER_RESULTS,
        **REASONING,
    ),
    "dashscope-with-bocha": Provider(
        "https://dashscope.aliyuncs.com/compatible-mode/v1/chat/completions",
        dashscope,
        formats=("json_schema", "json_object"),
    ),
    "ollama": Provider("http://localhost:11434/v1/chat/completions", key_header=None),
    "lm-studio": Provider("http://localhost:1234/v1/chat/completions", lm_studio, key_header=None),
}


def stand_in(provider, accepted):
    async def answer(request):
        body, key = await request.json(), request.headers.get(provider.key_header or "", "")
        if request.path_qs != httpx.URL(provider.url).raw_path.decode():
            raise web.HTTPNotFound
        scheme = "Bearer " if provider.key_header == "Authorization" else ""
        if provider.key_header and not re.fullmatch(rf"{scheme}\S+", key):
            raise web.HTTPUnauthorized
        if refusal := provider.refusal(body):
            return web.json_response(refusal, status=400)
        accepted.append(body)
        chunks = [{"choices": [{"delta": {"content": "{}"}, "finish_reason": "stop"}]}]
        chunks += [{"choices": [], "usage": USAGE}] * ("stream_options" in body)
        events = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
        return web.Response(text=f"{provider.opening}{events}data: [DONE]\n\n")

    app = web.Application()
    app.router.add_post("/{path:.*}", answer)
    return TestServer(app)


@pytest.mark.parametrize("name", sorted(RECIPES.keys() | PROVIDERS.keys()))
async def test_each_model_of_a_recipe_answers_and_is_priced(name, monkeypatch):
    provider, accepted = PROVIDERS[name], []
    monkeypatch.delenv("FOOTNOTED_LLM_BASE_URL")  # the stand-in takes its place before any call
    for variable, value in RECIPES[name].items():
        monkeypatch.setenv(variable, value)
    written = Settings.load()
    models = list(filter(None, (written.llm_model, written.llm_small_model)))
    base, real = httpx.URL(written.llm_base_url), httpx.URL(provider.url)
    assert (base.scheme, base.netloc) == (real.scheme, real.netloc)
    assert {price_of(model, written) is None for model in models} == {not provider.key_header}

    async with stand_in(provider, accepted) as server:
        here = base.copy_with(scheme="http", host=server.host, port=server.port)
        settings = written.model_copy(update={"llm_base_url": str(here)})
        async with aclosing(ChatClient(settings, patience=0)) as client:
            for model in models:
                schema = ReviewReply.model_json_schema()
                request = ChatRequest("review", model, "Be exact.", "JSON", 4096, "1", schema)
                reply = await client.complete(request)
                assert (reply.text, reply.cut, reply.output_tokens) == ("{}", False, 7)

    assert {body[provider.cap] for body in accepted} == {4096}
    assert {format_of(body) for body in accepted} == set(provider.formats)
    assert all(body.items() >= written.llm_extra_body.items() for body in accepted)

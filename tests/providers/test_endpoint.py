"""The exchange itself: its bytes, its silences, its headers and its address."""

import asyncio
import json
import tracemalloc
from contextlib import AsyncExitStack

import httpx
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from pydantic import ValidationError

from footnoted.errors import UsageError
from footnoted.llm.faults import ModelFault, SettingsFault
from footnoted.llm.stream import MAX_BODY_BYTES, payloads
from footnoted.settings import Settings
from tests.support.proxies import running_proxy

SECRET = "sentinel-0123456789"


def event(finish=None, end="\n\n", **delta):
    chunk = {"choices": [{"delta": delta, "finish_reason": finish}]}
    return f"data: {json.dumps(chunk, ensure_ascii=False)}{end}".encode()


YES = event("stop", content="Yes.")


@pytest.fixture
async def sending(model_with):
    """Gives a model whose server sends these bytes, with a pause before each piece."""
    async with AsyncExitStack() as stack:

        async def sending(pieces, pause=0, **settings):
            async def answer(request):
                response = web.StreamResponse()
                await response.prepare(request)
                for piece in pieces:
                    await asyncio.sleep(pause)
                    await response.write(piece)
                return response

            app = web.Application()
            app.router.add_post("/chat/completions", answer)
            server = await stack.enter_async_context(TestServer(app))
            return model_with(llm_base_url=str(server.make_url("")), **settings)

        yield sending


def for_ever(*first):
    yield from first
    while True:
        yield b": keep-alive\n\n"


async def read(pieces):
    async def body():
        for piece in pieces:
            yield piece

    return [data async for data in payloads(httpx.Response(200, content=body()), lambda: None)]


async def test_only_cr_and_lf_end_a_line(sending):
    text = "One\u2028two\u2029three\x85潮汐."
    whole = json.dumps({"choices": [{"message": {"content": text}}]}, ensure_ascii=False).encode()
    for body in (event("stop", content=text), whole):
        assert await (await sending([body])).prose() == (text, False)


@pytest.mark.parametrize("end", ["\n\n", "\r\n\r\n", "\r\r"])
async def test_a_stream_may_be_cut_into_pieces_anywhere(end):
    sent = f"\ufeffdata: 潮 a{end}: note{end}event: x{end}data:b".encode()
    assert await read(bytes([byte]) for byte in sent) == await read([sent]) == ["潮 a", "b"]


async def test_any_byte_is_a_sign_of_life(sending):
    signs = [b": keep-alive\n\n", b"\n", b" ", b"event: ping\n\n", event(content="")]
    models = [await sending([*[sign] * 25, YES], 0.1, llm_timeout=2) for sign in signs]
    assert await asyncio.gather(*(model.prose() for model in models)) == [("Yes.", False)] * 5


async def test_silence_after_a_sign_of_life_still_ends_the_call(sending):
    model = await sending([YES], 1, llm_timeout=0.1)
    with pytest.raises(ModelFault, match="FOOTNOTED_LLM_TIMEOUT"):
        await model.prose()


async def test_a_stream_that_is_held_open_after_its_end_is_left(sending):
    model = await sending(for_ever(event(content="Yes."), b"data: [DONE]\n\n"), 0.05)
    assert await model.prose() == ("Yes.", False)


@pytest.mark.parametrize(
    "signs",
    [b": %500d\n" % 1 * 20, b"id: %500d\n" % 1 * 20, b"\n" * 500, b" " * 10_000],
    ids=["comments", "fields", "blank lines", "spaces"],
)
async def test_keep_alives_take_no_memory(signs):
    tracemalloc.start()
    try:
        assert await read([*[signs] * 200, b"{}"]) == ["{}", "[DONE]"]
        assert tracemalloc.get_traced_memory()[1] < 500_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("piece", [b"x" * 100_000, b"x" * 100_000 + b"\n"], ids=["line", "body"])
async def test_a_reply_without_end_is_refused(piece):
    with pytest.raises(ModelFault, match="bytes in one piece"):
        await read([piece] * (MAX_BODY_BYTES // 100_000 + 1))


@pytest.mark.parametrize(
    ("extra", "authorization"),
    [
        ({}, "Bearer sk-usual"),
        ({"AUTHORIZATION": "Own 1"}, "Own 1"),
        ({"Authorization": None}, None),
    ],
)
async def test_extra_headers_are_sent_and_may_replace_or_remove_the_key(
    model_with, world, extra, authorization
):
    headers = json.dumps({"Api-Key": f" {SECRET}\n", **extra})
    await model_with(llm_api_key="sk-usual", llm_extra_headers=headers).prose()
    sent = world.requests[0].headers
    assert (sent["api-key"], sent.get("authorization")) == (SECRET, authorization)


@pytest.mark.parametrize("header", [{"api-key": SECRET}, {"Authorization": f"Bearer {SECRET}"}])
async def test_extra_headers_are_hidden_in_replies_and_errors(model_with, world, header):
    model = model_with(llm_extra_headers=json.dumps({"x-tier": "is", **header}))
    world.reply(f"It is {SECRET}.")
    assert await model.prose() == ("It is ***.", False)
    world.reply(status=401, body={"error": {"message": f"No such key: {SECRET}"}})
    with pytest.raises(SettingsFault, match=r"No such key: \*\*\*"):
        await model.prose()


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (f"api-key: {SECRET}", "JSON object"),
        (f'["{SECRET}"]', "JSON object"),
        (f'{{"a": "b", "Bearer {SECRET}": ""}}', "name of header 2"),
        (f'{{"a": ["{SECRET}"]}}', "text in quotes"),
        (f'{{"a": "{SECRET}\\r\\nb: c"}}', "line break"),
        (f'{{"a": "“{SECRET}”"}}', "not ASCII"),
        ('{"Content-Length": "1"}', "sets itself"),
    ],
)
def test_bad_headers_are_explained_and_not_quoted(monkeypatch, value, cause):
    monkeypatch.setenv("FOOTNOTED_LLM_EXTRA_HEADERS", value)
    with pytest.raises(UsageError, match=f"FOOTNOTED_LLM_EXTRA_HEADERS.*{cause}") as loaded:
        Settings.load()
    with pytest.raises(ValidationError) as made:
        Settings()
    assert "sentinel" not in f"{loaded.value} {made.value}"


async def test_the_base_address_keeps_its_query(model_with, world):
    await model_with(llm_base_url=f"{world.url}/v1/?api-version=2024-10-21&a=b%2Fc").prose()
    assert world.stats()["log"][0]["path"].startswith(
        "/v1/chat/completions?api-version=2024-10-21&a=b"
    )


async def test_a_hosted_model_goes_through_the_proxy_and_a_local_one_does_not(
    model_with, world, monkeypatch
):
    async with running_proxy() as proxy:
        monkeypatch.setenv("ALL_PROXY", f"socks://{proxy.address}")
        await model_with().prose()
        hosted = model_with(llm_base_url=f"{world.url}/v1".replace("127.0.0.1", "model.invalid"))
        await hosted.prose()
        await hosted.client.aclose()
    assert proxy.asked == [("socks", "model.invalid")]


async def test_a_proxy_that_cannot_be_used_needs_a_person(model_with, monkeypatch, dead_url):
    for proxy in ("gopher://127.0.0.1:1", dead_url):
        monkeypatch.setenv("HTTPS_PROXY", proxy)
        with pytest.raises(SettingsFault, match=r"model\.invalid can't be reached.*HTTPS_PROXY"):
            await model_with(llm_base_url="https://model.invalid/v1").prose()

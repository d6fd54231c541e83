"""The mock world's HTTP side: routes, latency, faults and counters."""

import argparse
import asyncio
import html
import json
import math
import random
import re
import time
import zlib
from collections import Counter, defaultdict, deque
from collections.abc import Awaitable, Callable, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from typing import Any
from urllib.parse import quote

from aiohttp import web

from tests.support import mock_world
from tests.support.mock_world.analyst import Analyst
from tests.support.mock_world.index import WORD, Index, Json, generated_corpus, read_corpus
from tests.support.mock_world.model import WRITER, Model
from tests.support.mock_world.prefix_cache import PrefixCache
from tests.support.mock_world.script import ChatRequest, Reply

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]
HANG_SECONDS = 300
FREE = nullcontext()
ENTRY = web.RequestKey("entry", dict)  # the call's entry in the log
LINKS = "".join(f'<li><a href="/section/{i}">Browse section {i}</a></li>' for i in range(60))
PAGE = """<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>
<script>window.dataLayer = [];</script></head><body><header><nav><ul>{links}</ul></nav></header>
<div class="cookie-banner">We use cookies to improve your experience. Accept all.</div>
<main><article><h1>{title}</h1>{body}</article></main><aside>Subscribe to our newsletter.</aside>
<footer><ul>{links}</ul>Privacy policy. Terms of use. All rights reserved.</footer></body></html>"""


@dataclass(frozen=True)
class Faults:
    rate_429: float = 0  # share of calls refused, with Retry-After
    retry_after: float = 1
    rpm: int = 0  # cap per kind of call over a sliding minute
    rate_500: float = 0
    down: str = ""  # the kinds of call that all get a 503
    failing_query: str = ""  # a search that matches this pattern gets a 500
    unauthorized: bool = False  # 401
    kinds: str = "chat embeddings"  # whom the errors above hit; also: search, page
    after: int = 0  # ... once this many calls of that kind have been accepted
    hang_pages: int = 0  # the first N distinct pages asked for hang for five minutes
    drip: bool = False  # a hanging page sends one byte a second instead of nothing
    empty_search: bool = False
    invent: bool = False  # the writer adds a URL and a number found in no source
    wrap: str = ""  # "think" or "fence"
    context: int = 0  # a longer prompt is refused, as by llama.cpp
    ollama: bool = False  # ... or is cut short in silence; and calls are served one at a time
    bytes_per_token: float = 0  # counts tokens by UTF-8 bytes instead of by four characters
    forbidden: str = ""  # a prompt that matches this pattern is refused by moderation
    seed: int = 0


def parse_options(argv: Sequence[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=mock_world.__doc__)
    add = parser.add_argument
    add("--port", type=int, default=8900)
    add("--corpus", help="JSONL of {id, title, text}, or a folder of Markdown; default: generated")
    add("--ttft", type=float, default=0, help="seconds to the first token")
    add("--rate", type=float, default=0, help="output tokens a second; 0 is instant")
    add("--search-latency", type=float, default=0, help="seconds")
    add("--page-latency", type=float, default=0, help="seconds")
    add("--report-words", type=int, default=1200, help="length of the writer's prose")
    add("--reply-words", type=int, default=150, help="length of any other prose")
    add("--reword", type=int, default=0, help="1: no cited sentence is a verbatim copy")
    add("--empty", default="", help="names of lists and objects that a reply leaves empty")
    add("--analyst", type=int, default=0, help="1: replies have the sizes of a strong model's")
    add("--prefix-cache", type=int, default=0, help="1: count cached tokens, as OpenAI does")
    add("--tool-rounds", type=int, default=1, help="turns of tool calls in a conversation")
    add("--writer-pattern", default=WRITER, help="regex that marks a report-writing prompt")
    return parser.parse_args(argv)


def whole_response(reply: Reply) -> web.Response:
    if isinstance(reply.body, str | bytes):
        return web.Response(body=reply.body, status=reply.status, headers=reply.headers)
    body = reply.body if reply.body is not None else {"error": {"message": "scripted failure"}}
    return web.json_response(body, status=reply.status, headers=reply.headers)


class World:
    def __init__(self, args: argparse.Namespace) -> None:
        docs = read_corpus(args.corpus) if args.corpus else []
        self.args, self.active = args, Counter[str]()
        self.index = Index(docs or generated_corpus())
        self.clear()

    def clear(self) -> None:
        self.faults, self.rng, self.start = Faults(), random.Random(0), time.monotonic()
        names = ("calls", "repeated", "tokens", "peak_concurrency", "errors")
        self.counts: Json = {name: Counter[str]() for name in names}
        self.accepted: dict[str, list[float]] = defaultdict(list)
        self.seen, self.hung, self.log = set[int](), set[str](), list[Json]()
        self.one_at_a_time, self.prefixes = asyncio.Lock(), PrefixCache()
        self.script, self.requests = list[Reply](), deque[ChatRequest](maxlen=1000)

    def app(self) -> web.Application:
        app = web.Application(client_max_size=2**26)
        app.router.add_post("/v1/chat/completions", self.metered("chat", self.chat))
        app.router.add_post("/v1/embeddings", self.metered("embeddings", self.embeddings))
        app.router.add_route("*", "/search", self.metered("search", self.search))
        app.router.add_get("/page/{id}", self.metered("page", self.page))
        app.router.add_get("/stats", self.stats)
        app.router.add_post("/reset", self.stats)
        app.router.add_post("/faults", self.set_faults)
        return app

    def url(self, page: object) -> str:
        return f"http://127.0.0.1:{self.args.port}/page/{quote(str(page), safe='')}"

    def refusal(self, kind: str, now: float) -> web.Response | None:
        f, roll, wait = self.faults, self.rng.random(), self.faults.retry_after
        if kind in f.down and len(self.accepted[kind]) >= f.after:
            self.counts["errors"]["503"] += 1
            return web.json_response({"error": {"message": "overloaded"}}, status=503)
        if kind not in f.kinds or len(self.accepted[kind]) < f.after:
            return None
        if f.unauthorized:
            status, code = 401, "invalid_api_key"
        elif f.rpm and len(recent := [t for t in self.accepted[kind] if t > now - 60]) >= f.rpm:
            status, code, wait = 429, "rate_limit_exceeded", math.ceil(recent[-f.rpm] + 60 - now)
        elif roll < f.rate_429 + f.rate_500:
            status, code = (429, "rate_limit_exceeded") if roll < f.rate_429 else (500, "internal")
        else:
            return None
        self.counts["errors"][str(status)] += 1
        error = {"message": code.replace("_", " "), "type": code, "code": code}
        headers = {"Retry-After": str(wait)} if status == 429 else {}
        return web.json_response({"error": error}, status=status, headers=headers)

    def metered(self, kind: str, handler: Handler) -> Handler:
        async def call(request: web.Request) -> web.StreamResponse:
            key, now = hash((request.path_qs, await request.read())), time.monotonic()
            if (refused := self.refusal(kind, now)) is not None:
                return refused  # refused calls are not billed
            self.accepted[kind].append(now)
            self.counts["calls"][kind] += 1
            self.counts["repeated"][kind] += key in self.seen
            self.seen.add(key)
            self.active[kind] += 1
            self.counts["peak_concurrency"] |= self.active
            caller = request.headers.get("X-Client-Request-Id")
            entry = {"kind": kind, "start": now - self.start, "caller": caller}
            self.log.append(entry := entry | {"path": request.path_qs, "answered": False})
            request[ENTRY] = entry
            try:
                async with self.one_at_a_time if self.faults.ollama and kind == "chat" else FREE:
                    response = await handler(request)
                entry["answered"] = True
                return response
            finally:
                self.active[kind] -= 1
                entry["seconds"] = time.monotonic() - now

        return call

    def tokens(self, text: str) -> int:
        size = self.faults.bytes_per_token
        return int(len(text.encode()) / size) if size else len(text) // 4

    def objection(self, prompt: str, tokens: int) -> Json | None:
        f = self.faults
        if f.forbidden and re.search(f.forbidden, prompt):
            return {"code": "data_inspection_failed", "message": "The input is not allowed."}
        if 0 < f.context < tokens and not f.ollama:
            return {"type": "exceed_context_size_error", "message": "Too long", "n_ctx": f.context}
        return None

    def written(
        self, model: Model, scripted: Reply, asked: ChatRequest
    ) -> tuple[str, list[Json], str]:
        """The text, the tool calls and the finish reason."""
        calls, text = [], scripted.text(asked)
        if text is None:
            calls = model.tool_calls()
            text = "" if calls else model.content()
        if text and self.faults.wrap == "think":
            text = f'<think>Perhaps {{"draft": ["a"]}}; let me reconsider.</think>\n{text}'
        elif text and self.faults.wrap == "fence":
            text = f"```{'json' if text[0] in '[{' else 'markdown'}\n{text}\n```"
        cap = asked.body.get("max_tokens") or asked.body.get("max_completion_tokens")
        if cap and self.tokens(text) > cap:
            while self.tokens(text) > cap:
                text = text[: len(text) * cap // self.tokens(text)]
            return text, calls, "length"
        return text, calls, scripted.finish_reason or ("tool_calls" if calls else "stop")

    async def chat(self, request: web.Request) -> web.StreamResponse:
        first, body = time.monotonic() + self.args.ttft, await request.json()
        model = (Analyst if self.args.analyst else Model)(self, body)
        headers = {name.lower(): value for name, value in request.headers.items()}
        self.requests.append(asked := ChatRequest(body, headers, model.prompt))
        scripted = next((reply for reply in self.script if reply.claims(asked)), Reply())
        if scripted.hang:
            await asyncio.sleep(HANG_SECONDS)
        if scripted.status != 200 or scripted.body is not None:
            return whole_response(scripted)
        schemas = "".join(json.dumps(body[k]) for k in ("tools", "response_format") if body.get(k))
        if refused := self.objection(model.prompt, n_in := self.tokens(model.prompt + schemas)):
            self.counts["errors"]["400"] += 1
            return web.json_response({"error": refused}, status=400)
        if 0 < self.faults.context < n_in:  # Ollama keeps the end of the prompt
            end = model.prompt[-len(model.prompt) * self.faults.context // n_in :]
            model = Model(self, body | {"messages": [{"role": "user", "content": end}]})
            n_in = self.faults.context
            self.counts["errors"]["truncated"] += 1
        text, calls, reason = self.written(model, scripted, asked)
        pace = 1 / self.args.rate if self.args.rate else 0
        n_out = self.tokens(text + "".join(c["function"]["arguments"] for c in calls))
        self.counts["tokens"].update({"in": n_in, "out": n_out})
        request[ENTRY]["tokens"] = n_in + n_out
        usage = {"prompt_tokens": n_in, "completion_tokens": n_out, "total_tokens": n_in + n_out}
        if self.args.prefix_cache:
            cached = self.prefixes.serve(schemas + model.prompt, ready_at=first)
            self.counts["tokens"]["cached"] += cached
            usage["prompt_tokens_details"] = {"cached_tokens": cached}
        head = {"id": f"chatcmpl-{len(self.log)}", "created": 0, "model": body.get("model")}
        head |= {"system_fingerprint": "fp_ollama"} if self.faults.ollama else {}
        end = {"index": 0, "finish_reason": reason}
        message: Json = {"role": "assistant", "content": text or None, "tool_calls": calls or None}
        if not body.get("stream"):
            await asyncio.sleep(first + n_out * pace - time.monotonic())
            reply = {"choices": [{**end, "message": message}], "usage": usage}
            return web.json_response({**head, "object": "chat.completion", **reply})
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(request)

        async def send(after_tokens: float, **chunk: Any) -> None:
            await asyncio.sleep(first + after_tokens * pace - time.monotonic())
            data = json.dumps({**head, "object": "chat.completion.chunk", **chunk})
            await response.write(f"data: {data}\n\n".encode())

        await send(0, choices=[{"index": 0, "delta": {**message, "content": ""}}])
        for word in re.finditer(r"\S+\s*", text):
            await send(word.end() / 4, choices=[{"index": 0, "delta": {"content": word[0]}}])
        await send(n_out, choices=[{**end, "delta": {}}])
        if (body.get("stream_options") or {}).get("include_usage"):
            await send(n_out, choices=[], usage=usage)
        await response.write(b"data: [DONE]\n\n")
        return response

    async def embeddings(self, request: web.Request) -> web.Response:
        given, data, used = (body := await request.json())["input"], list[Json](), 0
        for item in [given] if isinstance(given, str) or isinstance(given[0], int) else given:
            bag = Counter(zlib.crc32(w.encode()) % 256 for w in {*WORD.findall(str(item).lower())})
            norm = math.hypot(*bag.values()) or 1
            data.append({"index": len(data), "embedding": [bag[i] / norm for i in range(256)]})
            used += len(item) // 4 if isinstance(item, str) else len(item)
        self.counts["tokens"]["embedded"] += used
        await asyncio.sleep(self.args.ttft)
        reply = {"object": "list", "data": data, "model": body.get("model")}
        return web.json_response({**reply, "usage": {"prompt_tokens": used, "total_tokens": used}})

    async def search(self, request: web.Request) -> web.Response:
        query = str(request.query.get("q") or (await request.post()).get("q", ""))
        if self.faults.failing_query and re.search(self.faults.failing_query, query):
            raise web.HTTPInternalServerError
        results = [
            {"url": self.url(d["id"]), "title": d["title"], "content": d["text"][:300], "score": s}
            for d, s in self.index.search(query, 0 if self.faults.empty_search else 10)
        ]
        await asyncio.sleep(self.args.search_latency)
        return web.json_response({"query": query, "results": results})

    async def page(self, request: web.Request) -> web.StreamResponse:
        if (doc := self.index.docs.get(page := request.match_info["id"])) is None:
            raise web.HTTPNotFound
        if len(self.hung) < self.faults.hang_pages:
            self.hung.add(page)
        response = web.StreamResponse(headers={"Content-Type": "text/html; charset=utf-8"})
        await asyncio.sleep(self.args.page_latency)
        for _ in range(HANG_SECONDS if page in self.hung else 0):
            if self.faults.drip:
                await response.prepare(request)
                await response.write(b" ")
            await asyncio.sleep(1)
        lines = filter(str.strip, doc["text"].split("\n"))
        body = doc.get("html") or "".join(f"<p>{html.escape(line)}</p>" for line in lines)
        title = html.escape(doc["title"])
        await response.prepare(request)
        await response.write(PAGE.format(title=title, body=body, links=LINKS).encode())
        return response

    async def stats(self, request: web.Request) -> web.Response:
        if request.path == "/reset":
            self.clear()
        return web.json_response(self.counts | ({"log": self.log} if request.query else {}))

    async def set_faults(self, request: web.Request) -> web.Response:
        try:
            self.faults = replace(self.faults, **await request.json())
        except (TypeError, ValueError) as error:
            raise web.HTTPBadRequest(text=str(error)) from error
        self.rng.seed(self.faults.seed)
        return web.json_response(asdict(self.faults))

"""The payloads of a reply, whether it comes as server-sent events or as one body."""

from collections.abc import AsyncIterator, Callable

import httpx

from footnoted.llm.faults import ModelFault

DONE = "[DONE]"
MAX_BODY_BYTES = 8_000_000  # of one line, or of a body that is not a stream
# A comment, or a field of an event other than its data. Servers send these to show that they live.
_NOT_DATA = (":", "event:", "id:", "retry:")


async def payloads(response: httpx.Response, heard: Callable[[], None]) -> AsyncIterator[str]:
    """Yield a stream's data lines, or the whole body if the server ignored `stream`.

    `heard` is called whenever any bytes arrive.
    """
    whole, size, streams = [], 0, False
    async for raw in _lines(response, heard):
        line = raw.decode("utf-8-sig", "replace")
        if line.startswith("data:"):
            streams = True
            if data := line.removeprefix("data:").strip():
                yield data
        elif line and not (streams or line.startswith(_NOT_DATA)):
            whole.append(line)
            _check_size(size := size + len(raw))
    if not streams:
        yield "\n".join(whole)
        yield DONE


async def _lines(response: httpx.Response, heard: Callable[[], None]) -> AsyncIterator[bytes]:
    """Split at CR and LF only. httpx's `aiter_lines` also splits at U+2028, which JSON may hold."""
    line = bytearray()
    async for data in response.aiter_bytes():
        heard()
        for piece in data.splitlines(keepends=True):
            # Blank space may be sent without end ahead of a body, so none of it is kept.
            line += piece if line else piece.lstrip()
            _check_size(len(line))
            if line.endswith((b"\r", b"\n")):
                yield bytes(line.rstrip())
                line.clear()
    yield bytes(line)


def _check_size(size: int) -> None:
    if size > MAX_BODY_BYTES:
        problem = f"The model's reply had over {MAX_BODY_BYTES:,} bytes in one piece."
        raise ModelFault(f"{problem} Check FOOTNOTED_LLM_BASE_URL.", transient=True)

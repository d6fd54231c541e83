"""What the search back ends and the page downloader share about HTTP."""

import httpx

from footnoted.documents.content import Unreadable

USER_AGENT = "Mozilla/5.0 (compatible; footnoted/0.1; research assistant that cites its sources)"


async def read_body(response: httpx.Response, limit: int) -> bytes:
    """Read the body. Raises `Unreadable` once its decompressed size is known to exceed `limit`."""
    # A chunk is decompressed before it is counted. One layer of gzip can expand it a thousandfold
    # and two layers a millionfold, so stacked encodings are refused, as are Brotli and Zstandard.
    encoding = response.headers.get("Content-Encoding", "").lower()
    if "," in encoding or encoding in ("br", "zstd"):
        raise Unreadable("compressed in a way that was not asked for")
    too_large = Unreadable(f"larger than {limit / 1e6:g} MB")
    declared = response.headers.get("Content-Length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise too_large
    data = bytearray()
    async for chunk in response.aiter_bytes():
        if len(data) + len(chunk) > limit:
            raise too_large
        data += chunk
    return bytes(data)

"""The web page: one document for every view, and its static files."""

from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse

from footnoted.errors import NotFound
from footnoted.render.html import VIEW

STATIC = Path(__file__).with_name("static")
POLICY = "; ".join(
    [
        "default-src 'none'",
        *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "connect")),
        *(f"{use} 'none'" for use in ("base-uri", "form-action", "frame-ancestors")),
        # No string becomes markup, except through the one policy that read.js makes.
        "require-trusted-types-for 'script'",
        "trusted-types report",
    ]
)

_HEADERS = {
    "Content-Security-Policy": POLICY,
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
# The media types are listed here because Windows takes them from its registry, which may call a
# script plain text.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_FILES = {p.name: p for p in (*STATIC.iterdir(), *VIEW.iterdir()) if p.suffix in _TYPES}

router = APIRouter(include_in_schema=False)


@router.get("/")
@router.get("/profile")
@router.get("/table")
@router.get("/watches")
@router.get("/watches/{id}")
@router.get("/runs/{id}")
@router.get("/runs/{id}/{view}")
async def document() -> FileResponse:
    return await static_file("index.html")


@router.get("/static/{name}")
async def static_file(name: str) -> FileResponse:
    if not (path := _FILES.get(name)):
        raise NotFound("Not Found")
    return FileResponse(path, media_type=_TYPES[path.suffix], headers=_HEADERS)

"""The FastAPI application: the routes, with the guard in front of them."""

from fastapi import FastAPI
from starlette.middleware.cors import CORSMiddleware

from footnoted import __version__
from footnoted.client import ResearchClient
from footnoted.client.backend import ClientBackend
from footnoted.gateway import errors, page
from footnoted.gateway.dependencies import API
from footnoted.gateway.guard import Guard, origins_of
from footnoted.gateway.keys import Keys
from footnoted.gateway.routes import (
    control,
    details,
    diffs,
    health,
    metrics,
    profile,
    reading,
    sessions,
    streams,
    tables,
    tasks,
    uploads,
    watches,
    webhooks,
)

_OWNED = (
    tasks,
    streams,
    control,
    reading,
    details,
    sessions,
    profile,
    uploads,
    tables,
    diffs,
    watches,
    webhooks,
)
_SCHEMES = {
    "key": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
    "bearer": {"type": "http", "scheme": "bearer"},
}


def create_app(backend: ClientBackend, keys: Keys) -> FastAPI:
    settings = backend.settings
    # FastAPI's own pages about the API would load scripts from another site.
    app = FastAPI(title="footnoted", version=__version__, docs_url=None, redoc_url=None)
    app.state.client = ResearchClient(backend, max_runs=settings.runs_per_key)
    app.state.keys = keys
    app.include_router(health.router)
    app.include_router(metrics.router)
    app.include_router(page.router)
    for module in _OWNED:
        app.include_router(module.router, prefix=API, responses={"4XX": {"model": errors.Problem}})
    errors.install(app)
    app.add_middleware(Guard, settings=settings, keys=keys)
    if origins := origins_of(settings):
        every = ["*"]
        app.add_middleware(
            CORSMiddleware, origins, allow_methods=every, allow_headers=every, expose_headers=every
        )
    if keys.required:
        _declare_keys(app)
    return app


def _declare_keys(app: FastAPI) -> None:
    """Add the API keys to the OpenAPI document. The routes don't, since the guard checks keys."""
    document = app.openapi()
    document["components"]["securitySchemes"] = _SCHEMES
    for path, operations in document["paths"].items():
        for operation in operations.values() if path.startswith(API) else ():
            operation["security"] = [{name: []} for name in _SCHEMES]

"""Prometheus metrics. They come from the store, so every gateway gives the whole cluster's."""

import secrets
from collections.abc import Iterator
from itertools import accumulate

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.utils import floatToGoString

from footnoted.gateway.errors import HttpError
from footnoted.settings import Settings
from footnoted.store import Store
from footnoted.store.counters import BUCKETS, Count

router = APIRouter(include_in_schema=False)

_COUNTERS = {
    "runs": "Runs that have ended.",
    "model_calls": "Calls that a model has answered.",
    "tokens": "Tokens that models have read and written.",
    "cached_tokens": "Input tokens that came from the provider's cache.",
    "cost_usd": "Estimated cost of the calls whose price is known.",
    "step_waits": "Steps that waited out a fault or a rate limit of the model or the search.",
    "step_retries": "Attempts at a step after its first.",
    "step_failures": "Attempts at a step that raised an error.",
    "provider_throttles": "Calls that the model's provider told to wait.",
    "cache_lookups": "Looks in the cache.",
}
_HISTOGRAMS = {
    "run_seconds": "Time from a run's submission to its end.",
    "step_seconds": "Time that an attempt at a step took on its worker.",
}


@router.get("/metrics")
def metrics(request: Request) -> Response:
    backend = request.app.state.client.backend
    _admit(request, backend.settings)
    return Response(generate_latest(_Collector(backend.store)), media_type=CONTENT_TYPE_LATEST)


def _admit(request: Request, settings: Settings) -> None:
    """Check access to the metrics. They cover all owners, so no owner's key is accepted."""
    if settings.metrics_key:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        key = settings.metrics_key.get_secret_value().strip().encode()
        right = key and secrets.compare_digest(given.strip().encode("latin-1"), key)
        if scheme.lower() != "bearer" or not right:
            problem = "Send FOOTNOTED_METRICS_KEY as a bearer token."
            raise HttpError(401, problem, {"WWW-Authenticate": "Bearer"})
    elif settings.api_keys is not None:
        raise HttpError(
            403, "With API keys, the metrics need a key of their own: FOOTNOTED_METRICS_KEY."
        )


class _Collector:
    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterator[Metric]:
        totals = self._store.counters.totals()
        for name, meaning in _COUNTERS.items():
            counter = Metric(f"footnoted_{name}", meaning, "counter")
            for total in (total for total in totals if total.name == name):
                counter.add_sample(f"footnoted_{name}_total", total.labels, total.value)
            yield counter
        for name, meaning in _HISTOGRAMS.items():
            yield _histogram(name, meaning, totals)
        gauge = GaugeMetricFamily("footnoted_runs_unfinished", "Runs under way.", labels=["status"])
        for status, number in self._store.runs.unfinished().items():
            gauge.add_metric([status.name.lower()], number)
        yield gauge


def _histogram(name: str, meaning: str, totals: list[Count]) -> Metric:
    sums = [total for total in totals if total.name == name]
    labels = list(sums[0].labels) if sums else []
    histogram = HistogramMetricFamily(f"footnoted_{name}", meaning, labels=labels)
    for series in sums:
        alike = {total.name: total.value for total in totals if total.labels == series.labels}
        within = accumulate(alike.get(f"{name}<={bound}", 0) for bound in BUCKETS)
        buckets = list(zip(map(floatToGoString, BUCKETS), within, strict=True))
        histogram.add_metric(list(series.labels.values()), buckets, series.value)
    return histogram

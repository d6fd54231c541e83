"""A natural language inference model, from the `models` extra."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from footnoted.errors import UsageError

MAX_TOKENS = 512
_BATCH = 8
_working = threading.Lock()  # a model uses every core, and threads can't share its tokenizer


class Odds(NamedTuple):
    entailment: float
    contradiction: float


# For each pair of a premise and a claim.
Scorer = Callable[[Sequence[tuple[str, str]]], list[Odds]]


def score(name: str, dtype: str, pairs: Sequence[tuple[str, str]]) -> list[Odds]:
    """Blocks. The model is loaded once, when there is first something to score."""
    if not pairs:
        return []
    with _working:
        model = _load(name, dtype)
        entails, contradicts = columns(name, model.config.id2label)
        rows = model.predict(
            list(pairs), batch_size=_BATCH, apply_softmax=True, show_progress_bar=False
        )
    return [
        Odds(float(row[entails]), 0 if contradicts is None else float(row[contradicts]))
        for row in rows
    ]


def columns(name: str, labels: Mapping[int, str]) -> tuple[int, int | None]:
    """Where entailment and contradiction are among the outputs. Some models have only the first."""
    found = {label.lower()[:6]: column for column, label in labels.items()}
    if "entail" not in found or len(labels) < 2:
        raise UsageError(
            f"{name} is not an NLI model: its labels are {', '.join(labels.values())}, "
            "with no entailment among them. Change FOOTNOTED_NLI_MODEL."
        )
    return found["entail"], found.get("contra")


@cache
def _load(name: str, dtype: str) -> Any:
    load = import_module("sentence_transformers").CrossEncoder
    import_module("transformers.utils.logging").disable_progress_bar()
    place = str(Path(name).expanduser()) if name.startswith("~") else name
    options = {"max_length": MAX_TOKENS, "model_kwargs": {"dtype": dtype}}
    try:
        try:  # once it is on the disk, a run on folders stays off the network
            return load(place, local_files_only=True, **options)
        except OSError:
            return load(place, **options)
    except Exception as error:  # the hub, the disk and torch each fail in ways of their own
        raise UsageError(
            f"The NLI model {name} could not be loaded: {' '.join(str(error).split())[:200]} "
            "Change FOOTNOTED_NLI_MODEL, or set FOOTNOTED_JUDGE=rules."
        ) from None

"""The `models` extra: a reranker, and an embedder that finds passages that say the same.

Every call here blocks. A worker loads each model once, when it is first needed.
"""

import math
import threading
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from footnoted.models.evidence import Passage
from footnoted.settings import Settings
from footnoted.text.figures.parsing import figures
from footnoted.text.names import capitalised
from footnoted.text.sentences import count_words
from footnoted.text.wording import negations

SAME_MEANING = 0.85  # cosine
# A model reads at most this many tokens of one input.
MAX_TOKENS = 320
BATCH_TOKENS, BATCH_TEXTS = 2048, 8
# One step embeds at most this many characters of a source. Past them, only exact copies are merged.
SOURCE_CHARACTERS = 20_000
# A reranker's logits run from about -10 to 10, and their order matters over the whole range.
# Dividing them by this keeps the sigmoid from saturating.
_FLATTENING = 3

# One model works at a time: each uses every core, and a tokenizer can't be shared by threads.
_working = threading.Lock()


@dataclass(frozen=True)
class _Role:
    setting: str
    kind: str  # the name of a class in sentence-transformers
    default: str
    otherwise: str

    def chosen(self, settings: Settings) -> str | None:
        name: str | None = getattr(settings, self.setting)
        if name is None:
            return self.default if find_spec("sentence_transformers") else None
        return None if name.lower() == "off" else name

    def warning(self, name: str, problem: str) -> str:
        return f"The {self.setting} {name} {problem}, so {self.otherwise}."


_RERANKER = _Role(
    "reranker",
    "CrossEncoder",
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    "passages were ranked by their words alone",
)
_EMBEDDER = _Role(
    "embedder",
    "SentenceTransformer",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "only exact copies of a passage were merged",
)
_FOREIGN = "does not know the language of some sources"


class Reranker:
    """Reranks one search. With no usable model it gives no scores, and `warnings` says why."""

    def __init__(self, settings: Settings) -> None:
        self._name = _RERANKER.chosen(settings)
        self.warnings: list[str] = []

    def __call__(self, pairs: list[tuple[str, str]]) -> list[float] | None:
        if not self._name or not pairs:
            return None
        with _working:
            model, problem = _usable(_RERANKER, self._name, [text for _, text in pairs])
            if problem:
                self.warnings.append(_RERANKER.warning(self._name, problem))
                return None
            logits = model.predict(pairs, activation_fn=lambda raw: raw, **_batching(model))
        return [1 / (1 + math.exp(-logit / _FLATTENING)) for logit in logits.tolist()]


def embedder_warnings(passages: Sequence[Passage], settings: Settings) -> list[str]:
    """Return a warning if `fold_twins` will be unable to compare these passages by meaning."""
    if not passages or not (name := _EMBEDDER.chosen(settings)):
        return []
    with _working:
        _, problem = _usable(_EMBEDDER, name, [passage.text for passage in passages])
    return [_EMBEDDER.warning(name, problem)] if problem else []


def fold_twins(passages: Sequence[Passage], settings: Settings) -> list[Passage]:
    """Keep the first of each group of passages that say the same, with the others as `twins`."""
    vectors = _vectors(passages, name) if (name := _EMBEDDER.chosen(settings)) else {}

    def same(one: str, other: str) -> bool:
        if one == other or one not in vectors or other not in vectors:
            return one == other
        return vectors[one] @ vectors[other] >= SAME_MEANING and not _differ(one, other)

    groups: dict[str, list[Passage]] = {}
    for passage in passages:
        text = next((text for text in groups if same(text, passage.text)), passage.text)
        groups.setdefault(text, []).append(passage)
    return [
        first.model_copy(update={"twins": [twin.id for twin in twins]})
        for first, *twins in groups.values()
    ]


def _differ(one: str, other: str) -> bool:
    """Whether two texts differ in a figure, a negation or a name, which embeddings barely see."""
    renamed = all(
        any(name not in second for name in capitalised(first))
        for first, second in ((one, other), (other, one))
    )
    return renamed or set(figures(one)) != set(figures(other)) or negations(one) != negations(other)


def _vectors(passages: Sequence[Passage], name: str) -> dict[str, Any]:
    read: Counter[str] = Counter()
    vectors = {}
    for passage in passages:
        read[passage.source.url] += len(passage.text)
        if read[passage.source.url] <= SOURCE_CHARACTERS:
            vectors[passage.text] = _vector(name, passage.text)
    return {text: vector for text, vector in vectors.items() if vector is not None}


@lru_cache(maxsize=2048)  # every section's writer is shown the same passages
def _vector(name: str, text: str) -> Any:
    """Embed a text as the mean of pieces that fit the model, which silently cuts longer input."""
    with _working:
        model, problem = _usable(_EMBEDDER, name, [text])
        if problem:
            return None
        pieces = math.ceil(len(model.tokenizer.tokenize(text)) / (0.9 * model.max_seq_length))
        size = math.ceil(len(text) / max(pieces, 1))
        cut = [text[at : at + size] for at in range(0, len(text), size)]
        total = model.encode(cut, normalize_embeddings=True, **_batching(model)).sum(axis=0)
    return total / math.sqrt(total @ total)


def _batching(model: Any) -> dict[str, Any]:
    size = min(BATCH_TEXTS, BATCH_TOKENS // model.max_seq_length)
    return {"batch_size": size, "show_progress_bar": False}


def _usable(role: _Role, name: str, texts: list[str]) -> tuple[Any, str | None]:
    """Return the model, and the reason if it can't be used on these texts."""
    model, problem = _load(role.kind, name)
    if problem:
        return None, problem
    # In a language that it never learnt, a model spells words out or has no token for them.
    text, tokenizer = " ".join(text[:300] for text in texts), model.tokenizer
    pieces = tokenizer.tokenize(text, verbose=False)
    effort = len(pieces) + 4 * pieces.count(tokenizer.unk_token)
    return model, _FOREIGN if effort > 4 * count_words(text) else None


@cache
def _load(kind: str, name: str) -> tuple[Any, str | None]:
    if not find_spec("sentence_transformers"):
        return None, "needs the `models` extra"
    try:
        load = getattr(import_module("sentence_transformers"), kind)
        place = str(Path(name).expanduser()) if name.startswith("~") else name
        model = None
        # The copy on disk is tried first, so that a run on folders stays off the network.
        with suppress(OSError):
            model = load(place, local_files_only=True)
        if model is None:
            model = load(place)
        model.max_seq_length = min(model.max_seq_length, MAX_TOKENS)
    except Exception as error:  # the hub, the disk and torch each fail in ways of their own
        return None, f"could not be loaded ({' '.join(str(error).split())[:200]})"
    return model, None

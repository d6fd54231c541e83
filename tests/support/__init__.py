"""What the tests and benchmarks share. `corpus.jsonl` is model-written, and its facts made up."""

from pathlib import Path

CORPUS = Path(__file__).with_name("corpus.jsonl")

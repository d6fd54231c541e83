"""Where `worker.py`, `workflows/`, `activities/` and `config/` are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries them inside the package, so that it installs one top-level name.
APP = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
CONFIG = APP / "config"

"""Where `worker.py`, `workflows/`, `activities/` and `config/` are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries these files inside the package, so that it installs only one top-level name.
APP = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
CONFIG = APP / "config"

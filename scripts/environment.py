"""The checkout's own virtual environment, made on first use with the standard library alone.

Run as a script, it installs the development tools and prints the environment's interpreter.
"""

import hashlib
import os
import shutil
import sqlite3
import subprocess
import sys
import sysconfig
from contextlib import closing
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036 (this runs before anything checks the version)
    sys.exit("footnoted needs Python 3.11 or newer, and python3 is " + sys.version.split()[0] + ".")

import tomllib

ROOT = Path(__file__).resolve().parent.parent
CONSTRAINTS = ROOT / "constraints.txt"
# Not `.venv`, which may be the user's own: this one is emptied whenever it is out of date.
FOLDER = ROOT / ".venv-scripts"
VENV = FOLDER / f"python{sys.version_info.major}.{sys.version_info.minor}"
PATHS = sysconfig.get_paths("venv", vars={"base": VENV, "platbase": VENV})
PYTHON = Path(PATHS["scripts"]) / ("python.exe" if os.name == "nt" else "python")


def prepare(*, dev=False, extras=False):
    """Install whatever is missing, at the pinned versions."""
    pyproject = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    wanted = set(pyproject["project"]["dependencies"])
    if dev:
        wanted.update(pyproject["dependency-groups"]["dev"])
    if extras:
        wanted.update(*pyproject["project"].get("optional-dependencies", {}).values())
    pins = hashlib.sha256(os.fsencode(ROOT) + CONSTRAINTS.read_bytes()).hexdigest()
    record = VENV / f"installed-{pins[:16]}.txt"
    if wanted <= _installed(record):
        return
    FOLDER.mkdir(exist_ok=True)
    # SQLite has the standard library's only lock that works on every system.
    with closing(sqlite3.connect(FOLDER / "lock", timeout=3600)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        installed = _installed(record)
        if not wanted <= installed:
            print(f"Installing dependencies in {FOLDER}, once...", file=sys.stderr)
            if not installed:
                _create()
            _install(wanted)
            record.write_text("\n".join(sorted(wanted | installed)), encoding="utf-8")


def run(*args):
    """Become the environment's Python, so that signals and the exit status are its own."""
    command = [str(PYTHON), "-P", *args]  # -P: the caller's files don't shadow ours
    if os.name == "nt":  # where exec doesn't wait
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


def _installed(record):
    if PYTHON.exists() and record.exists():
        return set(record.read_text(encoding="utf-8").splitlines())
    return set()


def _create():
    shutil.rmtree(VENV, ignore_errors=True)
    _call(
        [sys.executable, "-I", "-m", "venv", VENV],
        "Python could not make a virtual environment. On Debian and Ubuntu, install python3-venv.",
    )
    (Path(PATHS["purelib"]) / "footnoted.pth").write_bytes(os.fsencode(ROOT))


def _install(requirements):
    pip = [PYTHON, "-I", "-m", "pip", "install", "-qq", "--disable-pip-version-check"]
    _call(
        [*pip, "--constraint", CONSTRAINTS, *sorted(requirements)],
        "The dependencies could not be installed. To use a mirror, set PIP_INDEX_URL.",
    )


def _call(command, failure):
    # Standard input and output belong to the command that the user asked for.
    if subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        sys.exit(failure)


if __name__ == "__main__":
    prepare(dev=True)
    print(PYTHON)

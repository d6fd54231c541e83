"""Fail if `pip freeze`, on standard input, lists a package that the file does not pin."""

import sys
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def names(text):
    lines = (line for line in text.splitlines() if line and not line.startswith("#"))
    return {canonicalize_name(Requirement(line).name) for line in lines}


if unpinned := names(sys.stdin.read()) - names(Path(sys.argv[1]).read_text(encoding="utf-8")):
    sys.exit(f"Not pinned: {', '.join(sorted(unpinned))}. Run scripts/pin.")

"""A user's own presets, in the home that the test's environment names."""

import shutil

import pytest

from footnoted.settings import Settings

BOARD = """\
description: A memo for the board
extends: quick
instructions: |
  The reader is the Board.
  Give costs in EUR.
sections:
  - Summary
  - Risks
words: 600
"""


@pytest.fixture
def save():
    """Saves a preset's file. They are removed after the test, since a worker's home is shared."""
    folders = set()

    def write(name, content=BOARD):
        folders.add(folder := Settings().home / "presets")
        folder.mkdir(exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder / name

    yield write
    for folder in folders:
        shutil.rmtree(folder)

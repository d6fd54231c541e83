"""The examples of temporal.md that work only as files."""

import os
import subprocess
import sys
from pathlib import Path

from cryptography.fernet import Fernet

from footnoted import Settings
from footnoted.temporal.codec import data_converter
from tests.docs.manual import DOCS, blocks


def example(word):
    [code] = (block.code for block in blocks(DOCS / "temporal.md") if word in block.code)
    return code


def test_the_parent_prints_its_childs_report(worker):
    code = example("class Briefing").replace("localhost:7233", os.environ["TEMPORAL_ADDRESS"])
    Path("briefing.py").write_text(code.replace('"footnoted"', repr(worker.task_queue)))
    env = os.environ | {"PYTHONPATH": str(DOCS.parent)}

    printed = subprocess.check_output([sys.executable, "briefing.py"], env=env, encoding="utf-8")

    assert printed.startswith("Outcome: complete")
    assert "## Sources" in printed


async def test_the_codec_encrypts(tmp_path, monkeypatch):
    (tmp_path / "my_codec.py").write_text(example("class Encryption"))
    (tmp_path / ".env").write_text(example("FOOTNOTED_PAYLOAD_CODEC"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("HISTORY_KEY", Fernet.generate_key().decode())
    converter = data_converter(Settings.load())

    [payload] = await converter.encode(["tidal power"])

    assert b"tidal power" not in payload.SerializeToString()
    assert await converter.decode([payload]) == ["tidal power"]

"""The manual's examples work. `<!-- not run: REASON -->` above a block leaves it out."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import ExitStack
from io import StringIO
from pathlib import Path

import httpx
import pytest
import yaml
from dotenv import dotenv_values

from footnoted import Settings
from footnoted.sources.backends.base import Query
from tests.docs.manual import DOCS, PAGES, ROOT, blocks, read
from tests.support.gateway import running_gateway
from tests.support.research import research

GATEWAY = re.compile(r"(?:http://)?(?:localhost|127\.0\.0\.1):8080")


def examples(page):
    return [block for block in blocks(page) if block.runs and block.language in ("sh", "python")]


@pytest.fixture
def worker(worker_with, world):
    """With a setting, and so a home, of its own: the examples change the profile."""
    return worker_with(world.env | {"FOOTNOTED_CONTACT_EMAIL": "manual@example.org"})


@pytest.fixture
def shell(worker, temporal_program, docs):
    """Runs a block as if pasted, but with the test's own gateway and task queue."""
    shutil.copytree(docs, "notes")
    programs = {
        "footnoted": [sys.executable, "-m", "footnoted"],
        "python3": [sys.executable],
        "temporal": [str(temporal_program)],
    }
    prelude = "".join(f'{name}() {{ {shlex.join(c)} "$@"; }}\n' for name, c in programs.items())

    def run(block):
        code = block.code.replace("--task-queue footnoted", f"--task-queue {worker.task_queue}")
        if "curl " in code and not shutil.which("curl"):
            pytest.skip("curl is not installed")
        with ExitStack() as stack:
            if GATEWAY.search(code):
                code = GATEWAY.sub(stack.enter_context(running_gateway(os.environ)).url, code)
            done = subprocess.run(
                ["bash", "-euo", "pipefail", "-c", prelude + code],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
            )
        assert done.returncode == 0, f"{block.place}\n{code}\n{done.stdout}\n{done.stderr}"
        print(code, done.stdout, done.stderr, sep="\n")

    return run


def python(block):
    names = {"__name__": "__main__"}
    exec(compile(block.code, block.place, "exec"), names)
    return names


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, shell):
    for block in examples(page):
        (shell if block.language == "sh" else python)(block)


def load_as_settings(code):
    names = dotenv_values(stream=StringIO(code))
    Path(".env").write_text(code, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        for name in names:
            patch.delenv(name, raising=False)  # the tests' own value would hide the file's
        Settings.load()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_other_block_is_output_or_valid_in_its_language(page):
    parsers = {
        "dotenv": load_as_settings,
        "json": json.loads,
        "toml": tomllib.loads,
        "yaml": yaml.safe_load,
    }
    for block in blocks(page):
        assert block.language in {*parsers, "sh", "python", "text"}, block.place
        if block.runs and block.language in parsers:
            parsers[block.language](block.code)


async def test_the_example_back_end_finds_pages(world, monkeypatch):
    (block,) = (block for block in examples(DOCS / "python.md") if "(Backend)" in block.code)
    monkeypatch.setenv("INTRANET_SEARCH_URL", f"{world.url}/search")

    async with httpx.AsyncClient() as http:
        found = await python(block)["Intranet"](Settings(), http).search(Query("sourdough", "en"))

    assert found.hits[0].url == world.page_url("sourdough")


async def test_the_manual_answers_the_readmes_first_question(keyless_worker):
    question = re.search(r'scripts/footnoted ask "(.+)" --docs docs', read(ROOT / "README.md"))[1]

    report = await research(question, docs=DOCS, strategy="standard")

    assert report.metadata.citations[0].url == (DOCS / "faults.md").resolve().as_uri()
    assert "footnoted resume" in report.result
    assert not report.metadata.verification.unsupported_claims

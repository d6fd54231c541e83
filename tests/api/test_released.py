"""What a release made public is still there. Never edit a released list to make this pass."""

import re
from importlib import import_module
from pathlib import Path

import pytest

import footnoted
from footnoted.models.names import FailureType
from tests.api.surface import facts
from tests.docs.manual import PAGES, ROOT, blocks, read

RELEASED = Path(__file__).parent / "released"


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_all_that_a_release_made_public_still_holds(release):
    promised = read(RELEASED / f"{release}.txt").splitlines()

    assert sorted(set(promised) - set(facts())) == []


def test_every_import_in_the_manual_works_and_is_pinned():
    code = [block.code for page in PAGES for block in blocks(page) if block.language == "python"]
    text = "\n".join([*code, read(ROOT / "client.py")])
    imports = re.findall(r"^from (footnoted\S*) import (.+)", text, re.MULTILINE)
    named = [(module, name) for module, names in imports for name in names.split(", ")]

    assert ("footnoted.sources.backends.base", "Backend") in named
    assert all(hasattr(import_module(module), name) for module, name in named)
    assert {f"{module}.{name}" for module, name in named} <= set(facts())


def test_the_failure_types_in_histories_keep_their_names():
    raised_as_errors = {"FootnotedError", "UsageError", "NotFound", "Conflict"}
    others = {
        "InvalidInput",
        "NeedsMending",
        "ModelFault",
        "Unusable",
        "OverBudget",
        "WaitedTooLong",
        "CacheDown",
    }

    assert raised_as_errors | others <= set(FailureType)
    assert all(getattr(footnoted, name).__name__ == name for name in raised_as_errors)

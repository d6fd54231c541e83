"""Shannon's own SDK, its CLI and plain HTTP, against a real gateway and worker."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).with_name("shannon_client_check.py")


@pytest.mark.parametrize(
    ("key", "query"),
    [(None, "What does tidal power cost?"), ("anns-secret", "潮汐发电的成本是多少？")],
    ids=["English, no key", "Chinese, with a key"],
)
def test_every_check_of_the_contract_passes(request, key, query):
    gateway = request.getfixturevalue("keyed" if key else "gateway")
    command = [sys.executable, CHECK, gateway.url, f"--query={query}", "--timeout=90"]
    done = subprocess.run(
        [*command, *([f"--api-key={key}"] if key else [])], capture_output=True, encoding="utf-8"
    )
    *lines, total = done.stdout.splitlines()
    others = [
        line.split(" -- ")[-1] if "SKIP" in line else line for line in lines if line[:4] != "PASS"
    ]
    assert others == ([] if key else ["no --api-key"]), "\n".join(others) + gateway.log()
    assert total == f"{len(lines) - len(others)} passed, 0 failed"
    assert "Traceback" not in gateway.log()

"""What can be known of the containers with no Docker engine."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from footnoted.paths import APP
from footnoted.settings import Settings
from tests.support.services import free_port, program
from tests.support.waiting import wait_until

SECRETS = {"POSTGRES_PASSWORD": "a", "SEARXNG_SECRET": "b", "FOOTNOTED_API_KEYS": "ann:anns-key"}
DOCKERFILE = (APP / "Dockerfile").read_text(encoding="utf-8")


def compose_config(variables):
    """Of a copy in the test's folder, since the checkout may have a `.env` of the user's."""
    shutil.copy(APP / "docker-compose.yml", ".")
    Path(".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
    command = [program("docker-compose", "docker-compose"), "config", "--format=json"]
    return subprocess.run(command, env={"PATH": os.defpath}, capture_output=True, text=True)


@pytest.fixture
def services():
    done = compose_config(SECRETS | {"FOOTNOTED_LLM_MODEL": "theirs"})
    assert (done.returncode, done.stderr) == (0, "")
    Path(".env").unlink()
    return json.loads(done.stdout)["services"]


@pytest.mark.full
def test_the_compose_file_is_valid_and_opens_nothing_beyond_loopback(services):
    for name, service in services.items():
        assert ("healthcheck" in service) == (service["restart"] == "unless-stopped"), name
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", [])), name
        for volume in service.get("volumes", []):
            if volume["type"] == "bind":
                assert (APP / Path(volume["source"]).relative_to(Path.cwd())).exists(), name

    assert not {"ports", "container_name"} & services["worker"].keys()  # or it would not scale
    given = services["worker"]["environment"]
    assert given == services["gateway"]["environment"]
    assert given["FOOTNOTED_LLM_MODEL"] == "theirs"
    ours = {name.removeprefix("FOOTNOTED_").lower() for name in given if "FOOTNOTED_" in name}
    assert ours <= Settings.model_fields.keys()
    assert "json" in yaml.safe_load((APP / "deploy/searxng.yml").read_bytes())["search"]["formats"]


@pytest.mark.full
@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(missing):
    done = compose_config({name: value for name, value in SECRETS.items() if name != missing})
    assert done.returncode
    assert re.search(f"{missing}.*set it in .env", done.stderr)


@pytest.mark.full
def test_the_health_checks_pass_once_the_containers_commands_serve(services, start, temporal):
    port, alive = str(free_port()), str(Path("alive").absolute())

    def here(words):
        swaps = {"0.0.0.0": "127.0.0.1", "8080": port, "/tmp/alive": alive}
        return [re.sub("|".join(map(re.escape, swaps)), lambda m: swaps[m[0]], w) for w in words]

    def healthy(name):
        kind, first, *rest = here(services[name]["healthcheck"]["test"])
        command = ["sh", "-c", first] if kind == "CMD-SHELL" else [sys.executable, *rest]
        return subprocess.run(command, capture_output=True).returncode == 0

    assert (healthy("gateway"), healthy("worker")) == (False, False)
    env = SECRETS | {"FOOTNOTED_TASK_QUEUE": "composed"}
    default = json.loads(re.search(r"^CMD (.*)", DOCKERFILE, re.MULTILINE)[1])
    start(*here(default), "--port", port, env=env)
    start(*here(services["worker"]["command"]), env=env)
    wait_until(lambda: healthy("worker") and healthy("gateway"), "both to be healthy")


def test_the_image_is_built_from_all_that_the_wheel_needs_and_does_not_run_as_root():
    project = tomllib.loads((APP / "pyproject.toml").read_text(encoding="utf-8"))
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = {*wheel["packages"], *wheel["force-include"], project["project"]["readme"]}
    let_in = re.findall(r"^!(.*)", (APP / ".dockerignore").read_text(), re.MULTILINE)

    assert set(let_in) == needed | {"pyproject.toml", "constraints.txt"}
    assert int(re.findall(r"^USER (\d+)$", DOCKERFILE, re.MULTILINE)[-1]) > 0

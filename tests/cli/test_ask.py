import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from footnoted.paths import APP
from footnoted.settings import Settings
from tests.support.processes import wait_until_nothing_runs
from tests.support.waiting import wait_until

QUESTION = "What does tidal power cost?"
QUICK = ("--strategy", "quick")


def test_a_pipe_gets_the_report_alone_and_show_gives_it_again(cli, worker):
    asked = cli("ask", QUESTION, *QUICK)
    assert asked.returncode == 0, asked.stderr
    id = re.match(r"Starting (task-\w+): ", asked.stderr)[1]
    assert re.search(r"Planned \d sub-task(?s:.*)sources read · [\d,]+ tokens", asked.stderr)
    assert "\x1b" not in asked.stderr
    shown = json.loads(cli("show", id, "--json", "-o", "report.md").stdout)
    assert "## Sources" in asked.stdout
    assert asked.stdout.strip() == shown["result"].strip()
    assert Path("report.md").read_text(encoding="utf-8") == asked.stdout


def test_no_evidence_has_its_own_exit_status(cli, keyless_worker, docs):
    asked = cli("ask", "Zyxwv qwrtp?", "--docs", docs, *QUICK, "-q", "-o", "result.json")
    assert (asked.returncode, asked.stdout) == (3, ""), asked.stderr
    assert "Starting" not in asked.stderr
    assert json.loads(Path("result.json").read_bytes())["metadata"]["outcome"] == "no_evidence"


def test_two_commands_at_once_each_keep_their_own_settings(start, world, docs):
    chat = start("ask", QUESTION, *QUICK, "--json", env=world.env)
    keyless = start("ask", QUESTION, *QUICK, "--json", "--docs", docs)
    outputs = [process.communicate(timeout=180) for process in (chat, keyless)]
    assert (chat.returncode, keyless.returncode) == (0, 0), outputs
    by_model, by_extraction = (json.loads(stdout) for stdout, _ in outputs)
    assert by_model["usage"]["total_tokens"] > 0
    assert by_model["metadata"]["citations"][0]["url"].startswith(world.url)
    assert by_extraction["usage"]["total_tokens"] == 0
    assert by_extraction["metadata"]["citations"][0]["url"].startswith("file:")
    wait_until_nothing_runs(Settings().home)


def test_ctrl_c_stops_the_work_and_resume_finishes_it(cli, start, temporal, world):
    world.reply(hang=True)
    asking = start("ask", QUESTION, *QUICK, "--worker", "--id", "stopped", env=world.env)
    wait_until(lambda: world.requests, "the first call")
    (worker,) = psutil.Process(asking.pid).children()
    assert cli("list").stdout.startswith("stopped\trunning\t")
    asking.send_signal(signal.SIGINT)
    stdout, stderr = asking.communicate(timeout=60)
    assert (asking.returncode, stdout) == (130, "")
    assert stderr.endswith("footnoted resume stopped\n")
    assert "Traceback" not in stderr
    assert not worker.is_running()
    assert cli("list").stdout.startswith("stopped\tinterrupted\t")
    resumed = cli("resume", "stopped", env=world.env)
    assert resumed.returncode == 0, resumed.stderr
    assert "## Sources" in resumed.stdout


def test_ask_names_a_missing_worker_and_ends_when_cancelled(cli, start, temporal):
    nobody = {"FOOTNOTED_TASK_QUEUE": "nobody"}
    asking = start("ask", QUESTION, "--id", "waiting", "--json", env=nobody)
    assert any("No worker is alive on the task queue nobody" in line for line in asking.stderr)
    assert "No worker is alive" in cli("show", "waiting").stdout
    assert cli("cancel", "waiting").returncode == 0
    assert json.load(asking.stdout)["status"] == "TASK_STATUS_CANCELLED"
    assert asking.wait(60) == 1


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--max-concurrent-agents", "21"], "max_concurrent_agents"),
        (["--docs", "nowhere"], "nowhere does not exist"),
        (["--id", "two words"], "id: use"),
        (["-o", "nowhere/report.md"], "nowhere does not exist"),
        (["-o", "report.pdf"], "can't write .pdf"),
    ],
)
def test_bad_usage_is_refused_before_a_server_starts(cli, arguments, named):
    refused = cli("ask", QUESTION, *arguments)
    assert (refused.returncode, refused.stdout) == (2, "")
    assert named in refused.stderr
    assert not (Settings().home / "temporal").exists()


def test_the_example_client(keyless_worker):
    command = [sys.executable, APP / "client.py", QUESTION, *QUICK]
    assert "178 euros" in subprocess.check_output(command, encoding="utf-8", timeout=180)

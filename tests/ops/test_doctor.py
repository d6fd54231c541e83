"""`doctor`, against the mock world and addresses that nothing listens on."""

import json

KEY = "sk-sentinel-0123456789"


def test_all_is_well_with_the_embedded_server_and_the_mock_world(cli, embedded_home, world, docs):
    env = world.env | {"FOOTNOTED_SEARCH": "searxng,docs", "FOOTNOTED_DOCS": str(docs)}
    done = cli("doctor", "--json", env=env)

    assert done.returncode == 0, done.stdout + done.stderr
    states = {check["name"]: check["state"] for check in json.loads(done.stdout)}
    assert {states[name] for name in ("Home", "Store", "Temporal", "Model", "Folder")} == {"ok"}
    assert world.stats()["calls"] == {"chat": 1, "search": 1}


def test_each_fault_is_named_with_its_setting_and_no_key(cli, temporal, world, dead_url, tmp_path):
    world.reply(status=401, body={"error": {"message": f"Incorrect API key provided: {KEY}"}})
    place = dead_url.removeprefix("http://")
    env = world.env | {
        "FOOTNOTED_LLM_API_KEY": KEY,
        "FOOTNOTED_DATABASE_URL": f"sqlite:///{tmp_path}/absent/store.db",
        "FOOTNOTED_REDIS_URL": f"redis://:{KEY}@{place}",
        "FOOTNOTED_SEARCH": "brave,searxng",
        "FOOTNOTED_SEARXNG_URL": dead_url,
        "FOOTNOTED_DOCS": str(tmp_path / "absent"),
        "TEMPORAL_NAMESPACE": "absent",
    }
    done = cli("doctor", env=env)

    assert done.returncode == 1
    assert KEY not in done.stdout + done.stderr
    failed = [line for line in done.stdout.splitlines() if line.startswith("FAILED")]
    settings = ["DATABASE_URL", "REDIS_URL", "TEMPORAL_NAMESPACE", "LLM_API_KEY", "BRAVE_API_KEY"]
    for line, setting in zip(failed, [*settings, "SEARXNG_URL", "DOCS"], strict=True):
        assert setting in line


def test_a_missing_worker_or_model_is_only_a_warning(cli, temporal, world):
    done = cli("doctor", env=world.search_env | {"FOOTNOTED_TASK_QUEUE": "unserved"})

    assert done.returncode == 0, done.stdout + done.stderr
    assert "No worker polls unserved" in done.stdout
    assert "reports are extractive" in done.stdout

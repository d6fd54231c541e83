import signal
from itertools import takewhile

import psutil

REQUEST = {"query": "What does tidal power cost?", "research_strategy": "quick"}


async def test_serve_works_on_plain_json_and_its_runs_are_listed(
    cli, start, temporal, temporal_client, world
):
    serving = start("serve", "--port=0", env=world.search_env | {"FOOTNOTED_TASK_QUEUE": "served"})
    directions = "".join(takewhile(lambda line: "Ctrl-C" not in line, serving.stdout))
    assert f"workflow execute --address {temporal}" in directions
    assert "--type ResearchWorkflow --task-queue served" in directions
    report = await temporal_client.execute_workflow(
        "ResearchWorkflow", REQUEST, id="typed-by-hand", task_queue="served"
    )
    assert "178 euros" in report["result"]
    assert cli("list").stdout.startswith("typed-by-hand\tcompleted\t")
    (worker,) = psutil.Process(serving.pid).children()
    serving.send_signal(signal.SIGTERM)
    assert serving.wait(60) == 0
    assert not worker.is_running()


def test_worker_serves_a_named_queue_until_it_is_told_to_stop(cli, start, temporal, docs):
    working = start("worker", "--task-queue", "named")
    arguments = (REQUEST["query"], "--strategy", "quick", "--docs", docs)
    assert "178 euros" in cli("ask", *arguments, env={"FOOTNOTED_TASK_QUEUE": "named"}).stdout
    working.send_signal(signal.SIGTERM)
    assert working.wait(60) == 0

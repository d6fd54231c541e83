"""`footnoted mcp`, through the SDK's own client."""

import os
import sys

from mcp import Client, StdioServerParameters

from tests.support.research import TIDAL, step_is


def assistant():
    arguments = ["-m", "footnoted", "mcp"]
    return Client(StdioServerParameters(command=sys.executable, args=arguments, env=os.environ))


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def test_an_assistant_starts_follows_and_reads_a_run(worker):
    async with assistant() as client:
        run = await call(client, "start_research", question=TIDAL)
        state, events = {"ended": False, "last": 0}, []
        while not state["ended"]:
            state = await call(client, "follow_research", **run, after=state["last"])
            events += state["events"]
        found = await call(client, "get_report", **run, claims=True)
        listed = await call(client, "list_research", limit=1)

    assert events.count("Planning") == 1
    assert any(told.startswith("Reading ") and " — " in told for told in events)
    assert "178 euros" in found["report"]
    assert found["verification"]["claim_details"][0]["quotes"]
    assert listed["runs"] == [{**run, "question": TIDAL, "status": "completed"}]


async def test_no_call_waits_for_the_run_and_errors_name_their_cause(worker, world):
    world.reply(hang=True, when=step_is("plan"))
    async with assistant() as client:
        run = await call(client, "start_research", question=TIDAL)
        assert not (await call(client, "follow_research", **run, wait_seconds=0))["ended"]
        early = await client.call_tool("get_report", run)
        assert early.is_error
        assert "has no report" in early.content[0].text

        await call(client, "cancel_research", **run)
        assert (await call(client, "follow_research", **run))["status"] == "cancelled"


async def test_claims_are_verified_with_no_run(monkeypatch):
    monkeypatch.setenv("FOOTNOTED_JUDGE", "rules")
    evidence = "The array has twelve turbines."
    claims = [{"claim": f"The array has {n} turbines.", "evidence": evidence} for n in (12, 40)]
    async with assistant() as client:
        true, false = (await call(client, "verify_claims", claims=claims))["claims"]

    assert (true["verdict"], true["quote"]) == ("supported", evidence)
    assert false["verdict"] == "contradicted"

"""An earlier release's side of `speed.py`, run by the Python of its own environment.

Each line of input is `[question, options]`, and gets a line with the report.
"""

import asyncio
import json
import sys

from footnoted import ResearchClient


async def main() -> None:
    async with ResearchClient.connect() as client:
        while line := await asyncio.to_thread(sys.stdin.readline):
            question, options = json.loads(line)
            run = await client.submit(question, use_cache=False, **options)
            print(json.dumps((await run.result()).result or ""), flush=True)


asyncio.run(main())

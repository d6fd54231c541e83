"""GPT Researcher's side of `speed.py`, run by the Python of its own environment.

Each line of input is `[question, report type]`, and gets a line with the report.
"""

import asyncio
import contextlib
import json
import sys

from gpt_researcher import GPTResearcher


async def main() -> None:
    for line in sys.stdin:
        question, report_type = json.loads(line)
        with contextlib.redirect_stdout(sys.stderr):
            researcher = GPTResearcher(query=question, report_type=report_type)
            await researcher.conduct_research()
            report = await researcher.write_report()
        print(json.dumps(report), flush=True)


asyncio.run(main())

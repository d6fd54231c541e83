"""Submit a question from Python, follow the run, and print the report.

    python client.py "What is quantum error correction?" --strategy quick

It is a short example of the library. `footnoted ask` has every option.
"""

import argparse
import asyncio
import sys

from footnoted import EventType, FootnotedError, ResearchClient, UsageError
from footnoted.cli.terminal import inert, one_line

TEXT_OF_THE_REPORT = (EventType.LLM_PARTIAL, EventType.LLM_OUTPUT)


async def ask(question: str, strategy: str | None, docs: list[str] | None) -> int:
    async with ResearchClient.connect() as client:
        run = await client.submit(question, strategy=strategy, docs=docs)
        print(f"Started {run.id}", file=sys.stderr)
        async for event in run.events():
            if event.message and event.type not in TEXT_OF_THE_REPORT:
                print(f"{event.type}: {one_line(event.message)}", file=sys.stderr)
        report = await run.result()
    print(inert(report.result or ""))
    return 3 if report.metadata.outcome == "no_evidence" else 0


def main() -> int:
    parser = argparse.ArgumentParser(description="Research a question and print the report.")
    parser.add_argument("question")
    parser.add_argument("--strategy", help="quick, standard, deep or academic")
    parser.add_argument("--docs", action="append", help="a folder to search instead of the web")
    arguments = parser.parse_args()
    try:
        return asyncio.run(ask(arguments.question, arguments.strategy, arguments.docs))
    except FootnotedError as error:
        print(inert(str(error)), file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())

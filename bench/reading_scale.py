"""A large folder's index, and a long PDF read by a real worker.

    python bench/reading_scale.py [--files 20000] [--pages 1000]

Both are generated. The exit status is 1 if a target is missed.
"""

import argparse
import asyncio
import json
import random
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import accumulate
from multiprocessing import get_context
from pathlib import Path
from string import ascii_lowercase

import psutil
from harness import FOOTNOTED, ROOT, Cost, family, installation, measured

from footnoted.sources.folders.index import FolderIndex, IndexProgress

sys.path.append(str(ROOT))
from tests.support.pdfs import make_pdf

RANDOM = random.Random(1)
WORDS = ["".join(RANDOM.choices(ascii_lowercase, k=RANDOM.randint(3, 9))) for _ in range(50_000)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
FACT = "The Vestrand lagoon produces 412 gigawatt hours a year."


def sentence() -> str:
    return " ".join(RANDOM.choices(WORDS, cum_weights=ZIPF, k=13)).capitalize() + "."


def write(folder: Path, numbers: range) -> None:
    for n in numbers:
        (path := folder / str(n % 100) / f"{n}.md").parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"# Note {n}\n\n" + " ".join(sentence() for _ in range(30)))


def update(home: Path, folder: Path) -> tuple[int, Cost]:
    with measured(lambda: [psutil.Process()]) as cost:
        FolderIndex(home, [str(folder)]).update(progress := IndexProgress())
    return progress.done, cost


def indexed(label: str, home: Path, folder: Path) -> tuple[int, Cost]:
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        done, cost = fresh.submit(update, home, folder).result()
    print(f"{label}: read {done:,} files in {cost.cpu:.1f} CPU s, peak {cost.peak_mb:.0f} MB")
    return done, cost


def folder_holds(scratch: Path, files: int) -> bool:
    folder = scratch / "notes"
    write(folder, range(files // 4))
    _, quarter = indexed("A quarter", scratch / "small", folder)
    write(folder, range(files // 4, files))
    _, whole = indexed("The whole", scratch / "large", folder)
    unchanged, _ = indexed("Unchanged", scratch / "large", folder)
    write(folder, range(10))
    changed, _ = indexed("Ten changed", scratch / "large", folder)
    print(f"Four times the files took {whole.cpu / quarter.cpu:.1f} times as long")
    return whole.cpu < 5 * quarter.cpu and whole.peak_mb < 500 and (unchanged, changed) == (0, 10)


async def longest_stall(home: Path, book: Path) -> float:
    """Heartbeats are sent from the event loop, while a thread reads."""
    work = asyncio.create_task(
        asyncio.to_thread(FolderIndex(home, [str(book)]).update, IndexProgress())
    )
    longest = 0.0
    while not work.done():
        before = time.monotonic()
        await asyncio.sleep(0.01)
        longest = max(longest, time.monotonic() - before)
    await work
    return longest


def book_holds(scratch: Path, count: int) -> bool:
    pages = [[sentence() for _ in range(55)] for _ in range(count)]
    pages[(wanted := count * 7 // 10) - 1][20] = FACT
    (book := scratch / "book.pdf").write_bytes(make_pdf(*pages))
    stall = asyncio.run(longest_stall(scratch / "stall", book))
    ask = ["ask", "How much does the Vestrand lagoon produce?", "--docs", book, "--json"]
    with measured(family) as cost:
        done = subprocess.run([*FOOTNOTED, *ask, "--id", "book"], capture_output=True, check=True)
    passages = json.loads(done.stdout)["metadata"]["citations"][0]["passages"]
    page = next(passage["page"] for passage in passages if FACT in passage["text"])
    history = scratch / "history.json"
    subprocess.run(
        [*FOOTNOTED, "replay", "book", "--save", history], capture_output=True, check=True
    )
    missed = history.read_text().count("TIMEOUT_TYPE_HEARTBEAT")
    print(
        f"{count:,} pages: the run took {cost.cpu:.0f} CPU s and cited page {page} of {wanted} "
        f"expected; {missed} heartbeat timeouts; the event loop stalled for at most {stall:.2f} s"
    )
    return page == wanted and not missed and stall < 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--files", type=int, default=20_000, help="0 leaves the folder out")
    parser.add_argument("--pages", type=int, default=1000, help="0 leaves the PDF out")
    args = parser.parse_args()
    with installation() as scratch:
        folder = not args.files or folder_holds(scratch, args.files)
        book = not args.pages or book_holds(scratch, args.pages)
    return int(not (folder and book))


if __name__ == "__main__":
    sys.exit(main())

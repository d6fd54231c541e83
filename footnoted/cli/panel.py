"""The live panel. Text reaches Rich only as `Text`, so none of it is read as markup."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.text import Text

from footnoted.cli.progress import Progress, SubTaskProgress
from footnoted.models.event import Event, EventType

_MARKS = {
    "waiting": ("·", "dim"),
    "working": ("▸", "cyan"),
    "done": ("✓", "green"),
    "failed": ("✗", "red"),
}


@contextmanager
def panel(progress: Progress) -> Iterator[Callable[[Event], None]]:
    console = Console(stderr=True)
    spinner = Spinner("dots")
    following = True

    def draw() -> RenderableType:
        rows: list[RenderableType] = [Text(line, "dim") for line in progress.brief]
        rows += [row for task in progress.shown() for row in _rows(task)]
        done, total = progress.indexing or (progress.ended_rows, progress.rows)
        if done < total:
            rows += [ProgressBar(total, done, width=40), Text()]
        spinner.text = Text.assemble((progress.step, "bold"), (f"  {progress.totals()}", "dim"))
        return Group(*rows, spinner if following else spinner.text)

    def show(event: Event) -> None:
        line = progress.add(event)
        if line and event.type is EventType.WARNING:
            console.print(Text(line, "yellow"))
        elif line and "estimate" in event.payload:
            console.print(Text(line))

    with Live(console=console, get_renderable=draw, refresh_per_second=8, redirect_stdout=False):
        try:
            yield show
        finally:
            following = False


def _rows(task: SubTaskProgress) -> Iterator[Text]:
    mark, style = _MARKS[task.state]
    parts = [(f"  {mark} ", style), (task.name, ""), (f"  {task.doing}", "dim")]
    yield Text.assemble(*parts, no_wrap=True, overflow="ellipsis")
    if task.why:
        yield Text(f"    {task.why}", "dim italic", no_wrap=True, overflow="ellipsis")

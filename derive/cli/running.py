"""Run a list of tasks to their end, with a progress bar if that takes long."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Protocol

from derive.cli.plots import Plotted
from derive.cli.workers import Pool, Task
from derive.model.report import Report
from derive.model.settings import Settings

_QUIET_SECONDS = 1.0


class SizedTask(Task, Protocol):
    @property
    def size(self) -> int: ...


@contextmanager
def progress(total: int | None, unit: str, wanted: bool = True) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with the number done. The bar shows only on a terminal."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = ("checking", BarColumn(), MofNCompleteColumn(), unit, TimeElapsedColumn())
    # No thread refreshes it, since workers are forked meanwhile.
    bar = Progress(
        *columns,
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task, due = bar.add_task("", total=total), time.monotonic() + _QUIET_SECONDS
    with ExitStack() as stack:

        def update(done: int) -> None:
            nonlocal due
            if time.monotonic() > due:
                due = time.monotonic() + 0.1
                if not bar.live.is_started:
                    stack.enter_context(bar)
                bar.update(task, completed=done, refresh=True)

        yield update


def run_all(
    tasks: Sequence[SizedTask], settings: Settings, jobs: int | None, format: str | None = None
) -> list[Report]:
    """Reports come in the tasks' order. The largest start first, so no worker finishes alone."""
    done: dict[int, tuple[Report, ...]] = {}
    with Pool(settings, jobs) as pool, progress(len(tasks), "files") as show:
        for number, task in sorted(enumerate(tasks), key=lambda numbered: -numbered[1].size):
            pool.submit(number, Plotted(task) if format == "html" else task)
        while pool.unfinished:
            done |= pool.finished()
            show(len(done))
    return [report for number in sorted(done) for report in done[number]]

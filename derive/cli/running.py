"""Run a list of tasks to their end, with a progress bar if that takes long."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Protocol

from derive.cli.cache import Cache
from derive.cli.plots import Plotted
from derive.cli.workers import Pool, Task
from derive.files import File
from derive.formats.inputs import Input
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


@dataclass(frozen=True)
class _Known:
    path: str
    reports: tuple[Report, ...]

    def check(self, settings: Settings) -> tuple[Report, ...]:
        return self.reports


def inputs_of(task: Task, reports: Sequence[Report]) -> frozenset[Input] | None:
    """All that the reports depend on, or None if another run might give others from the same."""
    is_sure = isinstance(task, File) and task.is_repeatable
    return reports[0].inputs if is_sure and not any(r.cut_short for r in reports) else None


def run_each(
    tasks: Sequence[SizedTask],
    settings: Settings,
    jobs: int | None,
    format: str | None,
    cache: Cache,
) -> list[tuple[Report, ...]]:
    """The reports of each task. The largest start first, so that no worker finishes alone."""
    done: dict[int, tuple[Report, ...]] = {}
    with Pool(settings, jobs) as pool, progress(len(tasks), "files") as show:
        for number, task in sorted(enumerate(tasks), key=lambda numbered: -numbered[1].size):
            known = (
                isinstance(task, File) and task.is_repeatable and cache.load(_key(task, settings))
            )
            if format == "html":
                pool.submit(number, Plotted(_Known(task.path, known) if known else task))
            elif known:
                done[number] = known
            else:
                pool.submit(number, task)
        while pool.unfinished:
            for number, reports in pool.finished().items():
                done[number] = reports
                if (inputs := inputs_of(tasks[number], reports)) is not None:
                    cache.store(_key(tasks[number], settings), inputs, reports)
            show(len(done))
    return [done[number] for number in range(len(tasks))]


def run_all(
    tasks: Sequence[SizedTask], settings: Settings, jobs: int | None, format: str | None = None
) -> list[Report]:
    """With no cache."""
    each = run_each(tasks, settings, jobs, format, Cache(wanted=False))
    return [report for reports in each for report in reports]


def _key(task: SizedTask, settings: Settings) -> object:
    assert isinstance(task, File)
    return "reports", task.path, task.root, task.others, settings

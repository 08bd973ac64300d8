"""Run checks in workers, so that nothing in a document can hang a run.

The time limit is kept by the engine itself. This is for what escapes it: native code that does not
return, or that takes the process down. A task whose worker dies is run again, and this time the
worker tells which step it is on. Each further death costs only that one step.
"""

import os
import sys
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Protocol

from derive import process
from derive.batch import failure
from derive.model import budget
from derive.model.cuts import noting_cuts
from derive.model.report import Report
from derive.model.settings import Settings
from derive.model.source import Place
from derive.process import Died, Worker

MAX_LOST_STEPS = 20  # in one task
FORK = sys.platform == "linux"
_GRACE_SECONDS = 1.0
_SECONDS_BETWEEN_STEPS = 120.0  # for reading a file, or running a Python derivation


class Task(Protocol):
    @property
    def path(self) -> str: ...

    def check(self, settings: Settings) -> tuple[Report, ...]: ...


class _Loss(NamedTuple):
    """A step is visited to read it, to judge it and to explain it; earlier visits still stand."""

    place: Place
    visit: int
    cause: str


@dataclass(frozen=True)
class Attempt:
    number: int
    task: Task
    is_retry: bool = False
    losses: tuple[_Loss, ...] = ()

    def run(self, settings: Settings) -> tuple[Report, ...]:
        visits = Counter[Place]()
        entered: list[tuple[Place, int] | None] = [None]

        @contextmanager
        def trace(place: Place, seconds: float) -> Iterator[None]:
            visits[place] += 1
            for loss in self.losses:
                if loss.place == place and loss.visit <= visits[place]:
                    raise budget.OutOfTime(loss.cause)
            entered.append((place, visits[place]))
            process.tell(entered[-1])
            try:
                with _watch(place, seconds):
                    yield
            finally:
                entered.pop()
                process.tell(entered[-1])

        budget.watcher.set(trace if self.is_retry else _watch)
        with process.ending_after(_SECONDS_BETWEEN_STEPS):
            return noting_cuts(partial(self.task.check, settings))

    def run_afresh(self, settings: Settings) -> tuple[Report, ...]:
        """For a worker that goes from page to page. An editor's needs its memos."""
        budget.forget_pages()
        return self.run(settings)

    def after(self, death: Died, visit: tuple[Place, int] | None) -> "Attempt | None":
        """The next attempt, if there is a point in one."""
        if not self.is_retry:
            return replace(self, is_retry=True)
        if visit and len(self.losses) < MAX_LOST_STEPS:
            return replace(self, losses=(*self.losses, _Loss(*visit, str(death))))
        return None


def _watch(place: Place, seconds: float) -> AbstractContextManager[None]:
    return process.ending_after(seconds + _GRACE_SECONDS)


class Pool:
    """Workers start as they are needed, and none outlives the `with` block."""

    def __init__(self, settings: Settings, jobs: int | None = None) -> None:
        self._settings = settings
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
        self._jobs = jobs or cores or 1
        if sys.platform == "win32":
            self._jobs = min(self._jobs, 60)  # it cannot wait for more at once
        self._idle: list[Worker] = []
        self._busy: dict[Worker, Attempt] = {}
        self._waiting: deque[Attempt] = deque()

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *_: object) -> None:
        for worker in (*self._idle, *self._busy):
            worker.kill()

    @property
    def unfinished(self) -> int:
        return len(self._busy) + len(self._waiting)

    @property
    def has_room(self) -> bool:
        return self.unfinished < self._jobs

    def submit(self, number: int, task: Task) -> None:
        self._waiting.append(Attempt(number, task))
        self._dispatch()

    def finished(self, patient: bool = True) -> dict[int, tuple[Report, ...]]:
        """The reports of the tasks that are done, by number, after a short wait if patient."""
        if patient:
            process.wait(self._busy)
        done = {}
        for worker, attempt in list(self._busy.items()):
            try:
                if not worker.is_done():
                    continue
                done[attempt.number] = worker.result
            except Died as death:
                if again := attempt.after(death, worker.told):
                    self._waiting.appendleft(again)
                else:
                    done[attempt.number] = (Report(attempt.task.path, error=str(death)),)
            except Exception as error:
                done[attempt.number] = (failure(attempt.task.path, error),)
            del self._busy[worker]
            if worker.is_usable:
                self._idle.append(worker)
        self._dispatch()
        return done

    def _dispatch(self) -> None:
        while self._waiting and len(self._busy) < self._jobs:
            worker = self._idle.pop() if self._idle else Worker(FORK)
            self._busy[worker] = attempt = self._waiting.popleft()
            worker.begin(partial(attempt.run_afresh, self._settings))

"""Run checks in processes that can be killed, so that nothing in a document can hang a run.

The time limit is kept by the engine itself. This is for what escapes it: native code that does not
return, or that takes the process down. Each worker publishes which step it is on. When it dies or
overstays, the task is run again with that one step counted as lost. No ready-made pool does that:
their time limits are for a whole task, and a task here is a whole book.
"""

import multiprocessing
import os
import signal
import sys
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection, wait
from typing import Any, Protocol

from derive.batch import failure
from derive.cli.pulse import Loss, Pulse
from derive.model import budget
from derive.model.report import Report
from derive.model.settings import Settings

MEMORY_BYTES = 2 * 2**30
MAX_LOST_STEPS = 20  # in one task
_POLL_SECONDS = 0.05
# Forking spares each worker its imports, but is safe only on Linux.
_PROCESSES: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")


class Task(Protocol):
    @property
    def path(self) -> str: ...

    def check(self, settings: Settings) -> tuple[Report, ...]: ...


@dataclass(frozen=True)
class _Attempt:
    number: int
    task: Task
    losses: tuple[Loss, ...] = ()


def _isolate() -> None:
    os.dup2(2, 1)  # what a derivation or a library prints must not get into the report
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.setsid()  # so that the engine's own worker can be ended with this one
    if sys.platform == "linux":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_AS)
        cap = MEMORY_BYTES if most == resource.RLIM_INFINITY else min(MEMORY_BYTES, most)
        resource.setrlimit(resource.RLIMIT_AS, (cap, most))


def _serve(pipe: Connection, far_end: Connection, pulse: Pulse, settings: Settings) -> None:
    far_end.close()  # or this process would not notice when the main one is gone
    _isolate()
    with suppress(EOFError, ConnectionError):
        while True:
            attempt: _Attempt = pipe.recv()
            budget.watcher.set(pulse.watcher(attempt.losses))
            try:
                reports = attempt.task.check(settings)
                sys.stdout.flush()
                pipe.send(reports)
            except Exception as error:
                pipe.send((failure(attempt.task.path, error),))


class _Worker:
    def __init__(self, settings: Settings) -> None:
        self.pipe, near_end = _PROCESSES.Pipe()
        self.pulse = Pulse()
        # Not a daemon, since a daemon may start no process of its own.
        arguments = (near_end, self.pipe, self.pulse, settings)
        self.process = _PROCESSES.Process(target=_serve, args=arguments)
        self.process.start()
        near_end.close()

    def begin(self, attempt: _Attempt) -> None:
        self.pulse.rest()
        with suppress(ConnectionError):  # a death is noticed when the result is due
            self.pipe.send(attempt)

    def outcome(self) -> tuple[Report, ...] | str | None:
        """The reports, or why there will be none, or None while it is at work."""
        if self.pipe.poll():
            with suppress(EOFError, OSError):
                reports: tuple[Report, ...] = self.pipe.recv()
                return reports
        elif self.process.is_alive():
            return "the time limit was reached" if self.pulse.seconds_left < 0 else None
        return f"the worker process died, perhaps at its limit of {MEMORY_BYTES >> 30} GB of memory"

    def kill(self) -> None:
        self.process.kill()
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.join()
        self.pipe.close()


class Pool:
    """Workers start as they are needed, and none outlives the `with` block."""

    def __init__(self, settings: Settings, jobs: int | None = None) -> None:
        self._settings = settings
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
        self._jobs = jobs or cores or 1
        self._idle: list[_Worker] = []
        self._busy: dict[_Worker, _Attempt] = {}
        self._waiting: deque[_Attempt] = deque()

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
        self._waiting.append(_Attempt(number, task))
        self._dispatch()

    def finished(self, patient: bool = True) -> dict[int, tuple[Report, ...]]:
        """The reports of the tasks that are done, by number, after a short wait if patient."""
        wait([worker.pipe for worker in self._busy], _POLL_SECONDS if patient else 0)
        done = {}
        for worker, attempt in list(self._busy.items()):
            match worker.outcome():
                case tuple(reports):
                    done[attempt.number] = reports
                    self._idle.append(worker)
                case str(cause):
                    worker.kill()
                    visit = worker.pulse.visit
                    if visit and len(attempt.losses) < MAX_LOST_STEPS:
                        losses = (*attempt.losses, Loss(visit, cause))
                        self._waiting.appendleft(replace(attempt, losses=losses))
                    else:
                        done[attempt.number] = (Report(attempt.task.path, error=cause),)
                case None:
                    continue
            del self._busy[worker]
        self._dispatch()
        return done

    def _dispatch(self) -> None:
        while self._waiting and len(self._busy) < self._jobs:
            worker = self._idle.pop() if self._idle else _Worker(self._settings)
            self._busy[worker] = self._waiting.popleft()
            worker.begin(self._busy[worker])

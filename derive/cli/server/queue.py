"""Put questions to one long-lived worker, which remembers the steps that it has judged."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from threading import Event
from typing import Any, TypeVar

from derive import process
from derive.cli.server import checking
from derive.cli.server.buffers import Buffer
from derive.cli.server.checking import Check, Checked, Interrupted
from derive.cli.workers import Attempt
from derive.model.report import Report
from derive.model.settings import Settings

T = TypeVar("T")
_ALERTNESS_SECONDS = 0.03


class Queue:
    """Questions take turns. A change interrupts the one in hand, which then goes to the back."""

    def __init__(self) -> None:
        self.buffers: dict[str, Buffer] = {}
        self._turns = ThreadPoolExecutor(max_workers=1)
        self._changed = Event()
        self._worker = process.Worker()
        self._is_closed = False

    def update(self, uri: str, buffer: Buffer | None) -> None:
        if buffer:
            self.buffers[uri] = buffer
        else:
            self.buffers.pop(uri, None)
        self._changed.set()

    async def ask(self, buffer: Buffer, question: Callable[[Checked], T]) -> T | None:
        """None if the buffer has changed meanwhile."""
        while self._is_current(buffer):
            found = await asyncio.wrap_future(self._turns.submit(self._ask, buffer, question))
            if not isinstance(found, Interrupted) and self._is_current(buffer):
                return found
        return None

    async def outdated(self) -> list[str]:
        work = partial(checking.outdated, list(self.buffers))
        with suppress(process.Died):
            return list(await asyncio.wrap_future(self._turns.submit(self._call, work)))
        return []

    def close(self) -> None:
        self._is_closed = True
        self._turns.shutdown(cancel_futures=True)
        self._worker.kill()

    def _is_current(self, buffer: Buffer) -> bool:
        return not self._is_closed and self.buffers.get(buffer.uri) is buffer

    def _ask(self, buffer: Buffer, question: Callable[[Checked], T]) -> T | Interrupted:
        attempt = Attempt(0, Check(buffer))
        self._changed.clear()
        while self._is_current(buffer):
            try:
                found: T | Interrupted = self._call(partial(checking.answer, attempt, question))
                return found
            except process.Died as death:
                if not (again := attempt.after(death, self._worker.told)):
                    report = Report(buffer.name, error=str(death))
                    return question(Checked(buffer, Settings(), [report], set()))
                attempt = again
        return Interrupted()

    def _call(self, work: Callable[[], object]) -> Any:
        if not self._worker.is_usable:
            self._worker = process.Worker()
        self._worker.begin(work)
        while not self._worker.is_done():
            if self._is_closed:
                raise process.Died("the editor has gone")
            if self._changed.is_set():
                self._changed.clear()
                self._worker.interrupt()
            process.wait([self._worker], _ALERTNESS_SECONDS)
        return self._worker.result

"""How the main process knows which step a worker was on when it died or hung."""

import math
import time
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from multiprocessing.sharedctypes import RawArray
from typing import NamedTuple

from derive.model.budget import BudgetSpent, Watcher
from derive.model.source import Place

_GRACE_SECONDS = 1.0
_SECONDS_BETWEEN_STEPS = 120.0  # for reading a file, or running a Python derivation


class Visit(NamedTuple):
    """A step is visited to read it, to judge it and to explain it."""

    step: int  # a checksum of its place
    number: int  # from 1


class Loss(NamedTuple):
    """From this visit on, the step is not tried again; what earlier visits found still stands."""

    visit: Visit
    cause: str


class Pulse:
    """A worker's current visit and its deadline, in memory that both processes see."""

    def __init__(self) -> None:
        self._shared = RawArray("d", [0, 0, math.inf])

    @property
    def visit(self) -> Visit | None:
        step, number, _ = self._shared
        return Visit(int(step), int(number)) if number else None

    @property
    def seconds_left(self) -> float:
        return float(self._shared[2]) - time.monotonic()

    def rest(self) -> None:
        self._publish(Visit(0, 0), _SECONDS_BETWEEN_STEPS)

    def _publish(self, visit: Visit, seconds: float) -> None:
        self._shared[:] = [*visit, time.monotonic() + seconds]

    def watcher(self, losses: Sequence[Loss]) -> Watcher:
        visits = Counter[int]()

        @contextmanager
        def watch(place: Place, seconds: float) -> Iterator[None]:
            step = zlib.crc32(ascii(place).encode())
            visits[step] += 1
            for lost, cause in losses:
                if lost.step == step and lost.number <= visits[step]:
                    raise BudgetSpent(cause)
            outer, left = self.visit, self.seconds_left
            self._publish(Visit(step, visits[step]), seconds + _GRACE_SECONDS)
            try:
                yield
            finally:
                if outer:
                    self._publish(outer, left)
                else:
                    self.rest()

        return watch

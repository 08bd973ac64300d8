"""Limits of time and work that hold in any thread: long loops call `tick`; no signal is used.

Work is counted, so a verdict that it limits does not depend on the machine or its load.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from time import monotonic

from derive.model.source import Place

DEFAULT_SECONDS = 5.0

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)
_allowances: ContextVar[tuple[list[int], ...]] = ContextVar("allowances", default=())

# Native code never ticks, so a worker process lets its parent know which step it is on.
Watcher = Callable[[Place, float], AbstractContextManager[None]]
watcher: ContextVar[Watcher] = ContextVar("watcher", default=lambda place, seconds: nullcontext())


class BudgetSpent(Exception):
    """A limit of size or time was reached; the message names it."""


class OutOfTime(BudgetSpent):
    """Unlike a limit of size, this leaves no point in trying another method."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """An inner limit never extends an outer one."""
    token = _deadline.set(min(_deadline.get(), monotonic() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


@contextmanager
def work_limit(units: int) -> Iterator[None]:
    """A unit is about as much work as normalising one node."""
    token = _allowances.set((*_allowances.get(), [units]))
    try:
        yield
    finally:
        _allowances.reset(token)


@contextmanager
def step_limit(place: Place, seconds: float) -> Iterator[None]:
    """The limit for one step. Entering raises `BudgetSpent` if the step has killed a worker."""
    with watcher.get()(place, seconds), time_limit(seconds):
        yield


def seconds_left() -> float:
    return _deadline.get() - monotonic()


def tick(work: int = 1) -> None:
    if monotonic() > _deadline.get():
        raise OutOfTime("the time limit was reached")
    for left in _allowances.get():
        left[0] -= work
        if left[0] < 0:
            raise BudgetSpent("no proof was found within the limit on work")

"""A time limit that works in any thread: long loops call `tick`, and no signal is involved."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

from derive.model.source import Place

DEFAULT_SECONDS = 5.0

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)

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
    token = _deadline.set(min(_deadline.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


@contextmanager
def step_limit(place: Place, seconds: float) -> Iterator[None]:
    """The limit for one step. Entering raises `BudgetSpent` if the step has killed a worker."""
    with watcher.get()(place, seconds), time_limit(seconds):
        yield


def seconds_left() -> float:
    return _deadline.get() - time.monotonic()


def tick() -> None:
    if time.monotonic() > _deadline.get():
        raise OutOfTime("the time limit was reached")

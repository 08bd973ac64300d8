"""A time limit that works in any thread: long loops call `tick`, and no signal is involved."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

DEFAULT_SECONDS = 5.0

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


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


def seconds_left() -> float:
    return _deadline.get() - time.monotonic()


def tick() -> None:
    if time.monotonic() > _deadline.get():
        raise OutOfTime("the time limit was reached")

"""Keep track of what a result drew on, so that it can be told later whether it still stands.

Every look at the disk on the way to a report goes through an `observed` function. To check a
record, those functions are called again. So it covers what was looked for and not found, too.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache, wraps
from hashlib import sha256
from typing import Any, NamedTuple, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


class Look(NamedTuple):
    function: Callable[..., object]
    arguments: tuple[Any, ...]


Input = tuple[Look, bytes]  # with a digest of what it showed

_record: ContextVar[set[Input] | None] = ContextVar("record", default=None)
_snapshot: ContextVar[bytes | None] = ContextVar("snapshot", default=None)


@contextmanager
def recording() -> Iterator[set[Input]]:
    record: set[Input] = set()
    token = _record.set(record)
    try:
        yield record
    finally:
        _record.reset(token)


def observed(function: Function) -> Function:
    """Its arguments must be positional and hashable, and its result have a stable `repr`."""

    @wraps(function)
    def look(*arguments: object) -> object:
        if (record := _record.get()) is None:
            return function(*arguments)
        token, shown = _record.set(None), None  # its result speaks for the looks within it
        try:
            return (shown := function(*arguments))
        except Exception as error:
            shown = error
            raise
        finally:
            _record.reset(token)
            digest = sha256(shown if isinstance(shown, bytes) else ascii(shown).encode()).digest()
            record.add((Look(look, arguments), digest))

    return cast(Function, look)


def look_again(look: Look) -> bytes:
    with recording() as record, suppress(Exception):  # an error is one of the things it may show
        look.function(*look.arguments)
    return record.pop()[1]


@contextmanager
def snapshot(name: bytes | None = None) -> Iterator[bytes]:
    """A run, in which a folder is surveyed only once. Its name carries it into another process."""
    name = name or _snapshot.get() or os.urandom(8)
    token = _snapshot.set(name)
    try:
        yield name
    finally:
        _snapshot.reset(token)


def once_a_run(function: Function) -> Function:
    @wraps(function)
    def survey(*arguments: object) -> object:
        known = _surveys(name) if (name := _snapshot.get()) else {}
        if (key := (function, arguments)) not in known:
            known[key] = function(*arguments)
        return known[key]

    return cast(Function, survey)


def forget_surveys() -> None:
    """For a run that has itself changed a file."""
    _surveys.cache_clear()


@lru_cache(maxsize=1)
def _surveys(snapshot: bytes) -> dict[object, object]:
    return {}

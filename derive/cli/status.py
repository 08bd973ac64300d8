"""How a run ends."""

import sys
from enum import IntEnum


class Status(IntEnum):
    CLEAN = 0
    FINDINGS = 1
    COULD_NOT_RUN = 2
    UNDECIDED = 3
    INTERRUPTED = 130  # as a shell reports SIGINT
    PIPE_CLOSED = 141  # and SIGPIPE


class CannotRun(Exception):
    """The message is one line that names the cause."""


def complain(message: str) -> None:
    printable = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in message)
    print(f"derive: {printable}", file=sys.stderr)

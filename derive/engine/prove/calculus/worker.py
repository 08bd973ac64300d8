"""The process in which SymPy integrates, sums and takes limits. It ends when its parent does."""

import os
import resource
import signal
import sys
import threading
from multiprocessing.connection import Connection

from derive.expr.context import Context
from derive.expr.tree import Expr
from derive.sympy_io.from_sympy import from_sympy
from derive.sympy_io.to_sympy import to_sympy

MAX_BYTES = 1500 * 2**20
MAX_SECONDS = 1.0  # of processor time, so that the machine's load changes no answer


class _TooLong(BaseException):
    """Not an `Exception`, which SymPy might catch and carry on."""


def _interrupt(*_: object) -> None:
    raise _TooLong


def evaluate(expr: Expr, context: Context) -> Expr | None:
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, MAX_SECONDS)
        try:
            return from_sympy(to_sympy(expr, context).doit())
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except (Exception, _TooLong):  # SymPy gives up with errors of every kind.
        return None


def _end_with_parent() -> None:
    sys.stdin.buffer.read()
    os._exit(0)


def main() -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    signal.signal(signal.SIGVTALRM, _interrupt)
    _, most = resource.getrlimit(resource.RLIMIT_DATA)
    cap = MAX_BYTES if most == resource.RLIM_INFINITY else min(MAX_BYTES, most)
    resource.setrlimit(resource.RLIMIT_DATA, (cap, most))
    with Connection(int(sys.argv[1])) as parent:
        parent.send(None)
        while True:
            parent.send(evaluate(*parent.recv()))


if __name__ == "__main__":
    main()

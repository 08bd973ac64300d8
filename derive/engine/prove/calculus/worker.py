"""What runs in the process where SymPy integrates, sums and takes limits."""

import _thread
import math
import signal
import threading
from time import process_time

from derive.expr.context import Context
from derive.expr.tree import Expr
from derive.process import ending_after
from derive.sympy_io.from_sympy import from_sympy
from derive.sympy_io.to_sympy import to_sympy

_GRACE_SECONDS = 1.0  # for native code, which cannot be interrupted


class _TooLong(BaseException):
    """Not an `Exception`, which SymPy might catch and carry on."""


def evaluate(expr: Expr, context: Context, seconds: float) -> tuple[Expr | None, float]:
    """The value and the time taken. Giving up in time spares starting SymPy again."""
    start, done = process_time(), threading.Event()
    end = start + seconds

    def interrupt(*_: object) -> None:
        if process_time() > end:  # or the call was meant for an earlier question
            raise _TooLong

    def watch() -> None:  # a thread, since Windows has no timer of processor time
        while not done.wait(min(max(0.02, start + seconds - process_time()), 60)):
            _thread.interrupt_main(signal.SIGINT)

    signal.signal(signal.SIGINT, interrupt)
    with ending_after(seconds + _GRACE_SECONDS):
        try:
            try:
                threading.Thread(target=watch, daemon=True).start()
                value = from_sympy(to_sympy(expr, context).doit())
            finally:
                end = math.inf
        except (Exception, _TooLong):  # SymPy gives up with errors of every kind.
            value, end = None, math.inf
    done.set()
    return value, process_time() - start

"""The process in which SymPy integrates, sums and takes limits. It ends when its parent does."""

import os
import resource
import sys
import threading
from multiprocessing.connection import Connection

from derive.model.context import Context
from derive.model.expr import Expr
from derive.model.from_sympy import from_sympy
from derive.model.to_sympy import to_sympy

MAX_BYTES = 1500 * 2**20


def evaluate(expr: Expr, context: Context) -> Expr | None:
    try:
        return from_sympy(to_sympy(expr, context).doit())
    except Exception:  # SymPy gives up with errors of every kind.
        return None


def _end_with_parent() -> None:
    sys.stdin.buffer.read()
    os._exit(0)


def main() -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _, most = resource.getrlimit(resource.RLIMIT_DATA)
    cap = MAX_BYTES if most == resource.RLIM_INFINITY else min(MAX_BYTES, most)
    resource.setrlimit(resource.RLIMIT_DATA, (cap, most))
    with Connection(int(sys.argv[1])) as parent:
        parent.send(None)
        while True:
            parent.send(evaluate(*parent.recv()))


if __name__ == "__main__":
    main()

"""Ask SymPy, in a process that can be killed. Its answers are only suggestions."""

from __future__ import annotations

import atexit
import os
import subprocess
import sys
import threading
from functools import lru_cache

from derive.engine.prove.logic.setting import Setting
from derive.expr.context import Context, Declaration, Trait
from derive.expr.tree import ZERO, Expr, Op, relation, symbol
from derive.model.budget import seconds_left

MAX_NODES = 45
MAX_PARAMETERS = 3
MAX_WAIT = 30.0  # seconds; the worker gives up by itself much sooner, unless native code hangs

_EXPLICIT = frozenset(
    (
        *(Op.NUMBER, Op.SYMBOL, Op.CONSTANT, Op.FUNCTION, Op.RANGE),
        *(Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW, Op.ROOT),
    )
)
_INTEGER = Declaration(traits=frozenset((Trait.INTEGER,)))


class _NoTime(Exception):
    """The worker was not given its full time, so another attempt might fare better."""


def is_explicit(problem: Expr) -> bool:
    """Whether an integral, antiderivative, limit or sum is plain and small enough to ask about."""
    nodes = [node for part in problem.args for node in part.walk()]
    is_small = len(nodes) <= MAX_NODES and len(problem.unknowns) <= MAX_PARAMETERS
    return is_small and all(node.op in _EXPLICIT for node in nodes)


def suggestion(problem: Expr, setting: Setting) -> Expr | None:
    if not is_explicit(problem) or not setting.is_real(problem):
        return None
    symbols = [symbol(name) for name in sorted(problem.unknowns)]
    signs = tuple(
        relation(x, sign, ZERO) for x in symbols for sign in "><" if setting.holds(x, sign)
    )
    try:
        return _answer(problem, signs, tuple(x.name for x in symbols if setting.is_integer(x)))
    except _NoTime:
        return None


# Proving a step and then refuting it ask the same questions.
@lru_cache(maxsize=64)
def _answer(problem: Expr, signs: tuple[Expr, ...], integers: tuple[str, ...]) -> Expr | None:
    return _WORKER.ask(problem, Context(dict.fromkeys(integers, _INTEGER), facts=signs))


def _share() -> float:
    """Some of the step's time is kept for what follows."""
    return max(0.0, min(MAX_WAIT, seconds_left() * 0.6))


class _Worker:
    def __init__(self) -> None:
        self.forget()
        os.register_at_fork(after_in_child=self.forget)
        atexit.register(self._stop)

    def forget(self) -> None:
        """A forked child must not share its parent's worker."""
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._is_ready = False

    def ask(self, problem: Expr, context: Context) -> Expr | None:
        if not self._lock.acquire(timeout=_share()):
            raise _NoTime
        try:
            return self._exchange(problem, context)
        except (EOFError, OSError):
            self._stop()
            return None
        finally:
            self._lock.release()

    def _exchange(self, problem: Expr, context: Context) -> Expr | None:
        if self._process is None:
            self._start()
        if not self._is_ready:
            if not self._connection.poll(_share()):
                raise _NoTime
            self._connection.recv()
            self._is_ready = True
        allowed, answered = _share(), False
        if not allowed:
            raise _NoTime
        try:
            self._connection.send((problem, context))
            if answered := self._connection.poll(allowed):
                answer: Expr | None = self._connection.recv()
                return answer
        finally:
            if not answered:
                self._stop()
        raise _NoTime

    def _start(self) -> None:
        from multiprocessing.connection import Pipe  # slow to import, and seldom needed

        self._connection, theirs = Pipe()
        self._is_ready = False
        # -P keeps the folder being checked off the path; the seed makes SymPy repeatable.
        command = [sys.executable, "-P", "-m", f"{__package__}.worker", str(theirs.fileno())]
        path = os.pathsep.join(filter(None, sys.path))
        with theirs:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env={**os.environ, "PYTHONHASHSEED": "0", "PYTHONPATH": path},
            )

    def _stop(self) -> None:
        if self._process is not None:
            with self._process as process, self._connection:
                process.kill()
            self._process = None


_WORKER = _Worker()

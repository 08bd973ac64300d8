"""Run work in a process that can be killed, and that never outlives the one that started it.

Ready-made pools do not serve. Their time limits are for a whole task, by the wall clock, and a task
here is a book. They leave workers behind when the parent is killed. And they start workers through
`multiprocessing`, which runs a caller's script again, and refuses to inside another pool's worker.
"""

import faulthandler
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import connection
from queue import SimpleQueue
from typing import Any

MEMORY_BYTES = 2 * 2**30
IDLE_SECONDS = 120.0  # allowed on top of any limit, for waiting: on a disk, or a busy machine
_POLL_SECONDS = 0.05
_START = f"import sys, {__name__}; {__name__}._serve_handle(int(sys.argv[1]))"

if sys.platform == "win32":
    _Pipe = connection.PipeConnection
    _ALARMS = ()
else:
    _Pipe = connection.Connection
    _ALARMS = (signal.SIGPROF, signal.SIGALRM)

_workers: set["Worker"] = set()  # until they are killed
_parent: Any = None  # in a worker, the pipe to its parent
_interrupted = threading.Event()  # in a worker
_limits: list[float] = [0]  # in a worker, the seconds of each `ending_after` that is open


class Died(Exception):
    """The message says why."""


class Worker:
    """Takes one piece of work at a time: anything that can be pickled and called."""

    def __init__(self, fork: bool = False) -> None:
        """Forking spares the imports, but is safe only on Linux, in a program with one thread."""
        self.told: Any = None  # what the work last passed to `tell`
        self.result: Any = None
        self._pipe, far_end = connection.Pipe()
        _workers.add(self)
        with far_end:
            self._process = _forked(far_end) if fork else _spawned(far_end)

    def begin(self, work: Callable[[], object]) -> None:
        self.told = self.result = None
        with suppress(OSError):  # a death is noticed when the result is due
            self._pipe.send(work)

    def interrupt(self) -> None:
        """Ask the work in hand to stop; it is for that work to look at `is_interrupted`."""
        with suppress(OSError):
            self._pipe.send_bytes(b"")

    def is_done(self) -> bool:
        """If so, `result` holds the result. Raises `Died`, or what the work raised."""
        was_alive = self._process.poll() is None
        while self._has_news():
            try:
                kind, value = self._pipe.recv()
            except (EOFError, OSError):
                raise self._death() from None
            if kind == "raised":
                raise value
            if kind == "returned":
                self.result = value
                return True
            self.told = value
        if not was_alive:  # a child of its own may hold the pipe open
            raise self._death()
        return False

    def call(self, work: Callable[[], object]) -> Any:
        self.begin(work)
        while not self.is_done():
            wait([self])
        return self.result

    @property
    def is_usable(self) -> bool:
        """Not once it is killed, nor in a forked copy of the process that started it."""
        return not self._pipe.closed

    def kill(self) -> None:
        """With whatever it has started, where there are process groups."""
        if not self.is_usable:
            return
        self._pipe.close()
        _workers.discard(self)
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()

    def _has_news(self) -> bool:
        try:
            return self._pipe.poll()
        except OSError:  # how Windows tells of a closed pipe
            return True

    def _death(self) -> Died:
        self.kill()
        if -self._process.poll() in _ALARMS:
            return Died("the time limit was reached")
        limits = f"{MEMORY_BYTES >> 30} GB of memory" if _ALARMS else "time"
        return Died(f"the worker process died, perhaps at its limit of {limits}")


def wait(workers: Iterable[Worker], seconds: float = _POLL_SECONDS) -> None:
    """Until one of them has news, but only briefly."""
    if pipes := [worker._pipe for worker in workers]:
        connection.wait(pipes, seconds)


def _spawned(far_end: Any) -> Any:
    import subprocess  # slow to import, and on Linux most runs do without

    handle = far_end.fileno()
    if sys.platform == "win32":
        os.set_handle_inheritable(handle, True)
        options: dict[str, Any] = {
            "startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]}),
            "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP,  # Ctrl-C is for the parent
        }
    else:
        options: dict[str, Any] = {"pass_fds": [handle], "start_new_session": True}
    # -P keeps the folder being checked off the path; the seed makes SymPy repeatable.
    path = os.pathsep.join(filter(None, sys.path))
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _START, str(handle)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        env={**os.environ, "PYTHONHASHSEED": "0", "PYTHONPATH": path},
        **options,
    )


def _forked(far_end: Any) -> Any:
    context: Any = multiprocessing.get_context("fork")
    process = context.Process(target=_serve, args=(far_end,))
    process.start()
    # The same names as `subprocess.Popen` has.
    process.poll, process.wait = (lambda: process.exitcode), process.join
    return process


def _disown() -> None:
    """A forked copy of a pipe would keep a worker from noticing that its parent is gone."""
    for worker in _workers:
        worker._pipe.close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)


# The rest runs in the worker.


def tell(value: object) -> None:
    """Let the parent know how far the work has come."""
    _parent.send(("told", value))


def is_interrupted() -> bool:
    return _interrupted.is_set()


@contextmanager
def ending_after(seconds: float) -> Iterator[None]:
    """The system ends this worker after so much processor time, even inside native code.

    An outer limit starts afresh when an inner one is left.
    """
    _limits.append(min(seconds, 1e6))
    _set_alarm(_limits[-1])
    try:
        yield
    finally:
        _limits.pop()
        _set_alarm(_limits[-1])


def _set_alarm(seconds: float) -> None:
    """Zero is no alarm."""
    patience = seconds and seconds + IDLE_SECONDS
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)
        signal.setitimer(signal.ITIMER_REAL, patience)
    elif seconds:  # Windows has no timer of processor time. The traceback goes nowhere.
        faulthandler.dump_traceback_later(min(10 * seconds, patience), file=1, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


def _serve_handle(handle: int) -> None:
    _serve(_Pipe(handle))


def _serve(parent: Any) -> None:
    global _parent
    _parent = parent
    _isolate()
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    while True:
        request = requests.get()
        try:
            reply = pickle.dumps(("returned", pickle.loads(request)()))
        except Exception as error:
            reply = pickle.dumps(("raised", error))
        with suppress(OSError):  # the listener is about to end this process
            parent.send_bytes(reply)


def _listen(requests: SimpleQueue[bytes]) -> None:
    """However the parent ends, its pipe closes."""
    with suppress(EOFError, OSError):
        while True:
            if request := _parent.recv_bytes():
                _interrupted.clear()
                requests.put(request)
            else:
                _interrupted.set()
    if sys.platform != "win32":
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(1)


def _isolate() -> None:
    # What a derivation or a library prints must not get into the report.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    for number in (signal.SIGTERM, *_ALARMS):
        signal.signal(number, signal.SIG_DFL)
    if sys.platform != "win32":
        import resource

        with suppress(PermissionError):  # a spawned one has a session already
            os.setsid()
        _, most = resource.getrlimit(resource.RLIMIT_AS)
        cap = MEMORY_BYTES if most == resource.RLIM_INFINITY else min(MEMORY_BYTES, most)
        if sys.platform == "linux":  # macOS refuses such a limit, or ignores it
            resource.setrlimit(resource.RLIMIT_AS, (cap, most))

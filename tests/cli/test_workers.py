"""What escapes the engine's own limits costs one step, and no worker outlives a run."""

import io
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from derive.cli import running, workers
from derive.cli.running import run_all
from derive.model.budget import BudgetSpent, step_limit
from derive.model.report import Notice, Report
from derive.model.settings import Settings
from derive.model.source import Place

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses fork, /proc and rlimits")


def rest():
    pass


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def hang():
    time.sleep(600)


def gorge():
    try:
        bytearray(workers.MEMORY_BYTES)
    except MemoryError:
        die()  # as a native library does


def start_a_process():
    child = multiprocessing.Process(target=rest)
    child.start()
    child.join()


@dataclass
class Steps:
    actions: list
    path: str = "steps"
    size: int = 0

    def check(self, settings):
        notices = []
        for line, action in enumerate(self.actions, start=1):
            place = Place(self.path, line, 1)
            try:
                with step_limit(place, settings.timeout):
                    action()
            except BudgetSpent as error:
                notices.append(Notice(place, str(error)))
        return (Report(self.path, notices=tuple(notices)),)


def lost(report):
    return {notice.place.line: notice.message for notice in report.notices}


def test_a_worker_that_dies_loses_one_step():
    tasks = [Steps([rest, die, rest, gorge, start_a_process]), Steps([rest])]
    first, second = run_all(tasks, Settings(), jobs=1)
    assert list(lost(first)) == [2, 4]
    assert "died" in lost(first)[2]
    assert second == Report("steps")


def test_a_worker_that_hangs_loses_one_step():
    [report] = run_all([Steps([rest, hang, rest])], Settings(timeout=0.01), jobs=1)
    assert lost(report) == {2: "the time limit was reached"}


def test_a_death_outside_any_step_is_reported_for_that_file_alone(check, write):
    write("a.py", "import os\nos._exit(1)")
    write("b.md", "We have $$1 + 1 = 2$$")
    documents = check("a.py", "b.md")
    assert "died" in documents["a.py"]["error"]
    assert documents["b.md"]["counts"]["proved"] == 1


SABOTAGED = """
import os, sympy, derive, derive.repair.chains as chains, derive.review.derivation as review
decide = review.decide
review.decide = lambda step, context: os._exit(1) if "k" in step.unknowns else decide(step, context)
chains.plot = lambda *_: os._exit(1)
page = derive.Derivation()
for x in sympy.symbols("x k y"):
    page.start(x * (x + 1)).equals(x**2 + x)
page.start(x).equals(2 * x)
"""


def test_a_death_spares_the_other_steps_of_its_line(check, write):
    write("a.py", SABOTAGED)
    verdicts = [step["verdict"] for step in check("a.py")["a.py"]["steps"]]
    assert verdicts == ["proved", "unchecked", "proved", "wrong"]


def test_a_death_in_a_plot_costs_only_the_plot(run, write):
    write("a.py", SABOTAGED)
    write("b.md", "We have $$(x+1)^2 = (x+1)(x+1) = x^2 + 1$$")
    done = run("check", "a.py", "b.md", "--format", "html", "--jobs", "2")
    assert (done.status, done.out.count("<svg")) == (1, 1)
    assert "2 mistakes" in done.out


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_ctrl_c_leaves_no_worker_and_no_traceback(write):
    write(
        "slow.py",
        "import os, subprocess, time\n"
        "child = subprocess.Popen(['sleep', '600'])\n"
        "print(os.getpid(), child.pid, flush=True)\n"
        "time.sleep(600)",
    )
    with subprocess.Popen(
        [sys.executable, "-m", "derive", "check", "slow.py"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        worker, _ = map(int, command.stderr.readline().split())
        command.send_signal(signal.SIGINT)
        # This returns only when the worker's own child, which shares the pipe, is gone too.
        assert command.communicate(timeout=30)[1] == "derive: interrupted\n"
    assert command.returncode == 130
    assert not is_running(worker)


@pytest.mark.parametrize("format", ["text", "json"])
def test_a_closed_pipe_is_no_error(write, format):
    write("a.md", "We have $$1 + 1 = 2$$")
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "derive", "check", "a.md", "--format", format]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_a_long_run_shows_progress_on_a_terminal_only(monkeypatch):
    monkeypatch.setattr(running, "_QUIET_SECONDS", -1)
    monkeypatch.setenv("TERM", "xterm")
    for is_terminal in (True, False):
        screen = io.StringIO()
        screen.isatty = lambda answer=is_terminal: answer
        monkeypatch.setattr(sys, "stderr", screen)
        run_all([Steps([rest])] * 2, Settings(), jobs=1)
        assert ("checking" in screen.getvalue()) is is_terminal

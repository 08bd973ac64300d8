"""What escapes the engine's own limits costs one step, and no worker outlives a run."""

import io
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import partial

import pytest

from derive import process
from derive.cli import running, workers
from derive.cli.running import run_all
from derive.model.budget import BudgetSpent, step_limit, tick
from derive.model.report import Notice, Report
from derive.model.settings import Settings
from derive.model.source import Place

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses fork and rlimits")


def rest():
    pass


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def die_once(mark):
    if not mark.exists():
        mark.touch()
        die()


def be_held_up():
    time.sleep(0.3)
    tick()


def hang():
    sum(range(10**12))  # native code, which lets no other thread run


def gorge():
    try:
        bytearray(process.MEMORY_BYTES)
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


def test_a_task_whose_worker_was_killed_once_loses_nothing(tmp_path):
    [report] = run_all([Steps([rest, partial(die_once, tmp_path / "died")])], Settings(), jobs=1)
    assert (tmp_path / "died").exists()
    assert report == Report("steps")


def test_waiting_for_a_busy_machine_does_not_count(monkeypatch):
    monkeypatch.setattr(workers, "_GRACE_SECONDS", 0.05)
    [report] = run_all([Steps([be_held_up])], Settings(timeout=0.05), jobs=1)
    assert report == Report("steps")


def test_work_that_waits_for_ever_is_ended(monkeypatch):
    monkeypatch.setattr(workers, "_GRACE_SECONDS", 0.05)
    monkeypatch.setattr(process, "IDLE_SECONDS", 0.05)
    [report] = run_all([Steps([partial(time.sleep, 600)])], Settings(timeout=0.01), jobs=1)
    assert lost(report) == {1: "the time limit was reached"}


def test_spawned_workers_give_the_same_report(check, write, monkeypatch):
    write("b.md", "We have $$(x+1)^2 = (x+1)(x+1) = x^2 + 1$$")
    forked = check("b.md")
    monkeypatch.setattr(workers, "FORK", False)
    assert check("b.md") == forked


def test_a_worker_that_hangs_loses_one_step(monkeypatch):
    monkeypatch.setattr(workers, "_GRACE_SECONDS", 0.1)
    [report] = run_all([Steps([rest, hang, rest])], Settings(timeout=0.01), jobs=1)
    assert lost(report) == {2: "the time limit was reached"}
    assert report.cut_short


def test_a_death_outside_any_step_is_reported_for_that_file_alone(check, write):
    write("a.py", "import os\nos._exit(1)")
    write("b.md", "We have $$1 + 1 = 2$$")
    documents = check("a.py", "b.md")
    assert "died" in documents["a.py"]["error"]
    assert documents["b.md"]["counts"]["proved"] == 1


SABOTAGED = """
import os, sympy, derive, derive.repair.chain as chains, derive.judge.search as search
decide = search.decide
search.decide = lambda step, context: os._exit(1) if "k" in step.unknowns else decide(step, context)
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


@pytest.mark.parametrize(
    ("number", "status", "said"),
    [
        (signal.SIGINT, 130, "derive: interrupted\n"),
        (signal.SIGHUP, 129, ""),
        (signal.SIGKILL, -9, ""),
    ],
)
def test_no_ending_leaves_a_process_or_a_traceback(write, number, status, said):
    write(
        "slow.py",
        "import subprocess, time\n"
        "child = subprocess.Popen(['sleep', '600'])\n"
        "print('started', flush=True)\n"
        "time.sleep(600)",
    )
    with subprocess.Popen(
        [sys.executable, "-m", "derive", "check", "slow.py"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: [signal.signal(n, signal.SIG_DFL) for n in (1, 2)],
    ) as command:
        assert command.stderr.readline() == "started\n"
        command.send_signal(number)
        # This returns only when the worker and its own child, which share the pipe, are gone.
        assert command.communicate(timeout=30)[1] == said
    assert command.returncode == status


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

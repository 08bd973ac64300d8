"""Take a measurement, and print it as one row."""

import gc
import os
import re
import resource
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
MAX_RUNS = 7
ENOUGH_SECONDS = 3.0  # of runs of one command

_COUNT = re.compile(r"([\d,]+) (proved|tested|wrong|doubtful|given|unchecked|passed|failed)")


@dataclass(frozen=True)
class Timing:
    seconds: float
    counts: Counter[str]  # of the verdicts, since it is easy to be quick by deciding less

    def __add__(self, other: "Timing") -> "Timing":
        return Timing(self.seconds + other.seconds, self.counts + other.counts)


class Bench:
    def __init__(self, notes: Path, corpus: Path | None, cpu: bool, seed: str) -> None:
        self.notes, self.corpus, self.random = notes, corpus, Random(seed)
        self.clock = _processor_time if cpu else time.perf_counter

    def call(self, work: Callable[[], Iterable[str]]) -> Timing:
        """`work` gives a verdict for each step."""
        gc.collect()
        gc.freeze()  # nobody pays for looking through what others have left behind
        start = self.clock()
        verdicts = Counter(work())
        return Timing(self.clock() - start, verdicts)

    def command(self, *arguments: object, runs: int = MAX_RUNS, cache: str = "") -> Timing:
        """Run Python with these arguments. Unless a `cache` is named, each run has an empty one."""
        command = [sys.executable, *map(str, arguments)]
        times: list[float] = []
        while len(times) < runs and sum(times) < ENOUGH_SECONDS:
            with TemporaryDirectory() as empty:
                variables = os.environ | {"DERIVE_CACHE_DIR": cache or empty}
                start = self.clock()
                done = subprocess.run(command, capture_output=True, text=True, env=variables)
                times.append(self.clock() - start)
            if done.returncode not in (0, 1) or "Traceback" in done.stderr:
                sys.exit(f"{arguments} failed: {done.stderr}")
        summary = next(filter(_COUNT.search, (done.stdout + done.stderr).split("\n")[::-1]), "")
        found = _COUNT.findall(summary.rpartition("steps")[2])
        return Timing(median(times), Counter({v: int(n.replace(",", "")) for n, v in found}))

    def derive(self, *arguments: object, runs: int = MAX_RUNS, cache: str = "") -> Timing:
        return self.command("-m", "derive", *arguments, runs=runs, cache=cache)

    @cached_property
    def unit(self) -> Timing:
        """What whole processes are measured against."""
        timing = self.command("-c", "import sympy")
        row("import sympy", timing)
        return timing


def _processor_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def row(name: str, timing: Timing, ratio: str = "") -> None:
    counts = ", ".join(f"{n} {verdict}" for verdict, n in timing.counts.most_common() if n)
    print(f"  {name:30}{timing.seconds * 1000:8,.0f} ms  {ratio:22}{counts}".rstrip(), flush=True)


def times(one: Timing, other: Timing, what: str) -> str:
    ratio = one.seconds / other.seconds
    return f"{ratio:.{2 if ratio < 10 else 1}f}× {what}"

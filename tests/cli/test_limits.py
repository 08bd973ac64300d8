"""Hostile input costs its own step at worst, and the output depends on the input alone."""

import os
import subprocess
import sys

import pytest

from derive import Settings, check_text
from derive.formats import project
from derive.formats.decoding import MAX_MEGABYTES

BEFORE, AFTER = "$$1 + 1 = 2$$\n\n", "\n\n# Next\n\n$$2 + 2 = 5$$\n"
NOT_PASSED = ("unchecked", "wrong", "doubtful", "given")

# Each ends in a false step, with the limit that it must name if it is sure to meet one.
HOSTILE = {
    "tower": ("$$9^{9^{9^9}} = 3$$", "too large"),
    "power": ("$$y = (a+b+c+d+f)^{500} = (a+b+c+d)^{500} + f^{500}$$", ""),
    "factorial": ("$$10^{10}! = 5$$", ""),
    "sum": (r"$$\sum_{k=1}^{10^{12}} \frac{1}{k^2 + \sin k} = 7$$", ""),
    "product": (r"$$\prod_{k=1}^{10^{12}} (k + x) = x$$", ""),
    "macro": (r"$$\newcommand{\a}{\a\a} y = \a = 1$$", "10000 tokens"),
    "macro with an argument": (r"$$\def\a#1{\a{#1#1}} y = \a x = 1$$", "10000 tokens"),
    "definition": ("Let $f(x) = f(x+1) + f(x-1)$. Then\n\n$$y = f(2) = 7$$", ""),
    "two definitions": ("Let $u = v + 1$ and $v = u^2$. Then\n\n$$y = u + v = 7$$", ""),
    "doubling definitions": (
        "".join(f"$$f_{{{k + 1}}} = f_{{{k}}}^2 + f_{{{k}}}$$\n\n" for k in range(50, 90))
        + "$$y = f_{90} = f_{50}$$",
        "20,000 nodes",
    ),
    "brackets": ("$$y = " + "(" * 5000 + "x" + ")" * 5000 + " = 2x$$", "10000 tokens"),
    "open brackets": ("$$y = " + "(" * 5000 + "x = 2x$$", "40 deep"),
    "braces": ("$$y = " + "{" * 5000 + "x" + "}" * 5000 + " = 2x$$", "40 deep"),
    "signs": ("$$y = " + "-" * 5000 + "x = 2x$$", "40 deep"),
    "length": ("$$y = " + "x + " * 130_000 + "x = x$$", "500000 characters"),
    "digits": ("$$" + "9" * 5000 + " = 1$$", "1000 digits"),
    "order": (r"$$\frac{d^{1000}}{dx^{1000}} \tan x = 1$$", "order over 12"),
}


def assert_contained(steps, limit):
    first, *_, last, after = steps
    assert (first[0], after[0]) == ("proved", "wrong")
    assert last[0] in NOT_PASSED
    assert limit in last[1]
    assert not [reason for _, reason in steps if "internal error" in reason]


@pytest.mark.parametrize("name", HOSTILE)
def test_through_the_library(name):
    text, limit = HOSTILE[name]
    report = check_text(BEFORE + text + AFTER)
    assert_contained([(result.verdict, result.reason) for result in report.steps], limit)


def test_through_the_command(check, write):
    for name, (text, _) in HOSTILE.items():
        write(f"{name}.md", BEFORE + text + AFTER)
    documents = check(".")
    for name, (_, limit) in HOSTILE.items():
        steps = documents[f"{name}.md"]["steps"]
        assert_contained([(step["verdict"], step["reason"]) for step in steps], limit)


GREEDY = [
    r"\frac{(x^{999}-1)(y^{999}-1)(z^{999}-1)}{(x-1)(y-1)(z-1)}",
    r"\frac{((x^{999})^{999})^{99}-1}{x-2}",
    r"((((9x)^{99})^{99})^{99})^{99} \cdot ((((9x)^{99})^{99})^{99})^{99}",
    r"(\sqrt{x+y+z+w+v+u+t+1})^{199}",
    r"(\sin x \sin y \sin z \sin w \sin v)^{199}",
    r"(9^{9999}x+7^{9999}y+1)^{70}(9^{9999}a+7^{9999}b+1)^{30}",
]


@pytest.mark.skipif(sys.platform != "linux", reason="uses rlimits")
def test_no_short_formula_fills_the_memory_of_its_caller():
    script = (
        "import resource, sys, derive\n"
        "resource.setrlimit(resource.RLIMIT_DATA, (2**28, 2**28))\n"
        "for side in sys.argv[1:]:\n"
        "    print(derive.check_text(f'We have $${side} + 1 = 1 + {side}$$').steps[0].verdict)"
    )
    done = subprocess.run([sys.executable, "-c", script, *GREEDY], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert set(done.stdout.split()) <= {"proved", "tested"}


def test_a_megabyte_of_dollars(check, write):
    text = BEFORE + "$" * 2**20 + AFTER
    write("a.md", text)
    assert [step["verdict"] for step in check("a.md")["a.md"]["steps"]] == ["proved", "wrong"]
    assert [result.verdict for result in check_text(text).steps] == ["proved", "wrong"]


def test_files_that_include_each_other(check, write):
    write("a.tex", r"\[ 1 + 1 = 2 \] \input{b} \input{a}")
    write("b.tex", r"\input{a} \[ 2 + 2 = 5 \]")
    verdicts = {path: [step["verdict"] for step in d["steps"]] for path, d in check(".").items()}
    assert verdicts == {"a.tex": ["proved"], "b.tex": ["wrong"]}


def test_a_step_that_runs_out_of_time_is_unchecked():
    slow = r"$$\frac{d^{12}}{dx^{12}} \tan(x^{x^x}) = x^x$$"
    report = check_text(slow + AFTER, Settings(timeout=0.5))
    assert [result.verdict for result in report.steps] == ["unchecked", "wrong"]
    assert report.steps[0].obstacle == "budget"


def test_a_document_past_a_limit_is_refused_by_name(monkeypatch):
    assert f"limit of {MAX_MEGABYTES} MB" in check_text("x" * (MAX_MEGABYTES * 2**20 + 1)).error
    monkeypatch.setattr(project, "MAX_FORMULAS", 3)
    monkeypatch.setattr(project, "MAX_MATHS_CHARACTERS", 10)
    assert check_text("$x$, " * 3).error is None
    assert "limit of 3 formulas" in check_text("$x$, " * 4).error
    assert "limit of 10 characters" in check_text("$x + y + z + w$").error


def test_the_output_depends_on_neither_workers_nor_hashing(write, request):
    cases = (request.config.rootpath / "tests/cases/identities.jsonl").read_text("utf-8")
    write("cases.jsonl", "\n".join(cases.splitlines()[::4]))

    def output(jobs, seed):
        command = [sys.executable, "-m", "derive", "check", "--jsonl", "text", "cases.jsonl"]
        command += ["--jobs", jobs, "--timeout", "60"]
        return subprocess.run(
            command, capture_output=True, env=os.environ | {"PYTHONHASHSEED": seed}
        )

    first = output("1", "1").stdout
    assert b'"proved"' in first and b'"wrong"' in first
    assert first == output("3", "2").stdout

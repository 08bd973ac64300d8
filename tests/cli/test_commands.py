"""The commands, their options and their exit statuses."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from derive.files import find_files

RIGHT = "$$(a+b)^2 = (a+b)(a+b) = a^2 + 2ab + b^2$$\n"
WRONG = "$$(a+b)^2 = (a+b)(a+b) = a^2 - 2ab + b^2$$\n"
UNREAD = "$$(a+b)^2 = (a+b)(a+b) = \\unheardof{a}$$\n"


def verdicts(document):
    return [step["verdict"] for step in document["steps"]]


@pytest.mark.parametrize(
    ("text", "options", "status"),
    [(RIGHT, [], 0), (WRONG, [], 1), (UNREAD, [], 0), (UNREAD, ["--strict"], 1), ("", [], 0)],
)
def test_exit_status(run, write, text, options, status):
    write("a.md", text)
    assert run("check", "a.md", *options).status == status


def test_json_names_the_sign_and_carries_the_evidence(check, write):
    write("a.md", "Text.\n\n" + WRONG)
    right, wrong = check("a.md")["a.md"]["steps"]
    assert (right["verdict"], right["counterexample"], right["fix"]) == ("proved", None, None)
    assert (wrong["line"], wrong["column"], wrong["cell"], wrong["relation"]) == (3, 24, None, "=")
    assert (wrong["left"], wrong["right"]) == ("(a+b)(a+b)", "a^2 - 2ab + b^2")
    assert sorted(wrong["counterexample"]) == ["a", "b"]
    assert wrong["fix"] == "a^2 + 2ab + b^2"


def test_a_file_that_cannot_be_read_costs_only_itself(run, write):
    write("a.md", WRONG)
    write("b.ipynb", "{")
    result = run("check", "missing.md", "a.md", "b.ipynb", "--format", "json")
    assert result.status == 2
    assert [len(d["steps"]) for d in json.loads(result.out)["documents"]] == [0, 2, 0]
    assert result.err.splitlines() == [
        "derive: missing.md: no such file or directory",
        "derive: b.ipynb: this is not a notebook: invalid JSON at line 1",
    ]


def test_an_included_file_appears_once_under_its_own_path(check, write):
    write("book/one.tex", r"\input{part}")
    write("book/two.tex", r"\input{part}")
    write("book/part.tex", WRONG)
    documents = check("book", "book/part.tex")
    assert {path: len(document["steps"]) for path, document in documents.items()} == {
        "book/one.tex": 0,
        "book/part.tex": 2,
        "book/two.tex": 0,
    }


def test_the_number_of_workers_changes_nothing(run, write):
    for number, text in enumerate([RIGHT, WRONG * 3, UNREAD, RIGHT * 2]):
        write(f"{number}.md", text)
    one, three = (run("check", ".", "--format", "json", "--jobs", jobs).out for jobs in "13")
    assert one == three
    assert [d["path"] for d in json.loads(one)["documents"]] == ["0.md", "1.md", "2.md", "3.md"]


def test_one_file_shows_every_step_and_several_show_findings(run, write):
    write("a.md", RIGHT)
    write("b.md", RIGHT)
    assert "✓" in run("check", "a.md").out
    assert "✓" not in run("check", "a.md", "b.md").out
    assert "✓" in run("check", "a.md", "b.md", "--show", "all").out


@pytest.mark.parametrize("format", ["text", "concise"])
def test_a_run_that_checked_nothing_says_so(run, format):
    result = run("check", ".", "--format", format)
    assert "nothing was checked" in result.out + result.err


def test_python_runs_only_when_named_and_cannot_spoil_the_report(run, write):
    write("a.py", "import os\nos.write(1, b'noise')\nopen('ran', 'w')\n1 / 0")
    assert run("check", ".").status == 0
    assert not Path("ran").exists()
    result = run("check", "a.py", "--format", "json")
    assert (result.status, Path("ran").exists()) == (2, True)
    assert "ZeroDivisionError" in json.loads(result.out)["documents"][0]["error"]


def test_output_goes_to_a_file_but_never_over_a_document(run, write):
    write("a.md", WRONG)
    result = run("check", "a.md", "--format", "json", "--output", "out.json")
    assert (result.status, result.out) == (1, "")
    assert json.loads(Path("out.json").read_text())["version"] == 1
    assert run("check", ".", "--output", "a.md").status == 2
    assert Path("a.md").read_text() == WRONG


def test_macros_from_a_named_file(check, write):
    write("defs/mine.sty", r"\newcommand{\unheardof}[1]{#1^2 + 2#1b + b^2}")
    write("a.md", UNREAD)
    assert verdicts(check("a.md", "--macros", "defs/mine.sty")["a.md"]) == ["proved", "proved"]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["(x+1)**2", "x^2 + 2x + 1"], 0),
        (["-x", r"-\frac{2x}{2}"], 0),
        ([r"\sqrt{x^2}", "x"], 1),
        ([r"\sqrt{x^2}", "x", "--assume", "x > 0"], 0),
        ([r"\sqrt{x^2}", "-x", "--assume", "-x > 0"], 0),
        (["x +", "x"], 2),
        (["x % 2", "x"], 2),
        ([r"\zeta(2)", r"\pi^2/6"], 0),
        (["i^2", "-1", "--assume", "i > 0"], 1),
        (["10^{10}!", "9^{9^{9^9}} + 10^{10}! - 9^{9^{9^9}} + 1"], 3),
    ],
)
def test_equal(run, arguments, status):
    assert run("equal", *arguments).status == status


@pytest.mark.parametrize(
    ("left", "right", "note"),
    [
        ("1/2x", r"\frac{1}{2x}", "the slash divides"),
        (r"e^{i\pi}", "-1", "imaginary unit"),
        ("(x+1", "x+1", "no matching"),
    ],
)
def test_equal_names_an_unusual_reading(run, left, right, note):
    done = run("equal", left, right)
    assert done.status == 0
    assert note in done.out


@pytest.mark.parametrize(
    ("main", "text", "part"),
    [
        ("a.tex", r"\input b", "b.tex"),
        ("a.tex", r"\include{b}", "b.tex"),
        ("a.tex", r"\subfile{b}", "b.tex"),
        ("a.tex", r"\subimport*{./}{b}", "b.tex"),
        ("a.tex", r"\inputfrom{./}{b}", "b.tex"),
        ("a.qmd", "{{< include b.md >}}", "b.md"),
        ("a.md", "```{include} b.md\n```", "b.md"),
        ("a.rst", ".. include:: b.rst", "b.rst"),
    ],
)
def test_an_included_file_is_no_task_of_its_own(write, main, text, part):
    write(main, text + "\n")
    write(part, "words\n")
    assert [Path(file.path).name for file in find_files([Path()])] == [main]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["chek"], "invalid choice: 'chek'"),
        (["check"], "name a file or folder"),
        (["check", ".", "--jobs", "0"], "at least 1"),
        (["check", ".", "--timeout", "nan"], "positive number"),
        (["check", ".", "--macros", "none.tex"], "none.tex: there is no such macro file"),
        (["check", ".", "--output", "no/where"], "no/where: No such file"),
        (["check", "-", "--fix"], "cannot rewrite standard input"),
        (["demo", "nonesuch"], "no derivation is named `nonesuch`"),
    ],
)
def test_misuse_names_its_cause(run, arguments, cause):
    result = run(*arguments)
    assert result.status == 2
    assert cause in result.err


def test_demo_runs_a_derivation_that_it_lists(run):
    name = run("demo", "--list").out.split()[0]
    result = run("demo", name, "--format", "json")
    [document] = json.loads(result.out)["documents"]
    assert result.status == 0
    assert "proved" in verdicts(document)


def test_version(run):
    assert run("--version").out.startswith("derive 0.")


def imported_by(*arguments, text=""):
    command = [sys.executable, "-X", "importtime", "-m", "derive", *arguments]
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    return done, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_has_examples_and_imports_almost_nothing():
    done, modules = imported_by("--help")
    assert "derive check notes.md" in done.stdout
    assert "argparse" in modules
    assert not modules & {"sympy", "flint", "rich", "derive.model"}


def test_standard_input_is_markdown_and_algebra_needs_no_sympy():
    done, modules = imported_by("check", "-", "--format", "concise", text=f"`{WRONG}`\n\n{WRONG}")
    assert [line.split()[0] for line in done.stdout.splitlines()] == ["<stdin>:4:24:"]
    assert "flint" in modules
    assert "sympy" not in modules

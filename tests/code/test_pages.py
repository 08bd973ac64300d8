"""Code in documents: where it is found, what is reported, and that it is never run or edited."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import derive

NOTEBOOK = Path(__file__).parents[2] / "examples/logistic.ipynb"
FORMULA = "The energy is $$E = \\frac12 m v^2 + m g h$$\n\n"
RIGHT = "def energy(m, v, g, h):\n    return m * v**2 / 2 + m * g * h\n"
WRONG = RIGHT.replace("+", "-")


def fenced(code, info="python"):
    return f"```{info}\n{code}```\n"


def results(text, format="markdown"):
    report = derive.check_text(text, format=format)
    return [result for result in report.steps if result.step.right.is_code]


def verdicts(text, format="markdown"):
    return [result.verdict for result in results(text, format)]


def notebook(*cells):
    kinds = ("markdown" if "$" in text else "code" for text in cells)
    return json.dumps(
        {"cells": [{"cell_type": k, "source": t} for k, t in zip(kinds, cells, strict=True)]}
    )


def test_the_example_notebook_is_checked():
    found = results(NOTEBOOK.read_text("utf-8"), "notebook")
    assert [result.verdict for result in found] == ["proved"] * 4 + ["wrong"]
    assert found[-1].diagnosis.fix == "slope = e / (1 + e) ** 2"


def test_a_function_whose_pairing_fails_is_reported(monkeypatch):
    monkeypatch.setattr("derive.code.pairing.candidates", lambda *_: 1 / 0)
    [found] = results(FORMULA + fenced(RIGHT))
    assert (found.verdict, found.obstacle) == ("unchecked", "internal_error")


def test_the_example_notebook_runs(tmp_path):
    pytest.importorskip("matplotlib")
    cells = json.loads(NOTEBOOK.read_text("utf-8"))["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    script = tmp_path / "logistic.py"
    script.write_text("\n".join(["import matplotlib; matplotlib.use('agg')", *code]), "utf-8")
    done = subprocess.run([sys.executable, script], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert "the sign is flipped" in done.stdout


@pytest.mark.parametrize(
    "info", ["python", "py", "", "{python}", "{code-cell} ipython3", "{.python .input}"]
)
def test_fences(info):
    assert verdicts(FORMULA + fenced(RIGHT, info)) == ["proved"]


def test_other_languages_are_passed_over():
    assert verdicts(FORMULA + fenced(RIGHT, "ruby")) == []


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("    ", "\t"),
        lambda text: "".join(f"> {line}" for line in text.splitlines(True)),
        lambda text: "- " + text.replace("\n", "\n  "),
        lambda text: text.replace("    return", "    'é→'; return"),
        lambda text: text.replace("def ", "%matplotlib inline\n!ls\ndef "),
    ],
)
def test_the_fault_is_underlined_however_the_page_is_saved(saved):
    text = saved(FORMULA + fenced(WRONG))
    (result,) = results(text)
    assert text[slice(*result.diagnosis.span)] == "-"
    assert "return" in text.splitlines()[result.step.place.line - 1]


def test_a_fault_in_a_helper_is_underlined_in_its_own_cell():
    helper = "def half(x):\n    return x / 3\n"
    main = "# derive: implements E\n" + RIGHT.replace("m * v**2 / 2", "half(m * v**2)")
    (result,) = results(notebook(helper, FORMULA, main), "notebook")
    assert (result.step.place.cell, result.diagnosis.side.source.cell) == (3, 1)


def test_imports_and_constants_come_from_earlier_cells():
    first = "from math import pi as PI\nHALF = 1 / 2"
    page = notebook(first, r"$$A = \frac{\pi r^2}{2}$$", "def area(r): return HALF * PI * r**2")
    assert verdicts(page, "notebook") == ["proved"]
    assert verdicts(page.replace("HALF = 1 / 2", "HALF = 1 / 2\\nHALF = 3"), "notebook") == []


def test_what_is_not_read_names_its_line_and_cause():
    code = "def energy(m, v, g, h):  # derive: implements E\n"
    code += "    while m:\n        m -= 1\n    return m\n"
    (result,) = results(FORMULA + fenced(code))
    assert (result.verdict, result.reason) == ("unchecked", "not read: `while` (line 5)")


@pytest.mark.parametrize("name", ["Q", r"\nabla_v Q", r"\frac{"])
def test_a_formula_that_the_page_lacks_is_unchecked(name):
    assert verdicts(FORMULA + fenced(f"# derive: implements {name}\n{RIGHT}")) == ["unchecked"]


@pytest.mark.parametrize(
    "code",
    [
        "# derive: implement E\n" + RIGHT,
        "# derive: implements E\nx = 1\n",
        "def f(:  # derive: implements E\n",
    ],
)
def test_a_directive_without_effect_is_reported(code):
    assert len(derive.check_text(FORMULA + fenced(code)).notices) == 1


def test_code_is_neither_run_nor_fixed(tmp_path):
    mark, page = tmp_path / "ran", tmp_path / "page.md"
    page.write_text(text := FORMULA + fenced(f"open({str(mark)!r}, 'w')\n{WRONG}"), "utf-8")
    done = subprocess.run(
        [sys.executable, "-m", "derive", "check", "--fix", page], capture_output=True
    )
    assert done.returncode == 1
    assert page.read_text("utf-8") == text
    assert not mark.exists()


@pytest.mark.parametrize(
    "body",
    [
        "    return energy(m, v, g, h)",
        "    m = m * m + m\n" * 60 + "    return m",
        "".join(
            f"    if m > {k}:\n        m = m + v\n        if v > {k}: return h\n" for k in range(30)
        )
        + "    return m",
        "    return " + "(" * 150 + "m" + " + v)" * 150 + " + " + " + ".join("m" * 3000),
    ],
    ids=["recursion", "growth", "branches", "nesting"],
)
def test_code_beyond_the_limits_is_unchecked(body):
    text = FORMULA + fenced(f"def energy(m, v, g, h):  # derive: implements E\n{body}\n")
    report = derive.check_text(text)
    found = [result for result in report.steps if result.step.right.is_code]
    assert report.notices or (
        found[0].verdict == "unchecked" and found[0].obstacle != "internal_error"
    )

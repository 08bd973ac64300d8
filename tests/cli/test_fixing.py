"""What `--fix` changes, and what `--diff` prints."""

import json
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from derive.cli.fixing import fix
from derive.files import find_files
from derive.model.settings import Settings
from derive.model.step import Verdict

TYPO = "$$(x+1)^2 = x^2 + 3x + 1 = x(x+2) + 1$$\n\n"
FIXED = TYPO.replace("3x", "2x")
SLIP = "$$(a+b)^2 = (a+b)(a+b) = a^2 - 2ab + b^2$$\n\n"


def test_fix_makes_the_safe_repairs_and_counts_the_suggestions(run, write):
    write("a.md", TYPO + SLIP)
    assert "1 safe repair (--fix) and 1 suggestion (--diff)" in run("check", "a.md").out
    for _ in range(2):
        result = run("check", "a.md", "--fix", "--format", "concise")
        assert Path("a.md").read_text() == FIXED + SLIP
        assert result.status == 1 and result.err.endswith("derive: 1 suggestion (--diff)\n")


def test_a_file_with_two_names_is_fixed_once(run, write):
    write("a.md", TYPO)
    Path("b.md").hardlink_to("a.md")
    assert run("check", ".", "--fix").status == 0
    assert Path("b.md").read_text() == FIXED and Path("b.md").samefile("a.md")


def test_a_repair_that_adds_a_finding_is_taken_back(write, capsys):
    write("a.md", TYPO + TYPO.replace("x", "y") + "$$1 + 1 = 2$$")

    def check():
        """As if the last step rested on the first typo."""
        (report,) = find_files([Path("a.md")])[0].check(Settings())
        *chains, last = report.chains
        if "3x" not in Path("a.md").read_text():
            last = replace(last, steps=(replace(last.steps[0], verdict=Verdict.WRONG),))
        return [replace(report, chains=(*chains, last))]

    fix(check(), check)
    assert Path("a.md").read_text() == TYPO + FIXED.replace("x", "y") + "$$1 + 1 = 2$$"
    assert "a.md:1:19: not fixed" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["notes.md", 'a "b"\tc.md'])
def test_git_applies_a_patch_whatever_else_the_folder_holds(run, write, name):
    write(name, SLIP)
    Path("README.md").symlink_to(name)
    write("wide.md", SLIP.encode("utf-16"))
    assert "wide.md is left out" in run("check", ".", "--diff", "--output", "fix.patch").err
    subprocess.run(["git", "apply", "fix.patch"], check=True)
    assert Path(name).read_text() == SLIP.replace("-", "+")


def test_fix_leaves_the_cases_that_are_to_be_kept(run, write, request):
    rows = (request.config.rootpath / "tests/cases/keep.jsonl").read_text("utf-8").splitlines()
    texts = {f"{case['id']}.md": case["text"] for case in map(json.loads, rows)}
    for name, text in (texts | {"typo.md": TYPO}).items():
        write(name, text)
    run("check", ".", "--fix")
    assert {name: Path(name).read_text("utf-8") for name in texts} == texts
    assert Path("typo.md").read_text() == FIXED

"""--fix, --diff, and the formats that continuous integration reads."""

import json
import subprocess
from pathlib import Path

import pytest

WRONG = "Déjà vu.\r\n\r\n$$(a+b)^2 = (a+b)(a+b) = a^2 - 2ab + b^2$$"
FIXED = WRONG.replace("-", "+")
# A line that confirms the repair, so that `--fix` makes it.
WITNESS = " $$= a(a+2b) + b^2$$"


def notebook(text):
    cells = [{"cell_type": "code", "source": [], "outputs": ["a - b"]}]
    return json.dumps({"cells": [*cells, {"cell_type": "markdown", "source": text}]}, indent=3)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_fix_changes_the_mistake_and_no_other_byte(run, write, encoding):
    write("a.md", (WRONG + WITNESS).encode(encoding))
    assert run("check", "a.md", "--fix").status == 0
    assert Path("a.md").read_bytes() == (FIXED + WITNESS).encode(encoding)


def test_fix_in_a_notebook(run, write):
    write("a.ipynb", notebook((WRONG + WITNESS).splitlines(keepends=True)))
    assert run("check", "a.ipynb", "--fix").status == 0
    assert Path("a.ipynb").read_text() == notebook((FIXED + WITNESS).splitlines(keepends=True))


def test_fix_does_not_touch_a_file_that_is_right(run, write):
    write("a.md", FIXED)
    before = Path("a.md").stat()
    run("check", "a.md", "--fix")
    assert Path("a.md").stat().st_ino == before.st_ino


def test_diff_writes_nothing_and_git_applies_it(run, write):
    write("my notes/a.md", WRONG.encode("latin-1"))
    assert run("check", ".", "--diff", "--output", "fix.patch").status == 1
    assert Path("my notes/a.md").read_bytes() == WRONG.encode("latin-1")
    subprocess.run(["git", "apply", "fix.patch"], check=True)
    assert Path("my notes/a.md").read_bytes() == FIXED.encode("latin-1")


def test_concise(run, write):
    write("a.md", WRONG)
    write("b.ipynb", notebook(WRONG))
    result = run("check", ".", "--format", "concise")
    first, second = result.out.splitlines()
    assert first.startswith("a.md:3:24: error[wrong-step] ")
    assert second.startswith("b.ipynb:cell 2:3:24: ")
    assert "0 unchecked" in result.err


def test_github_escapes_what_would_end_a_property_or_start_a_command(run, write):
    write("a,b:c%\n::error.md", WRONG)
    [line] = run("check", ".", "--format", "github").out.splitlines()
    assert line.startswith("::error file=a%2Cb%3Ac%25%0A%3A%3Aerror.md,line=3,col=24,title=")


def test_github_is_told_paths_from_the_root_of_the_repository(run, write, monkeypatch):
    write(".git/HEAD", "")
    write("book/a.md", WRONG)
    monkeypatch.chdir("book")
    for path in ("a.md", str(Path("a.md").resolve())):
        assert '"uri": "book/a.md"' in run("check", path, "--format", "sarif").out
        assert "file=book/a.md," in run("check", path, "--format", "github").out


def test_sarif_locates_the_step_and_its_fix_mends_it(run, write):
    write("my notes.md", WRONG)
    log = json.loads(run("check", ".", "--format", "sarif").out)
    [scan] = log["runs"]
    [result] = scan["results"]
    assert log["version"] == "2.1.0"
    assert scan["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20notes.md"},
        "region": {"startLine": 3, "startColumn": 30, "endLine": 3, "endColumn": 35},
    }
    for rule in scan["tool"]["driver"]["rules"]:
        assert rule["fullDescription"]["text"] and rule["help"]["text"]
    [replacement] = result["fixes"][0]["artifactChanges"][0]["replacements"]
    region, new = replacement["deletedRegion"], replacement["insertedContent"]["text"]
    line = WRONG.splitlines()[region["startLine"] - 1]
    mended = line[: region["startColumn"] - 1] + new + line[region["endColumn"] - 1 :]
    assert mended == FIXED.splitlines()[2]

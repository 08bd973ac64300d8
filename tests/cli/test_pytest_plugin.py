"""`pytest --derive`, through pytest itself."""

import os
import re
import subprocess
import sys

NOTES = r"""
We have $$1 + 1 = 2$$

We have $$2 + 2 = 5$$

We have $$3 + 3 = \unheardof{6}$$

Define $$c := 4$$
"""


def pytest_run(*arguments):
    command = [sys.executable, "-m", "pytest", "-p", "derive.pytest_plugin", "-v", *arguments]
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run(command, capture_output=True, text=True, env=environment)


def test_each_derivation_is_a_test_that_fails_with_the_diagnostic(write):
    write("notes/a.md", NOTES)
    write("notes/broken.ipynb", "{")
    write("notes/draft.md", NOTES)
    write("derive.toml", 'exclude = ["draft.md"]')
    done = pytest_run("--derive", "notes")
    assert "2 failed, 1 passed, 1 skipped" in done.stdout
    assert "notes/a.md::line4-column17 FAILED" in done.stdout
    assert "error[wrong-step]" in done.stdout
    assert "this is not a notebook" in done.stdout


def test_it_finds_what_the_command_finds_and_neither_finds_what_git_skips(write, check):
    subprocess.run(["git", "init", "-q"], check=True)
    for name in ("a", "build/b", "dist/c", "private", "out/d", "out/tracked", "mine"):
        write(f"{name}.md", "We have $$1 + 1 = 2$$")
    write("pytest.ini", "[pytest]\ntestpaths = tests")
    write("tests/test_it.py", "def test(): pass")
    write(".gitignore", "out/")
    write(".git/info/exclude", "private.md")
    write(".git/own", "mine.md")
    subprocess.run(["git", "config", "core.excludesFile", os.path.abspath(".git/own")], check=True)
    subprocess.run(["git", "add", "-f", "out/tracked.md"], check=True)
    assert list(check(".")) == ["a.md", "build/b.md", "dist/c.md", "out/tracked.md"]
    assert list(check("out")) == ["out/tracked.md"]
    passed = re.findall(r"(\S+)::\S+ PASSED", pytest_run("--derive", "--ignore=dist").stdout)
    assert sorted(passed) == ["a.md", "build/b.md", "out/tracked.md", "tests/test_it.py"]


def test_what_the_baseline_holds_back_is_an_expected_failure(write, run):
    write("a.md", "We have $$2 + 2 = 5$$")
    run("check", ".", "--write-baseline")
    assert "= 1 xfailed in" in pytest_run("--derive").stdout


def test_without_the_flag_nothing_is_collected_or_imported(write):
    write("a.md", NOTES)
    write("test_it.py", "import sys\ndef test(): assert not {'sympy', 'flint'} & set(sys.modules)")
    assert "= 1 passed in" in pytest_run().stdout

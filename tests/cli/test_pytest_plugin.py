"""`pytest --derive`, through pytest itself."""

import os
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


def test_without_the_flag_nothing_is_collected_or_imported(write):
    write("a.md", NOTES)
    write("test_it.py", "import sys\ndef test(): assert not {'sympy', 'flint'} & set(sys.modules)")
    assert "= 1 passed in" in pytest_run().stdout

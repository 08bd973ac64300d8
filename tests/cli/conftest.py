import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from derive.cli import main


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes files in an empty folder, which becomes the current one."""
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())

    return write


@pytest.fixture
def run(write, capfd):
    """Runs the command in this process, which spares each test the imports."""

    def run(*arguments):
        try:
            status = main(arguments)
        except SystemExit as exit:
            status = exit.code
        out, err = capfd.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def check(run):
    """The documents of a JSON report, by path."""

    def check(*arguments):
        report = json.loads(run("check", "--format", "json", *arguments).out)
        return {document["path"]: document for document in report["documents"]}

    return check

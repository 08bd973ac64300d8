"""What an installation outside the checkout needs."""

import json
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

from pre_commit.clientlib import load_manifest

from derive.formats.formats import FORMAT_BY_SUFFIX

ROOT = Path(__file__).parents[2]


def test_every_folder_is_a_package_that_the_wheel_will_find():
    folders = {file.parent for file in (ROOT / "derive").rglob("*.py")}
    assert [folder for folder in folders if not (folder / "__init__.py").exists()] == []


def test_the_pre_commit_hook_takes_every_format_and_no_python():
    [hook] = load_manifest(str(ROOT / ".pre-commit-hooks.yaml"))
    assert all(re.search(hook["files"], f"a{suffix}") for suffix in FORMAT_BY_SUFFIX)
    assert not re.search(hook["files"], "a.py")


def test_pre_commit_stops_a_wrong_step_but_not_in_an_excluded_file(write, tmp_path):
    """With the command as installed here: `try-repo` would fetch every dependency again."""
    [hook] = load_manifest(str(ROOT / ".pre-commit-hooks.yaml"))
    local = {key: hook[key] for key in ("id", "name", "entry", "files")} | {"language": "system"}
    write(".pre-commit-config.yaml", json.dumps({"repos": [{"repo": "local", "hooks": [local]}]}))
    write("derive.toml", 'exclude = ["old/"]')
    for name in ("notes.md", "old/draft.md"):
        write(name, "We have $$2 + 2 = 5$$")
    subprocess.run(["git", "init", "--quiet"], check=True)
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(
        [sys.executable, "-m", "pre_commit", "run", "--files", "notes.md", "old/draft.md"],
        env={**os.environ, "PATH": path, "PRE_COMMIT_HOME": str(tmp_path / ".cache")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert "notes.md:1:17" in done.stdout
    assert "draft.md" not in done.stdout

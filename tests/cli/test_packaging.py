"""What an installation outside the checkout needs."""

import re
import tomllib
from pathlib import Path

from derive.documents.formats import FORMAT_BY_SUFFIX

ROOT = Path(__file__).parents[2]


def test_every_package_is_listed_for_the_wheel():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    folders = {file.parent.relative_to(ROOT) for file in (ROOT / "derive").rglob("*.py")}
    packages = {".".join(folder.parts) for folder in folders} | {"derive.steps"}
    assert set(project["tool"]["setuptools"]["packages"]) == packages


def test_the_pre_commit_hook_takes_every_format_and_no_python():
    pattern = re.search(r"files: '(.*)'", (ROOT / ".pre-commit-hooks.yaml").read_text())[1]
    assert all(re.search(pattern, f"a{suffix}") for suffix in FORMAT_BY_SUFFIX)
    assert not re.search(pattern, "a.py")

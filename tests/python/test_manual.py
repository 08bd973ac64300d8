import re
from pathlib import Path

import pytest

from derive.derivations import review_python_file
from derive.model.settings import Settings

ROOT = Path(__file__).parents[2]
EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S)


@pytest.mark.parametrize("code", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_manuals_assertions_hold(code):
    exec(code, {})


def test_the_example_has_one_slip():
    report = review_python_file(ROOT / "examples/softplus.py", Settings())
    assert report.counts == {"given": 2, "proved": 3, "wrong": 1}

"""Every labelled step in tests/cases has the outcome that its label asks for.

`known-misses.txt` lists those that do not yet. It can only shrink: a step that is on it and passes
fails the test too. A false proof or a false alarm is never allowed on it.
"""

import json
from pathlib import Path

import pytest

from derive.formats import read_text
from derive.model.settings import Settings
from derive.page import review_document

FOLDER = Path(__file__).parents[1] / "cases"
FILES = sorted(FOLDER.glob("*.jsonl"))
CASES = [json.loads(row) for file in FILES for row in file.read_text("utf-8").splitlines()]
KNOWN_MISSES = (FOLDER / "known-misses.txt").read_text("utf-8").split()

ALARMS = {"wrong", "doubtful"}
CONFIRMED = {"proved", "tested", "conditional"}


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_case(case):
    [report] = review_document(read_text(case["text"]), Settings(timeout=60))

    def at(line):
        return {result.verdict for result in report.steps if result.step.place.line == line}

    right, wrong, given = (case.get(label, []) for label in ("right", "wrong", "given"))
    assert not [line for line in right + given if "wrong" in at(line)], "a false alarm"
    passed = [line for line in wrong if at(line) & {"proved", "tested"} and not at(line) & ALARMS]
    assert not passed, "a false proof"
    missed = [line for line in right if not at(line) & CONFIRMED or at(line) & ALARMS]
    missed += [line for line in wrong if not at(line) & ALARMS]
    missed += [line for line in given if at(line) & ALARMS]
    known = {miss for miss in KNOWN_MISSES if miss.rpartition(":")[0] == case["id"]}
    assert {f"{case['id']}:{line}" for line in missed} == known


def test_every_known_miss_is_a_case():
    assert {miss.rpartition(":")[0] for miss in KNOWN_MISSES} <= {case["id"] for case in CASES}

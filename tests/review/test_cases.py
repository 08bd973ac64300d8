"""The model-labelled cases in tests/cases: no false alarm and no false proof in any of them."""

import json
from pathlib import Path

import pytest

from derive.formats import read_text
from derive.model.settings import Settings
from derive.review import review_document

FILES = sorted((Path(__file__).parents[1] / "cases").glob("*.jsonl"))
CASES = [json.loads(row) for file in FILES for row in file.read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_no_false_alarm_and_no_false_proof(case):
    [report] = review_document(read_text(case["text"]), Settings())
    verdicts = {(result.step.place.line, result.verdict) for result in report.steps}
    assert {*case["right"], *case["wrong"]} <= {line for line, _ in verdicts}
    assert not [line for line in case["right"] + case["given"] if (line, "wrong") in verdicts]
    assert not [line for line in case["wrong"] if (line, "proved") in verdicts]

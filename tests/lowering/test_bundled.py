import pytest

from derive.derivations import review_bundled
from derive.model.settings import Settings
from derive.model.step import Verdict


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("softmax", 7),
        ("matrix-gradient", 4),
        ("backpropagation", 9),
        ("ridge", 5),
        ("gaussian", 8),
        ("bias-variance", 5),
    ],
)
def test_every_step_is_proved(name, count):
    steps = review_bundled(name, Settings(timeout=60)).steps
    claims = [(r.step.remark, r.verdict) for r in steps if r.verdict is not Verdict.GIVEN]
    assert claims == [(remark, Verdict.PROVED) for remark, _ in claims]
    assert len(claims) == count

"""No one faulty rule gives a false proof. benchmarks/soundness.py runs these on many more steps."""

import pytest

from derive import check_text
from derive.engine import decide, kernel
from derive.expr.context import Context
from derive.model.outcome import Contradicted
from derive.model.step import Obstacle
from tests.evaluate.terse import context, read
from tests.soundness.sabotage import always_yes, broken_rules, false_steps

AREAS = ("algebra", "explog", "trig", "piecewise", "sums", "derivative", "inequality")


@pytest.fixture
def credulous(monkeypatch):
    monkeypatch.setattr(kernel, "by_algebra", lambda *_: "say so")


def test_a_prover_that_always_says_yes_gets_nowhere():
    assert len(always_yes(false_steps(0, 200))) <= 1  # 99.5%


def test_a_broken_side_condition_is_caught():
    false_proofs, missed = broken_rules(false_steps(0, 30, AREAS))
    assert len(false_proofs) >= 5
    assert len(missed) <= 0.05 * false_proofs.total()


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("antiderivative(x, x) == x**3 + C", ""),
        ("2*antiderivative(x, x) == x**2/2 - antiderivative(1, x)", ""),
        ("sign(3*x - 22)**2 == 1", ""),
        ("det(A*A**-1*B) == det(B*B) + det(B) - det(B)**2 + indicator(det(B) == 0)", "A B: n n"),
        ("det(T(C)*C) == det(C*T(C))", "C: m n"),
        ("limit(x*t/(x*t + 1), t, oo) == 1", ""),
    ],
)
def test_a_proof_that_evaluation_contradicts_is_an_error(credulous, statement, given):
    with pytest.raises(Contradicted, match="say so"):
        decide(read(statement), context(given))


def test_an_operator_is_checked_as_some_function(credulous):
    assert decide(read("2*argmin(x) == argmin(x) + argmin(x)"), Context()).points >= 8
    assert not hasattr(decide(read("2*argmin(x) == argmin(2*x) + argmin(x)"), Context()), "points")


def test_that_error_is_no_verdict(credulous):
    (step,) = check_text(r"$$\int x \, dx = x^3 + C$$").steps
    assert step.obstacle is Obstacle.INTERNAL_ERROR

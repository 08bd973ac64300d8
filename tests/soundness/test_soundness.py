"""A quick slice of benchmarks/soundness.py, and proof that the audit can fail."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.engine import decide
from derive.engine.prepare import prepare
from derive.engine.prove.provers import by_algebra
from derive.expr.tree import number, symbol
from derive.model.outcome import Counterexample, Refuted
from tests.evaluate.terse import context, read
from tests.soundness import audit as auditing
from tests.soundness import pages
from tests.soundness.audit import audit
from tests.soundness.steps import AREAS, CLAIMS, Step, step


@pytest.mark.parametrize("area", [*AREAS, *CLAIMS])
@settings(max_examples=12, derandomize=True, deadline=None, database=None)
@given(seed=st.integers(0, 2**32))
def test_no_false_proof_and_no_false_refutation(area, seed):
    assert not audit(step(Random(seed), area)).fault


# Each of these drew on a line from the exercise before, or from before a redefinition.
STALE = (9201589, 9201806, 9203203, 9204517, 9204622, 9206262)


@pytest.mark.parametrize("seed", [*range(20), *STALE])
def test_no_false_verdict_on_a_page(seed):
    counts, faults = pages.audit(pages.page(Random(seed)))
    assert counts and not faults


def test_the_audit_catches_a_false_verdict_on_a_page():
    text = "$$(x + 1)^2 = x^2 + 2x + 1$$\n\nand\n\n$$2 + 2 = 5$$"
    _, faults = pages.audit(pages.Page(text, "markdown", {1: False, 5: True}))
    assert [line for line, _ in faults] == [1, 5]


def test_the_audit_catches_a_false_proof(monkeypatch):
    monkeypatch.setattr(
        auditing, "decide", lambda statement, context: decide(read("x == x"), context)
    )
    assert audit(Step(read("sqrt(x**2) == x"), False)).fault.startswith("false proof")


def test_the_audit_catches_a_counterexample_that_is_none(monkeypatch):
    refuted = Refuted(lambda: Counterexample({"x": "2"}, "2", "−2", {symbol("x"): number(2)}))
    monkeypatch.setattr(auditing, "decide", lambda statement, context: refuted)
    assert audit(Step(read("sqrt(x**2) == x"), False)).fault.startswith("false refutation")


@pytest.mark.parametrize(
    "statement",
    [
        "E(Sum(a[n], n, 1, N)) == Sum(a[n], n, 1, N)",
        "E(Sum(a[n]*X[n], n, 1, N)) == Sum(a[n]*E(X[n]), n, 1, N)",
        "Sum(E(indicator(n <= N)*X[n]), n, 1, N) == Sum(E(X[n]), n, 1, N)",
    ],
)
def test_a_random_count_is_not_held_at_one_value(statement):
    problem = prepare(read(statement), context("N X_: random; N >= 1"))
    assert by_algebra(problem.statement, problem.context) is None

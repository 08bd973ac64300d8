"""Each column of the table of functions, against evaluation, which reads none of them."""

from fractions import Fraction

import pytest

from derive.engine import decide
from derive.engine.evaluate import approximate
from derive.expr.context import Context
from derive.expr.functions import FUNCTIONS, restated
from derive.expr.tree import Expr, Op, function, number, symbol
from derive.model.outcome import Proved, Refuted, Undecided
from tests.evaluate.terse import context, read

BINARY = {"min", "max", "mod", "binomial", "beta", "polygamma", "kronecker", "gcd", "lcm"}
POINTS = [Fraction(k, 10) for k in (-23, -7, 3, 9, 14, 31)]
PAIRS = [(6, 4), (4, 4), (3, 5), (-3, 2), (Fraction(7, 2), 2)]


def close(value):
    return None if value is None else pytest.approx(value, abs=1e-12)


def holds(condition):
    gap = approximate(condition.args[0] - condition.args[1])
    return gap != 0 if condition.name == "≠" else (gap > 0) == (condition.name in ">≥")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_value_and_other_spellings(name):
    row = FUNCTIONS[name]
    for point in PAIRS if name in BINARY else zip(POINTS):
        node = function(name, *map(number, point))
        if (value := approximate(node)) is None:
            continue
        if row.value:
            assert row.value(*map(float, point)) == close(value)
        if row.same_as:
            assert approximate(row.same_as(*node.args)) == close(value)
        if restated(node) and min(point) > 0:
            assert approximate(restated(node)) in (close(value), None)


@pytest.mark.parametrize("name", sorted(FUNCTIONS.keys() - BINARY))
def test_domain_slope_range_and_inverse(name):
    row, t, values = FUNCTIONS[name], symbol("t"), []
    for x in map(number, POINTS):
        if (value := approximate(function(name, x))) is None:
            assert not all(map(holds, (row.regular or row.domain)(x))) or name == "acot"
            continue
        values.append(value)
        assert all(map(holds, row.domain(x)))
        if row.slope:
            slope = Expr(Op.AT, (Expr(Op.DERIVATIVE, (function(name, t), t)), t, x))
            assert approximate(row.slope(x)) == close(approximate(slope))
        if row.inverse:
            assert approximate(function(row.inverse, function(name, x))) == close(x.rational)
        if row.odd:
            assert approximate(function(name, -x)) == close(-value) and value * x.rational > 0
    low, high, _ = row.range
    assert low is None or approximate(low) < min(values)
    assert high is None or approximate(high) > max(values)
    assert not row.inverse or values == sorted(values, reverse=row.falls)


@pytest.mark.parametrize(
    ("statement", "outcome"),
    [
        ("gcd(12, 18, 27) == 3", Proved),
        ("lcm(4, -6) == 12", Proved),
        ("gcd(m, n) == gcd(n, m)", Proved),
        ("gcd(12, 18) == 3", Refuted),
        ("lcm(m, n) == m*n", Refuted),
        ("gcd(x**2 + 1, x + 1) == 1", Undecided),
    ],
)
def test_divisors_and_multiples(statement, outcome):
    assert isinstance(decide(read(statement), context("m n: integer")), outcome)
    assert not isinstance(decide(read("gcd(1/2, 3) == 1"), Context()), Proved)

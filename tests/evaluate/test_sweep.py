"""The sweep in floating point. Each row is a statement, then `|` and its context."""

import pytest

from derive.engine.evaluate import Examination
from tests.evaluate.terse import context, read
from tests.evaluate.test_search import rows


def examined(row):
    statement, _, given = row.partition("|")
    return Examination(read(statement.strip()), context(given))


@rows("""
    log(x*y*z) == log(x) + log(y) + log(z)
    root(-8*x**3, 3) == -2*x
    cases(x, x >= 0, -x, x < 0) == abs(x)
    sqrt((x - 7)**2) == x - 7 | x > 7
    p**y*(1 - p)**(1 - y) == y*p + (1 - y)*(1 - p) | y in {0, 1}; p > 0; p < 1
    Sum(k, k, 1, n) == n*(n + 1)/2
    Sum(log(w[k]**2), k, 1, n) == 2*Sum(log(w[k]), k, 1, n) | ForAll(w[i] > 0, i)
    Sum(x**k/factorial(k), k, 0, oo) == exp(x)
    D(Sum(t[k]*x[k], k, 1, n)**2, t[j]) == 2*x[j]*Sum(t[k]*x[k], k, 1, n) | j >= 1; j <= n
    D(D(f(x*y), x), y) == D(D(f(x*y), y), x)
    Integral(exp(-a*t), t, 0, oo) == 1/a | a > 0
    Integral(exp(a*t), t, -oo, 0) == 1/a | a > 0
    Integral(exp(-(t - m)**2), t, Reals) == sqrt(pi)
    Integral(t**2, t, x, 1) == Between(t**3/3, t, x, 1)
    u**2 == (x + 1)**2 | u == x + 1
    exp(x) >= 1 + x
""")
def test_agrees_at_eight_points_or_more(row):
    swept = examined(row).swept
    assert swept.agreed >= 8 and not swept.leads


@rows("""
    sqrt(x**2*y**2) == x*y
    sign(x)**2 == 1
    D(x[i]*x[j], x[j]) == x[i]
    Sum(x[k], k, 1, n)**2 == Sum(x[k]**2, k, 1, n)
    Integral(abs(t), t, 0, x) == x**2/2
    x**2 > 0
""")
def test_a_failure_is_a_lead_that_exact_arithmetic_confirms(row):
    examination = examined(row)
    assert examination.swept.leads and examination.cross_check().refuting


def test_rounding_is_no_counterexample():
    examination = examined("((x + 10**17) - 10**17)*3 == 3*x")
    assert examination.swept.leads and not examination.cross_check().refuting


@pytest.mark.parametrize("row", ["1/(sin(x)**2 + cos(x)**2 - 1) == y", "x == x | x > 1; x < 0"])
def test_rounding_makes_no_witness(row):
    assert not examined(row).swept.agreed

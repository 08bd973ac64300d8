"""No convention hides a wrong result. A row is `statement | context | conditions`."""

import pytest
import sympy

from derive import compare
from derive.engine import decide
from derive.expr.context import Context, Definition
from derive.expr.printing import to_text
from derive.latex import read_formula
from derive.model import outcome
from tests.evaluate.terse import context, read

PAIRWISE = "independent(X, Y); independent(Y, Z); independent(X, Z)"


def rows(text):
    return pytest.mark.parametrize("row", [line.strip() for line in text.strip().splitlines()])


def decided(row):
    statement, given, _ = (part.strip() for part in [*row.split("|"), "", ""][:3])
    return decide(
        read(statement.replace("Int(", "antiderivative(")),
        context(given.replace("PAIRWISE", PAIRWISE)),
    )


@rows("""
    limit(sin(pi/x), x, 0) == 0
    limit(cos(2*pi*x), x, oo) == 1
    implies(A**2 == 0, A == 0) | A: n n
    implies(A**3 == 0, A**2 == 0) | A: n n
    implies(A*B == 0, B*A == 0) | A B: n n
    Sum(1/k, k, 1, n) < 10
    Sum(1/k**2, k, 1, n) < 1.644
    log(log(x)) < 20
    E(X*Y*Z) == E(X)*E(Y)*E(Z) | X Y Z: random; PAIRWISE
    Cov(X, Y*Z) == 0 | X Y Z: random; independent(X, Y); independent(X, Z)
    implies(x**2 == -1, x == 5)
    iff(x**2 == -1, x**2 == -2)
    implies(abs(x) == -1, x == 1)
    implies(x**2 + 1 < 0, x**2 > -1)
    implies(x + 1 == 0, x == 1) | x > 0
    Integral(D(sign(x), x), x, -1, 1) == 0
    Int(D(floor(x), x), x) == C
    Int(x, x) == x**3 + C
    y*at(D(abs(t), t), t, 0) == 0
""")
def test_what_is_false_or_empty_does_not_pass(row):
    assert isinstance(decided(row), outcome.Refuted | outcome.Undecided)


@rows("""
    iff((x**2 - 1)/(x - 1) == 2, x + 1 == 2) | | x − 1 ≠ 0
    iff(log(x**2) == 0, 2*log(x) == 0) | | x > 0
    iff(log(x) + log(x - 3) == log(4), x*(x - 3) == 4) | | x > 0, x − 3 > 0
    implies(x**2 == x, x**2/x == x/x) | | x ≠ 0
    iff(F == m*a, a == F*m**-1) | | m ≠ 0
    iff(A*v == b, v == A**-1*b) | A: n n; v b: n | det(A) ≠ 0
    D(sign(x)*abs(x), x) == sign(x)**2 | | x ≠ 0
    a*Int(x, x) == a*x**2/2 + 1 | | a ≠ 0
    Sum(1, k, 1, n/2) == n/2 | n: integer; n > 0 | n/2 ∈ ℤ
    Sum(k, k, 1, n) == n*(n + 1)/2 | n: integer | n ≥ 0
    x*D(F, w) == D(F, w) | | ∂/∂w F = 0
    above(f(x), x, 0) == f(0) | | lim_(x→0) f(x) = f(0)
""")
def test_what_is_taken_for_granted_is_a_condition(row):
    assert ", ".join(map(to_text, decided(row).conditions)) == row.split("|")[2].strip()


@rows("""
    iff(1/x == 2, 2*x == 1)
    iff(y == exp(x), x == log(y))
    iff(F == m*a, a == F/m) | m > 0
    iff(A*v == b, v == A**-1*b) | A: n n invertible; v b: n
    implies(F == m*a, a == F/m)
    implies(x**2 + 1 == 0, x**2 == -1)
    implies(x**2 + 1 < 0, -x**2 > 1)
    implies(x + 1 == x, 1 == 0)
    D(abs(x), x) == sign(x)
    D(x*abs(x), x) == 2*abs(x)
    D(sign(x)*abs(x), x) == sign(x)**2 | x > 0
    D(max(x, 0), x) == indicator(x > 0)
    a*Int(x, x) == a*x**2/2 + C
    a*Int(x, x) == a*x**2/2
    Int(sign(x)**2, x) == x + C | x > 0
    Sum(1, k, 1, 2*n/2) == n | n: integer; n > 0
    Sum(k, k, 1, n) == n*(n + 1)/2
    x*D(c, w) == 0 | c: 1
    E(X*Y*Z) == E(X)*E(Y)*E(Z) | X Y Z: random; independent(X, Y, Z)
    limit(exp(-s*(x**2 + 1)) + atan(1/2) + atan(1/3), s, oo) == pi/4
    limit(exp(-s*(x**2 + 1)), s, oo) + atan(1/2) + atan(1/3) == pi/4
    Sum(1/k**2, k, 1, n) < pi**2/6
    Sum(2**-k, k, 1, n) < 1
    atan(x) + atan(x**3) < pi
""")
def test_what_is_right_has_no_condition(row):
    found = decided(row)
    assert isinstance(found, outcome.Proved | outcome.Tested) and not found.conditions


def test_a_formula_that_is_solved_for_one_letter_says_what_it_divides_by():
    assert list(map(to_text, decided("implies(F == m*a, a == F/m)").narrowed)) == ["m ≠ 0"]


def test_a_derivative_in_a_definition_is_not_taken_for_zero():
    slope = Context(definitions=(Definition(read("k"), read("D(F, w)")),))
    assert decide(read("2*k == 3*k"), slope).conditions == (read("D(F, w) == 0"),)


def test_an_integral_over_an_interval_needs_its_ends_in_order():
    integral = read("Integral(1, t, _)")
    over = read("(0, x)").args
    interval = type(integral)(read("interval(0)").op, over, "[]")
    statement = read("0 == x").with_args(
        (integral.with_args((*integral.args[:2], interval)), over[1])
    )
    assert decide(statement, Context()).conditions == (read("0 <= x"),)


def test_compare_takes_no_condition_for_granted():
    k, n = sympy.symbols("k n", integer=True)
    sides = sympy.Sum(k, (k, 1, n)), n * (n + 1) / 2
    result = compare(*sides)
    assert (result.verdict, result.conditions) == ("unchecked", (read("n >= 0"),))
    assert compare(*sides, assume=[n >= 0]).verdict == "proved"
    assert compare(sympy.Derivative(k, sympy.Symbol("x")), 0).verdict == "proved"


@pytest.mark.parametrize(("over", "holds"), [("x", True), (r"x \in \mathbb{R}", False)])
def test_a_bound_on_a_letter_does_not_narrow_a_stated_range(over, holds):
    statement = read_formula(rf"\max_{{{over}}} |x| = \max_{{{over}}} x")
    assert isinstance(decide(statement, context("x > 0")), outcome.Proved) is holds

import subprocess
import sys

import pytest
import sympy
import sympy.stats
from sympy import Derivative, Eq, Q, Sum, Symbol, exp, log, sqrt, symbols
from sympy.stats import Expectation, Variance

import derive

x, y = symbols("x y")
i, j, n = symbols("i j n", integer=True)
a, t = sympy.IndexedBase("a"), sympy.IndexedBase("t")
A, B = sympy.MatrixSymbol("A", n, n), sympy.MatrixSymbol("B", n, n)
f, g = symbols("f g", cls=sympy.Function)
p = Symbol("p", positive=True)
X, Z = sympy.stats.rv.RandomSymbol(Symbol("X")), sympy.stats.Uniform("Z", 0, 6)
binary = sympy.Contains(a[i], sympy.FiniteSet(0, 1))


@pytest.mark.parametrize(
    ("left", "right", "assume", "verdict"),
    [
        ((x + y) ** 2, x**2 + 2 * x * y + y**2, [], "proved"),
        ((x + y) ** 2, x**2 + y**2, [], "wrong"),
        (sqrt(x**2), x, [], "wrong"),
        (sqrt(x**2), x, [Q.positive(x)], "proved"),
        (log(p * exp(x)), log(p) + x, [], "proved"),
        (x, Symbol("x", real=True), [], "wrong"),
        (0.1 * x + 0.2 * y, (x + 2 * y) / 10, [], "proved"),
        (Derivative(Sum(t[i] * a[i], (i, 1, n)), t[j]), a[j], [j >= 1, j <= n], "proved"),
        (Derivative(Sum(t[i] * a[i], (i, 1, n)), t[j]), a[j], [], "wrong"),
        (Sum(a[i] ** 2, (i, 1, n)), Sum(a[i], (i, 1, n)), [binary], "proved"),
        (Sum(a[i] ** 2, (i, 1, n)), Sum(a[i], (i, 1, n)), [], "wrong"),
        (Derivative(f(g(x)), x), f(g(x)).diff(x), [], "proved"),
        (x * sympy.sinc(x), sympy.sin(x), [], "proved"),
        (A * B, B * A, [], "wrong"),
        (sympy.Trace(A * B), sympy.Trace(B * A), [], "proved"),
        (sympy.Trace(A), Sum(A[i, i], (i, 0, n - 1)), [], "proved"),
        (A.T, A, [Q.symmetric(A)], "proved"),
        (Variance(X), Expectation(X**2) - Expectation(X) ** 2, [], "proved"),
        (Variance(X), Expectation(X**2), [], "wrong"),
        (Variance(Z), Expectation(Z**2) - Expectation(Z) ** 2, [], "proved"),
    ],
    ids=str,
)
def test_verdicts(left, right, assume, verdict):
    assert derive.compare(left, right, assume=assume).verdict == verdict


def test_a_distribution_is_never_ignored():
    assert derive.compare(Variance(Z), 3).verdict == "proved"
    assert derive.compare(Variance(Z), 4).verdict == "wrong"
    coin = sympy.stats.Bernoulli("C", sympy.S.Half)
    assert derive.compare(coin**2, coin).verdict == "proved"


def test_other_relations():
    assert derive.compare(exp(x), 0, relation=">").verdict == "proved"
    assert derive.compare(x**2, 0, relation=">").verdict == "wrong"
    assert derive.compare(Eq(x, 2), Eq(x**2, 4), relation="=>").verdict == "proved"
    with pytest.raises(ValueError, match="unknown relation"):
        derive.compare(x, x, relation="is")


def test_nothing_is_proved_vacuously():
    assert derive.compare(log(-(x**2)), 7).verdict == "unchecked"
    assert derive.compare(x, 7, assume=[Eq(y, 0), Eq(y, 1)]).verdict == "unchecked"


def test_assert_equal_shows_a_diagnostic():
    derive.assert_equal(x * (x + 1), x**2 + x)
    with pytest.raises(AssertionError, match=r"(?s)error\[wrong-step\].*at x = .*should be"):
        derive.assert_equal(x * (x + 1), x**2 - x)
    with pytest.raises(AssertionError, match="unchecked-step"):
        derive.assert_equal(log(-(x**2)), 7)


def test_assert_valid_passes_only_when_every_step_holds():
    derive.assert_valid(derive.Derivation().define(y, 2 * x).start(y - x).equals(x))
    with pytest.raises(AssertionError, match="wrong-step"):
        derive.assert_valid(derive.Derivation().start(x).equals(-x))
    with pytest.raises(AssertionError, match="unfinished"):
        derive.assert_valid(derive.Derivation().start(x).equals(...))
    with pytest.raises(AssertionError, match="not checked"):
        derive.assert_valid(derive.Derivation().start(x).equals(x).start(Eq(x, y)))
    with pytest.raises(AssertionError, match="no step"):
        derive.assert_valid(derive.Derivation().define(y, x))


def test_importing_the_package_leaves_sympy_alone():
    code = "import sys, derive; derive.Verdict; sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_result_prints_itself_and_is_no_boolean():
    result = derive.compare(x + 1, x)
    assert "✗ wrong" in str(result)
    with pytest.raises(TypeError, match="not a boolean"):
        bool(result)

import subprocess
import sys

import pytest
import sympy
import sympy.stats
from sympy import Derivative, Eq, Q, Subs, Sum, Symbol, exp, log, sqrt, symbols
from sympy.stats import Expectation, Variance

import derive
import derive.writing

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
    assert derive.compare(derive.writing.Variance(Z), 3).verdict == "proved"
    coin = sympy.stats.Bernoulli("C", sympy.S.Half)
    assert derive.compare(coin**2, coin).verdict == "proved"


z = Symbol("z", complex=True)
k = Symbol("k", integer=True, positive=True)
u, v = sympy.MatrixSymbol("u", n, 1), sympy.MatrixSymbol("v", n, 1)
N = sympy.stats.Normal("N", x, 1)
at_most_0, not_real = Symbol("s", positive=False), Symbol("s", real=False)


@pytest.mark.parametrize(
    ("left", "right", "assume"),
    [
        (Subs(Derivative(f(x), x), f(x), x**2), 2 * x, []),
        (Subs(x**4, x**2, y), y**2, []),
        (Subs(x * y**2, (x, y), (y, x)), y * x**2, []),
        (abs(at_most_0), -at_most_0, []),
        (sympy.sign(Symbol("s", extended_positive=True), evaluate=False), 1, []),
        (abs(z) ** 2, z**2, [Q.real(z)]),
        (abs(z) ** 2, z**2, [sympy.Contains(z, sympy.Reals)]),
        (sympy.sin(sympy.pi * a[1]), 0, [Q.integer(a[1])]),
        (Sum(abs(a[k]), (k, 1, 3)), Sum(a[k], (k, 1, 3)), [a[k] > 0]),
        (sympy.Adjoint(z * A), z.conjugate() * A.T, []),
        (sympy.DotProduct(u.T, v), u.T * v, []),
        (Derivative(A * v, v), A.T, []),
        (sympy.HadamardPower(A, 2), sympy.HadamardProduct(A, A), []),
        (v.applyfunc(lambda t: t * exp(t)), sympy.HadamardProduct(v, v.applyfunc(exp)), []),
        (A.applyfunc(f).T, A.T.applyfunc(f), []),
        (sympy.Trace(A) * Symbol("A"), sympy.Trace(Symbol("A") * A), []),
        (Derivative(Expectation(N), x), 1, []),
        (Expectation(sympy.stats.Exponential("T", x)), 1 / x, []),
    ],
    ids=str,
)
def test_what_is_true_in_sympy_holds(left, right, assume):
    derive.assert_equal(left, right, assume=assume)


@pytest.mark.parametrize(
    ("left", "right", "assume"),
    [
        (Subs(Derivative(f(x), x), f(x), x**2), 0, []),
        (abs(not_real) ** 2, not_real**2, []),
        (sympy.sin(sympy.pi * a[2]), 0, [Q.integer(a[1])]),
        (Sum(a[k], (k, 1, 3)) + abs(a[0]), Sum(a[k], (k, 1, 3)) + a[0], [a[k] > 0]),
        (Sum(sympy.sin(sympy.pi * a[i]), (i, 1, 3)), 0, [Q.integer(a[i]), i > 1]),
        (sympy.Adjoint(sympy.I * A), sympy.I * A.T, []),
        (sympy.HadamardPower(A, 2), A**2, []),
        (sympy.BlockDiagMatrix(A, B), A, []),
        (Derivative(Expectation(N), x), 0, []),
        (Subs(Expectation(N), x, 0), Expectation(N), []),
    ],
    ids=str,
)
def test_what_is_false_in_sympy_does_not_hold(left, right, assume):
    assert derive.compare(left, right, assume=assume).verdict in ("wrong", "unchecked")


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


def test_an_elementwise_power_is_refuted_as_a_matrix_power():
    matrix = sympy.MatrixSymbol("A", 2, 2)
    assert derive.compare(matrix**2, sympy.HadamardPower(matrix, 2)).verdict == "wrong"


@pytest.mark.parametrize("function", [sympy.loggamma, lambda z: sympy.atan2(z, 1, evaluate=False)])
def test_a_synonym_that_holds_for_reals_only_refuses_a_complex_number(function):
    with pytest.raises(TypeError, match="of a complex number"):
        derive.compare(function(Symbol("z", complex=True)), 0)

from functools import reduce

import pytest
import sympy
from sympy import Q, Rational, Symbol, exp, oo, sin, symbols

from derive.expr.context import Trait
from derive.expr.printing import to_text
from derive.sympy_io.from_sympy import NotSupported, Unknowns, from_sympy
from derive.sympy_io.from_sympy.assumptions import context_of, read_assumptions
from derive.sympy_io.to_sympy import to_sympy

x, y = symbols("x y", real=True)
i, j, n = symbols("i j n", integer=True)
a = sympy.IndexedBase("a", real=True)
f = sympy.Function("f", real=True)
A, v = sympy.MatrixSymbol("A", n, n), sympy.MatrixSymbol("v", n, 1)


def read(expression, *assumed):
    unknowns = Unknowns()
    expr = from_sympy(expression, unknowns)
    return expr, context_of([expr], read_assumptions(assumed, unknowns), unknowns)


def facts(expression, *assumed):
    return [to_text(fact) for fact in read(expression, *assumed)[1].facts]


@pytest.mark.parametrize(
    "expression",
    [
        -3 * x / (2 * y**2) + Rational(1, 4),
        1 / sympy.sqrt(x) + sympy.Abs(y) * sympy.pi,
        sympy.Sum(a[i] * x, (i, 1, n)) * sympy.Product(a[i], (i, 1, n)),
        sympy.Derivative(f(x), x, 2),
        sympy.Subs(sympy.Derivative(f(x), x), x, 0),
        sympy.Integral(exp(-(x**2)), (x, 0, oo)) + sympy.Integral(y, y),
        sympy.Limit(sin(x) / x, x, 0, "-"),
        sympy.Piecewise((x, x > 0), (0, True)) + sympy.KroneckerDelta(i, j),
        A.T * A.I * v - 2 * v,
        sympy.Trace(A) * sympy.Determinant(A) + A[i, j] + v[0, 0],
        sympy.ImmutableMatrix([[1, x], [y, 2]]),
        Symbol("p", positive=True) ** x,
    ],
    ids=str,
)
def test_there_and_back(expression):
    assert to_sympy(*read(expression)) == expression


def test_a_complex_number_that_is_not_zero_is_not_real():
    z = Symbol("z", complex=True)
    converted = to_sympy(*read(z, sympy.Ne(z, 0)))
    assert (converted.is_zero, converted.is_real) == (False, None)


def test_floats_are_the_decimals_shown():
    assert [to_text(from_sympy(value)) for value in (0.1, -2.5e-3, 3.0)] == [
        "0.1",
        "−0.0025",
        "3.0",
    ]


def test_namesakes_stay_distinct():
    assert len(from_sympy(Symbol("x") + x + sympy.Dummy("x")).unknowns) == 3
    assert len(from_sympy(Symbol("theta") + Symbol("θ")).unknowns) == 2


def test_a_family_is_not_the_entries_of_a_vector_of_its_name():
    expr = from_sympy(v[0, 0] + sympy.IndexedBase("v")[1])
    assert len({node.name for node in expr.walk() if node.key and node.name != "n"}) == 2


def test_own_assumptions_become_facts():
    assert facts(Symbol("p", positive=True)) == ["p > 0"]
    assert facts(sympy.IndexedBase("w", nonnegative=True)[j]) == ["wₖ ≥ 0 for all k"]
    assert facts(a[sympy.Idx("k", (1, n))]) == ["1 ≤ k", "k ≤ n"]
    assert read(Symbol("z", complex=True))[1].has_trait("z", Trait.COMPLEX)
    assert not read(x)[1].has_trait("x", Trait.COMPLEX)


def test_predicates_become_facts_and_traits():
    assert facts(x, Q.positive(x) & Q.nonzero(y)) in (["x > 0", "y ≠ 0"], ["y ≠ 0", "x > 0"])
    assert read(A, Q.symmetric(A))[1].has_trait("A", Trait.SYMMETRIC)
    assert read(x, sympy.Contains(x, sympy.Integers))[1].has_trait("x", Trait.INTEGER)


def test_a_fact_about_a_bound_index_is_about_every_index():
    total = sympy.Sum(a[i], (i, 1, n))
    assert facts(total, a[i] > 0) == ["aᵢ > 0 for all i"]
    assert facts(total, a[i] > 0, i >= 2, i <= n)[0] == "aᵢ > 0 for all i ∈ {2, …, n}"
    assert facts(total + a[i], a[i] > 0) == ["aᵢ > 0"]
    assert facts(total, i <= n) == ["i ≤ n"]


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("__import__('os')", "not str"),
        ((x, "x + 1"), "not str"),
        (sympy.besselj(0, x), "besselj"),
        (reduce(lambda inner, _: f(inner), range(400), x), "nested too deeply"),
        (sympy.nan, "NaN"),
        (Symbol("p", prime=True), "prime"),
        (Symbol("B", commutative=False), "does not commute"),
        (exp(A), "exp of a matrix"),
        (sympy.Derivative(f(x), (x, n)), "symbolic order"),
        (sympy.Derivative(f(x), (x, 10**9)), "order above"),
        (sympy.Derivative(sympy.Derivative(f(x) ** 2, x), f(x)), "a derivative must be"),
        (sympy.DiagMatrix(A), "DiagMatrix of a n×n"),
        pytest.param(sympy.factorial(3000), "4,000 digits", id="a long integer"),
        pytest.param(sympy.Float(2) ** 10**8, "4,000 digits", id="a long float"),
    ],
)
def test_what_is_not_supported_is_named(expression, cause):
    with pytest.raises(NotSupported, match=cause):
        from_sympy(expression)

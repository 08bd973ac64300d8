import pickle

import pytest
import sympy
from sympy.core.parameters import global_parameters

from derive.writing import (
    Derivation,
    Eq,
    Family,
    Sum,
    exp,
    frac,
    held,
    log,
    matrix,
    symbol,
    symbols,
    vector,
    written,
)

a, b, x = symbols("a b x")
i, n = symbols("i n", integer=True)
A, theta = matrix("A", n, n), vector("theta", n)


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (log(exp(a)), "log(eᵃ)"),
        (x / x, "x/x"),
        (log(1), "log(1)"),
        (x * 1, "x · 1"),
        (0 + x, "0 + x"),
        (b + a - b, "b + a − b"),
        (2 * (a + b), "2(a + b)"),
        (A - A, "A − A"),
        (frac(2, 4), "2/4"),
        (sympy.Symbol("c") * x / sympy.Symbol("c"), "cx/c"),
        (held(sympy.erf)(0), "erf(0)"),
        (theta.T * Family("x", n, superscript=True)[i], "θᵀx⁽ⁱ⁾"),
        (Sum(theta[i] ** 2, (i, 1, n)), "Σᵢ₌₁ⁿ θᵢ²"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_nothing_collapses_or_moves(expression, text):
    assert isinstance(expression, sympy.Expr)
    assert str(expression) == text
    assert str(pickle.loads(pickle.dumps(expression))) == text
    assert global_parameters.evaluate


def test_substitution_keeps_the_form():
    assert str((x / a).subs(a, x)) == "x/x"


def test_doit_gives_ordinary_sympy():
    assert (log(exp(a)) + x / x).doit() == sympy.Symbol("a") + 1


def verdicts(page):
    return [result.verdict for result in page.check().steps]


def test_each_step_knows_its_call():
    page = Derivation().start(x + x)
    page.equals(2 * x, "collect")
    (result,) = page.check().steps
    with open(result.step.place.path, encoding="utf-8") as file:
        assert '"collect"' in file.readlines()[result.step.place.line - 1]


def test_a_case_ends_with_its_block():
    page = Derivation()
    with page.case(x > 0):
        page.start(abs(x)).equals(x)
    page.start(abs(x)).equals(x)
    assert verdicts(page) == ["proved", "wrong"]


def test_a_definition_applies_from_where_it_stands():
    c = symbol("c")
    page = Derivation().start(c).equals(a + b)
    page.define(c, b + a).start(c).equals(a + b)
    assert verdicts(page) == ["wrong", "given", "proved"]


def test_inequalities_and_equations():
    page = Derivation().start(a**2 + b**2).at_least(2 * a * b).greater_than(2 * a * b - 1)
    page.start(Eq(2 * x + 1, 7)).iff(Eq(x, 3)).implies(Eq(x**2, 9)).implies(Eq(x, 3))
    assert verdicts(page) == ["proved", "proved", "proved", "proved", "wrong"]


def test_an_unfinished_line_is_unchecked():
    (result,) = Derivation().start(x).equals(...).check().steps
    assert (result.verdict, result.obstacle) == ("unchecked", "unfinished")


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda page: page.equals(x), "call `start` first"),
        (lambda page: page.start(Eq(x, 1)).equals(x), "`implies` or `iff`"),
        (lambda page: page.start(x).implies(x), "write Eq"),
        (lambda page: page.define(x + 1, a), "can be defined"),
        (lambda page: page.assume(x + 1), "not a statement"),
        (lambda page: page.assume(x == 1), "write Eq"),
    ],
)
def test_misuse_is_named(misuse, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        misuse(Derivation())


def test_shapes_that_do_not_fit_are_a_mistake():
    wide = matrix("W", n, symbol("m", integer=True))
    (result,) = Derivation().start(wide * theta).equals(theta).check().steps
    assert result.verdict == "wrong"
    assert "shapes" in result.reason


def test_a_start_with_nothing_after_it_is_reported():
    (notice,) = Derivation().start(Eq(x, x + 1)).check().notices
    assert "not checked" in notice.message


def test_doit_gives_back_the_users_own_symbols():
    theta = sympy.Symbol("theta")
    assert (written(theta) + theta).doit() == 2 * theta

"""Counterexamples as shown, samples, plots, constants, and flint's shared precision."""

import math
from concurrent.futures import ThreadPoolExecutor

import flint
import mpmath
import pytest

from derive.engine.evaluate import (
    Samples,
    approximate,
    enclose,
    estimate_agrees,
    examine,
    plot,
)
from derive.expr.functions import FUNCTIONS
from derive.model.budget import OutOfTime, time_limit
from tests.evaluate.terse import context, read


def counterexample(statement, given=""):
    return examine(read(statement), context(given)).counterexample


@pytest.mark.parametrize(
    ("statement", "given", "point", "left", "right"),
    [
        ("(x+3)**2 == x**2 + 9", "", {"x": "1"}, "16", "10"),
        ("sqrt(x**2) == x", "", {"x": "−1"}, "1", "−1"),
        ("Sum(x[i], i, 1, n) == x[1]", "", {"n": "2", "x₁": "1", "x₂": "1"}, "2", "1"),
        ("A == T(A)", "A: n n", {"n": "2", "A": "[1, 1; 0, 1]"}, "[1, 1; 0, 1]", "[1, 0; 1, 1]"),
        ("iff(x**2 <= 9, abs(x) < 3)", "", {"x": "3"}, "true", "false"),
        ("pi == 355/113", "", {}, "3.141592654", "355/113"),
        ("exp(100) == 1/3", "", {}, "2.6881×10⁴³", "1/3"),
        ("(1 + I)**2 == -2*I", "", {}, "2i", "−2i"),
        ("Sum(1/k, k, 1, oo) == 20", "", {}, "∞", "20"),
    ],
)
def test_shows_the_simplest_point(statement, given, point, left, right):
    found = counterexample(statement, given)
    assert (found.point, found.left, found.right) == (point, left, right)


def test_gives_the_point_exactly():
    assert counterexample("3*x == 2", "6*x == 1").values == {read("x"): read("1/6")}


SPECIAL = {"abs": abs, "factorial": mpmath.factorial, "conjugate": mpmath.conj}
SEVERAL = {"min", "max", "mod", "binomial", "beta", "polygamma", "kronecker", "gcd", "lcm"}


@pytest.mark.parametrize("name", sorted(FUNCTIONS.keys() - SEVERAL))
def test_each_function_and_its_slope_match_mpmath(name):
    x, f = 1.3 if name == "acosh" else 0.3, SPECIAL.get(name) or getattr(mpmath, name)
    assert approximate(read(f"{name}({x})")) == pytest.approx(float(f(x)))
    if name != "zeta":
        slope = approximate(read(f"at(D({name}(t), t), t, {x})"))
        assert slope == pytest.approx(float(mpmath.diff(f, x)))


def test_encloses_only_what_is_certain():
    assert enclose(read("sqrt(2)**2"), 200).contains(2)
    assert enclose(read("sqrt(2)"), 200).rad() < 2**-190
    assert enclose(read("Integral(sin(x)/x, x, 0, oo)"), 128) is None
    assert approximate(read("Integral(sin(x)/x, x, 0, oo)")) == pytest.approx(math.pi / 2)
    assert [approximate(read(text)) for text in ("x", "log(0)", "I")] == [None] * 3


@pytest.mark.parametrize(
    ("left", "right", "answer"),
    [
        ("Integral(log(cos(x)), x, 0, pi/2)", "-pi*log(2)/2", True),
        ("Integral(log(cos(x)), x, 0, pi/2)", "pi*log(2)/2", False),
        ("limit((exp(x+h) - exp(x))/h, h, 0)", "1", False),
        ("Integral(f(x), x, 0, oo)", "1", None),
    ],
)
def test_estimates_check_a_closed_form(left, right, answer):
    assert estimate_agrees(read(left), read(right), context("")) is answer


def test_samples_screen_variants_at_admissible_points():
    target = read("log(x*y)")
    samples = Samples([target], context("x + y == 5; A: m n"), 3)
    assert samples.first(read("x + y")) == 5
    assert samples.values(read("x > 0")) == (True, True, True)
    assert samples.agree(target, read("log(x) + log(5 - x)")) is True
    assert samples.agree(target, read("log(x) - log(y)")) is False
    assert samples.agree(target, read("log(-x*y)")) is None


def test_plots_both_sides_within_the_facts():
    left, right, given = read("(x + 3)**2"), read("x**2 + 9"), context("x > 0")
    curve = plot(left, right, given, counterexample("(x + 3)**2 == x**2 + 9", "x > 0"))
    assert curve.variable == "x"
    assert {(-1, None, None), (1, 16, 10), (3, 36, 18)} <= set(curve.points)


def test_threads_leave_the_precision_and_the_answers_alone():
    before, statements = flint.ctx.prec, ["exp(pi*sqrt(163)) == 640320**3 + 744", "sin(x) == x"] * 8
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(counterexample, statements)) == list(map(counterexample, statements))
    assert flint.ctx.prec == before


def test_keeps_to_the_time_limit():
    with time_limit(0), pytest.raises(OutOfTime):
        counterexample("Integral(sin(100*x)/(1 + x), x, 0, 50) == 0")

"""Enclosures hold the true value, on random functions."""

from itertools import pairwise
from random import Random

from flint import arb, fmpq

from derive.engine.evaluate import enclose
from derive.engine.evaluate.evaluator import Evaluator
from derive.engine.evaluate.frame import Meter
from derive.engine.evaluate.plans import generic
from derive.engine.evaluate.scalars import NoValue, ball, precision
from derive.engine.evaluate.space import Space
from derive.engine.evaluate.tails import Horizon, as_tail
from derive.expr.context import Context
from tests.evaluate.terse import read

LEAVES = ("x", "x", "1/x", "x**2", "2", "1/3", "pi", "(x + 1)", "(1 - x)")
FORMS = (
    *("({} + {})", "({} - {})", "({}*{})", "({}/{})", "({})**({})", "({})**-3", "max({}, {})"),
    *(f"{name}({{}})" for name in ("exp", "log", "sqrt", "sin", "cos", "atan", "tanh", "cosh")),
    *(f"{name}({{}})" for name in ("abs", "erf", "erfc", "gamma", "floor", "asinh", "asin")),
)


def formula(rng, depth):
    if not depth:
        return rng.choice(LEAVES)
    return rng.choice(FORMS).format(*(formula(rng, rng.randrange(depth)) for _ in range(2)))


def evaluate(text, x):
    expr = read(text)
    return Evaluator(Space([expr], Context()), generic(0), Meter()).value(expr, {"x": x})


def value_at(tail, x):
    scales = (x * x, x * x.log(), x, x.log(), x.log().log())
    terms = (c * sum(e * s for e, s in zip(m, scales, strict=True)).exp() for m, c in tail.terms)
    return sum(terms, arb(0))


def test_a_tail_holds_its_function_at_every_point_beyond_its_start(count=400):
    checked = 0
    for seed in range(count):
        text, horizon = formula(Random(seed), 4), Horizon(16)
        with precision(128):
            try:
                tail = as_tail(evaluate(text, horizon.variable), horizon)
                exact = {x: ball(evaluate(text, x)) for x in (fmpq(16), fmpq(53, 3), fmpq(999))}
            except NoValue:
                continue
            assert all(value_at(tail, arb(x)).overlaps(y) for x, y in exact.items()), text
            checked += 1
    assert checked > count / 2


def test_an_integral_holds_what_plain_quadrature_gives(count=25):
    checked = 0
    for seed in range(count):
        text = formula(Random(seed), 3)
        found = enclose(read(f"Integral({text}, x, 1/4, 2)"), 128)
        if found is not None:
            with precision(128):
                xs = (fmpq(1, 4) + fmpq(7 * (2 * k + 1), 8 * 499) for k in range(499))
                values = [float(evaluate(text, x)) for x in xs]
            # The midpoint rule errs by less than a step times the total variation.
            error = sum(abs(a - b) for a, b in pairwise(values)) / 100 + 1e-9
            assert abs(float(found) - sum(values) * 7 / 4 / 499) <= error + found.rad(), text
            checked += 1
    assert checked > count / 2

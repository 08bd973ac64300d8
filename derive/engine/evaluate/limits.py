"""Limits, and evaluation bars, which take one at an end if need be."""

from contextlib import suppress

from flint import arb, fmpq

from derive.engine.evaluate import estimates, matrices
from derive.engine.evaluate.binders import as_function
from derive.engine.evaluate.estimates import Function
from derive.engine.evaluate.frame import Frame
from derive.engine.evaluate.functionals import require_explicit, through_a_limit
from derive.engine.evaluate.matrices import Value, negative, plus, scalar
from derive.engine.evaluate.point import Env
from derive.engine.evaluate.quadrature import best, tail_of
from derive.engine.evaluate.scalars import (
    NOUGHT,
    Imprecise,
    NoValue,
    Scalar,
    Undefined,
    ball,
    is_finite,
    is_tight,
    plain,
    reciprocal,
    sign,
)
from derive.engine.evaluate.tails import Horizon
from derive.expr.tree import Expr

_FAR = 2**64


def limit(at: Frame, node: Expr, env: Env) -> Value:
    target = scalar(at.value(node.args[2], env))
    sides = {"+": (1,), "-": (-1,)}.get(node.name, (1, -1))
    if not is_finite(target):
        require_explicit(node)
    return _limit(at, as_function(at, node, env), target, sides)


def _limit(at: Frame, f: Function, target: Scalar, sides: tuple[int, ...]) -> Value:
    """A side on which there is no function is left out."""
    if not is_finite(target):
        return _approached(at, lambda x: f(x * sign(target)))

    def from_side(side: int) -> Value:
        return _approached(at, lambda x: f(target + reciprocal(16 * side * x)))

    found = []
    for side in sides:
        with suppress(Undefined):
            found.append(from_side(side))
    if not found:
        raise Undefined("there is no function on either side of a limit")
    return matrices.elementwise(lambda a, b: _common(at, a, b), found[0], found[-1])


def _common(at: Frame, a: Scalar, b: Scalar) -> Scalar:
    if plain(a) != plain(b):
        at.diverged = True
        return arb.nan()
    return a


def _approached(at: Frame, f: Function) -> Value:
    """The limit as x → ∞."""

    def certified(g: Function) -> Scalar:
        value = tail_of(at, g, Horizon(_FAR, whole=True)).limit()
        if not is_finite(value):
            at.diverged = True
        elif not is_tight(ball(value), value):
            raise Imprecise("a limit could not be computed accurately enough")
        return value

    def functional(g: Function) -> Scalar:
        return best(at, lambda: certified(g), lambda: estimates.limit(g))

    try:
        sample = f(fmpq(estimates.NODES[1]))
    except NoValue:
        sample = NOUGHT
    return through_a_limit(at, functional, f, sample)


def between(at: Frame, node: Expr, env: Env) -> Value:
    f = as_function(at, node, env)
    low, high = [scalar(at.value(end, env)) for end in node.args[2].args]

    def near(end: Scalar, other: Scalar) -> Value:
        if not is_finite(end):
            require_explicit(node)
            return _limit(at, f, end, ())
        try:
            return f(end)
        except (Undefined, Imprecise):
            return _limit(at, f, end, (sign(plain(other) - plain(end)),))

    return plus(near(high, low), negative(near(low, high)))

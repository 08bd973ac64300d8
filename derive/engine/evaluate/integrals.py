"""Definite integrals of an expression, cut into pieces that quadrature can take."""

from functools import lru_cache, reduce
from itertools import pairwise

from flint import arb, fmpq

from derive.engine.evaluate import binders, matrices, quadrature
from derive.engine.evaluate.binders import as_function, combined
from derive.engine.evaluate.estimates import Function
from derive.engine.evaluate.events import is_outcome_of
from derive.engine.evaluate.frame import Frame
from derive.engine.evaluate.functionals import linearly, require_explicit, through_a_limit
from derive.engine.evaluate.matrices import Value, negative, plus, scalar, times
from derive.engine.evaluate.point import Env
from derive.engine.evaluate.scalars import (
    NOUGHT,
    Imprecise,
    Jet,
    Scalar,
    Undefined,
    Unsupported,
    is_finite,
    literal,
    plain,
    sign,
)
from derive.expr.tree import ONE, REALS, Expr, Op

_ODD_PLACE = fmpq(382, 997)  # inside (0, 1), and unlikely to be special to any integrand
_MAX_POLES = 8


def integral(at: Frame, node: Expr, env: Env) -> Value:
    body, variable, _ = node.args
    f = as_function(at, node, env)
    if is_outcome_of(variable, body):
        if (outcomes := at.space.ranges.of_outcomes(node)) is None:
            raise Unsupported("an integral of a density over an interval cannot be evaluated")
        return combined(Op.SUM, map(f, binders.members(at, outcomes, env)))
    low, high = _ends(at, node, env)
    if not (is_finite(low) and is_finite(high)):
        require_explicit(node)
    return _integrated(at, f, low, high, _likely_poles(body))


def _ends(at: Frame, node: Expr, env: Env) -> tuple[Scalar, Scalar]:
    _, variable, over = node.args
    if over.op is Op.POW and over.args[0] == REALS and at.value(over.args[1], env) == 1:
        over = REALS
    if any(
        at.value(size, env) != 1 for size in at.space.context.shape(variable.key) if size != ONE
    ):
        raise Unsupported("an integral over several dimensions cannot be evaluated")
    if over == REALS:
        return arb.neg_inf(), arb.pos_inf()
    if over.op in (Op.RANGE, Op.INTERVAL):
        return scalar(at.value(over.args[0], env)), scalar(at.value(over.args[1], env))
    if over.op is not Op.SYMBOL:
        raise Unsupported("an integral over this kind of region cannot be evaluated")
    if not any(part.op is Op.CALL for expr in at.space.exprs for part in expr.walk()):
        at.doubt = "the region of an integral is not stated"
    return NOUGHT, scalar(at.value(over, env))


def _integrated(at: Frame, f: Function, low: Scalar, high: Scalar, poles: list[fmpq]) -> Value:
    stops = [low, *_cuts(f, plain(low), plain(high), poles), high]
    if not is_finite(low) and not is_finite(high) and len(stops) == 2:
        if sign(low) == sign(high):
            raise Undefined("an integral starts at infinity")
        stops.insert(1, NOUGHT)
    pieces = [_piece(at, f, a, b) for a, b in pairwise(stops)]
    if len(stops) > 2 and Jet in map(type, matrices.entries(pieces[0])):
        at.doubt = "a derivative was exchanged with an improper integral"
    return reduce(plus, pieces)


@lru_cache(maxsize=32)
def _likely_poles(body: Expr) -> list[fmpq]:
    """Round numbers, and those that it mentions."""
    written = [literal(node.name) for node in body.walk() if node.op is Op.NUMBER]
    sizes = {*written[:_MAX_POLES], *(fmpq(k, 2) for k in range(5))}
    return sorted(sizes | {-x for x in sizes})


def _cuts(f: Function, low: Scalar, high: Scalar, poles: list[fmpq]) -> list[fmpq]:
    """Those on the way at which the integrand has no value."""
    if not {type(low), type(high)} <= {fmpq, arb}:
        return []
    found = []
    for x in poles:
        try:
            if low < x < high or high < x < low:
                f(x)
        except (Undefined, Imprecise):
            found.append(x)
    return found if low < high else found[::-1]


def _piece(at: Frame, f: Function, a: Scalar, b: Scalar) -> Value:
    if not is_finite(a):
        return negative(_piece(at, f, b, a))
    if not is_finite(b):
        step = fmpq(sign(b))

        def outwards(y: Scalar) -> Value:
            return times(f(a + y * step), step)

        sample = outwards(1 + _ODD_PLACE)
        far = through_a_limit(at, lambda g: quadrature.from_one_on(at, g), outwards, sample)
        return plus(_piece(at, f, a, a + step), far)
    if type(width := b - a) is fmpq and width == 0:
        return NOUGHT

    def along(u: Scalar) -> Value:
        # Exact at either end, even if the other end is a ball.
        return times(f(a * (1 - u) + b * u if type(width) is arb else a + width * u), width)

    return linearly(lambda g: quadrature.over_unit_interval(at, g), along, along(_ODD_PLACE))

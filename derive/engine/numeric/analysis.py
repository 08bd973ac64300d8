"""Sums, products, integrals and limits of an expression."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import reduce
from itertools import accumulate as partial_sums
from itertools import pairwise

from flint import acb, arb, fmpq

from derive.engine.numeric import binders, estimates, matrices, quadrature, ranges
from derive.engine.numeric.estimates import Function
from derive.engine.numeric.events import is_outcome_of
from derive.engine.numeric.frame import Frame
from derive.engine.numeric.functions import call
from derive.engine.numeric.matrices import Matrix, Value, negative, plus, scalar, times
from derive.engine.numeric.point import Env
from derive.engine.numeric.quadrature import best, remainder, tail_of
from derive.engine.numeric.scalars import (
    NOUGHT,
    UNIT,
    Germ,
    Imprecise,
    Jet,
    NoValue,
    Scalar,
    Undefined,
    Unsupported,
    ball,
    bounded,
    integer,
    is_finite,
    is_tight,
    literal,
    plain,
    reciprocal,
    sign,
    split,
)
from derive.engine.numeric.tails import MIN_START, Horizon
from derive.model.expr import INFINITY, ONE, REALS, Expr, Op

Functional = Callable[[Function], Scalar]

_SERIES_STARTS = (MIN_START, 128, 1024)
_FAR = 2**64
_ODD_PLACE = fmpq(382, 997)  # inside (0, 1), and unlikely to be special to any integrand
_MAX_POLES = 8


def _body(at: Frame, node: Expr, env: Env) -> Callable[[Value], Value]:
    body, variable, _ = node.args
    return lambda x: at.value(body, at.binding(env, variable, x))


def _linearly(functional: Functional, f: Callable[[Scalar], Value], sample: Value) -> Value:
    """Apply a linear functional to each entry and each derivative that `sample` has."""
    if type(sample) is Matrix:
        return matrices.tabulate(
            *matrices.shape(sample),
            lambda i, j: _linearly(functional, lambda x: f(x).rows[i][j], sample.rows[i][j]),
        )
    if type(sample) is Jet:
        value = _linearly(functional, lambda x: split(f(x), sample.tag)[0], sample.value)
        slope = _linearly(functional, lambda x: split(f(x), sample.tag)[1], sample.slope)
        return Jet(sample.tag, value, slope)
    if isinstance(sample, Germ):
        raise Imprecise("one limit lies inside another")

    def number(x: Scalar) -> Scalar:
        if type(y := f(x)) is Jet:
            raise Imprecise("a derivative differs from piece to piece")
        return y

    return functional(number)


def _through_a_limit(at: Frame, functional: Functional, f: Function, sample: Value) -> Value:
    if Jet in map(type, matrices.entries(sample)):
        at.doubt = "a derivative was exchanged with a limit"
    if acb in map(type, map(plain, matrices.entries(sample))) and at.coarse:
        raise Imprecise("a limit is not known to be analytic")
    return _linearly(functional, f, sample)


def _require_explicit(node: Expr) -> None:
    """What stands in for an unknown function says nothing of how the real one behaves far out."""
    if node.args[0].has(Op.PROBABILITY) or any(
        part.op in (Op.CALL, Op.MEMBER) and node.args[1].key in part.unknowns
        for part in node.args[0].walk()
    ):
        raise Unsupported("an unknown function or sequence cannot be followed to infinity")


def accumulate(at: Frame, node: Expr, env: Env) -> Value:
    """A SUM or a PRODUCT."""
    over = at.space.ranges.of(node)
    if over is not node.args[2] and not ranges.is_generic(node):
        at.doubt = "the range of a sum is not stated"
    if over.op is Op.CONSTANT and over.name == "ℤ":
        over = Expr(Op.RANGE, (-INFINITY, INFINITY))
    f = _body(at, node, env)
    if over.op is not Op.RANGE:
        return _combined(node.op, map(f, binders.members(at, over, env)))
    low, high = at.value(over.args[0], env), at.value(over.args[1], env)
    if is_finite(low) and is_finite(high):
        return _combined(node.op, map(f, binders.whole_numbers(integer(low), integer(high))))
    _require_explicit(node)
    if not (is_finite(low) or low < 0) or not (is_finite(high) or high > 0):
        raise Undefined("a sum starts at infinity")
    first = integer(low) if is_finite(low) else integer(high) + 1 if is_finite(high) else 0
    halves: list[Function] = [] if is_finite(high) else [lambda k: f(first + k)]
    halves += [] if is_finite(low) else [lambda k: f(first - 1 - k)]
    return _combined(node.op, (_infinite(at, node.op, half) for half in halves))


def _combined(op: Op, values: Iterator[Value]) -> Value:
    total, combine = (NOUGHT, plus) if op is Op.SUM else (UNIT, times)
    for value in values:
        total = bounded(combine(total, value))
    return total


def _infinite(at: Frame, op: Op, f: Function) -> Value:
    """Over k = 0, 1, 2, …"""
    if op is Op.SUM:
        sample = _combined(op, map(f, binders.whole_numbers(0, 3)))
        return _through_a_limit(at, lambda term: _series(at, term), f, sample)
    head = _combined(op, map(f, binders.whole_numbers(0, MIN_START - 1)))
    logarithm = _infinite(at, Op.SUM, lambda k: call("log", scalar(f(k + MIN_START)), at.field))
    if not is_finite(logarithm):
        return head * plain(logarithm).exp()
    return head * call("exp", logarithm, at.field)


def _series(at: Frame, f: Function) -> Scalar:
    def head(count: int) -> Iterator[Scalar]:
        return partial_sums(ball(f(k)) for k in binders.whole_numbers(0, count - 1))

    def beyond(start: int) -> Scalar:
        # In pairs, so that alternating terms cancel.
        horizon = Horizon(start, whole=True)
        even = tail_of(at, lambda x: f(2 * x), horizon)
        odd = tail_of(at, lambda x: f(2 * x + 1), horizon)
        if not sign(even.limit()) and not sign(odd.limit()):
            parts = (even + odd,) if even.is_algebraic else (even, odd)
            return sum(part.total(lambda s: arb(s).zeta(start)) for part in parts)
        return arb.pos_inf() * even.sign() if even.sign() == odd.sign() else arb.nan()

    def certified() -> Scalar:
        start, rest = remainder(_SERIES_STARTS, beyond)
        at.diverged |= not is_finite(rest)
        return list(head(2 * start))[-1] + rest

    def estimated() -> Scalar:
        sums = list(head(2 * estimates.NODES[-1]))
        if not abs(sums[-1] - sums[-2]) * 4 <= abs(sums[20] - sums[19]) + fmpq(1, 2**40):
            raise Imprecise("the terms of a series do not die away")
        try:
            return estimates.extrapolate(
                estimates.NODES, [sums[2 * n - 1] for n in estimates.NODES]
            )
        except Imprecise:
            return estimates.cut_off(f, lambda g, end: sum(g(fmpq(k)) for k in range(end)))

    return best(at, certified, estimated)


def integral(at: Frame, node: Expr, env: Env) -> Value:
    body, variable, _ = node.args
    f = _body(at, node, env)
    if is_outcome_of(variable, body):
        if (outcomes := at.space.ranges.of_outcomes(node)) is None:
            raise Unsupported("an integral of a density over an interval cannot be evaluated")
        return _combined(Op.SUM, map(f, binders.members(at, outcomes, env)))
    low, high = _ends(at, node, env)
    if not (is_finite(low) and is_finite(high)):
        _require_explicit(node)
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
        far = _through_a_limit(at, lambda g: quadrature.from_one_on(at, g), outwards, sample)
        return plus(_piece(at, f, a, a + step), far)
    if type(width := b - a) is fmpq and width == 0:
        return NOUGHT

    def along(u: Scalar) -> Value:
        # Exact at either end, even if the other end is a ball.
        return times(f(a * (1 - u) + b * u if type(width) is arb else a + width * u), width)

    return _linearly(lambda g: quadrature.over_unit_interval(at, g), along, along(_ODD_PLACE))


def limit(at: Frame, node: Expr, env: Env) -> Value:
    target = scalar(at.value(node.args[2], env))
    sides = {"+": (1,), "-": (-1,)}.get(node.name, (1, -1))
    if not is_finite(target):
        _require_explicit(node)
    return _limit(at, _body(at, node, env), target, sides)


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
            raise Imprecise("a limit could not be enclosed")
        return value

    def functional(g: Function) -> Scalar:
        return best(at, lambda: certified(g), lambda: estimates.limit(g))

    try:
        sample = f(fmpq(estimates.NODES[1]))
    except NoValue:
        sample = NOUGHT
    return _through_a_limit(at, functional, f, sample)


def between(at: Frame, node: Expr, env: Env) -> Value:
    f = _body(at, node, env)
    low, high = [scalar(at.value(end, env)) for end in node.args[2].args]

    def near(end: Scalar, other: Scalar) -> Value:
        if not is_finite(end):
            _require_explicit(node)
            return _limit(at, f, end, ())
        try:
            return f(end)
        except (Undefined, Imprecise):
            return _limit(at, f, end, (sign(plain(other) - plain(end)),))

    return plus(near(high, low), negative(near(low, high)))

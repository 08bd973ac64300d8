"""What stands in for an unknown function: smooth, generic, and short enough to show."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache

from derive.engine.evaluate.scalars import NOUGHT, UNIT, Scalar, reciprocal
from derive.engine.evaluate.space import Space, comparisons, unquantified
from derive.expr.tree import INFINITY, ONE, TWO, ZERO, Expr, Op, add, multiply, symbol

Limits = tuple[Expr | None, Expr | None]


@cache
def parameters(arity: int) -> tuple[Expr, ...]:
    names = "tuv" if arity <= 3 else [f"t{k}" for k in range(1, arity + 1)]
    return tuple(map(symbol, names[:arity]))


@cache
def _monomials(arity: int) -> tuple[tuple[int, ...], ...]:
    """Each as the arguments that it multiplies."""
    places = range(arity)
    pairs = [(a, b) for a in places for b in places[a + 1 : a + 3]]
    return ((), *((a,) for a in places), *pairs, *((a,) * n for n in (2, 3) for a in places))


@cache
def basis(arity: int) -> tuple[Expr, ...]:
    """The last one keeps every derivative, of any order, from vanishing."""
    ts = parameters(arity)
    products = (
        ts[m[0]] ** len(m) if len(set(m)) == 1 < len(m) else multiply(ts[a] for a in m)
        for m in _monomials(arity)
    )
    return (*products, ONE / (add(ts) ** 2 + TWO)) if ts else (ONE,)


def basis_at(arguments: Sequence[Scalar]) -> list[Scalar]:
    """The values of `basis`, several times faster than by evaluating it."""
    values: dict[tuple[int, ...], Scalar] = {(): UNIT}
    for m in _monomials(len(arguments))[1:]:
        values[m] = values[m[:-1]] * arguments[m[-1]]
    total = sum(arguments, NOUGHT)
    return [*values.values(), reciprocal(total * total + 2)] if arguments else [UNIT]


def limits(space: Space, key: str) -> Limits:
    """The numbers that the facts put below and above a function, wherever they do."""
    if key not in space.bounds:
        return None, None
    fixed = [
        bound
        for bound in space.bounds[key]
        if bound.limit.rational is not None and all(index.unknowns for index in bound.indices)
    ]
    low = max((bound.limit for bound in fixed if bound.sign in ">≥"), key=_size, default=None)
    high = min((bound.limit for bound in fixed if bound.sign in "<≤"), key=_size, default=None)
    return (None, None) if low and high and _size(low) >= _size(high) else (low, high)


def _size(limit: Expr) -> Fraction:
    return limit.rational or Fraction(0)


def guarantee(space: Space, fact: Expr) -> bool:
    """Whether a fact asks no more than the limits that the functions keep everywhere."""
    for part, _ in unquantified(fact):
        asked = [found for found in comparisons(part) if found[0].op is Op.CALL]
        if not asked or part.args[1].op is Op.RANGE:
            return False
        if not all(_keeps(limits(space, head.key), sign, limit) for head, sign, limit in asked):
            return False
    return True


def _keeps(within: Limits, sign: str, limit: Expr) -> bool:
    low, high = within
    if limit.rational is None:
        return limit == (-INFINITY if sign in ">≥" else INFINITY)
    if sign in ">≥":
        return low is not None and _size(low) >= limit.rational
    return high is not None and _size(high) <= limit.rational


def body(arity: int, within: Limits, scale: Expr, coefficients: Sequence[Expr]) -> Expr:
    terms = zip(coefficients, basis(arity), strict=True)
    return confined(add(_scaled(c, term) for c, term in terms if c != ZERO), within, scale)


def confined(free: Expr, within: Limits, scale: Expr) -> Expr:
    """It lies strictly within its limits everywhere, given a positive `scale`."""
    low, high = within
    height = multiply((scale, ONE if free == ZERO else ONE + free**2))
    if low is not None and high is not None:
        return add((low, multiply((add((high, _negated(low))), height)) / (ONE + height)))
    if low is not None:
        return add((low, height))
    return free if high is None else add((high, -height))


def _scaled(coefficient: Expr, term: Expr) -> Expr:
    if coefficient.op is Op.NEG:
        return -_scaled(coefficient.args[0], term)
    return coefficient / term.args[1] if term.op is Op.DIV else multiply((coefficient, term))


def _negated(expr: Expr) -> Expr:
    return expr if expr == ZERO else -expr


@cache
def template(within: Limits) -> Expr:
    return confined(symbol("free"), within, symbol("scale"))

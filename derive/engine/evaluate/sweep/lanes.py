"""An expression at many points in one pass, in floating point. A float never refutes anything.

Handles: real numbers, families, unknown functions, pieces, sums, products, one-dimensional
integrals, and derivatives up to the second.
Method: a node's value is a column with one number to a lane, nan where there is none. A sum, an
integral or a derivative widens each lane into one for every term or sample of its body.
Misses: matrices, complex numbers, probability and limits, for which it raises `Unsupported`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import accumulate, chain, pairwise, repeat
from math import isfinite, isnan, nan
from operator import add, mul, neg, sub
from typing import NamedTuple, Protocol

from derive.engine.evaluate.scalars import Unsupported
from derive.engine.evaluate.space import Space, comparisons
from derive.engine.evaluate.truth import ORDERS
from derive.expr.functions import FUNCTIONS
from derive.expr.tree import INFINITY, REALS, E, Expr, Op
from derive.model.budget import tick

Column = Sequence[float]

MAX_LANES = 30_000
MAX_ORDER = 2

_TINY = 1e-9  # what is nearer to 0 than this may be 0, but for rounding
_CONSTANTS = {"π": math.pi, "e": math.e, "γ": 0.5772156649015329, "∞": math.inf}
_STEP = 2.0**-13
_STENCIL = (-2 * _STEP, -_STEP, _STEP, 2 * _STEP)
_SERIES_TERMS = 80
# The nodes of the tanh-sinh rule on (0, 1), and their weights.
_NODES = [1 / (1 + math.exp(-math.pi * math.sinh(k / 14))) for k in range(-42, 43)]
_WEIGHTS = [math.pi * math.cosh(k / 14) * u * (1 - u) / 14 for k, u in enumerate(_NODES, -42)]


class Unknowns(Protocol):
    space: Space

    def drawn(self, lanes: Lanes, node: Expr, arguments: list[Column]) -> Column: ...


class Nudge(NamedTuple):
    """How far a derivative has moved one member of a family."""

    key: str
    indices: list[Column]
    shift: Column


class Lanes:
    def __init__(self, unknowns: Unknowns, points: Sequence[int]) -> None:
        self.unknowns = unknowns
        self.points = points  # the one that each lane belongs to
        self.known: dict[Expr, Column] = {}
        self.parent: Lanes | None = None
        self.origins: Sequence[int] = ()  # each lane's own in the parent
        self.varying = ""  # the one unknown that differs from the parent's
        self.nudges: list[Nudge] = []
        self.order = 0

    def value(self, node: Expr) -> Column:
        column = self.known.get(node)
        if column is None:
            if self.parent and node.op is not Op.NUMBER and self.varying not in node.unknowns:
                column = self.spread(self.parent.value(node))
            else:
                column = _RULES.get(node.op, _unsupported)(self, node)
            self.known[node] = column
        return column

    def spread(self, above: Column) -> Column:
        return [above[k] for k in self.origins]

    def widened(self, counts: Iterable[int], variable: Expr, values: Column | None) -> Lanes:
        """With each lane repeated, and a symbol given a value in each new one."""
        origins = list(chain.from_iterable(map(repeat, range(len(self.points)), counts)))
        if len(origins) > MAX_LANES or (values is not None and variable.op is not Op.SYMBOL):
            raise Unsupported("too much to evaluate in one pass")
        tick(len(origins) // 200)
        inner = Lanes(self.unknowns, [self.points[k] for k in origins])
        inner.parent, inner.origins, inner.varying = self, origins, variable.key
        inner.order = self.order
        inner.nudges = [
            Nudge(key, list(map(inner.spread, indices)), inner.spread(shift))
            for key, indices, shift in self.nudges
        ]
        if values is not None:
            inner.known[variable] = values
        return inner

    def constant(self, value: float) -> Column:
        return [value] * len(self.points)


def _unsupported(at: Lanes, node: Expr) -> Column:
    raise Unsupported(f"a {node.op} is not evaluated in floating point")


def _each(f: Callable[..., float], *columns: Column) -> Column:
    """nan where an argument is, or where `f` has no value."""
    if not isnan(sum(map(sum, columns))):
        try:
            return list(map(f, *columns))
        except (ArithmeticError, ValueError):
            pass
    return list(map(partial(_or_nan, f), *columns))


def _or_nan(f: Callable[..., float], *xs: float) -> float:
    try:
        return nan if any(map(isnan, xs)) else f(*xs)
    except (ArithmeticError, ValueError):
        return nan


def _off_zero(column: Column) -> Column:
    return [x if x > _TINY or x < -_TINY else nan for x in column]


def _folded(combine: Callable[[float, float], float]) -> Callable[[Lanes, Expr], Column]:
    def rule(at: Lanes, node: Expr) -> Column:
        column = at.value(node.args[0])
        for arg in node.args[1:]:
            column = list(map(combine, column, at.value(arg)))
        return column

    return rule


def _divide(at: Lanes, node: Expr) -> Column:
    pairs = zip(at.value(node.args[0]), at.value(node.args[1]), strict=True)
    return [a / b if b > _TINY or b < -_TINY else nan for a, b in pairs]


def _power(at: Lanes, node: Expr) -> Column:
    base, exponent = node.args
    if base == E:
        return _each(math.exp, at.value(exponent))
    bases = at.value(base)
    return _each(math.pow, _off_zero(bases) if exponent.op is Op.NEG else bases, at.value(exponent))


def _root(x: float, degree: float) -> float:
    return -math.pow(-x, 1 / degree) if x < 0 and degree % 2 == 1 else math.pow(x, 1 / degree)


def _function(at: Lanes, node: Expr) -> Column:
    if (f := FUNCTIONS[node.name].value) is None:
        return _unsupported(at, node)
    columns = [at.value(arg) for arg in node.args]
    return _each(f, *(map(_off_zero, columns) if node.name == "log" else columns))


def _unknown(at: Lanes, node: Expr) -> Column:
    column = at.unknowns.drawn(at, node, [at.value(arg) for arg in node.args])
    for key, indices, shift in at.nudges:
        if key == node.key and len(indices) == len(node.args):
            for own, moved in zip(map(at.value, node.args), indices, strict=True):
                shift = [h if i == j else 0 for h, i, j in zip(shift, own, moved, strict=True)]
            column = list(map(add, column, shift))
    return column


def _compared(a: float, b: float, signs: tuple[int, ...]) -> float:
    if a != b and not abs(a - b) > _TINY * min(abs(a), abs(b), 1e300) + _TINY**1.5:
        return nan
    return float((a > b) - (a < b) in signs)


def _relation(at: Lanes, node: Expr) -> Column:
    """A statement is 1 where it holds, and 0 where it fails."""
    left, right = node.args
    if node.name in ORDERS:
        return list(map(_compared, at.value(left), at.value(right), repeat(ORDERS[node.name])))
    if node.name != "∈" or not (right.args or right.name in ("ℝ", "ℤ", "ℕ")):
        return _unsupported(at, node)
    if right.op is Op.SET:
        return at.value(Expr(Op.OR, tuple(Expr(Op.RELATION, (left, x), "=") for x in right.args)))
    if right.op is Op.POW:
        return _unsupported(at, node)
    ends = tuple(Expr(Op.RELATION, (left, end), sign) for _, sign, end in comparisons(node))
    inside = at.value(Expr(Op.AND, ends))
    if right.op is Op.INTERVAL or right == REALS:
        return inside
    least = 1 if right.name == "ℕ" else -math.inf
    return [t * (x % 1 == 0 and x >= least) for t, x in zip(inside, at.value(left), strict=True)]


def _all(at: Lanes, node: Expr) -> Column:
    column = at.constant(1)
    for part in node.args:
        column = [a and a * b for a, b in zip(column, at.value(part), strict=True)]
    return column


def _any(at: Lanes, node: Expr) -> Column:
    return at.value(Expr(Op.NOT, (Expr(Op.AND, tuple(Expr(Op.NOT, (x,)) for x in node.args)),)))


def _cases(at: Lanes, node: Expr) -> Column:
    column = at.constant(nan)
    for value, condition in zip(node.args[-2::-2], node.args[::-2], strict=True):
        lanes = zip(at.value(condition), at.value(value), column, strict=True)
        column = [
            this if holds == 1 else rest if holds == 0 else nan for holds, this, rest in lanes
        ]
    return column


def _substituted(at: Lanes, node: Expr) -> Column:
    body, variable, value = node.args
    return at.widened(repeat(1), variable, at.value(value)).value(body)


def _between(at: Lanes, node: Expr) -> Column:
    if INFINITY in node.args[2].walk():
        return _unsupported(at, node)
    low, high = (at.value(Expr(Op.AT, (*node.args[:2], end))) for end in node.args[2].args)
    return list(map(sub, high, low))


def _total(terms: Column) -> float:
    """What cancels but for rounding is 0."""
    total = sum(terms)
    return 0.0 if terms and abs(total) < 1e-12 * max(terms) else total


def _series(terms: Column) -> float:
    return _total(terms) if sum(map(abs, terms[-4:])) <= 1e-13 * max(map(abs, terms)) else nan


def _accumulated(at: Lanes, node: Expr) -> Column:
    body, index, written = node.args
    if (over := at.unknowns.space.ranges.of(node)).op is not Op.RANGE or written.op is Op.SYMBOL:
        return _unsupported(at, node)
    lows, highs = map(at.value, over.args)
    total: Callable[[Column], float] = _total if node.op is Op.SUM else math.prod
    if over.args[1] == INFINITY:
        if node.op is Op.PRODUCT or body.has(Op.CALL, Op.MEMBER):
            return _unsupported(at, node)
        highs, total = [low + _SERIES_TERMS for low in lows], _series
    ranges = [
        range(int(low), int(high) + 1) if low % 1 == 0 == high % 1 and high - low < 200 else None
        for low, high in zip(lows, highs, strict=True)
    ]
    counts = [len(each or ()) for each in ranges]
    indices = [float(k) for each in ranges if each for k in each]
    terms = at.widened(counts, index, indices).value(body)
    parts = zip(ranges, pairwise(accumulate(counts, initial=0)), strict=True)
    return [nan if each is None else total(terms[a:b]) for each, (a, b) in parts]


def _samples(low: float, high: float) -> tuple[Column, Column]:
    """Where to take an integrand, and its weight there."""
    if isfinite(low) and isfinite(high):
        return [low + (high - low) * u for u in _NODES], [w * (high - low) for w in _WEIGHTS]
    pairs = zip(_NODES, _WEIGHTS, strict=True)
    if isfinite(low) or isfinite(high):
        start, way = (
            (low, math.copysign(1, high)) if isfinite(low) else (high, math.copysign(1, low))
        )
        scale = way if isfinite(low) else -way
        return [start + way * u / (1 - u) for u in _NODES], [
            scale * w / (1 - u) ** 2 for u, w in pairs
        ]
    scale = 2 if low < high else nan
    return [2 * math.log(u / (1 - u)) for u in _NODES], [scale * w / u / (1 - u) for u, w in pairs]


def _integral(at: Lanes, node: Expr) -> Column:
    body, variable, over = node.args
    over = Expr(Op.RANGE, (-INFINITY, INFINITY)) if over == REALS else over
    if over.op is not Op.RANGE or (body.has(Op.CALL) and INFINITY in over.walk()):
        return _unsupported(at, node)
    places, weights = zip(*map(_samples, *map(at.value, over.args)), strict=True)
    size = len(_NODES)
    heights = at.widened(repeat(size), variable, list(chain(*places))).value(body)
    column = []
    for k, own in enumerate(weights):
        terms = list(map(mul, own, heights[k * size : (k + 1) * size]))
        error = abs(sum(terms) - 2 * sum(terms[::2])) + 1e3 * (abs(terms[0]) + abs(terms[-1]))
        scale = sum(map(abs, terms))
        column.append(
            nan if not error <= 1e-5 * scale else x if abs(x := sum(terms)) > _TINY * scale else 0.0
        )
    return column


def _slope(a: float, b: float, c: float, d: float) -> float:
    """From central differences of two widths, if they agree."""
    near, far = (c - b) / (2 * _STEP), (d - a) / (4 * _STEP)
    if abs(near) + abs(far) <= _TINY * abs(b):
        return 0.0
    return (4 * near - far) / 3 if abs(near - far) <= 3e-4 * abs(near) else nan


def _derivative(at: Lanes, node: Expr) -> Column:
    body, variable = node.args
    if variable.op not in (Op.SYMBOL, Op.MEMBER) or at.order == MAX_ORDER:
        return _unsupported(at, node)
    inner, shift = at.widened(repeat(len(_STENCIL)), variable, None), _STENCIL * len(at.points)
    inner.order += 1
    if variable.op is Op.SYMBOL:
        inner.known[variable] = list(map(add, inner.spread(at.value(variable)), shift))
    else:
        indices = [inner.spread(at.value(index)) for index in variable.args]
        inner.nudges.append(Nudge(variable.key, indices, shift))
    heights = inner.value(body)
    return list(map(_slope, *(heights[k::4] for k in range(4))))


_RULES: dict[Op, Callable[[Lanes, Expr], Column]] = {
    Op.NUMBER: lambda at, node: at.constant(float(node.name)),
    Op.CONSTANT: lambda at, node: at.constant(_CONSTANTS.get(node.name, nan)),
    **dict.fromkeys((Op.SYMBOL, Op.MEMBER, Op.CALL), _unknown),
    Op.FUNCTION: _function,
    Op.ADD: _folded(add),
    Op.NEG: lambda at, node: list(map(neg, at.value(node.args[0]))),
    Op.MUL: _folded(mul),
    Op.DIV: _divide,
    Op.POW: _power,
    Op.ROOT: lambda at, node: _each(_root, *map(at.value, node.args)),
    Op.CASES: _cases,
    Op.INDICATOR: lambda at, node: at.value(node.args[0]),
    Op.SUM: _accumulated,
    Op.PRODUCT: _accumulated,
    Op.INTEGRAL: _integral,
    Op.AT: _substituted,
    Op.BETWEEN: _between,
    Op.DERIVATIVE: _derivative,
    Op.RELATION: _relation,
    Op.AND: _all,
    Op.OR: _any,
    Op.NOT: lambda at, node: [1 - holds for holds in at.value(node.args[0])],
}
# With those that only stand inside the others.
KNOWN_OPS = frozenset((*_RULES, Op.RANGE, Op.INTERVAL, Op.SET, Op.UNSTATED, Op.FORALL))

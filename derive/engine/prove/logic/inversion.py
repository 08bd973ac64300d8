"""Undo what was done to an unknown: roots of polynomials, and inverses of monotone functions."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from derive.engine.prove.logic.literals import Literal, literal
from derive.expr.functions import FUNCTIONS
from derive.expr.tree import PI, ZERO, E, Expr, Op, function, number, sqrt


class Monotone(NamedTuple):
    """A strictly increasing function of `inner`, whose values fill an interval."""

    inner: Expr
    inverse: Callable[[Expr], Expr]
    low: Expr | None = None
    high: Expr | None = None
    closed: bool = False  # whether it reaches the ends


def _monotone(name: str, inner: Expr) -> Monotone:
    row = FUNCTIONS[name]
    if row.falls:
        return Monotone(-inner, lambda value: -function(row.inverse, value), *row.range)
    return Monotone(inner, lambda value: function(row.inverse, value), *row.range)


# Some solutions of f(u) = v, for functions that have infinitely many.
_PERIODIC: Mapping[str, Callable[[Expr], tuple[Expr, ...]]] = {
    "sin": lambda v: (function("asin", v), PI - function("asin", v), function("asin", v) + PI * 2),
    "cos": lambda v: (function("acos", v), -function("acos", v), function("acos", v) + PI * 2),
    "tan": lambda v: (function("atan", v), function("atan", v) + PI),
}


def monotone(atom: Expr, is_positive: Callable[[Expr], bool]) -> Monotone | None:
    match atom:
        case Expr(Op.FUNCTION, (inner,), name) if FUNCTIONS[name].inverse:
            return _monotone(name, inner)
        case Expr(Op.ROOT, (inner, degree)) if (n := degree.rational) and n > 1:
            return Monotone(inner, lambda v: v**degree, None if n % 2 == 1 else ZERO, closed=True)
        case Expr(Op.POW, (base, exponent)) if (p := exponent.rational) and p > 0:
            return Monotone(base, lambda v: v ** number(1 / p), ZERO, closed=True)
        case Expr(Op.POW, (base, exponent)) if is_positive(base):
            logarithm = exponent if base == E else exponent * function("log", base)
            return _monotone("exp", logarithm)
    return None


def compared(f: Monotone, value: Expr, signs: frozenset[int]) -> list[tuple[Literal, ...]]:
    """The cases in which f − value has one of `signs`, none of which mentions f."""
    inside, outside = ("≥", "<") if f.closed else (">", "≤")
    margins = [(value - f.low, 1)] if f.low is not None else []
    margins += [(f.high - value, -1)] if f.high is not None else []
    within = [literal(margin, inside) for margin, _ in margins]
    beyond = [(literal(margin, outside),) for margin, sign in margins if sign in signs]
    return [(*within, Literal(f.inner - f.inverse(value), signs)), *beyond]


def some_preimages(atom: Expr, value: Expr) -> Iterator[Literal]:
    """Equations, each of which gives a periodic `atom` this value."""
    if atom.op is Op.FUNCTION and atom.name in _PERIODIC:
        for angle in _PERIODIC[atom.name](value):
            yield literal(atom.args[0] - angle, "=")


def roots(coefficients: list[Expr], real: bool) -> list[tuple[Expr, list[Literal]]] | None:
    """Every root, with what makes it real; the leading coefficient is taken to be nonzero."""
    *lower, leading = coefficients
    degree = len(lower)
    if degree == 1:
        return [(-lower[0] / leading, [])]
    if not real:
        return None
    if all(coefficient == ZERO for coefficient in lower[1:]):
        power = -lower[0] / leading
        root = Expr(Op.ROOT, (power, number(degree)))
        return [(root, [])] if degree % 2 else [(r, [literal(power, "≥")]) for r in (root, -root)]
    if degree == 2:
        c, b = lower
        discriminant = b**2 - leading * c * 4
        gap = sqrt(discriminant)
        return [((g - b) / (leading * 2), [literal(discriminant, "≥")]) for g in (gap, -gap)]
    return None

"""Decide conditions on one real variable exactly.

Handles: rational functions, roots, abs, min and max of one symbol, with algebraic constants.
Method: resultants remove the radicals, and leave a polynomial whose real roots include every point
at which a sign can change. The signs are then read at each root and once in each gap.
Owes: nothing; a point where some part is undefined satisfies no condition.
Misses: π, exp and anything else transcendental; a second symbol.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from math import ceil, floor
from typing import NamedTuple, cast

from flint import acb, arb, fmpq, fmpz_poly

from derive.engine.prove.borrowed import precision
from derive.engine.prove.logic.literals import Literal
from derive.engine.prove.logic.radicals import Imprecise, NotAlgebraic, Point, Tower
from derive.expr.tree import Expr, Op, number, sqrt
from derive.model.budget import BudgetSpent, tick

PRECISIONS = (64, 512, 4096)


class Solution(NamedTuple):
    """A point that satisfies the conditions, and stands for its whole gap unless it is a root."""

    x: Expr
    value: Expr | None  # None for a root with no short closed form
    is_root: bool


def solutions(
    required: Sequence[Literal], optional: Sequence[Literal], x: Expr, integer: bool
) -> list[Solution] | None:
    """In increasing order; `optional` conditions are kept to where they are algebraic."""
    tower = Tower(x)
    try:
        for condition in required:
            tower.require(condition)
        for condition in optional:
            tower.try_requiring(condition)
        return _solutions(tower, x, integer)
    except NotAlgebraic:
        return None


def _solutions(tower: Tower, x: Expr, integer: bool) -> list[Solution]:
    turning = tower.turning_polynomials()
    for bits in PRECISIONS:
        try:
            with precision(bits):
                points = _test_points(_real_roots(turning), integer)
                return [
                    Solution(x, _closed_form(point), point.minimal in turning)
                    for point in points
                    if tower.admits(point)
                ]
        except Imprecise:
            tick()
    raise BudgetSpent(f"roots were not told apart at {PRECISIONS[-1]} bits")


def _real_roots(polynomials: list[fmpz_poly]) -> list[Point]:
    roots: list[Point] = [
        Point(polynomial, root.real)
        for polynomial in polynomials
        for root, _ in cast(list[tuple[acb, int]], polynomial.complex_roots())
        if root.imag.is_zero()
    ]
    roots.sort(key=lambda root: _exact(root.ball.mid()))
    if any(not a.ball < b.ball for a, b in pairwise(roots)):
        raise Imprecise
    return roots


def _test_points(roots: list[Point], integer: bool) -> Iterator[Point]:
    if not roots:
        yield _rational(Fraction(0))
        return
    lows = [_exact(root.ball.lower()) for root in roots]
    highs = [_exact(root.ball.upper()) for root in roots]
    if integer:
        if any(high - low >= 1 for low, high in zip(lows, highs, strict=True)):
            raise Imprecise
        near = {floor(low) + step for low in lows for step in (-1, 0, 1, 2)}
        yield from (_rational(Fraction(n)) for n in sorted(near))
        return
    yield _rational(Fraction(min(0, ceil(lows[0]) - 1)))
    for root, start, end in zip(roots, highs, [*lows[1:], None], strict=True):
        yield root
        yield _rational(
            Fraction(max(0, floor(start) + 1)) if end is None else _simplest(start, end)
        )


def _simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction strictly between the two with the least denominator, and then the smallest."""
    if low < 0 < high:
        return Fraction(0)
    if high <= 0:
        return -_simplest(-high, -low)
    whole = floor(low)
    if whole + 1 < high:
        return Fraction(whole + 1)
    if low == whole:
        return whole + Fraction(1, floor(1 / (high - whole)) + 1)
    return whole + 1 / _simplest(1 / (high - whole), 1 / (low - whole))


def _exact(point: arb) -> Fraction:
    mantissa, exponent = point.man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def _rational(value: Fraction) -> Point:
    top, bottom = value.numerator, value.denominator
    return Point(fmpz_poly([-top, bottom]), arb(fmpq(top, bottom)))


def _closed_form(point: Point) -> Expr | None:
    """A root of a·xⁿ + b, or of a·x²ⁿ + b·xⁿ + c."""
    deflated, n = point.minimal.deflation()
    coefficients = [int(c) for c in deflated.coeffs()]
    if point.minimal.degree() == 1:
        return number(Fraction(-int(point.minimal[0]), int(point.minimal[1])))
    if len(coefficients) == 2:
        power = number(Fraction(-coefficients[0], coefficients[1]))
    elif len(coefficients) == 3:
        c, b, a = coefficients
        gap = sqrt(number(b * b - 4 * a * c))
        side = point.ball**n * 2 * a + b
        if side.contains(0):
            raise Imprecise
        power = (number(-b) + (gap if side > 0 else -gap)) / (2 * a)
    else:
        return None
    if n == 1:
        return power
    root = Expr(Op.ROOT, (power, number(int(n))))
    return -root if n % 2 == 0 and point.ball < 0 else root

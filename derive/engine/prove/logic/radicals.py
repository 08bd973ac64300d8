"""Algebraic functions of one variable as polynomials in it and in radicals, with exact signs."""

from fractions import Fraction
from functools import reduce
from math import prod
from typing import NamedTuple

from flint import arb, fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly, fmpz_poly

from derive.engine.prove.logic.literals import SIGNS, Literal
from derive.expr.tree import Expr, Op, function
from derive.model.budget import tick

MAX_RADICALS = 5
MAX_CONJUGATES = 48  # the product of the radicals' degrees
MAX_DEGREE = 200
MAX_BITS = 4000  # of a power's coefficients

_RING = fmpq_mpoly_ctx.get(("z", "x", *(f"y{k}" for k in range(MAX_RADICALS))), "lex")
_Z, _X, *_RADICALS = _RING.gens()
_UNIT = _RING.constant(1)

Quotient = tuple[fmpq_mpoly, fmpq_mpoly]


class NotAlgebraic(Exception):
    """The expression is outside the fragment, or too large."""


class Imprecise(Exception):
    """The working precision does not settle a sign."""


class Point(NamedTuple):
    minimal: fmpz_poly
    ball: arb


class Radical(NamedTuple):
    """y = bottom · (top / bottom)^(1/degree); the factor makes y's equation monic."""

    top: fmpq_mpoly
    bottom: fmpq_mpoly
    degree: int


class Tower:
    """Conditions on `x`, those that keep each part defined coming before the part is used."""

    def __init__(self, x: Expr) -> None:
        self._x = x
        self._radicals: list[Radical] = []
        self._conditions: list[tuple[fmpq_mpoly, frozenset[int]]] = []

    def require(self, condition: Literal) -> None:
        top, bottom = self._quotient(condition.expr)
        self._conditions.append((top * bottom, condition.signs))

    def try_requiring(self, condition: Literal) -> None:
        radicals, conditions = len(self._radicals), len(self._conditions)
        try:
            self.require(condition)
        except NotAlgebraic:
            del self._radicals[radicals:], self._conditions[conditions:]

    def turning_polynomials(self) -> list[fmpz_poly]:
        """Irreducible ones, between whose roots no condition changes its truth."""
        found: list[fmpz_poly] = []
        for polynomial, _ in self._conditions:
            for part, _ in polynomial.factor_squarefree()[1]:
                # The least power of z serves even where some conjugate vanishes identically.
                terms = self._annihilator(part).to_dict()
                least = min(powers[0] for powers in terms)
                lowest = _univariate({p[1]: c for p, c in terms.items() if p[0] == least})
                found += [f for f, _ in lowest.factor()[1] if f not in found]
        return found

    def admits(self, point: Point) -> bool:
        values = [arb(0), point.ball]
        for polynomial, signs in self._conditions:
            needed = max((k for k, d in enumerate(polynomial.degrees()) if d > 0), default=0)
            while len(values) <= needed:
                values.append(self._value(self._radicals[len(values) - 2], values, point))
            if self._sign(polynomial, values, point) not in signs:
                return False
        return True

    def _value(self, radical: Radical, values: list[arb], point: Point) -> arb:
        sign = self._sign(radical.top * radical.bottom, values, point)
        if sign == 0:
            return arb(0)
        top, bottom = _enclose(radical.top, values), _enclose(radical.bottom, values)
        return (top / bottom * sign).root(radical.degree) * bottom * sign

    def _sign(self, polynomial: fmpq_mpoly, values: list[arb], point: Point) -> int:
        ball = _enclose(polynomial, values)
        if ball.is_zero() or ball > 0 or ball < 0:
            return (ball > 0) - (ball < 0)
        minimal = sum((_X**k * c for k, c in enumerate(point.minimal.coeffs())), _UNIT * 0)
        terms = minimal.resultant(self._annihilator(polynomial), "x").to_dict()
        sizes = [abs(c) for c in _univariate({p[0]: c for p, c in terms.items()}).coeffs() if c]
        # Cauchy's bound: no nonzero conjugate of the value is as small as this.
        if abs(ball) < arb(fmpq(sizes[0], sizes[0] + max(sizes))):
            return 0
        raise Imprecise

    def _annihilator(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        """A polynomial in z and x, monic in z, that vanishes at z = `polynomial`."""
        result = _Z - polynomial
        for k, (top, bottom, degree) in reversed(list(enumerate(self._radicals))):
            if result.degrees()[k + 2] > 0:
                tick(len(result))
                equation = _RADICALS[k] ** degree - top * bottom ** (degree - 1)
                if result.total_degree() * equation.total_degree() > 4 * MAX_DEGREE:
                    raise NotAlgebraic
                result = equation.resultant(result, f"y{k}")
        return result

    def _quotient(self, expr: Expr) -> Quotient:
        if expr == self._x:
            return _X, _UNIT
        if (value := expr.rational) is not None:
            return _UNIT * fmpq(value.numerator, value.denominator), _UNIT
        match expr:
            case Expr(Op.NEG, (inner,)):
                top, bottom = self._quotient(inner)
                return -top, bottom
            case Expr(Op.ADD, terms):
                return reduce(_plus, map(self._quotient, terms))
            case Expr(Op.MUL, factors):
                return reduce(_times, map(self._quotient, factors))
            case Expr(Op.DIV, (numerator, denominator)):
                return _times(self._quotient(numerator), self._inverse(self._quotient(denominator)))
            case Expr(Op.POW, (base, exponent)) if (value := exponent.rational) is not None:
                return self._power(self._quotient(base), value)
            case Expr(Op.ROOT, (inner, degree)) if degree.name.isdigit() and degree.rational:
                n = int(degree.name)
                return self._root(self._quotient(inner), n, signed=n % 2 == 1)
            case Expr(Op.FUNCTION, (inner,), "abs"):
                return self._root(self._power(self._quotient(inner), Fraction(2)), 2, signed=False)
            case Expr(Op.FUNCTION, (a, b), "max" | "min" as name):
                gap = function("abs", a - b)
                return self._quotient((a + b + (gap if name == "max" else -gap)) / 2)
        raise NotAlgebraic

    def _inverse(self, value: Quotient) -> Quotient:
        self._conditions.append((value[0], SIGNS["≠"]))
        return value[1], value[0]

    def _power(self, base: Quotient, exponent: Fraction) -> Quotient:
        if exponent.denominator > 1:
            base = self._root(base, exponent.denominator, signed=False)
        top, bottom = self._inverse(base) if exponent < 0 else base
        n = abs(exponent.numerator)
        bits = max((c.height_bits() for c in (*top.coeffs(), *bottom.coeffs())), default=0)
        if n * max(top.total_degree(), bottom.total_degree()) > MAX_DEGREE or n * bits > MAX_BITS:
            raise NotAlgebraic
        return top**n, bottom**n

    def _root(self, inner: Quotient, degree: int, signed: bool) -> Quotient:
        top, bottom = inner
        # An odd root is defined on both sides of zero, but its conjugates meet there.
        self._conditions.append((top * bottom, SIGNS["≥"] | SIGNS["≤" if signed else "≥"]))
        radical = Radical(top, bottom, degree)
        if radical not in self._radicals:
            self._radicals.append(radical)
            conjugates = prod(one.degree for one in self._radicals)
            if len(self._radicals) > MAX_RADICALS or conjugates > MAX_CONJUGATES:
                raise NotAlgebraic
        return _RADICALS[self._radicals.index(radical)], bottom


def _plus(a: Quotient, b: Quotient) -> Quotient:
    if a[1] == b[1]:
        return a[0] + b[0], a[1]
    return _bounded(a[0] * b[1] + b[0] * a[1], a[1] * b[1])


def _times(a: Quotient, b: Quotient) -> Quotient:
    return _bounded(a[0] * b[0], a[1] * b[1])


def _bounded(top: fmpq_mpoly, bottom: fmpq_mpoly) -> Quotient:
    if max(top.total_degree(), bottom.total_degree()) > MAX_DEGREE:
        raise NotAlgebraic
    return top, bottom


def _univariate(terms: dict[int, fmpq]) -> fmpz_poly:
    return fmpq_poly([terms.get(k, 0) for k in range(max(terms) + 1)]).numer()


def _enclose(polynomial: fmpq_mpoly, values: list[arb]) -> arb:
    total = arb(0)
    for powers, coefficient in polynomial.terms():
        term = arb(coefficient)
        for value, power in zip(values, powers, strict=False):
            # A ball that contains zero has no power in Arb, only products.
            for _ in range(power):
                term *= value
        total += term
    return total

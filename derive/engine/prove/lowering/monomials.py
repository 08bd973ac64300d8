"""Multiply a number out into terms, for the rules of probability to look at one by one."""

from functools import reduce
from operator import mul

from derive.engine.prove.lowering.events import as_joint
from derive.engine.prove.lowering.polynomial import UNIT, Polynomial, Scalars, scaled
from derive.expr.shapes import Shapes
from derive.expr.tree import ONE, E, Expr, Op, function


def product(factors: Scalars) -> Expr:
    return Polynomial.of(scalars=factors).tree()


def monomials(expr: Expr, shapes: Shapes) -> Polynomial:
    """Exponentials split over sums, and logarithms over products of probabilities."""
    if (value := expr.rational) is not None:
        return Polynomial.of(weight=value)
    if not all(map(shapes.is_scalar, expr.args)):
        return Polynomial.scalar(expr)
    match expr:
        case Expr(Op.ADD, terms):
            return Polynomial.sum(monomials(term, shapes) for term in terms)
        case Expr(Op.NEG, (inner,)):
            return -monomials(inner, shapes)
        case Expr(Op.MUL, factors):
            return reduce(mul, (monomials(factor, shapes) for factor in factors))
        case Expr(Op.DIV, (top, bottom)):
            return monomials(top, shapes) * monomials(bottom, shapes).power(-1)
        case Expr(Op.POW, (base, exponent)) if base == E:
            return monomials(function("exp", exponent), shapes)
        case Expr(Op.POW, (base, exponent)) if (k := exponent.rational) and k.denominator == 1:
            return monomials(base, shapes).power(int(k))
        case Expr(Op.FUNCTION, (exponent,), "exp"):
            parts = (function("exp", Polynomial([t]).tree()) for t in monomials(exponent, shapes))
            return reduce(mul, map(Polynomial.scalar, parts), UNIT)
        case Expr(Op.FUNCTION, (operand, *base), "log") if (
            len(found := monomials(operand, shapes)) == 1
        ):
            ((term, weight),) = found
            if joints := tuple(power for power in term.scalars if as_joint(power[0])):
                rest = Polynomial.of((), scaled(term.scalars, joints, -1), weight).tree()
                return Polynomial.sum(
                    Polynomial.of((), ((function("log", factor, *base), 1),), power)
                    for factor, power in (*joints, (rest, 1))
                    if factor != ONE
                )
    return Polynomial.scalar(expr)

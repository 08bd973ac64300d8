"""Integrate the exponential of a quadratic over all of ℝⁿ.

Handles: c · exp(−½ xᵀAx + bᵀx), however it is spelt, where the traits show that A is definite.
Method: read A and b off the words of the exponent, and complete the square.
Owes: nothing.
Misses: a polynomial factor, as in a mean or a covariance.
"""

from collections.abc import Callable

from derive.engine.prove.lowering.build import determinant, inverse, transposed
from derive.engine.prove.lowering.polynomial import Polynomial, scaled
from derive.engine.prove.lowering.rewriting import Rewriter
from derive.engine.prove.lowering.traits import is_definite, is_real
from derive.expr.context import Shape
from derive.expr.tree import ONE, PI, REALS, E, Expr, Op, function, multiply, sqrt

Expand = Callable[[Expr], Polynomial]


def is_over_a_space(node: Expr) -> bool:
    return node.op is Op.INTEGRAL and node.args[2].op is Op.POW and node.args[2].args[0] == REALS


def gaussian(integral: Expr, expand: Expand, rewriter: Rewriter) -> Expr | None:
    body, x, space = integral.args
    size, shapes = space.args[1], rewriter.shapes
    if (
        shapes.of(x) != (size, ONE)
        or not shapes.is_scalar(body)
        or not is_real(body, shapes.context)
    ):
        return None
    if (opened := _as_exponential(expand(body), x, expand)) is None:
        return None
    scale, exponent = opened
    if (parts := _by_degree(exponent, x, rewriter)) is None:
        return None
    constant, linear, quadratic = parts
    precision = -(quadratic + rewriter.transpose(quadratic))
    if not _is_definite(precision, rewriter):
        return None
    a, b = precision.tree(Shape(size, size)), linear.tree(Shape(size, ONE))
    peak = (
        constant.tree() + multiply((transposed(b), inverse(a), b)) / 2
        if linear
        else constant.tree()
    )
    return scale * sqrt((PI * 2) ** size / determinant(a)) * function("exp", peak)


def _as_exponential(body: Polynomial, x: Expr, expand: Expand) -> tuple[Expr, Polynomial] | None:
    """The factor that is free of x, and the exponent."""
    if len(body) != 1:
        return None
    ((term, weight),) = body
    varying = tuple(power for power in term.scalars if x.key in power[0].unknowns)
    exponent = Polynomial()
    for factor, power in varying:
        is_power = factor.op is Op.POW and factor.args[0] == E
        if not is_power and (factor.op, factor.name) != (Op.FUNCTION, "exp"):
            return None
        exponent += expand(factor.args[-1] * power)
    return Polynomial.of((), scaled(term.scalars, varying, -1), weight).tree(), exponent


def _by_degree(exponent: Polynomial, x: Expr, rewriter: Rewriter) -> list[Polynomial] | None:
    """The c, b and M of c + xᵀb + xᵀMx."""
    parts, row = [Polynomial()] * 3, transposed(x)
    for term, weight in exponent:
        varying = tuple(power for power in term.scalars if x.key in power[0].unknowns)
        word = rewriter.closed.get(varying[0][0], ()) if varying else ()
        if varying and (len(varying) > 1 or varying[0][1] != 1 or not word):
            return None
        if word and word[0] != row:
            word = rewriter.flip(word)
        degree = (word[:1] == (row,)) + (word[-1:] == (x,))
        middle = word[1:-1] if degree == 2 else word[1:]
        if (word and word[0] != row) or any(x.key in letter.unknowns for letter in middle):
            return None
        parts[degree] += Polynomial.of(middle, scaled(term.scalars, varying, -1), weight)
    return parts


def _is_definite(matrix: Polynomial, rewriter: Rewriter) -> bool:
    def holds(word: tuple[Expr, ...], strictly: bool) -> bool:
        return not word or is_definite(multiply(word), rewriter.shapes, strictly=strictly)

    return any(holds(word, True) for word in matrix.words) and all(
        holds(word, False) and rewriter.signs(matrix.coefficient(word).tree()) == {1}
        for word in matrix.words
    )

"""Spell out what matrix notation leaves to the reader, so that later passes meet fewer forms.

Afterwards the terms of a sum have one shape, a denominator is a number, and a POW is of a number
or a square matrix. Norms and inner products are traces, a variance is an expectation, and all
elementwise arithmetic is a FUNCTION named after its operator.
"""

from collections.abc import Callable

from derive.engine.prove.lowering.build import identity, ones, shaped, trace, transposed
from derive.engine.prove.lowering.traits import is_real
from derive.expr.context import SCALAR
from derive.expr.shapes import Shapes, is_square, is_vector
from derive.expr.tree import ONE, TWO, ZERO, Expr, Op, function, multiply, sqrt

ARITHMETIC = {op.value: op for op in (Op.ADD, Op.MUL, Op.DIV, Op.POW, Op.ROOT)}


def explicit(expr: Expr, shapes: Shapes) -> Expr:
    if not expr.args:
        return expr
    if expr.op is Op.POW and expr.args[0].op is Op.NORM and expr.args[1] == TWO:
        # The square of a root would have no derivative at zero.
        norm = explicit(expr.args[0], shapes)
        return norm.args[0] if norm.op is Op.ROOT else norm**TWO
    expr = expr.with_args([explicit(arg, shapes) for arg in expr.args])
    return _RULES[expr.op](expr, shapes) if expr.op in _RULES else expr


def elementwise(expr: Expr, shapes: Shapes) -> Expr:
    """One operation of arithmetic, applied entry by entry if any operand has entries."""
    if expr.op in ARITHMETIC.values() and not all(map(shapes.is_scalar, expr.args)):
        return function(expr.op.value, *expr.args)
    return expr


def on_numbers(call: Expr, args: list[Expr]) -> Expr:
    """What an elementwise FUNCTION does to the entries `args`."""
    if call.name in ARITHMETIC:
        return Expr(ARITHMETIC[call.name], tuple(args))
    return call.with_args(args)


def _sum(expr: Expr, shapes: Shapes) -> Expr:
    shape = shapes.of(expr)
    return expr.with_args(
        term if shapes.of(term) != SCALAR or shape == SCALAR else term * ones(shape)
        for term in expr.args
    )


def _power(expr: Expr, shapes: Shapes) -> Expr:
    base, exponent = expr.args
    if is_square(shapes.of(base)) and shapes.is_scalar(exponent):
        return expr
    return elementwise(expr, shapes)


def _root(expr: Expr, shapes: Shapes) -> Expr:
    base, degree = expr.args
    return base ** (ONE / degree) if is_square(shapes.of(base)) else elementwise(expr, shapes)


def _inner(left: Expr, right: Expr, shapes: Shapes) -> Expr:
    if ZERO in (left, right):
        return ZERO
    product = transposed(left) * right
    return product if shapes.is_scalar(product) else trace(product)


def _real_inner(expr: Expr, shapes: Shapes) -> Expr:
    """Authors differ on which side of a complex one is conjugated."""
    return _inner(expr.args[0], expr.args[1], shapes) if is_real(expr, shapes.context) else expr


def _norm(expr: Expr, shapes: Shapes) -> Expr:
    (body,) = expr.args
    shape = shapes.of(body)
    if shape == SCALAR:
        return function("abs", body)
    if expr.name == "F" or (is_vector(shape) and expr.name in ("", "2")):
        mirror = body if is_real(body, shapes.context) else function("conjugate", body)
        return sqrt(_inner(mirror, body, shapes))
    if is_vector(shape) and expr.name == "1":
        return _inner(ones(shape), function("abs", body), shapes)
    return expr


def _covariance(expr: Expr, shapes: Shapes) -> Expr:
    if not is_real(expr, shapes.context):  # one factor is conjugated, and authors differ on which
        return expr
    args = (expr.args[0], *expr.args) if expr.op is Op.VARIANCE else expr.args
    left, right, *conditions = args

    def mean(body: Expr) -> Expr:
        return Expr(Op.EXPECTATION, (body, *conditions), expr.name)

    if shapes.is_scalar(right):
        return mean(left * right) - mean(left) * mean(right)
    return mean(left * transposed(right)) - mean(left) * transposed(mean(right))


def _of_a_number(expr: Expr, shapes: Shapes) -> Expr:
    return expr.args[0] if shapes.is_scalar(expr.args[0]) else expr


def _over_a_size(expr: Expr, shapes: Shapes) -> Expr:
    """A range that was left out, and has turned out to be a dimension."""
    body, index, domain = expr.args
    is_size = any(domain in known.shape for known in shapes.context.declarations.values())
    if domain.name.startswith("range of ") and is_size:
        return expr.with_args((body, index, Expr(Op.RANGE, (ONE, domain))))
    return expr


def _at(expr: Expr, shapes: Shapes) -> Expr:
    body, variable, value = expr.args
    return expr.with_args((body, variable, shaped(value, shapes.of(variable))))


_RULES: dict[Op, Callable[[Expr, Shapes], Expr]] = {
    **dict.fromkeys((Op.TRANSPOSE, Op.TRACE, Op.DET, Op.DIAG), _of_a_number),
    **dict.fromkeys((Op.VARIANCE, Op.COVARIANCE), _covariance),
    **dict.fromkeys((Op.SUM, Op.PRODUCT), _over_a_size),
    Op.ADD: _sum,
    Op.DIV: lambda expr, shapes: (
        expr if shapes.is_scalar(expr.args[1]) else elementwise(expr, shapes)
    ),
    Op.POW: _power,
    Op.ROOT: _root,
    Op.HADAMARD: lambda expr, shapes: elementwise(multiply(expr.args), shapes),
    Op.INNER: _real_inner,
    Op.NORM: _norm,
    Op.IDENTITY: lambda expr, _: identity(expr.args[0]),
    Op.AT: _at,
}

"""Constructors that drop zeros and ones, and the small pieces that the passes share."""

from collections.abc import Iterable

from derive.expr.context import SCALAR, Shape
from derive.expr.substitution import fresh, substitute
from derive.expr.tree import ONE, ZERO, Expr, Op, add, function, multiply, relation, summation


class Unsupported(Exception):
    """The statement has no scalar form that these passes know."""


def times(*factors: Expr) -> Expr:
    return ZERO if ZERO in factors else multiply(factors)


def negated(expr: Expr) -> Expr:
    return expr if expr == ZERO else expr.args[0] if expr.op is Op.NEG else -expr


def minus(left: Expr, right: Expr) -> Expr:
    return add((left, negated(right)))


def over(top: Expr, bottom: Expr) -> Expr:
    return top if top == ZERO or bottom == ONE else top / bottom


def transposed(expr: Expr) -> Expr:
    if expr.op is Op.TRANSPOSE:
        return expr.args[0]
    return expr if expr == ZERO or expr.op is Op.IDENTITY else Expr(Op.TRANSPOSE, (expr,))


def inverse(matrix: Expr) -> Expr:
    return matrix**-1


def trace(matrix: Expr) -> Expr:
    return matrix if matrix == ZERO else Expr(Op.TRACE, (matrix,))


def determinant(matrix: Expr) -> Expr:
    return Expr(Op.DET, (matrix,))


def identity(size: Expr) -> Expr:
    return ONE if size == ONE else Expr(Op.IDENTITY, (size,))


def ones(shape: Shape) -> Expr:
    column, row = (Expr(Op.ONES, (size,)) for size in shape)
    return multiply(
        (ONE if shape.rows == ONE else column, ONE if shape.columns == ONE else transposed(row))
    )


def shaped(expr: Expr, shape: Shape) -> Expr:
    """A bare 0 passes for a number, so a zero matrix has to spell out its shape."""
    return ZERO * ones(shape) if expr == ZERO and shape != SCALAR else expr


def unit(index: Expr, size: Expr) -> Expr:
    """The column with a one at `index`, which is undefined unless that is in range."""
    return ONE if size == ONE else transposed(Expr(Op.ENTRY, (identity(size), index)))


def unit_index(expr: Expr) -> Expr | None:
    """The index of a unit column or row."""
    row = expr.args[0] if expr.op is Op.TRANSPOSE else expr
    is_unit = row.op is Op.ENTRY and len(row.args) == 2 and row.args[0].op is Op.IDENTITY
    return row.args[1] if is_unit else None


def delta(first: Expr, second: Expr) -> Expr:
    if first == second:
        return ONE
    if first.rational is not None and second.rational is not None:
        return ONE if first.rational == second.rational else ZERO
    return function("kronecker", first, second)


def entry_indices(shape: Shape, row: Expr, column: Expr) -> tuple[Expr, ...]:
    """A vector's entry has one index, and a matrix's two."""
    return tuple(index for index, size in zip((row, column), shape, strict=True) if size != ONE)


def position(shape: Shape, indices: tuple[Expr, ...]) -> tuple[Expr, Expr]:
    """The row and column that an ENTRY's indices stand for."""
    if len(indices) == 2:
        return indices[0], indices[1]
    return (ONE, indices[0]) if shape.rows == ONE else (indices[0], ONE)


def new_index(size: Expr, *beside: Expr) -> Expr:
    """An index into `size` that no author can write and that is not free in `beside`."""
    if size == ONE:
        return ONE
    return fresh("#", size.unknowns.union(*(expr.unknowns for expr in beside)))


def total(body: Expr, index: Expr, size: Expr) -> Expr:
    return body if body == ZERO or size == ONE else summation(body, index, ONE, size)


def in_range(index: Expr, size: Expr) -> tuple[Expr, Expr]:
    return relation(ONE, "≤", index), relation(index, "≤", size)


def apart(binder: Expr, taken: frozenset[str]) -> Expr:
    """The same binder, with a variable that is not among `taken`."""
    body, variable, domain = binder.args
    if variable.key not in taken:
        return binder
    renamed = fresh(variable.name, taken | body.unknowns)
    return binder.with_args((substitute(body, {variable: renamed}), renamed, domain))


def with_body(node: Expr, body: Expr) -> Expr:
    """`node` with another first operand."""
    return node.with_args((body, *node.args[1:]))


def conjunction(statements: Iterable[Expr]) -> Expr:
    parts = tuple(statements)
    return parts[0] if len(parts) == 1 else Expr(Op.AND, parts)

"""Products, inverses and extremes of symbolic arrays."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce

from derive.code.arrays.array import (
    MAX_UNROLLED,
    Array,
    elementwise,
    fit,
    reduced,
    scalar,
    spelt,
    total,
    transposed,
    with_axis,
)
from derive.code.arrays.indices import constant, new_index, whole
from derive.code.errors import Misfit, Unread
from derive.expr.tree import ONE, ZERO, Expr, Op, function, multiply, number, summation


def contracted(arrays: Sequence[Array], labels: Sequence[str], kept: str) -> Array:
    """Einstein's notation: a label that is not `kept` is summed over."""
    sizes: dict[str, Expr] = {}
    for array, own in zip(arrays, labels, strict=True):
        if len(own) != array.rank:
            raise Misfit(f"shape {spelt(array.shape)} does not have the axes `{own}`")
        for label, size in zip(own, array.shape, strict=True):
            fit(sizes.setdefault(label, size), size, "multiplied", *arrays)

    def entry(at: Mapping[str, Expr]) -> Expr:
        for label in (label for label in sizes if label not in at):
            return total(lambda k: entry({**at, label: k}), sizes[label])  # noqa: B023
        pairs = zip(arrays, labels, strict=True)
        return multiply(array.at(*[at[label] for label in own]) for array, own in pairs)

    return Array(map(sizes.__getitem__, kept), lambda *at: entry(dict(zip(kept, at, strict=True))))


def matmul(left: Array, right: Array) -> Array:
    if not (left.rank and right.rank):
        raise Misfit("a number cannot stand in a matrix product")
    batches = ["abcdefgh"[8 - max(array.rank - 2, 0) :] for array in (left, right)]
    row, column = "i" * (left.rank > 1), "j" * (right.rank > 1)
    labels = f"{batches[0]}{row}k", f"{batches[1]}k{column}"
    return contracted((left, right), labels, max(batches, key=len) + row + column)


def delta(row: Expr, column: Expr) -> Expr:
    gap = constant(row - column)
    return function("kronecker", row, column) if gap is None else ZERO if gap else ONE


def identity(size: Expr) -> Array:
    return Array((size, size), delta)


def _side(matrix: Array) -> Expr:
    if matrix.rank > 2:
        raise Unread("a stack of matrices")
    if matrix.rank != 2:
        raise Misfit(f"this needs a square matrix, not shape {spelt(matrix.shape)}")
    rows, columns = matrix.shape
    if rows != columns:
        raise Misfit(
            f"this needs a square matrix, not shape {spelt(matrix.shape)}", (rows, columns)
        )
    return matrix.shape[0]


def diagonal(array: Array) -> Array:
    """A vector's diagonal matrix, or a matrix's diagonal."""
    if array.rank == 1:
        return Array(array.shape * 2, lambda i, j: delta(i, j) * array.at(i))
    lengths = [whole(size) for size in array.shape]
    if array.rank == 2 and None not in lengths:  # an oblong's diagonal stops at its shorter side
        return array.view((number(min(filter(None, lengths), default=0)),), lambda i: (i, i))
    return array.view((_side(array),), lambda i: (i, i))


def trace(matrix: Array) -> Array:
    if matrix.rank != 2:
        _side(matrix)
    return reduced(diagonal(matrix), total, [0])


def _unit_row(index: Expr, size: Expr) -> Expr:
    return Expr(Op.ENTRY, (Expr(Op.IDENTITY, (size,)), index))


def _as_column(entry: Callable[[Expr], Expr], size: Expr) -> Expr:
    """Σ aₖ eₖ: the engine's own matrix with these rows."""
    k = new_index()
    return summation(Expr(Op.TRANSPOSE, (_unit_row(k, size),)) * entry(k), k, ONE, size)


def _as_matrix(matrix: Array) -> Expr:
    size = _side(matrix)
    if (count := whole(size)) and count <= MAX_UNROLLED:
        places = [number(k + 1) for k in range(count)]
        rows = (Expr(Op.TUPLE, tuple(matrix.at(i, j) for j in places)) for i in places)
        return Expr(Op.MATRIX, tuple(rows))
    j = new_index()
    return summation(_as_column(lambda i: matrix.at(i, j), size) * _unit_row(j, size), j, ONE, size)


def inverse(matrix: Array) -> Array:
    if _side(matrix) == ONE:
        return elementwise(lambda x: ONE / x, matrix)
    inverted = _as_matrix(matrix) ** -1
    return Array(matrix.shape, lambda i, j: Expr(Op.ENTRY, (inverted, i, j)))


def determinant(matrix: Array) -> Array:
    return scalar(Expr(Op.DET, (_as_matrix(matrix),)))


def matrix_power(matrix: Array, count: int) -> Array:
    size = _side(matrix)
    base = inverse(matrix) if count < 0 else matrix
    return reduce(matmul, [base] * abs(count)) if count else identity(size)


def largest(entry: Callable[[Expr], Expr], size: Expr) -> Expr:
    """The engine has no maximum over a range, but it has a norm: max a = ‖a + ‖a‖∞‖∞ − ‖a‖∞."""
    if (count := whole(size)) and count <= MAX_UNROLLED:
        entries = [entry(number(k + 1)) for k in range(count)]
        return reduce(lambda a, b: function("max", a, b), entries)
    lift = Expr(Op.NORM, (_as_column(entry, size),), "∞")
    return Expr(Op.NORM, (_as_column(lambda k: entry(k) + lift, size),), "∞") - lift


def smallest(entry: Callable[[Expr], Expr], size: Expr) -> Expr:
    return -largest(lambda k: -entry(k), size)


def outer(left: Array, right: Array) -> Array:
    return matmul(with_axis(left, 1), transposed(with_axis(right, 1)))


def softmax(array: Array, axes: Sequence[int]) -> Array:
    powers = elementwise(lambda x: function("exp", x), array)
    return elementwise(Expr.__truediv__, powers, reduced(powers, total, axes, keep=True))


def logistic(x: Expr) -> Expr:
    return ONE / (ONE + function("exp", -x))

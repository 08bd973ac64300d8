"""Operations on SymPy's values that treat numbers, vectors and matrices as authors do."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy

from derive.expr.tree import Op


def as_number(value: Any) -> Any:
    """θᵀx is a number to us, and a 1 × 1 matrix to SymPy."""
    return value[0, 0] if is_matrix(value) and value.shape == (1, 1) else value


def is_matrix(value: Any) -> bool:
    return bool(getattr(value, "is_Matrix", False))


def entry(matrix: Any, row: Any, column: Any = None) -> Any:
    if not is_matrix(matrix):
        return sympy.Function("entry")(matrix, row, *([] if column is None else [column]))
    if column is None:
        row, column = (1, row) if matrix.shape[0] == 1 else (row, 1)
    return matrix[row - 1, column - 1]


def elementwise(called: Callable[..., Any], args: list[Any]) -> Any:
    if len(args) == 1 and is_matrix(args[0]):
        t = sympy.Dummy("t")
        return args[0].applyfunc(sympy.Lambda(t, called(t)))
    return called(*args)


def predicate(name: str, *args: Any) -> Any:
    return sympy.AppliedPredicate(sympy.Predicate(name), *args)


def _root(x: Any, degree: Any) -> Any:
    if degree.is_odd and not is_matrix(x) and not x.is_nonnegative:
        return sympy.sign(x) * sympy.Abs(x) ** (1 / degree)
    return x ** (1 / degree)


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(base, sympy.Set):
        return sympy.Function("power")(base, exponent)
    if is_matrix(base) and not base.is_square:
        return sympy.hadamard_power(base, exponent)
    return base**exponent


def add(*terms: Any) -> Any:
    shapes = [term.shape for term in terms if is_matrix(term)]
    if not shapes:
        return sympy.Add(*terms)
    return reduce(
        operator.add, (t if is_matrix(t) else t * sympy.OneMatrix(*shapes[0]) for t in terms)
    )


def multiply(*factors: Any) -> Any:
    if not any(map(is_matrix, factors)):
        return sympy.Mul(*factors)
    return reduce(lambda left, right: as_number(left * right), factors)


def _divide(top: Any, bottom: Any) -> Any:
    if not is_matrix(bottom):
        return top / bottom
    inverses = elementwise(lambda t: 1 / t, [bottom])
    return sympy.hadamard_product(top, inverses) if is_matrix(top) else top * inverses


def _of_matrix(operation: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda x: operation(x) if is_matrix(x) else x


def _transpose(x: Any) -> Any:
    return x.T if is_matrix(x) else x


def _hadamard(*factors: Any) -> Any:
    return sympy.hadamard_product(*factors) if all(map(is_matrix, factors)) else multiply(*factors)


# These need only their operands, converted.
OPERATIONS: dict[Op, Callable[..., Any]] = {
    Op.DOTS: lambda: sympy.Symbol("…"),
    Op.UNSTATED: lambda: sympy.Symbol("?"),
    Op.ADD: add,
    Op.NEG: operator.neg,
    Op.MUL: multiply,
    Op.DIV: _divide,
    Op.POW: _power,
    Op.ROOT: _root,
    Op.CASES: lambda *parts: sympy.Piecewise(*zip(parts[::2], parts[1::2], strict=True)),
    Op.INDICATOR: lambda condition: sympy.Piecewise((1, condition), (0, True)),
    Op.ANTIDERIVATIVE: sympy.Integral,
    Op.ENTRY: entry,
    Op.IDENTITY: sympy.Identity,
    Op.ONES: lambda size: sympy.OneMatrix(size, 1),
    Op.TRANSPOSE: _transpose,
    Op.TRACE: _of_matrix(sympy.Trace),
    Op.DET: _of_matrix(sympy.Determinant),
    Op.INNER: lambda x, y: _of_matrix(sympy.Trace)(as_number(_transpose(x) * y)),
    Op.HADAMARD: _hadamard,
    Op.DIAG: _of_matrix(lambda x: sympy.DiagMatrix(x) if 1 in x.shape else sympy.DiagonalOf(x)),
    Op.INDEPENDENT: lambda *args: predicate("independent", *args),
    Op.AND: sympy.And,
    Op.OR: sympy.Or,
    Op.NOT: sympy.Not,
    Op.IMPLIES: sympy.Implies,
    Op.IFF: sympy.Equivalent,
    Op.TUPLE: sympy.Tuple,
    Op.SET: sympy.FiniteSet,
    Op.RANGE: lambda low, high: sympy.Intersection(sympy.Integers, sympy.Interval(low, high)),
}

"""Read vectors and matrices."""

from collections.abc import Sequence
from typing import Any

import sympy

from derive.model.context import Shape
from derive.model.expr import ZERO, Expr, Op
from derive.model.from_sympy.reader import NodeRule, Reader, Rule, plain
from derive.model.from_sympy.unknowns import NotSupported

_ENTRY = sympy.Dummy("t")


def _shape(reader: Reader, sizes: Sequence[Any]) -> Shape:
    return Shape(*reader.each(sizes))


def _matrix_member(reader: Reader, args: Sequence[Any]) -> Expr:
    label, indices, shape = args[0], reader.each(args[3:]), _shape(reader, args[1:3])
    return reader.unknowns.member(label, label.name, label.assumptions0, indices, shape)


def _element(reader: Reader, args: Sequence[Any]) -> Expr:
    """SymPy counts entries from 0."""
    matrix, row, column = args
    indices = (row + 1,) if matrix.shape[1] == 1 else (row + 1, column + 1)
    return Expr(Op.ENTRY, reader.each((matrix, *indices)))


def _matrix(reader: Reader, node: Any) -> Expr:
    return Expr(Op.MATRIX, tuple(Expr(Op.TUPLE, reader.each(row)) for row in node.tolist()))


def _ones(reader: Reader, sizes: Sequence[Any]) -> Expr:
    rows, columns = (Expr(Op.ONES, (size,)) for size in reader.each(sizes))
    return rows if sizes[1] == 1 else rows * Expr(Op.TRANSPOSE, (columns,))


def _elementwise(reader: Reader, args: Sequence[Any]) -> Expr:
    rule, matrix = args
    (parameter,), body = reader.each(rule.variables), reader.read(rule.expr)
    if body.op not in (Op.FUNCTION, Op.CALL) or body.args != (parameter,):
        body = reader.unknowns.abbreviation(body, parameter)
    return body.with_args([reader.read(matrix)])


def _hadamard_power(reader: Reader, args: Sequence[Any]) -> Expr:
    matrix, exponent = args
    if exponent.is_Matrix:
        raise NotSupported("a matrix as an exponent is not supported")
    return _elementwise(reader, (sympy.Lambda(_ENTRY, _ENTRY**exponent), matrix))


RULES: dict[str, Rule] = {
    "MatrixSymbol": lambda reader, args: reader.unknowns.symbol(
        tuple(args), args[0].name, {}, _shape(reader, args[1:])
    ),
    "MatrixMember": _matrix_member,
    "MatrixElement": _element,
    "Identity": plain(Op.IDENTITY),
    "OneMatrix": _ones,
    "ZeroMatrix": lambda reader, sizes: ZERO * _ones(reader, sizes),
    "BlockMatrix": lambda reader, args: reader.read(args[0]),
    "DiagMatrix": plain(Op.DIAG),
    "DiagonalOf": plain(Op.DIAG),
    "Adjoint": plain(Op.TRANSPOSE),  # a MatrixSymbol's entries are real
    "HadamardPower": _hadamard_power,
    "MatPow": plain(Op.POW),
    "Transpose": plain(Op.TRANSPOSE),
    "Trace": plain(Op.TRACE),
    "Determinant": plain(Op.DET),
    "HadamardProduct": plain(Op.HADAMARD),
    "DotProduct": plain(Op.INNER),
    "ElementwiseApplyFunction": _elementwise,
}

NODE_RULES: dict[str, NodeRule] = {"MatrixBase": _matrix}

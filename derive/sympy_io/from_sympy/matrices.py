"""Read vectors and matrices."""

from collections.abc import Sequence
from typing import Any

import sympy

from derive.expr.context import Shape
from derive.expr.substitution import substitute
from derive.expr.tree import ONE, ZERO, Expr, Op, function, summation, symbol
from derive.sympy_io.from_sympy.reader import NodeRule, Reader, Rule, plain
from derive.sympy_io.from_sympy.unknowns import NotSupported

_ENTRY = sympy.Dummy("t")
_OPERAND, _ROW, _COLUMN = map(symbol, ("M″", "i″", "j″"))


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
    """Only a named function is elementwise as it stands: t² of a matrix would be its square."""
    rule, matrix = args
    (parameter,), body = reader.each(rule.variables), reader.read(rule.expr)
    if body.op is Op.FUNCTION and body.args == (parameter,):
        return body.with_args([reader.read(matrix)])
    rows, columns = _shape(reader, matrix.shape)
    axes = [(index, size) for index, size in ((_ROW, rows), (_COLUMN, columns)) if size != ONE]
    entry = Expr(Op.ENTRY, (_OPERAND, *(index for index, _ in axes))) if axes else _OPERAND
    body = substitute(body, {parameter: entry})
    for index, size in axes:
        unit = Expr(Op.ENTRY, (Expr(Op.IDENTITY, (size,)), index))  # a row
        body *= Expr(Op.TRANSPOSE, (unit,)) if index is _ROW else unit
        body = summation(body, index, ONE, size)
    return reader.unknowns.abbreviation(body, _OPERAND).with_args([reader.read(matrix)])


def _diagonal(of_vector: bool) -> NodeRule:
    def rule(reader: Reader, node: Any) -> Expr:
        rows, columns = node.args[0].shape
        if not (1 in (rows, columns) if of_vector else rows == columns):
            raise NotSupported(f"{type(node).__name__} of a {rows}×{columns} is not supported")
        return Expr(Op.DIAG, reader.each(node.args))

    return rule


def _dot_product(reader: Reader, node: Any) -> Expr:
    """Each may be a row or a column, and neither is conjugated."""
    left, right = (vector if vector.shape[1] == 1 else vector.T for vector in node.args)
    return Expr(Op.TRANSPOSE, (reader.read(left),)) * reader.read(right)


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
    "Adjoint": lambda reader, args: function("conjugate", Expr(Op.TRANSPOSE, reader.each(args))),
    "HadamardPower": _hadamard_power,
    "MatPow": plain(Op.POW),
    "Transpose": plain(Op.TRANSPOSE),
    "Trace": plain(Op.TRACE),
    "Determinant": plain(Op.DET),
    "HadamardProduct": plain(Op.HADAMARD),
    "ElementwiseApplyFunction": _elementwise,
}

NODE_RULES: dict[str, NodeRule] = {
    "MatrixBase": _matrix,
    "BlockMatrix": lambda reader, node: reader.read(node.blocks),
    "DiagMatrix": _diagonal(of_vector=True),
    "DiagonalOf": _diagonal(of_vector=False),
    "DotProduct": _dot_product,
}

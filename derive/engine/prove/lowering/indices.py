"""Write vectors and matrices out by their entries, so that only numbers remain.

Handles: explicit expressions (see `explicit`) whose derivatives are carried out.
Method: a product is a sum over the shared index. What has no formula for its entries, such as an
    inverse, is an opaque OPERATOR of its operand's general entry. Equal operands then give equal
    atoms, and an atom still shows which bound or random variables it depends on.
Owes: nothing.
Misses: every relation between such atoms; `words` applies those beforehand.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive.engine.prove.lowering.build import (
    Unsupported,
    apart,
    delta,
    entry_indices,
    new_index,
    position,
    times,
    total,
    unit_index,
)
from derive.engine.prove.lowering.explicit import on_numbers
from derive.engine.prove.lowering.partials import as_partial
from derive.engine.prove.lowering.traits import is_diagonal, is_symmetric
from derive.expr.context import SCALAR
from derive.expr.shapes import Shapes, is_vector
from derive.expr.tree import BINDERS, NAMES, ONE, UNSTATED, Expr, Op, symbol
from derive.model.budget import tick

_LONGEST_POWER = 8  # written out as a product
_INEQUALITIES = ("<", "≤", ">", "≥")


class Indices:
    def __init__(self, shapes: Shapes) -> None:
        self.shapes = shapes
        self._known: dict[tuple[Expr, Expr, Expr], Expr] = {}

    def scalar(self, expr: Expr) -> Expr:
        """A number or a statement, free of matrices."""
        return self.entry(expr, ONE, ONE)

    def entry(self, expr: Expr, row: Expr, column: Expr) -> Expr:
        shape = self.shapes.of(expr)
        if UNSTATED in shape:
            raise Unsupported("a size is not stated")
        key = expr, ONE if shape.rows == ONE else row, ONE if shape.columns == ONE else column
        if (result := self._known.get(key)) is None:
            tick()
            result = self._known[key] = _RULES.get(expr.op, Indices._opaque)(self, *key)
        return result

    def general(self, expr: Expr) -> Expr:
        """A number that determines `expr`, for use as the operand of an atom."""
        shape = self.shapes.of(expr)
        if shape == SCALAR:
            return self.scalar(expr)
        if expr.op in (Op.SYMBOL, Op.MEMBER):
            return expr
        row, column = symbol(f"#row of {shape.rows!r}"), symbol(f"#column of {shape.columns!r}")
        return Expr(Op.OPERATOR, (self.entry(expr, row, column), *shape), "matrix")

    def _opaque(self, expr: Expr, row: Expr, column: Expr) -> Expr:
        args = tuple(map(self.general, expr.args))
        shape = self.shapes.of(expr)
        if shape == SCALAR and expr.op not in (Op.DET, Op.NORM):
            return expr.with_args(args)
        if expr.op in BINDERS:
            raise Unsupported("a product of matrices over a range")
        indices = self._indices(expr, row, column)
        return Expr(Op.OPERATOR, (*args, *indices), f"{expr.op} {expr.name}")

    def _indices(self, expr: Expr, row: Expr, column: Expr) -> tuple[Expr, ...]:
        """A symmetric matrix's entry is a function of i + j and ij, which forget the order."""
        if is_symmetric(expr, self.shapes):
            return row + column, row * column
        return entry_indices(self.shapes.of(expr), row, column)

    def _unknown(self, expr: Expr, row: Expr, column: Expr) -> Expr:
        if expr.op is Op.CALL and any(self.general(arg).name == "matrix" for arg in expr.args):
            args = (*map(self.general, expr.args), *self._indices(expr, row, column))
            return Expr(Op.OPERATOR, args, expr.key)
        whole = expr.with_args(map(self.general, expr.args))
        if self.shapes.is_scalar(expr):
            return whole
        if is_diagonal(expr, self.shapes):
            return delta(row, column) * Expr(Op.ENTRY, (whole, row, row))
        if is_symmetric(expr, self.shapes):
            return Expr(Op.OPERATOR, (whole, *self._indices(expr, row, column)), "symmetric")
        return Expr(Op.ENTRY, (whole, *self._indices(expr, row, column)))

    def _entrywise(self, expr: Expr, row: Expr, column: Expr) -> Expr:
        args = [self.entry(arg, row, column) for arg in expr.args]
        return on_numbers(expr, args) if expr.op is Op.FUNCTION else expr.with_args(args)

    def _linear(self, expr: Expr, row: Expr, column: Expr) -> Expr:
        if expr.op in BINDERS:
            expr = apart(expr, row.unknowns | column.unknowns)
        body, *others = expr.args
        return expr.with_args((self.entry(body, row, column), *map(self.general, others)))

    def _product(self, expr: Expr, row: Expr, column: Expr) -> Expr:
        matrices = [factor for factor in expr.args if not self.shapes.is_scalar(factor)]
        numbers = [self.scalar(factor) for factor in expr.args if self.shapes.is_scalar(factor)]
        runs, chain = self.shapes.split(matrices)
        numbers += [self._chain(run.args, ONE, ONE) for run in runs]
        return (
            times(*numbers, self._chain(chain, row, column))
            if matrices
            else expr.with_args(numbers)
        )

    def _chain(self, chain: Sequence[Expr], row: Expr, column: Expr) -> Expr:
        if len(chain) < 2:
            return self.entry(chain[0], row, column) if chain else ONE
        first, *rest = chain
        size = self.shapes.of(first).columns
        if size != ONE and (picked := unit_index(first)) is not None:
            return self._chain(rest, picked, column)
        if size != ONE and (picked := unit_index(rest[0])) is not None:
            return times(self.entry(first, row, picked), self._chain(rest[1:], ONE, column))
        shared = new_index(size, *chain, row, column)
        term = times(self.entry(first, row, shared), self._chain(rest, shared, column))
        return total(term, shared, size)

    def _power(self, expr: Expr, row: Expr, column: Expr) -> Expr:
        base, exponent = expr.args
        if self.shapes.is_scalar(base):
            return self._entrywise(expr, row, column)
        if is_diagonal(base, self.shapes):
            return delta(row, column) * self.entry(base, row, row) ** self.scalar(exponent)
        count = exponent.rational
        if count is None or count.denominator != 1 or not 0 <= count <= _LONGEST_POWER:
            return self._opaque(expr, row, column)
        return self._chain([base] * int(count), row, column) if count else delta(row, column)

    def _entry(self, expr: Expr, _: Expr, column: Expr) -> Expr:
        whole, *indices = expr.args
        if self.shapes.is_scalar(whole):
            return self._opaque(expr, ONE, ONE)
        picked = tuple(map(self.scalar, indices))
        if self.shapes.is_scalar(expr):
            return self.entry(whole, *position(self.shapes.of(whole), picked))
        return self.entry(whole, picked[0], column)

    def _trace(self, expr: Expr, *_: Expr) -> Expr:
        (matrix,) = expr.args
        size = self.shapes.of(matrix).rows
        index = new_index(size, matrix)
        return total(self.entry(matrix, index, index), index, size)

    def _determinant(self, expr: Expr, *_: Expr) -> Expr:
        (matrix,) = expr.args
        if self.shapes.is_scalar(matrix):
            return self.scalar(matrix)
        if not is_diagonal(matrix, self.shapes):
            return self._opaque(expr, ONE, ONE)
        size = self.shapes.of(matrix).rows
        index = new_index(size, matrix)
        return Expr(
            Op.PRODUCT, (self.entry(matrix, index, index), index, Expr(Op.RANGE, (ONE, size)))
        )

    def _diag(self, expr: Expr, row: Expr, column: Expr) -> Expr:
        diagonal = self.entry(expr.args[0], row, row)
        return (
            delta(row, column) * diagonal if is_vector(self.shapes.of(expr.args[0])) else diagonal
        )

    def _at(self, expr: Expr, row: Expr, column: Expr) -> Expr:
        partial = as_partial(expr)
        if partial is None:
            return self._derivative(expr, row, column)
        call, slots = partial
        if all(map(self.shapes.is_scalar, (call, *call.args))):
            return partial._replace(call=self.scalar(call)).expr
        args = (*map(self.general, call.args), *self._indices(expr, row, column))
        return Expr(Op.OPERATOR, args, f"{call.key} by {slots}")

    def _derivative(self, expr: Expr, *_: Expr) -> Expr:
        if not all(self.shapes.is_scalar(node) for node in expr.walk()):
            raise Unsupported("a derivative of a matrix was not carried out")
        return expr

    def _relation(self, expr: Expr, *_: Expr) -> Expr:
        left, right = expr.args
        if expr.name in "∈∉∼" or all(map(self.shapes.is_scalar, expr.args)):
            return self._opaque(expr, ONE, ONE)
        shape = self.shapes.of(right if self.shapes.is_scalar(left) else left)
        if expr.name == "≠":
            return Expr(Op.NOT, (self.scalar(Expr(Op.RELATION, expr.args, "=")),))
        # Between matrices, an inequality may be by entries or by quadratic forms.
        if expr.name != "=" and not (expr.name in _INEQUALITIES and is_vector(shape)):
            raise Unsupported(f"{expr.name} between matrices")
        row = new_index(shape.rows, expr)
        column = new_index(shape.columns, expr, row)
        statement = self._entrywise(expr, row, column)
        for index, size in ((column, shape.columns), (row, shape.rows)):
            if size != ONE:
                statement = Expr(Op.FORALL, (statement, index, Expr(Op.RANGE, (ONE, size))))
        return statement


_RULES: dict[Op, Callable[[Indices, Expr, Expr, Expr], Expr]] = {
    **dict.fromkeys(NAMES, Indices._unknown),
    **dict.fromkeys((Op.ADD, Op.NEG, Op.PLUS_MINUS, Op.DIV), Indices._entrywise),
    **dict.fromkeys((Op.FUNCTION, Op.CASES), Indices._entrywise),
    **dict.fromkeys((Op.SUM, Op.INTEGRAL, Op.LIMIT, Op.BETWEEN), Indices._linear),
    **dict.fromkeys((Op.EXPECTATION, Op.ANTIDERIVATIVE), Indices._linear),
    Op.MUL: Indices._product,
    Op.POW: Indices._power,
    Op.ENTRY: Indices._entry,
    Op.IDENTITY: lambda _, __, row, column: delta(row, column),
    Op.ONES: lambda *_: ONE,
    Op.TRANSPOSE: lambda indices, expr, row, column: indices.entry(expr.args[0], column, row),
    Op.TRACE: Indices._trace,
    Op.DET: Indices._determinant,
    Op.DIAG: Indices._diag,
    Op.AT: Indices._at,
    Op.DERIVATIVE: Indices._derivative,
    Op.RELATION: Indices._relation,
}

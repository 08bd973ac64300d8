"""The two kinds of SymPy node that SymPy itself lacks."""

from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement


class Held(sympy.Expr):  # type: ignore[misc]
    """An operation that has not been carried out, so nothing in it can collapse or move.

    The first argument is a `Str` that names a SymPy class or an `Op`; the others are its operands.
    Unlike `evaluate=False`, this survives pickling and `subs`, and touches no global state.
    """

    is_commutative = False


class MatrixMember(sympy.MatrixExpr):  # type: ignore[misc]
    """One of a family of vectors or matrices: (the family's symbol, rows, columns, *indices)."""

    @property
    def shape(self) -> Any:
        return self.args[1:3]

    def _entry(self, i: Any, j: Any, **_: Any) -> Any:
        return MatrixElement(self, i, j)

    def _eval_derivative(self, _: Any) -> Any:
        return sympy.ZeroMatrix(*self.shape)

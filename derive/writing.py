"""SymPy expressions that stay as they are written, for derivations.

SymPy turns log(exp(a)) into a, x/x into 1 and b + a into a + b as it builds them, so a step would
compare a line that nobody wrote with itself. Everything made from the symbols and functions here
keeps its form instead. Ordinary SymPy mixes in freely, and `.doit()` gives ordinary SymPy back.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy
from sympy.core.symbol import Str

from derive.api import Derivation as Derivation
from derive.expr.printing import to_latex, to_text
from derive.expr.tree import Op
from derive.sympy_io.from_sympy import Unknowns, as_sympy, from_sympy
from derive.sympy_io.from_sympy.assumptions import context_of
from derive.sympy_io.held import Held
from derive.sympy_io.to_sympy import to_sympy


class Written(Held):
    """A SymPy expression whose operators build on it and never rearrange it."""

    _op_priority = 100.0  # above SymPy's own, so that `plain * written` comes here too
    _iterable = False  # despite __getitem__

    def __add__(self, other: object) -> Written:
        return self._extended(Op.ADD, other)

    def __radd__(self, other: object) -> Written:
        return _hold(Op.ADD, other, self)

    def __sub__(self, other: object) -> Written:
        return self._extended(Op.ADD, _hold(Op.NEG, other))

    def __rsub__(self, other: object) -> Written:
        return _hold(Op.ADD, other, -self)

    def __mul__(self, other: object) -> Written:
        return self._extended(Op.MUL, other)

    def __rmul__(self, other: object) -> Written:
        return _hold(Op.MUL, other, self)

    __matmul__, __rmatmul__ = __mul__, __rmul__

    def __truediv__(self, other: object) -> Written:
        return _hold(Op.DIV, self, other)

    def __rtruediv__(self, other: object) -> Written:
        return _hold(Op.DIV, other, self)

    def __pow__(self, other: object) -> Written:
        return _hold(Op.POW, self, other)

    def __rpow__(self, other: object) -> Written:
        return _hold(Op.POW, other, self)

    def __neg__(self) -> Written:
        return _hold(Op.NEG, self)

    def __abs__(self) -> Written:
        return Abs(self)

    def __lt__(self, other: object) -> Any:
        return sympy.Lt(self, as_sympy(other), evaluate=False)

    def __le__(self, other: object) -> Any:
        return sympy.Le(self, as_sympy(other), evaluate=False)

    def __gt__(self, other: object) -> Any:
        return sympy.Gt(self, as_sympy(other), evaluate=False)

    def __ge__(self, other: object) -> Any:
        return sympy.Ge(self, as_sympy(other), evaluate=False)

    def __getitem__(self, position: object) -> Written:
        """An entry of a vector or matrix, counted from 1 as on the page."""
        return _hold(Op.ENTRY, self, *_indices(position))

    __iter__ = None

    @property
    def T(self) -> Written:
        return _hold(Op.TRANSPOSE, self)

    def doit(self, **hints: object) -> Any:
        unknowns = Unknowns()
        expr = from_sympy(self, unknowns)
        context = context_of([expr], [], unknowns)
        kinds = sympy.Symbol | sympy.MatrixSymbol
        own = {to_sympy(e, context): n for n, e in unknowns.read.items() if isinstance(n, kinds)}
        return to_sympy(expr, context).doit(**hints).xreplace(own)

    def _extended(self, op: Op, operand: object) -> Written:
        kind, *operands = self.args
        return _hold(op, *(operands if kind.name == op else [self]), operand)

    def _sympystr(self, _printer: object) -> str:
        return to_text(from_sympy(self))

    def _latex(self, _printer: object) -> str:
        return to_latex(from_sympy(self))


def _hold(kind: str, *operands: object) -> Written:
    return Written(Str(str(kind)), *map(as_sympy, operands))


def _indices(position: object) -> tuple[object, ...]:
    return position if isinstance(position, tuple) else (position,)


def written(value: object) -> Written:
    """A number or an ordinary SymPy expression, to build on without evaluation."""
    return _hold("UnevaluatedExpr", value)


def held(kind: type) -> Callable[..., Written]:
    """Any SymPy function, left unevaluated: `erf = held(sympy.erf)`."""
    return _holding(kind.__name__)


def _holding(kind: str) -> Callable[..., Written]:
    return lambda *operands: _hold(kind, *operands)


def symbol(name: str, **assumptions: bool) -> Written:
    """A real number, unless SymPy's assumptions or `random=True` say more."""
    return written(sympy.Symbol(name, **assumptions))


def symbols(names: str, **assumptions: bool) -> tuple[Written, ...]:
    return tuple(symbol(name, **assumptions) for name in names.replace(",", " ").split())


def matrix(name: str, rows: object, columns: object) -> Written:
    return _hold("MatrixSymbol", Str(name), rows, columns)


def vector(name: str, length: object) -> Written:
    """A column."""
    return matrix(name, length, 1)


def function(name: str, **assumptions: bool) -> Callable[..., Written]:
    """A function that is unknown, or that `Derivation.define` gives a meaning."""
    return lambda *operands: _hold("call", sympy.Symbol(name, **assumptions), *operands)


class Family:
    """Numbers, vectors or matrices picked by an index: `x[i]` is xᵢ, or with `superscript` x⁽ⁱ⁾."""

    def __init__(
        self,
        name: str,
        rows: object = 1,
        columns: object = 1,
        *,
        superscript: bool = False,
        **assumptions: bool,
    ) -> None:
        self._member = (sympy.Symbol(name + "^" * superscript, **assumptions), rows, columns)

    def __getitem__(self, position: object) -> Written:
        return _hold("MatrixMember", *self._member, *_indices(position))


def frac(top: object, bottom: object) -> Written:
    """For two integers, which Python's `/` would round."""
    return _hold(Op.DIV, top, bottom)


def sqrt(x: object) -> Written:
    return _hold(Op.ROOT, x, 2)


def Limit(body: object, variable: object, point: object, side: str = "+-") -> Written:
    """From both sides, unless `side` is "+" or "-"."""
    return _hold("Limit", body, variable, point, Str(side))


def Eq(left: object, right: object) -> Any:
    return sympy.Eq(written(left), written(right), evaluate=False)


def Ne(left: object, right: object) -> Any:
    return sympy.Ne(written(left), written(right), evaluate=False)


def Contains(element: object, values: Any) -> Any:
    """`values` is a SymPy set, or a Python one such as {0, 1}."""
    members = sympy.FiniteSet(*map(as_sympy, values)) if isinstance(values, set) else values
    return sympy.Contains(as_sympy(element), members, evaluate=False)


pi = written(sympy.pi)

# Of a vector or matrix, these are taken elementwise.
exp, log, Abs = held(sympy.exp), held(sympy.log), held(sympy.Abs)
sin, cos, tan, tanh = held(sympy.sin), held(sympy.cos), held(sympy.tan), held(sympy.tanh)

# These take SymPy's arguments. A derivative by a vector or matrix is a gradient.
Sum, Product, Integral = held(sympy.Sum), held(sympy.Product), held(sympy.Integral)
Derivative, Subs, Piecewise = held(sympy.Derivative), held(sympy.Subs), held(sympy.Piecewise)
kronecker = held(sympy.KroneckerDelta)

trace, det, diag, norm, inner = map(_holding, (Op.TRACE, Op.DET, Op.DIAG, Op.NORM, Op.INNER))
hadamard, identity, ones = map(_holding, (Op.HADAMARD, Op.IDENTITY, Op.ONES))
Expectation, Variance, Covariance = map(_holding, (Op.EXPECTATION, Op.VARIANCE, Op.COVARIANCE))

"""Turn any `Expr` into ordinary SymPy, which evaluates it as it is built.

What SymPy has no word for becomes an undefined function or predicate. A sum whose range runs
backwards is empty here but not in SymPy, so a caller that sums must check the bounds.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, NamedTuple

import sympy

from derive.model.context import SCALAR, Context, Trait
from derive.model.expr import ZERO, Expr, Op
from derive.model.from_sympy import SYMPY_SPELLINGS
from derive.model.held import MatrixMember
from derive.model.substitution import fresh

_SIGNS = {">": "positive", "<": "negative", "≥": "nonnegative", "≤": "nonpositive", "≠": "nonzero"}
_CONSTANTS = {
    "π": sympy.pi,
    "e": sympy.E,
    "i": sympy.I,
    "∞": sympy.oo,
    "γ": sympy.EulerGamma,
    "ℝ": sympy.Reals,
    "ℂ": sympy.Complexes,
    "ℚ": sympy.Rationals,
    "ℤ": sympy.Integers,
    "ℕ": sympy.Naturals0,
}
_RELATIONS = {
    "=": sympy.Eq,
    "≠": sympy.Ne,
    "<": sympy.Lt,
    "≤": sympy.Le,
    ">": sympy.Gt,
    "≥": sympy.Ge,
}


def to_sympy(expr: Expr, context: Context | None = None) -> Any:
    """Unknowns are real unless declared, and carry any sign that a fact such as x > 0 gives."""
    return _Scope(context or Context(), expr.unknowns, {}).convert(expr)


class _Scope(NamedTuple):
    context: Context
    free: frozenset[str]
    bound: Mapping[str, Any]

    def convert(self, expr: Expr) -> Any:
        if expr.op in _RULES:
            return _as_number(_RULES[expr.op](self, expr))
        args = [self.convert(arg) for arg in expr.args]
        return _as_number(_OPERATIONS[expr.op](*args))

    def each(self, exprs: tuple[Expr, ...]) -> list[Any]:
        return [self.convert(expr) for expr in exprs]

    def inside(self, binder: Expr) -> tuple[Any, Any]:
        """The body and the variable, to which the facts about a free namesake do not apply."""
        body, variable, _ = binder.args
        counts = binder.op in (Op.SUM, Op.PRODUCT)
        kind = {"integer": True} if counts else self.assumptions(variable.key)
        name = fresh(variable.name, self.free | self.bound.keys()).name
        inner = sympy.Symbol(name, **kind)
        scope = _Scope(self.context, self.free | {name}, {**self.bound, variable.key: inner})
        return scope.convert(body), inner

    def assumptions(self, key: str) -> dict[str, bool]:
        if self.context.has_trait(key, Trait.INTEGER):
            return {"integer": True}
        return {"complex" if self.context.has_trait(key, Trait.COMPLEX) else "real": True}


def _as_number(value: Any) -> Any:
    """θᵀx is a number to us, and a 1 × 1 matrix to SymPy."""
    return value[0, 0] if _is_matrix(value) and value.shape == (1, 1) else value


def _is_matrix(value: Any) -> bool:
    return bool(getattr(value, "is_Matrix", False))


def _symbol(scope: _Scope, expr: Expr) -> Any:
    if expr.key in scope.bound:
        return scope.bound[expr.key]
    context = scope.context
    if (shape := context.shape(expr.key)) != SCALAR:
        return sympy.MatrixSymbol(expr.name, *scope.each(shape))
    if context.has_trait(expr.key, Trait.RANDOM):
        return _stats().rv.RandomSymbol(sympy.Symbol(expr.name))
    signs = (
        _SIGNS[fact.name]
        for fact in context.facts
        if fact.name in _SIGNS and fact.args == (expr, ZERO)
    )
    sign = next(signs, None)
    return sympy.Symbol(expr.name, **scope.assumptions(expr.key), **({sign: True} if sign else {}))


def _stats() -> Any:
    import sympy.stats  # takes a third as long again as SymPy itself

    return sympy.stats


def _member(scope: _Scope, expr: Expr) -> Any:
    indices, context = scope.each(expr.args), scope.context
    if context.shape(expr.name) != SCALAR:
        return _entry(_symbol(scope, Expr(Op.SYMBOL, name=expr.name)), *indices)
    label = sympy.Symbol(expr.name, **scope.assumptions(expr.key))
    if (shape := context.shape(expr.key)) == SCALAR:
        return sympy.IndexedBase(label)[tuple(indices)]
    picking = context.declarations[expr.key].indices
    member = MatrixMember(label, *scope.each(shape), *indices[:picking])
    return _entry(member, *indices[picking:]) if indices[picking:] else member


def _entry(matrix: Any, row: Any, column: Any = None) -> Any:
    if not _is_matrix(matrix):
        return sympy.Function("entry")(matrix, row, *([] if column is None else [column]))
    if column is None:
        row, column = (1, row) if matrix.shape[0] == 1 else (row, 1)
    return matrix[row - 1, column - 1]


def _call(scope: _Scope, expr: Expr) -> Any:
    name = expr.name.rstrip("'")
    called, args = sympy.Function(name, **scope.assumptions(expr.key)), scope.each(expr.args)
    if name == expr.name:
        return _elementwise(called, args)
    t = sympy.Dummy("t", real=True)
    derivative = sympy.Derivative(called(*args[:-1], t), (t, len(expr.name) - len(name)))
    return _elementwise(lambda at: derivative.subs(t, at), args[-1:])


def _elementwise(called: Callable[..., Any], args: list[Any]) -> Any:
    if len(args) == 1 and _is_matrix(args[0]):
        t = sympy.Dummy("t")
        return args[0].applyfunc(sympy.Lambda(t, called(t)))
    return called(*args)


def _opaque(scope: _Scope, expr: Expr) -> Any:
    return sympy.Function(expr.name or str(expr.op))(*scope.each(expr.args))


def _predicate(name: str, *args: Any) -> Any:
    return sympy.Predicate(name)(*args)


def _root(x: Any, degree: Any) -> Any:
    if degree.is_odd and not _is_matrix(x) and not x.is_nonnegative:
        return sympy.sign(x) * sympy.Abs(x) ** (1 / degree)
    return x ** (1 / degree)


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(base, sympy.Set):
        return sympy.Function("power")(base, exponent)
    if _is_matrix(base) and not base.is_square:
        return sympy.hadamard_power(base, exponent)
    return base**exponent


def _add(*terms: Any) -> Any:
    shapes = [term.shape for term in terms if _is_matrix(term)]
    if not shapes:
        return sympy.Add(*terms)
    return reduce(
        operator.add, (t if _is_matrix(t) else t * sympy.OneMatrix(*shapes[0]) for t in terms)
    )


def _multiply(*factors: Any) -> Any:
    if not any(map(_is_matrix, factors)):
        return sympy.Mul(*factors)
    return reduce(lambda left, right: _as_number(left * right), factors)


def _divide(top: Any, bottom: Any) -> Any:
    if not _is_matrix(bottom):
        return top / bottom
    inverses = _elementwise(lambda t: 1 / t, [bottom])
    return sympy.hadamard_product(top, inverses) if _is_matrix(top) else top * inverses


def _over(kind: Any) -> Callable[[_Scope, Expr], Any]:
    def rule(scope: _Scope, expr: Expr) -> Any:
        body, variable = scope.inside(expr)
        over = expr.args[2]
        if over.op is Op.SET and expr.op is not Op.INTEGRAL:
            combine = _add if expr.op is Op.SUM else _multiply
            return combine(*(body.subs(variable, value) for value in scope.each(over.args)))
        if over.op is Op.RANGE:
            return kind(body, (variable, *scope.each(over.args)))
        if (domain := scope.convert(over)) == sympy.Reals:
            return kind(body, (variable, -sympy.oo, sympy.oo))
        return sympy.Function(str(expr.op))(sympy.Lambda(variable, body), domain)

    return rule


def _between(scope: _Scope, expr: Expr) -> Any:
    body, variable = scope.inside(expr)
    low, high = scope.each(expr.args[2].args)
    return sympy.Limit(body, variable, high, "-") - sympy.Limit(body, variable, low, "+")


def _derivative(scope: _Scope, expr: Expr) -> Any:
    body, by = expr.args
    if by.op is Op.POW:
        variable = scope.convert(by.args[0])
        return sympy.Derivative(scope.convert(body), variable) / scope.convert(by).diff(variable)
    return sympy.Derivative(*scope.each(expr.args))


def _matrix(scope: _Scope, expr: Expr) -> Any:
    rows = [scope.each(row.args) for row in expr.args]
    if not any(_is_matrix(entry) for row in rows for entry in row):
        return sympy.ImmutableMatrix(rows)
    blocks = [[x if _is_matrix(x) else sympy.ImmutableMatrix([x]) for x in row] for row in rows]
    return sympy.BlockMatrix(blocks)


def _of_matrix(operation: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda x: operation(x) if _is_matrix(x) else x


def _transpose(x: Any) -> Any:
    return x.T if _is_matrix(x) else x


def _norm(scope: _Scope, expr: Expr) -> Any:
    (x,) = scope.each(expr.args)
    if _is_matrix(x) and (expr.name == "F" or (expr.name in ("", "2") and 1 in x.shape)):
        return sympy.sqrt(sympy.Trace(x.T * x))
    return sympy.Function("norm" + expr.name, nonnegative=True)(x)


def _moment(kind: str) -> Callable[[_Scope, Expr], Any]:
    def rule(scope: _Scope, expr: Expr) -> Any:
        args = scope.each(expr.args)
        plain = not expr.name and len(args) == 1 + (expr.op is Op.COVARIANCE)
        if plain and all(_stats().rv.is_random(arg) for arg in args):
            return getattr(_stats(), kind)(*args)
        return sympy.Function(kind + expr.name)(*args)

    return rule


def _relation(scope: _Scope, expr: Expr) -> Any:
    left, right = scope.each(expr.args)
    if expr.name in _RELATIONS:
        return _RELATIONS[expr.name](left, right, evaluate=False)
    if expr.name in ("∈", "∉") and isinstance(right, sympy.Set):
        member = sympy.Contains(left, right)
        return member if expr.name == "∈" else ~member
    return _predicate(expr.name, left, right)


def _hadamard(*factors: Any) -> Any:
    return (
        sympy.hadamard_product(*factors) if all(map(_is_matrix, factors)) else _multiply(*factors)
    )


# These need only their operands, converted.
_OPERATIONS: dict[Op, Callable[..., Any]] = {
    Op.DOTS: lambda: sympy.Symbol("…"),
    Op.UNSTATED: lambda: sympy.Symbol("?"),
    Op.ADD: _add,
    Op.NEG: operator.neg,
    Op.MUL: _multiply,
    Op.DIV: _divide,
    Op.POW: _power,
    Op.ROOT: _root,
    Op.CASES: lambda *parts: sympy.Piecewise(*zip(parts[::2], parts[1::2], strict=True)),
    Op.INDICATOR: lambda condition: sympy.Piecewise((1, condition), (0, True)),
    Op.ANTIDERIVATIVE: sympy.Integral,
    Op.ENTRY: _entry,
    Op.IDENTITY: sympy.Identity,
    Op.ONES: lambda size: sympy.OneMatrix(size, 1),
    Op.TRANSPOSE: _transpose,
    Op.TRACE: _of_matrix(sympy.Trace),
    Op.DET: _of_matrix(sympy.Determinant),
    Op.INNER: lambda x, y: _of_matrix(sympy.Trace)(_as_number(_transpose(x) * y)),
    Op.HADAMARD: _hadamard,
    Op.DIAG: _of_matrix(lambda x: sympy.DiagMatrix(x) if 1 in x.shape else sympy.DiagonalOf(x)),
    Op.INDEPENDENT: lambda *args: _predicate("independent", *args),
    Op.AND: sympy.And,
    Op.OR: sympy.Or,
    Op.NOT: sympy.Not,
    Op.IMPLIES: sympy.Implies,
    Op.IFF: sympy.Equivalent,
    Op.TUPLE: sympy.Tuple,
    Op.SET: sympy.FiniteSet,
    Op.RANGE: lambda low, high: sympy.Intersection(sympy.Integers, sympy.Interval(low, high)),
}

_RULES: dict[Op, Callable[[_Scope, Expr], Any]] = {
    Op.NUMBER: lambda scope, expr: sympy.Rational(expr.rational),
    Op.SYMBOL: _symbol,
    Op.CONSTANT: lambda scope, expr: _CONSTANTS[expr.name],
    Op.MEMBER: _member,
    Op.CALL: _call,
    Op.FUNCTION: lambda scope, expr: _elementwise(
        getattr(sympy, SYMPY_SPELLINGS.get(expr.name, expr.name)), scope.each(expr.args)
    ),
    Op.OPERATOR: _opaque,
    Op.PLUS_MINUS: lambda scope, expr: (
        sympy.Symbol("±") * scope.convert(-expr.args[0] if expr.name == "∓" else expr.args[0])
    ),
    Op.SUM: _over(sympy.Sum),
    Op.PRODUCT: _over(sympy.Product),
    Op.INTEGRAL: _over(sympy.Integral),
    Op.LIMIT: lambda scope, expr: sympy.Limit(
        *scope.inside(expr), scope.convert(expr.args[2]), expr.name or "+-"
    ),
    Op.AT: lambda scope, expr: sympy.Subs(*scope.inside(expr), scope.convert(expr.args[2])),
    Op.BETWEEN: _between,
    Op.FORALL: lambda scope, expr: _predicate(
        "forall", *scope.inside(expr), scope.convert(expr.args[2])
    ),
    Op.DERIVATIVE: _derivative,
    Op.MATRIX: _matrix,
    Op.NORM: _norm,
    Op.EXPECTATION: _moment("Expectation"),
    Op.VARIANCE: _moment("Variance"),
    Op.COVARIANCE: _moment("Covariance"),
    Op.PROBABILITY: _opaque,
    Op.RELATION: _relation,
    Op.INTERVAL: lambda scope, expr: sympy.Interval(
        *scope.each(expr.args), expr.name[0] == "(", expr.name[1] == ")"
    ),
}

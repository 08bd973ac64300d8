"""Turn any `Expr` into ordinary SymPy, which evaluates it as it is built.

What SymPy has no word for becomes an undefined function or predicate. A sum whose range runs
backwards is empty here but not in SymPy, so a caller that sums must check the bounds.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import sympy

from derive.expr.context import SCALAR, Context, Trait
from derive.expr.functions import about
from derive.expr.substitution import fresh
from derive.expr.tree import ZERO, Expr, Op
from derive.sympy_io.held import MatrixMember
from derive.sympy_io.to_sympy.operations import (
    OPERATIONS,
    add,
    as_number,
    elementwise,
    entry,
    is_matrix,
    multiply,
    predicate,
)

_SIGNS = {
    ">": {"positive": True},
    "<": {"negative": True},
    "≥": {"nonnegative": True},
    "≤": {"nonpositive": True},
    "≠": {"zero": False},  # SymPy's `nonzero` would make a complex number real
}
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
        try:
            if expr.op in _RULES:
                return as_number(_RULES[expr.op](self, expr))
            return as_number(OPERATIONS[expr.op](*self.each(expr.args)))
        except (TypeError, ValueError):  # to SymPy it is ill-formed, as a case in words is
            return _opaque(self, expr)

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


def _symbol(scope: _Scope, expr: Expr) -> Any:
    if expr.key in scope.bound:
        return scope.bound[expr.key]
    context = scope.context
    if (shape := context.shape(expr.key)) != SCALAR:
        return sympy.MatrixSymbol(expr.name, *scope.each(shape))
    if context.has_trait(expr.key, Trait.RANDOM):
        return _stats().rv.RandomSymbol(sympy.Symbol(expr.name))
    facts = (fact for fact in context.facts if fact.args == (expr, ZERO))
    sign = next((_SIGNS[fact.name] for fact in facts if fact.name in _SIGNS), {})
    return sympy.Symbol(expr.name, **scope.assumptions(expr.key), **sign)


def _stats() -> Any:
    import sympy.stats  # takes a third as long again as SymPy itself

    return sympy.stats


def _member(scope: _Scope, expr: Expr) -> Any:
    indices, context = scope.each(expr.args), scope.context
    if context.shape(expr.name) != SCALAR:
        return entry(_symbol(scope, Expr(Op.SYMBOL, name=expr.name)), *indices)
    label = sympy.Symbol(expr.name, **scope.assumptions(expr.key))
    if (shape := context.shape(expr.key)) == SCALAR:
        return sympy.IndexedBase(label)[tuple(indices)]
    picking = context.declarations[expr.key].indices
    member = MatrixMember(label, *scope.each(shape), *indices[:picking])
    return entry(member, *indices[picking:]) if indices[picking:] else member


def _call(scope: _Scope, expr: Expr) -> Any:
    name = expr.name.rstrip("'")
    called, args = sympy.Function(name, **scope.assumptions(expr.key)), scope.each(expr.args)
    if name == expr.name:
        return elementwise(called, args)
    t = sympy.Dummy("t", real=True)
    derivative = sympy.Derivative(called(*args[:-1], t), (t, len(expr.name) - len(name)))
    return elementwise(lambda at: derivative.subs(t, at), args[-1:])


def _opaque(scope: _Scope, expr: Expr) -> Any:
    return sympy.Function(expr.name if expr.op is Op.OPERATOR else f"{expr.op}{expr.name}")(
        *scope.each(expr.args)
    )


def _over(kind: Any) -> Callable[[_Scope, Expr], Any]:
    def rule(scope: _Scope, expr: Expr) -> Any:
        body, variable = scope.inside(expr)
        over = expr.args[2]
        if over.op is Op.SET and expr.op is not Op.INTEGRAL:
            combine = add if expr.op is Op.SUM else multiply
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
    if not any(is_matrix(x) for row in rows for x in row):
        return sympy.ImmutableMatrix(rows)
    blocks = [[x if is_matrix(x) else sympy.ImmutableMatrix([x]) for x in row] for row in rows]
    return sympy.BlockMatrix(blocks)


def _norm(scope: _Scope, expr: Expr) -> Any:
    (x,) = scope.each(expr.args)
    if is_matrix(x) and (expr.name == "F" or (expr.name in ("", "2") and 1 in x.shape)):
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
    return predicate(expr.name, left, right)


def _function(scope: _Scope, expr: Expr) -> Any:
    known = getattr(sympy, about(expr).in_sympy or expr.name)
    # SymPy's `gcd` and `lcm` are commands, which would take their arguments for polynomials.
    function = known if isinstance(known, type) else sympy.Function(expr.name)
    return elementwise(function, scope.each(expr.args))


_RULES: dict[Op, Callable[[_Scope, Expr], Any]] = {
    Op.NUMBER: lambda scope, expr: sympy.Rational(expr.rational),
    Op.SYMBOL: _symbol,
    Op.CONSTANT: lambda scope, expr: _CONSTANTS[expr.name],
    Op.MEMBER: _member,
    Op.CALL: _call,
    Op.FUNCTION: _function,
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
    Op.FORALL: lambda scope, expr: predicate(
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

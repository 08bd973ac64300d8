"""Read SymPy expressions into `Expr`. No string is ever parsed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache
from numbers import Number
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from derive.model.context import Shape
from derive.model.expr import (
    FALSE,
    FUNCTIONS,
    INFINITY,
    ONE,
    TRUE,
    TWO,
    ZERO,
    Expr,
    Op,
    function,
    number,
    relation,
)
from derive.model.substitution import substitute
from derive.model.unknowns import NotSupported, Unknowns

Rule = Callable[[Unknowns, Sequence[Any]], Expr]


def from_sympy(expression: object, unknowns: Unknowns | None = None) -> Expr:
    """Expressions read with the same `unknowns` name their symbols alike, and record them there."""
    return _read(unknowns or Unknowns(), as_sympy(expression))


def as_sympy(value: object) -> Any:
    if isinstance(value, sympy.Basic):
        return value
    if isinstance(value, tuple):
        return sympy.Tuple(*map(as_sympy, value))
    if isinstance(value, Number | sympy.MatrixBase):
        return sympy.sympify(value, strict=True)
    hint = "; `derive.check_text` reads LaTeX" if isinstance(value, str) else ""
    raise NotSupported(f"expected a SymPy expression, not {type(value).__name__}{hint}")


def _read(unknowns: Unknowns, node: Any) -> Expr:
    kind = _kind(type(node))
    if kind in _LEAVES:
        return _LEAVES[kind](unknowns, node)
    if kind == "Held":
        return _apply(unknowns, node.args[0].name, node.args[1:])
    if kind in _FUNCTIONS and any(getattr(arg, "is_Matrix", False) for arg in node.args):
        raise NotSupported(f"{kind} of a matrix is not supported; `applyfunc` is elementwise")
    return _apply(unknowns, kind, node.args)


def _apply(unknowns: Unknowns, kind: str, args: Sequence[Any]) -> Expr:
    if kind in _RULES:
        return _RULES[kind](unknowns, args)
    if kind in _PLAIN:
        op, name = _PLAIN[kind]
        return Expr(op, _each(unknowns, args), name)
    raise NotSupported(f"SymPy's {kind} is not supported")


@cache
def _kind(cls: type) -> str:
    """The name of the nearest class that has a rule. Names spare us importing sympy.stats."""
    if issubclass(cls, AppliedUndef):
        return "AppliedUndef"
    known = _LEAVES.keys() | _RULES.keys() | _PLAIN.keys() | {"Held"}
    ours = (c.__name__ for c in cls.__mro__ if c.__module__.startswith(("sympy.", "derive.")))
    return next((name for name in ours if name in known), cls.__name__)


def _each(unknowns: Unknowns, nodes: Sequence[Any]) -> tuple[Expr, ...]:
    return tuple([_read(unknowns, node) for node in nodes])


def _float(_: Unknowns, node: Any) -> Expr:
    shown = Decimal(str(node))
    whole, _point, decimals = f"{shown.copy_abs():f}".partition(".")
    digits = Expr(Op.NUMBER, name=f"{whole}.{decimals.rstrip('0') or 0}")
    return -digits if shown < 0 else digits


def _shape(unknowns: Unknowns, sizes: Sequence[Any]) -> Shape:
    return Shape(*_each(unknowns, sizes))


def _index(unknowns: Unknowns, node: Any) -> Expr:
    index = unknowns.symbol(node, node.name, {"integer": True})
    if node.lower is not None:
        low, high = _each(unknowns, (node.lower, node.upper))
        bounds = [(low, index)] * (low != -INFINITY) + [(index, high)] * (high != INFINITY)
        unknowns.facts |= dict.fromkeys(relation(a, "≤", b) for a, b in bounds)
    return index


def _random(unknowns: Unknowns, node: Any) -> Expr:
    if node.pspace.args:
        unknowns.distributed = True
    return unknowns.symbol(node, node.symbol.name, {"random": True})


def _indexed(unknowns: Unknowns, args: Sequence[Any]) -> Expr:
    base, *indices = args
    return unknowns.member(base, base.name, base.label.assumptions0, _each(unknowns, indices))


def _matrix_member(unknowns: Unknowns, args: Sequence[Any]) -> Expr:
    label, indices, shape = args[0], _each(unknowns, args[3:]), _shape(unknowns, args[1:3])
    return unknowns.member(label, label.name, label.assumptions0, indices, shape)


def _product(unknowns: Unknowns, factors: Sequence[Any]) -> Expr:
    """SymPy has no minus sign and no fraction bar: put them back."""
    top: list[Any] = []
    bottom: list[Any] = []
    negative = factors[0].is_Number and factors[0].is_extended_negative
    for factor in (-factors[0], *factors[1:]) if negative else factors:
        if factor.is_Rational:
            top += [factor.numerator] * (factor.numerator != 1)
            bottom += [factor.denominator] * (factor.denominator != 1)
        elif factor.is_Pow and factor.is_commutative and _is_negative_number(factor.exp):
            bottom.append(sympy.Pow(factor.base, -factor.exp, evaluate=factor.exp == -1))
        else:
            top.append(factor)
    product = _multiplied(unknowns, top)
    quotient = product / _multiplied(unknowns, bottom) if bottom else product
    return -quotient if negative else quotient


def _is_negative_number(node: Any) -> bool:
    return bool(node.is_Rational and node.p < 0)


def _multiplied(unknowns: Unknowns, factors: list[Any]) -> Expr:
    read = tuple([from_sympy(factor, unknowns) for factor in factors])
    return Expr(Op.MUL, read) if len(read) > 1 else read[0] if read else number(1)


def _power(unknowns: Unknowns, args: Sequence[Any]) -> Expr:
    base, exponent = _each(unknowns, args)
    if args[1] is sympy.S.Half:
        return Expr(Op.ROOT, (base, TWO))
    return ONE / base if args[1] == -1 and args[0].is_commutative else base**exponent


def _binder(op: Op) -> Rule:
    def rule(unknowns: Unknowns, args: Sequence[Any]) -> Expr:
        body = _read(unknowns, args[0])
        for limit in args[1:]:
            variable, *ends = _each(unknowns, limit if isinstance(limit, sympy.Tuple) else [limit])
            if variable.op is not Op.SYMBOL or len(ends) not in (2, 0 if op is Op.INTEGRAL else 2):
                raise NotSupported(f"the limits of a {op} are written (symbol, low, high)")
            over = Expr(Op.RANGE, tuple(ends))
            body = Expr(op, (body, variable, over)) if ends else _antiderivative(body, variable)
        return body

    return rule


def _antiderivative(body: Expr, variable: Expr) -> Expr:
    return Expr(Op.ANTIDERIVATIVE, (body, variable))


def _derivative(unknowns: Unknowns, args: Sequence[Any]) -> Expr:
    body = _read(unknowns, args[0])
    for by in args[1:]:
        node, order = by if isinstance(by, sympy.Tuple) else (by, sympy.S.One)
        variable = _read(unknowns, node)
        if not order.is_Integer:
            raise NotSupported("a derivative of symbolic order is not supported")
        if variable.op not in (Op.SYMBOL, Op.MEMBER, Op.ENTRY, Op.POW):
            raise NotSupported(f"a derivative with respect to {node} is not supported")
        for _ in range(order):
            body = Expr(Op.DERIVATIVE, (body, variable))
    return body


def _subs(unknowns: Unknowns, args: Sequence[Any]) -> Expr:
    body = _read(unknowns, args[0])
    old, new = (_each(unknowns, a if isinstance(a, sympy.Tuple) else [a]) for a in args[1:])
    if len(old) == 1 and old[0].op is Op.SYMBOL:
        return Expr(Op.AT, (body, old[0], new[0]))
    return substitute(body, dict(zip(old, new, strict=True)))


def _limit(unknowns: Unknowns, args: Sequence[Any]) -> Expr:
    body, variable, point = _each(unknowns, args[:3])
    side = args[3].name
    two_sided = side == "+-" or point in (INFINITY, -INFINITY)
    return Expr(Op.LIMIT, (body, variable, point), "" if two_sided else side)


def _heaviside(unknowns: Unknowns, args: Sequence[Any]) -> Expr:
    x, at_zero = _each(unknowns, args)
    return Expr(
        Op.CASES, (ZERO, relation(x, "<", ZERO), ONE, relation(x, ">", ZERO), at_zero, TRUE)
    )


def _element(unknowns: Unknowns, args: Sequence[Any]) -> Expr:
    """SymPy counts entries from 0."""
    matrix, row, column = args
    indices = (row + 1,) if matrix.shape[1] == 1 else (row + 1, column + 1)
    return Expr(Op.ENTRY, _each(unknowns, (matrix, *indices)))


def _matrix(unknowns: Unknowns, node: Any) -> Expr:
    return Expr(Op.MATRIX, tuple(Expr(Op.TUPLE, _each(unknowns, row)) for row in node.tolist()))


def _ones(unknowns: Unknowns, sizes: Sequence[Any]) -> Expr:
    rows, columns = (Expr(Op.ONES, (size,)) for size in _each(unknowns, sizes))
    return rows if sizes[1] == 1 else rows * Expr(Op.TRANSPOSE, (columns,))


def _elementwise(unknowns: Unknowns, args: Sequence[Any]) -> Expr:
    rule, matrix = args
    (parameter,), body = _each(unknowns, rule.variables), _read(unknowns, rule.expr)
    if body.op not in (Op.FUNCTION, Op.CALL) or body.args != (parameter,):
        body = unknowns.abbreviation(body, parameter)
    return body.with_args([_read(unknowns, matrix)])


def _interval(unknowns: Unknowns, args: Sequence[Any]) -> Expr:
    brackets = ("(" if args[2] else "[") + (")" if args[3] else "]")
    return Expr(Op.INTERVAL, _each(unknowns, args[:2]), brackets)


def _integers(unknowns: Unknowns, args: Sequence[Any]) -> Expr:
    start, stop, step = args
    if step != 1:
        raise NotSupported("a Range with a step is not supported")
    return Expr(Op.RANGE, _each(unknowns, (start, stop - 1)))


def _probability(unknowns: Unknowns, args: Sequence[Any]) -> Expr:
    parts = (Expr(Op.TUPLE, _each(unknowns, part)) for part in (args[:1], args[1:]))
    return Expr(Op.PROBABILITY, tuple(parts), "P")


def _constant(value: Expr) -> Callable[[Unknowns, Any], Expr]:
    return lambda unknowns, node: Expr(value.op, value.args, value.name)


_CONSTANTS = {
    "Pi": "π",
    "Exp1": "e",
    "ImaginaryUnit": "i",
    "Infinity": "∞",
    "EulerGamma": "γ",
    "Reals": "ℝ",
    "Complexes": "ℂ",
    "Rationals": "ℚ",
    "Integers": "ℤ",
}
_RELATIONS = {
    "Equality": "=",
    "Unequality": "≠",
    "StrictLessThan": "<",
    "LessThan": "≤",
    "StrictGreaterThan": ">",
    "GreaterThan": "≥",
    "Contains": "∈",
}
SYMPY_SPELLINGS = {
    "abs": "Abs",
    "ceil": "ceiling",
    "min": "Min",
    "max": "Max",
    "mod": "Mod",
    "kronecker": "KroneckerDelta",
}
_FUNCTIONS = {SYMPY_SPELLINGS.get(name, name): name for name in sorted(FUNCTIONS)}

# Classes whose arguments are a node's arguments, as they stand.
_PLAIN: dict[str, tuple[Op, str]] = {
    **{op.value: (op, "") for op in Op},
    **{kind: (Op.FUNCTION, name) for kind, name in _FUNCTIONS.items()},
    **{kind: (Op.RELATION, sign) for kind, sign in _RELATIONS.items()},
    "Add": (Op.ADD, ""),
    "MatPow": (Op.POW, ""),
    "Identity": (Op.IDENTITY, ""),
    "Transpose": (Op.TRANSPOSE, ""),
    "Trace": (Op.TRACE, ""),
    "Determinant": (Op.DET, ""),
    "HadamardProduct": (Op.HADAMARD, ""),
    "DiagMatrix": (Op.DIAG, ""),
    "DotProduct": (Op.INNER, ""),
    "Expectation": (Op.EXPECTATION, ""),
    "Variance": (Op.VARIANCE, ""),
    "Covariance": (Op.COVARIANCE, ""),
    "And": (Op.AND, ""),
    "Or": (Op.OR, ""),
    "Not": (Op.NOT, ""),
    "Implies": (Op.IMPLIES, ""),
    "Tuple": (Op.TUPLE, ""),
    "FiniteSet": (Op.SET, ""),
}

# Classes whose arguments need rearranging.
_RULES: dict[str, Rule] = {
    "UnevaluatedExpr": lambda unknowns, args: _read(unknowns, args[0]),
    "Mul": _product,
    "Pow": _power,
    "Indexed": _indexed,
    "MatrixMember": _matrix_member,
    "array": lambda unknowns, args: unknowns.symbol(
        tuple(args), args[0].name, {}, _shape(unknowns, args[1:])
    ),
    "call": lambda unknowns, args: unknowns.call(
        args[0], args[0].name, args[0].assumptions0, _each(unknowns, args[1:])
    ),
    "Sum": _binder(Op.SUM),
    "Product": _binder(Op.PRODUCT),
    "Integral": _binder(Op.INTEGRAL),
    "Derivative": _derivative,
    "Subs": _subs,
    "Limit": _limit,
    "Piecewise": lambda unknowns, pieces: Expr(
        Op.CASES, _each(unknowns, [part for piece in pieces for part in piece])
    ),
    "Heaviside": _heaviside,
    "KroneckerDelta": lambda unknowns, args: function("kronecker", *_each(unknowns, args[:2])),
    "loggamma": lambda unknowns, args: function("log", function("gamma", *_each(unknowns, args))),
    "MatrixElement": _element,
    "OneMatrix": _ones,
    "ZeroMatrix": lambda unknowns, sizes: ZERO * _ones(unknowns, sizes),
    "BlockMatrix": lambda unknowns, args: _read(unknowns, args[0]),
    "ElementwiseApplyFunction": _elementwise,
    "Probability": _probability,
    "Equivalent": lambda unknowns, args: Expr(
        Op.AND, tuple(Expr(Op.IFF, _each(unknowns, (args[0], other))) for other in args[1:])
    ),
    "Interval": _interval,
    "Range": _integers,
}

# Classes that are more than their arguments.
_LEAVES: dict[str, Callable[[Unknowns, Any], Expr]] = {
    **{kind: _constant(Expr(Op.CONSTANT, name=name)) for kind, name in _CONSTANTS.items()},
    "NegativeInfinity": _constant(-INFINITY),
    "GoldenRatio": _constant((ONE + Expr(Op.ROOT, (number(5), TWO))) / 2),
    "Naturals": _constant(Expr(Op.RANGE, (ONE, INFINITY))),
    "Naturals0": _constant(Expr(Op.RANGE, (ZERO, INFINITY))),
    "BooleanTrue": _constant(TRUE),
    "BooleanFalse": _constant(FALSE),
    "Rational": lambda _, node: number(node.p if node.q == 1 else Fraction(node.p, node.q)),
    "Float": _float,
    "Symbol": lambda unknowns, node: unknowns.symbol(node, node.name, node.assumptions0),
    "Idx": _index,
    "RandomSymbol": _random,
    "MatrixSymbol": lambda unknowns, node: unknowns.symbol(
        node, node.name, {}, _shape(unknowns, node.shape)
    ),
    "AppliedUndef": lambda unknowns, node: unknowns.call(
        node.func, node.name, dict(node.default_assumptions), _each(unknowns, node.args)
    ),
    "MatrixBase": _matrix,
}

"""Read numbers, symbols, arithmetic and functions."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

import sympy

from derive.expr.context import Context, Trait
from derive.expr.functions import FUNCTIONS
from derive.expr.tree import (
    IMAGINARY,
    INFINITY,
    ONE,
    Expr,
    Op,
    function,
    multiply,
    number,
    relation,
    sqrt,
)
from derive.sympy_io.from_sympy.reader import NodeRule, Reader, Rule, plain
from derive.sympy_io.from_sympy.unknowns import NotSupported

MAX_DIGITS = 4_000  # Python prints no more than 4,300
_TOO_LONG = f"a number of more than {MAX_DIGITS:,} digits is not supported"
_TOO_LARGE = 10**MAX_DIGITS

_SYNONYMS: dict[str, Callable[..., Any]] = {
    "asec": lambda x: sympy.acos(1 / x),
    "acsc": lambda x: sympy.asin(1 / x),
    "acoth": lambda x: sympy.atanh(1 / x),
    "atan2": lambda y, x: sympy.arg(x + sympy.I * y, evaluate=False),
    "frac": lambda x: x - sympy.floor(x),
    "loggamma": lambda x: sympy.Piecewise((sympy.log(sympy.gamma(x)), x > 0), evaluate=False),
    "sinc": lambda x: sympy.Piecewise((1, sympy.Eq(x, 0)), (sympy.sin(x) / x, True)),
    "Heaviside": lambda x, at_zero=sympy.S.Half: sympy.Piecewise(
        (0, x < 0), (1, x > 0), (at_zero, True), evaluate=False
    ),
}
_FOR_REALS = ("atan2", "loggamma")  # elsewhere they take other branches than their synonyms
_CONSTANTS = {"Pi": "π", "Exp1": "e", "ImaginaryUnit": "i", "Infinity": "∞", "EulerGamma": "γ"}


def _rational(_: Reader, node: Any) -> Expr:
    return _whole(node.p) if node.q == 1 else _signed(node.p, _whole(abs(node.p)) / _whole(node.q))


def _whole(value: int) -> Expr:
    if abs(value) >= _TOO_LARGE:
        raise NotSupported(_TOO_LONG)
    return number(value)


def _signed(sign: int | Decimal, size: Expr) -> Expr:
    return -size if sign < 0 else size


def _float(_: Reader, node: Any) -> Expr:
    _sign, _mantissa, exponent, bits = node._mpf_
    if abs(exponent) + bits > 3 * MAX_DIGITS:
        raise NotSupported(_TOO_LONG)
    shown = Decimal(str(node))
    whole, _point, decimals = f"{shown.copy_abs():f}".partition(".")
    digits = Expr(Op.NUMBER, name=f"{whole}.{decimals.rstrip('0') or 0}")
    return _signed(shown, digits)


def _index(reader: Reader, node: Any) -> Expr:
    index = reader.unknowns.symbol(node, node.name, {"integer": True})
    if node.lower is not None:
        low, high = reader.each((node.lower, node.upper))
        bounds = [(low, index)] * (low != -INFINITY) + [(index, high)] * (high != INFINITY)
        reader.unknowns.facts |= dict.fromkeys(relation(a, "≤", b) for a, b in bounds)
    return index


def _indexed(reader: Reader, args: Sequence[Any]) -> Expr:
    base, *indices = args
    if not isinstance(base, sympy.IndexedBase):
        raise NotSupported(f"an index on a {type(base).__name__} is not supported")
    return reader.unknowns.member(base, base.name, base.label.assumptions0, reader.each(indices))


def _product(reader: Reader, factors: Sequence[Any]) -> Expr:
    """SymPy has no minus sign and no fraction bar: put them back."""
    top: list[Expr] = []
    bottom: list[Expr] = []
    negative = False
    for factor in factors:
        if factor.is_Rational:
            negative ^= factor.p < 0
            for part, whole in ((top, abs(factor.p)), (bottom, factor.q)):
                if whole != 1:
                    part.append(_whole(whole))
        elif _is_reciprocal(factor):
            bottom.append(_power(reader, (factor.base, -factor.exp)))
        elif factor.is_Float and factor < 0:
            negative ^= True
            top.append(reader.read(-factor))
        else:
            top.append(reader.read(factor))
    quotient = multiply(top) / multiply(bottom) if bottom else multiply(top)
    return -quotient if negative else quotient


def _is_reciprocal(factor: Any) -> bool:
    """A factor that does not commute has to keep its place."""
    return bool(
        factor.is_Pow and factor.is_commutative and factor.exp.is_Rational and factor.exp.p < 0
    )


def _power(reader: Reader, args: Sequence[Any]) -> Expr:
    base, exponent = args
    if exponent is sympy.S.One:
        return reader.read(base)
    if exponent is sympy.S.Half:
        return sqrt(reader.read(base))
    if exponent is sympy.S.NegativeOne and base.is_commutative:
        return ONE / reader.read(base)
    return Expr(Op.POW, reader.each(args))


def _function(name: str) -> Rule:
    def rule(reader: Reader, args: Sequence[Any]) -> Expr:
        # SymPy means the matrix exponential by exp(A), and we would mean each entry's.
        if any(getattr(arg, "is_Matrix", False) for arg in args):
            raise NotSupported(f"{name} of a matrix is not supported; `applyfunc` is elementwise")
        return Expr(Op.FUNCTION, reader.each(args), name)

    return rule


def _synonym(kind: str) -> Rule:
    def rule(reader: Reader, args: Sequence[Any]) -> Expr:
        parts, known = Expr(Op.TUPLE, reader.each(args)), Context(reader.unknowns.declarations)
        if kind in _FOR_REALS and (
            IMAGINARY in parts.walk()
            or any(known.has_trait(k, Trait.COMPLEX) for k in parts.unknowns)
        ):
            raise NotSupported(f"{kind} of a complex number is not supported")
        return reader.read(_SYNONYMS[kind](*args))

    return rule


def constant(name: str) -> NodeRule:
    return lambda reader, node: Expr(Op.CONSTANT, name=name)


RULES: dict[str, Rule] = {
    **{row.in_sympy or name: _function(name) for name, row in FUNCTIONS.items()},
    "KroneckerDelta": lambda reader, args: function("kronecker", *reader.each(args[:2])),
    **{kind: _synonym(kind) for kind in _SYNONYMS},
    "UnevaluatedExpr": lambda reader, args: reader.read(args[0]),
    "Add": plain(Op.ADD),
    "Mul": _product,
    "Pow": _power,
    "Indexed": _indexed,
    "call": lambda reader, args: reader.unknowns.call(
        args[0], args[0].name, args[0].assumptions0, reader.each(args[1:])
    ),
    "Piecewise": lambda reader, pieces: Expr(
        Op.CASES, reader.each(part for piece in pieces for part in piece)
    ),
}

NODE_RULES: dict[str, NodeRule] = {
    **{kind: constant(name) for kind, name in _CONSTANTS.items()},
    "NegativeInfinity": lambda reader, node: -reader.read(-node),
    "GoldenRatio": lambda reader, node: reader.read(node.expand(func=True)),
    "Rational": _rational,
    "Poly": lambda reader, node: reader.read(node.as_expr()),
    "Float": _float,
    "Symbol": lambda reader, node: reader.unknowns.symbol(node, node.name, node.assumptions0),
    "Idx": _index,
    "AppliedUndef": lambda reader, node: reader.unknowns.call(
        node.func, node.name, dict(node.default_assumptions), reader.each(node.args)
    ),
}

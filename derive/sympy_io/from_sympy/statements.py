"""Read relations, logic and sets."""

from collections.abc import Sequence
from typing import Any

from derive.expr.tree import INFINITY, Expr, Op
from derive.sympy_io.from_sympy.reader import NodeRule, Reader, Rule, plain
from derive.sympy_io.from_sympy.scalars import constant
from derive.sympy_io.from_sympy.unknowns import NotSupported


def _interval(reader: Reader, args: Sequence[Any]) -> Expr:
    brackets = ("(" if args[2] else "[") + (")" if args[3] else "]")
    return Expr(Op.INTERVAL, reader.each(args[:2]), brackets)


def _integers(reader: Reader, args: Sequence[Any]) -> Expr:
    start, stop, step = args
    if step != 1:
        raise NotSupported("a Range with a step is not supported")
    return Expr(Op.RANGE, reader.each((start, stop - 1)))


def membership(reader: Reader, element: Expr, members: Any) -> Expr:
    if members.is_Union or members.is_Intersection:
        parts = tuple(membership(reader, element, part) for part in members.args)
        return Expr(Op.OR if members.is_Union else Op.AND, parts)
    return Expr(Op.RELATION, (element, reader.read(members)), "∈")


def _equivalent(reader: Reader, args: Sequence[Any]) -> Expr:
    pairs = [Expr(Op.IFF, reader.each((args[0], other))) for other in args[1:]]
    return pairs[0] if len(pairs) == 1 else Expr(Op.AND, tuple(pairs))


RULES: dict[str, Rule] = {
    "Equality": plain(Op.RELATION, "="),
    "Unequality": plain(Op.RELATION, "≠"),
    "StrictLessThan": plain(Op.RELATION, "<"),
    "LessThan": plain(Op.RELATION, "≤"),
    "StrictGreaterThan": plain(Op.RELATION, ">"),
    "GreaterThan": plain(Op.RELATION, "≥"),
    "Contains": lambda reader, args: membership(reader, reader.read(args[0]), args[1]),
    "BooleanTrue": plain(Op.AND),
    "BooleanFalse": plain(Op.OR),
    "And": plain(Op.AND),
    "Or": plain(Op.OR),
    "Not": plain(Op.NOT),
    "Implies": plain(Op.IMPLIES),
    "Equivalent": _equivalent,
    "Tuple": plain(Op.TUPLE),
    "FiniteSet": plain(Op.SET),
    "Interval": _interval,
    "Range": _integers,
}

NODE_RULES: dict[str, NodeRule] = {
    "Reals": constant("ℝ"),
    "Complexes": constant("ℂ"),
    "Rationals": constant("ℚ"),
    "Integers": constant("ℤ"),
    "Naturals": lambda reader, node: Expr(Op.RANGE, (reader.read(node.inf), INFINITY)),
}

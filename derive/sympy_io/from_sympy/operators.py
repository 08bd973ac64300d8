"""Read what binds a variable: sums, integrals, limits and derivatives."""

from collections.abc import Sequence
from typing import Any

import sympy

from derive.expr.context import SCALAR, Declaration
from derive.expr.substitution import fresh, substitute
from derive.expr.tree import INFINITY, Expr, Op
from derive.sympy_io.from_sympy.reader import Reader, Rule
from derive.sympy_io.from_sympy.unknowns import NotSupported

MAX_ORDER = 40


def _series(op: Op) -> Rule:
    def rule(reader: Reader, args: Sequence[Any]) -> Expr:
        body = reader.read(args[0])
        for limit in args[1:]:
            match reader.each(_items(limit)):
                case [Expr(Op.SYMBOL) as variable, low, high]:
                    body = Expr(op, (body, variable, Expr(Op.RANGE, (low, high))))
                case [Expr(Op.SYMBOL) as variable] if op is Op.INTEGRAL:
                    body = Expr(Op.ANTIDERIVATIVE, (body, variable))
                case _:
                    raise NotSupported(f"{op} limits are written (symbol, low, high), not {limit}")
        return body

    return rule


def _items(node: Any) -> Sequence[Any]:
    return node.args if isinstance(node, sympy.Tuple) else [node]


def _derivative(reader: Reader, args: Sequence[Any]) -> Expr:
    body = reader.read(args[0])
    for by in args[1:]:
        node, order = by if isinstance(by, sympy.Tuple) else (by, sympy.S.One)
        variable = reader.read(node)
        if not order.is_Integer:
            raise NotSupported("a derivative of symbolic order is not supported")
        if order > MAX_ORDER:
            raise NotSupported(f"a derivative of order above {MAX_ORDER} is not supported")
        # SymPy's own Derivative, which always has an order, gives a column to each output.
        is_jacobian = by is not node and args[0].is_Matrix and node.is_Matrix
        layout = "transposed" if is_jacobian and args[0].shape != (1, 1) else ""
        for _ in range(order):
            body = _differentiated(reader, body, variable, layout)
    return body


def _differentiated(reader: Reader, body: Expr, variable: Expr, layout: str) -> Expr:
    if variable.op in (Op.SYMBOL, Op.MEMBER, Op.ENTRY, Op.POW):
        by_number = reader.unknowns.declarations.get(variable.key, Declaration()).shape == SCALAR
        return Expr(Op.DERIVATIVE, (body, variable), layout, style="" if by_number else "∂")
    # SymPy's chain rule gives d f(g(x)) / d g(x). A g′(x) beside it is held fixed, and we cannot.
    if variable.op is not Op.CALL or any(
        node.op in (Op.DERIVATIVE, Op.ANTIDERIVATIVE)
        and variable in node.args[0].walk()
        and node.args[1].unknowns & variable.unknowns
        for node in body.walk()
    ):
        raise NotSupported("a derivative must be by a symbol, an entry, or a function's value")
    stand_in = fresh("u", body.unknowns | variable.unknowns | reader.unknowns.keys)
    slope = Expr(Op.DERIVATIVE, (substitute(body, {variable: stand_in}), stand_in))
    return Expr(Op.AT, (slope, stand_in, variable))


def _subs(reader: Reader, args: Sequence[Any]) -> Expr:
    parts, values = map(_items, args[1:])
    old, new = reader.each(parts), reader.each(values)
    if any(part.op is Op.ENTRY for part in old):  # it would be missed where its matrix is whole
        raise NotSupported("Subs of an entry is not supported")
    if any(part.op is not Op.SYMBOL for part in old):  # to match a pattern is SymPy's work
        return reader.read(args[0].subs(list(zip(parts, values, strict=True))))
    body, pairs = reader.read(args[0]), list(zip(old, new, strict=True))
    for k, (variable, value) in enumerate(pairs[: len(old)]):
        # All go in at once, so a value that names a later variable has to wait for it.
        if any(later.key in value.unknowns for later in old[k + 1 :]):
            stand_in = fresh(variable.name, reader.unknowns.keys)
            pairs[k] = variable, stand_in
            pairs.append((stand_in, value))
    for variable, value in pairs:
        body = Expr(Op.AT, (body, variable, value))
    return body


def _limit(reader: Reader, args: Sequence[Any]) -> Expr:
    body, variable, point = reader.each(args[:3])
    side = args[3].name
    two_sided = side == "+-" or point in (INFINITY, -INFINITY)
    return Expr(Op.LIMIT, (body, variable, point), "" if two_sided else side)


RULES: dict[str, Rule] = {
    "Sum": _series(Op.SUM),
    "Product": _series(Op.PRODUCT),
    "Integral": _series(Op.INTEGRAL),
    "Derivative": _derivative,
    "Subs": _subs,
    "Limit": _limit,
}

"""Read what binds a variable: sums, integrals, limits, derivatives and expectations."""

from collections.abc import Sequence
from typing import Any

import sympy

from derive.model.context import SCALAR, Declaration
from derive.model.expr import INFINITY, Expr, Op
from derive.model.from_sympy.reader import NodeRule, Reader, Rule, plain
from derive.model.from_sympy.statements import membership
from derive.model.from_sympy.unknowns import NotSupported
from derive.model.substitution import fresh, substitute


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
        for _ in range(order):
            body = _differentiated(reader, body, variable)
    return body


def _differentiated(reader: Reader, body: Expr, variable: Expr) -> Expr:
    if variable.op in (Op.SYMBOL, Op.MEMBER, Op.ENTRY, Op.POW):
        by_number = reader.unknowns.declarations.get(variable.key, Declaration()).shape == SCALAR
        return Expr(Op.DERIVATIVE, (body, variable), style="" if by_number else "∂")
    # SymPy's chain rule gives d f(g(x)) / d g(x). A g′(x) beside it is held fixed, and we cannot.
    if variable.op is not Op.CALL or any(
        node.op is Op.DERIVATIVE and node.args[0] == variable for node in body.walk()
    ):
        raise NotSupported("a derivative must be by a symbol, an entry, or a function's value")
    stand_in = fresh("u", body.unknowns | variable.unknowns)
    slope = Expr(Op.DERIVATIVE, (substitute(body, {variable: stand_in}), stand_in))
    return Expr(Op.AT, (slope, stand_in, variable))


def _subs(reader: Reader, args: Sequence[Any]) -> Expr:
    body = reader.read(args[0])
    old, new = (reader.each(_items(arg)) for arg in args[1:])
    if len(old) == 1 and old[0].op is Op.SYMBOL:
        return Expr(Op.AT, (body, old[0], new[0]))
    return substitute(body, dict(zip(old, new, strict=True)))


def _limit(reader: Reader, args: Sequence[Any]) -> Expr:
    body, variable, point = reader.each(args[:3])
    side = args[3].name
    two_sided = side == "+-" or point in (INFINITY, -INFINITY)
    return Expr(Op.LIMIT, (body, variable, point), "" if two_sided else side)


def _probability(reader: Reader, args: Sequence[Any]) -> Expr:
    parts = (Expr(Op.TUPLE, reader.each(part)) for part in (args[:1], args[1:]))
    return Expr(Op.PROBABILITY, tuple(parts), "P")


def _random(reader: Reader, node: Any) -> Expr:
    variable = reader.unknowns.symbol(node, node.symbol.name, {"random": True})
    if _is_distributed(node):
        reader.unknowns.distributed = True
        support = node.pspace.distribution.set
        support = sympy.FiniteSet(*support) if isinstance(support, set) else support
        if support != sympy.Reals:
            reader.unknowns.facts[membership(reader, variable, support)] = None
    return variable


def _is_distributed(node: Any) -> bool:
    return any(part.pspace.args for part in node.atoms(sympy.stats.rv.RandomSymbol))


def _moment(kind: str) -> NodeRule:
    """That of a named distribution is an integral or a sum against its density."""

    def rule(reader: Reader, node: Any) -> Expr:
        if reader.unknowns.any_distribution or not _is_distributed(node):
            return RULES[kind](reader, node.args)
        explicit = node.rewrite(sympy.Integral)
        if _is_distributed(explicit):
            raise NotSupported(f"SymPy cannot write {node} as an integral")
        return reader.read(explicit)

    return rule


RULES: dict[str, Rule] = {
    "Sum": _series(Op.SUM),
    "Product": _series(Op.PRODUCT),
    "Integral": _series(Op.INTEGRAL),
    "Derivative": _derivative,
    "Subs": _subs,
    "Limit": _limit,
    "Expectation": plain(Op.EXPECTATION),
    "Variance": plain(Op.VARIANCE),
    "Covariance": plain(Op.COVARIANCE),
    "Probability": _probability,
}

NODE_RULES: dict[str, NodeRule] = {
    **{kind: _moment(kind) for kind in ("Expectation", "Variance", "Covariance", "Probability")},
    "RandomSymbol": _random,
}

"""Read random variables and their moments, from `sympy.stats`."""

from collections.abc import Sequence
from types import FunctionType
from typing import Any

import sympy

from derive.expr.tree import Expr, Op
from derive.sympy_io.from_sympy.reader import NodeRule, Reader, Rule, plain
from derive.sympy_io.from_sympy.statements import membership
from derive.sympy_io.from_sympy.unknowns import NotSupported
from derive.sympy_io.held import Held


def _probability(reader: Reader, args: Sequence[Any]) -> Expr:
    parts = (Expr(Op.TUPLE, reader.each(part)) for part in (args[:1], args[1:]))
    return Expr(Op.PROBABILITY, tuple(parts), "P")


def _random(reader: Reader, node: Any) -> Expr:
    if type(node).__name__ != "RandomSymbol":  # a matrix, a joint variable or a process
        raise NotSupported(f"SymPy's {type(node).__name__} is not supported")
    unknowns = reader.unknowns
    variable = unknowns.symbol(node, node.symbol.name, {"random": True})
    if node.pspace.args:
        law = node.pspace.distribution
        unknowns.distributed = True
        unknowns.parameters |= {part.key for part in reader.each(_by_name(law.free_symbols))}
        support = sympy.FiniteSet(*law.set) if isinstance(law.set, set) else law.set
        if support != sympy.Reals:
            unknowns.facts[membership(reader, variable, support)] = None
        _require(reader, law)
    return variable


def _by_name(symbols: set[Any]) -> list[Any]:
    return sorted(symbols, key=sympy.default_sort_key)


def _require(reader: Reader, law: Any) -> None:
    """Such facts as σ > 0, which SymPy states only to `_value_check`, and then forgets."""
    found: list[Any] = []

    def record(condition: Any, _message: str) -> None:
        found.extend(condition if isinstance(condition, list | tuple) else [condition])

    if isinstance(check := getattr(law, "check", None), FunctionType):
        FunctionType(check.__code__, {**check.__globals__, "_value_check": record})(*law.args)
    facts = (fact for fact in found if isinstance(fact, sympy.Rel | sympy.And | sympy.Or))
    reader.unknowns.facts |= dict.fromkeys(reader.each(facts))


def _variables(*nodes: Any) -> list[Any]:
    """Without importing `sympy.stats`, which a derivation may do without."""
    parts = (part for node in nodes for part in sympy.preorder_traversal(node))
    return _by_name({part for part in parts if hasattr(part, "pspace")})


def _moment(kind: str, abstract: Rule) -> Rule:
    """That of a named distribution is an integral or a sum against its density."""

    def rule(reader: Reader, args: Sequence[Any]) -> Expr:
        variables = [] if reader.unknowns.any_distribution else _variables(*args)
        if not any(named := [variable.pspace.args for variable in variables]):
            return abstract(reader, args)
        moment = getattr(sympy.stats, kind)(*map(_ordinary, args))
        if not all(named) or _variables(explicit := moment.rewrite(sympy.Integral)):
            raise NotSupported(f"SymPy cannot write {moment} as an integral")
        for variable in variables:
            _require(reader, variable.pspace.distribution)
        return reader.read(explicit)

    return rule


def _ordinary(node: Any) -> Any:
    if node.has(Held):
        raise NotSupported("the moment of a named distribution takes ordinary SymPy")
    return node


_MOMENTS = {"Expectation": Op.EXPECTATION, "Variance": Op.VARIANCE, "Covariance": Op.COVARIANCE}

RULES: dict[str, Rule] = {
    # `derive.writing` names a moment by its Op.
    **{name: _moment(kind, plain(op)) for kind, op in _MOMENTS.items() for name in (kind, op)},
    "Probability": _moment("Probability", _probability),
}

NODE_RULES: dict[str, NodeRule] = {"RandomSymbol": _random}

"""Read random variables and their moments, from `sympy.stats`."""

from collections.abc import Sequence
from types import FunctionType
from typing import Any

import sympy

from derive.model.expr import Expr, Op
from derive.model.from_sympy.reader import NodeRule, Reader, Rule, plain
from derive.model.from_sympy.statements import membership
from derive.model.from_sympy.unknowns import NotSupported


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
        unknowns.facts |= dict.fromkeys(reader.each(_requirements(law)))
    return variable


def _by_name(symbols: set[Any]) -> list[Any]:
    return sorted(symbols, key=sympy.default_sort_key)


def _requirements(law: Any) -> list[Any]:
    """Such as σ > 0. SymPy states them only to `_value_check`, which drops the undecided."""
    found: list[Any] = []

    def record(condition: Any, _message: str) -> None:
        found.extend(condition if isinstance(condition, list | tuple) else [condition])

    if isinstance(check := getattr(law, "check", None), FunctionType):
        FunctionType(check.__code__, {**check.__globals__, "_value_check": record})(*law.args)
    return [fact for fact in found if isinstance(fact, sympy.Rel | sympy.And | sympy.Or)]


def _variables(node: Any) -> Any:
    return node.atoms(sympy.stats.rv.RandomSymbol)


def _moment(kind: str) -> NodeRule:
    """That of a named distribution is an integral or a sum against its density."""

    def rule(reader: Reader, node: Any) -> Expr:
        abstract = RULES[kind](reader, node.args)
        named = [bool(variable.pspace.args) for variable in _variables(node)]
        if reader.unknowns.any_distribution or not any(named):
            return abstract
        if not all(named) or _variables(explicit := node.rewrite(sympy.Integral)):
            raise NotSupported(f"SymPy cannot write {node} as an integral")
        return reader.read(explicit)

    return rule


RULES: dict[str, Rule] = {
    "Expectation": plain(Op.EXPECTATION),
    "Variance": plain(Op.VARIANCE),
    "Covariance": plain(Op.COVARIANCE),
    "Probability": _probability,
}

NODE_RULES: dict[str, NodeRule] = {
    **{kind: _moment(kind) for kind in RULES},
    "RandomSymbol": _random,
}

"""Walk a SymPy expression, and hand each node to the rule for its class."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from numbers import Number
from typing import Any, NamedTuple

import sympy
from sympy.core.function import AppliedUndef

from derive.expr.tree import Expr, Op
from derive.sympy_io.from_sympy.unknowns import NotSupported, Unknowns
from derive.sympy_io.held import Held

# Rules go by a class's name, which is all that a Held node has, and spares importing sympy.stats.
Rule = Callable[["Reader", Sequence[Any]], Expr]  # is given the node's arguments
NodeRule = Callable[["Reader", Any], Expr]  # is given the node, where that is more than they are


class Reader(NamedTuple):
    unknowns: Unknowns
    rules: Mapping[str, Rule]
    node_rules: Mapping[str, NodeRule]

    def read(self, node: Any) -> Expr:
        """Equal parts come out as one object, which is quick to compare."""
        known = self.unknowns.read
        if (expr := known.get(node)) is None:
            expr = known[node] = self._by_rule(node)
        return expr

    def _by_rule(self, node: Any) -> Expr:
        held = isinstance(node, Held)
        kinds = (node.args[0].name,) if held else _kinds(node.__class__)
        for kind in kinds:
            if kind in self.node_rules and not held:
                return self.node_rules[kind](self, node)
            if kind in self.rules:
                return self.rules[kind](self, node.args[held:])
        raise NotSupported(f"SymPy's {kinds[0] if held else type(node).__name__} is not supported")

    def each(self, nodes: Iterable[Any]) -> tuple[Expr, ...]:
        return tuple([self.read(node) for node in nodes])


@cache
def _kinds(cls: type) -> tuple[str, ...]:
    """Nearest first. A user's own class called `gamma` is not the gamma function."""
    if issubclass(cls, AppliedUndef):
        return ("AppliedUndef",)
    return tuple(c.__name__ for c in cls.__mro__ if c.__module__.startswith(("sympy.", "derive.")))


def plain(op: Op, name: str = "") -> Rule:
    """For a class whose arguments are the node's, as they stand."""
    return lambda reader, args: Expr(op, reader.each(args), name)


def as_sympy(value: object) -> Any:
    if isinstance(value, sympy.Basic):
        return value
    if isinstance(value, tuple):
        return sympy.Tuple(*map(as_sympy, value))
    if isinstance(value, Number | sympy.MatrixBase):
        return sympy.sympify(value, strict=True)
    hint = "; `derive.check_text` reads LaTeX" if isinstance(value, str) else ""
    raise NotSupported(f"expected a SymPy expression, not {type(value).__name__}{hint}")

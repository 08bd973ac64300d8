"""The 50 steps of the logistic-regression notes, as ordinary SymPy expressions.

Definitions are written out and θᵀx is a `Sum`, so that `simplify` can take them too.
"""

from importlib import import_module
from typing import Any, NamedTuple

import sympy

from derive.engine.unfolding import unfold
from derive.expr.context import Context, Declaration, Trait
from derive.expr.tree import ONE, Expr, Op, summation, symbol
from derive.sympy_io.to_sympy import to_sympy

MODULES = ("log_rules", "cost", "gradient", "first_attempt")
TARGET = "gradient-notes.txt:5"  # our own step, which says that the gradient is the stated one

_INTEGERS = Context({name: Declaration(traits=frozenset({Trait.INTEGER})) for name in "ijmn"})


class Pair(NamedTuple):
    left: Any
    right: Any
    assume: list[Any]


def pairs() -> list[Pair]:
    j, n = sympy.symbols("j n", integer=True)
    found = []
    for name in MODULES:
        for working in import_module(f"derive.steps.{name}").page.workings:
            before = working.start
            for line in [] if working.defines else working.lines:
                if line.expr and line.citation != TARGET:
                    left, right = (_ordinary(side, line.context) for side in (before, line.expr))
                    found.append(Pair(left, right, [j >= 1, j <= n] * left.has(n)))
                before = line.expr
    return found


def without_assumptions(pair: Pair) -> Pair:
    """As most people write them, and under other names, so that nothing is remembered."""

    def plain(expr: Any) -> Any:
        if isinstance(expr, sympy.IndexedBase):
            return sympy.IndexedBase(f"{expr.name.rstrip('^')}1")
        if isinstance(expr, sympy.Symbol):
            return sympy.Symbol(f"{expr.name}1", integer=expr.is_integer or None)
        return expr.func(*map(plain, expr.args)) if expr.args else expr

    return Pair(plain(pair.left), plain(pair.right), [plain(fact) for fact in pair.assume])


def _ordinary(expr: Expr, context: Context) -> Any:
    return to_sympy(unfold(expr, context).transform(_in_components), _INTEGERS)


def _in_components(node: Expr) -> Expr:
    if node.op is Op.ENTRY:
        vector, index = node.args
        return Expr(Op.MEMBER, (*vector.args, index), vector.name.removesuffix("^"))
    if node.op is Op.MUL and len(node.args) == 2:
        row, column = node.args
        if row.op is Op.NEG:
            return -_in_components(row.args[0] * column)
        if row.op is Op.TRANSPOSE:
            k = symbol("k")
            a, b = (_in_components(Expr(Op.ENTRY, (v, k))) for v in (row.args[0], column))
            return summation(a * b, k, ONE, symbol("n"))
    return node

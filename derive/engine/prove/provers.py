"""The symbolic provers. Each returns its method, or None."""

from collections.abc import Callable
from contextlib import suppress

from derive.engine.prove import calculus, logic
from derive.engine.prove.algebra import Algebra
from derive.engine.prove.congruence import changed_parts
from derive.engine.prove.lowering import lower
from derive.expr.context import Context
from derive.expr.tree import Expr, Op
from derive.model.budget import BudgetSpent, charged, tick, work_limit

Prover = Callable[[Expr, Context], str | None]

_WORK_FOR_A_NODE = 6


@charged(256)
def by_algebra(statement: Expr, context: Context) -> str | None:
    """Bounded by size alone, and in this process."""
    if statement.op is not Op.RELATION:
        return logic.prove(statement, context)
    if (parts := changed_parts(statement, context)) and _are_equal(parts, context):
        return "by algebra"
    for goal, scalars in lower(statement, context):
        if Algebra(scalars).holds(goal):
            return "by algebra" if statement.name == "=" else "by the sign of the difference"
        if goal.name != "=" and (method := logic.prove(goal, scalars)):
            return method
    return None


def _are_equal(parts: Expr, context: Context) -> bool:
    """A short cut, which must leave work for the long way round."""
    if parts.args[0] == parts.args[1]:
        return True
    with suppress(BudgetSpent), work_limit(_WORK_FOR_A_NODE * parts.size()):
        return any(Algebra(scalars).holds(goal) for goal, scalars in lower(parts, context))
    tick(0)
    return False


def by_calculus(statement: Expr, context: Context, with_sympy: bool = False) -> str | None:
    if calculus.concerns(statement):
        for goal, scalars in lower(statement, context):
            if method := calculus.prove(goal, scalars, with_sympy):
                return method
    return None


def by_sympy(statement: Expr, context: Context) -> str | None:
    return by_calculus(statement, context, with_sympy=True)

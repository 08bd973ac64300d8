"""The symbolic provers. Each returns its method, or None."""

from collections.abc import Callable

from derive.engine.prove import calculus, logic
from derive.engine.prove.algebra import Algebra
from derive.engine.prove.lowering import lower
from derive.expr.context import Context
from derive.expr.tree import Expr, Op

Prover = Callable[[Expr, Context], str | None]


def by_algebra(statement: Expr, context: Context) -> str | None:
    """Bounded by size alone, and in this process."""
    if statement.op is not Op.RELATION:
        return logic.prove(statement, context)
    for goal, scalars in lower(statement, context):
        if Algebra(scalars).holds(goal):
            return "by algebra" if statement.name == "=" else "by the sign of the difference"
        if goal.name != "=" and (method := logic.prove(goal, scalars)):
            return method
    return None


def by_calculus(statement: Expr, context: Context, with_sympy: bool = False) -> str | None:
    if calculus.concerns(statement):
        for goal, scalars in lower(statement, context):
            if method := calculus.prove(goal, scalars, with_sympy):
                return method
    return None


def by_sympy(statement: Expr, context: Context) -> str | None:
    return by_calculus(statement, context, with_sympy=True)

"""What a step's right side needs in order to be defined, that its left side did not."""

from contextlib import suppress

from derive.engine.domain import requirements
from derive.engine.prove.algebra import Algebra
from derive.expr.context import Context
from derive.expr.tree import PI, ZERO, E, Expr, Op
from derive.model.budget import BudgetSpent, work_limit

WORK = 3_000


def narrowed(statement: Expr, context: Context) -> tuple[Expr, ...]:
    if statement.op is not Op.RELATION or statement.has(Op.DERIVATIVE):
        return ()
    left, right = statement.args
    needs = [fact for fact in requirements(right) if _may_matter(fact)]
    before = requirements(left) if needs else []
    if not (new := [fact for fact in needs if fact not in before]):
        return ()
    with suppress(BudgetSpent), work_limit(WORK):
        return tuple(filter(Algebra(context.assuming(*before)).may_fail, new))
    return tuple(new)


def _may_matter(need: Expr) -> bool:
    return need.op is Op.RELATION and not (
        need.args[1] == ZERO and _is_plainly_positive(need.args[0])
    )


def _is_plainly_positive(expr: Expr) -> bool:
    if expr.op in (Op.ADD, Op.MUL, Op.DIV):
        return all(map(_is_plainly_positive, expr.args))
    if expr.op is Op.POW:
        return _is_plainly_positive(expr.args[0])
    if expr.op is Op.NUMBER:
        return expr.rational != 0
    return expr.name == "exp" if expr.op is Op.FUNCTION else expr in (E, PI)

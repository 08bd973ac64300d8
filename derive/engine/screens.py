"""Quick questions for searches. An answer here is no verdict: it may hold only vacuously."""

from contextlib import suppress

from derive.engine.evaluate import Evidence
from derive.engine.kernel import GUESS_WORK
from derive.engine.prepare import prepare
from derive.engine.prospects import dead_end, glimpse, has_stray, is_worth_proving
from derive.engine.prove.provers import by_algebra
from derive.expr.context import Context
from derive.expr.tree import ONE, ZERO, Expr, Op, relation
from derive.model.budget import BudgetSpent, tick, work_limit

GLIMPSE_WORK = 250  # beyond this, a point is no quicker than the proof that it might spare

_NOTHING_SEEN = Evidence(witnessed=True)


def holds(
    statement: Expr, context: Context, or_seems_to: bool = False, urgent: bool = False
) -> bool:
    """Whether algebra alone shows it. With `or_seems_to`, agreement at one point will do.

    It is `urgent` where a miss could raise a false alarm, and is then given more work.
    """
    with suppress(BudgetSpent):
        problem = prepare(statement, context)
        if dead_end(problem):
            return False
        statement = problem.statement
        natural = problem.context
        # Most of what a search proposes is false, which one point shows faster than algebra can.
        work = _work_for_a_point(statement, natural, or_seems_to, urgent)
        evidence = (work and glimpse(statement, natural, work)) or _NOTHING_SEEN
        if or_seems_to and evidence.agreed:
            return True
        if is_worth_proving(statement, natural, evidence):
            with work_limit(GUESS_WORK if evidence.agreed or urgent else GUESS_WORK // 3):
                return by_algebra(statement, natural) is not None
    tick(0)
    return False


def is_impossible(statement: Expr, context: Context) -> bool:
    """This guards against vacuous proofs, so no guess may cut it short."""
    with suppress(BudgetSpent), work_limit(2 * GUESS_WORK):
        problem = prepare(Expr(Op.IMPLIES, (statement, relation(ZERO, "=", ONE))), context)
        natural = problem.context
        return by_algebra(problem.statement, natural) is not None
    tick(0)
    return False


def _work_for_a_point(statement: Expr, context: Context, is_enough: bool, urgent: bool) -> int:
    if has_stray(statement, context.facts):
        return GLIMPSE_WORK // 4
    if is_enough:
        return 2 * GUESS_WORK if urgent else 4 * GLIMPSE_WORK
    return 0 if statement.has(Op.INTEGRAL, Op.LIMIT) else GLIMPSE_WORK

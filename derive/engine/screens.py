"""Questions whose answer is only yes or no. That is no verdict."""

from contextlib import suppress

from derive.engine.effort import AT_A_STRAY, CONTRADICTION, Effort, Reach
from derive.engine.evaluate import Evidence, Examination
from derive.engine.kernel import decide
from derive.engine.prepare import Problem, prepare
from derive.engine.prospects import dead_end, has_stray, is_worth_proving
from derive.engine.prove.provers import by_algebra
from derive.expr.context import Context
from derive.expr.tree import ONE, ZERO, Expr, Op, relation
from derive.model.budget import BudgetSpent, tick, work_limit
from derive.model.outcome import Proved, Tested


def holds(statement: Expr, context: Context, effort: Effort = Effort.SCREEN) -> bool:
    if effort.reach not in (Reach.POINT, Reach.ALGEBRA):
        return isinstance(decide(statement, context, effort), Proved | Tested)
    with suppress(BudgetSpent):
        if dead_end(problem := prepare(statement, context)):
            return False
        evidence = _glimpse(problem, effort)
        if evidence.agreed and effort.reach is Reach.POINT:
            return True
        if is_worth_proving(problem.statement, problem.context, evidence):
            with work_limit(effort.proof if evidence.agreed else effort.long_shot):
                return by_algebra(problem.statement, problem.context) is not None
    tick(0)
    return False


def is_impossible(statement: Expr, context: Context) -> bool:
    """Whether algebra shows that it has no solution; not if that takes too long."""
    with suppress(BudgetSpent), work_limit(CONTRADICTION):
        problem = prepare(Expr(Op.IMPLIES, (statement, relation(ZERO, "=", ONE))), context)
        if _glimpse(problem, Effort.SCREEN).refuting:
            return False
        return by_algebra(problem.statement, problem.context) is not None
    tick(0)
    return False


def _glimpse(problem: Problem, effort: Effort) -> Evidence:
    """A point shows faster than algebra that a statement is false, unless it needs a limit."""
    statement, context = problem.statement, problem.context
    is_stray = has_stray(statement, context.facts)
    if is_stray or effort.reach is Reach.POINT or not statement.has(Op.INTEGRAL, Op.LIMIT):
        with suppress(BudgetSpent), work_limit(AT_A_STRAY if is_stray else effort.glance):
            examination = Examination(statement, context)
            return Evidence(suspect=True) if examination.swept.fails else examination.glance()
        tick(0)
    return Evidence(witnessed=True)

"""The one place where a statement is declared proved or refuted.

A proof counts only with a witness, and only if evaluation, which shares no code with it, has found
no counterexample.
"""

from contextlib import suppress

from derive.engine import calculus, logic
from derive.engine.leniency import natural_conditions
from derive.engine.narrowing import narrowed
from derive.engine.numeric import Effort, examine
from derive.engine.prepare import Problem, prepare
from derive.engine.prove import Prover, by_algebra, by_calculus, by_sympy
from derive.model.budget import BudgetSpent, OutOfTime, tick, work_limit
from derive.model.context import Context
from derive.model.expr import Expr, Op
from derive.model.outcome import Counterexample, Outcome, Proved, Refuted, Tested, Undecided

PROOF_WORK = 24_000
GUESS_WORK = 3_000
FEWER_CONDITIONS_WORK = 1_200  # without a sign, a proof has to try each

NO_WITNESS = "no point was found where the assumptions hold and both sides are defined"
_STAGES = ((Effort.GLANCE, (by_algebra, by_calculus)), (Effort.SEARCH, (by_sympy,)))


def decide(statement: Expr, context: Context, persistent: bool = True) -> Outcome:
    """Unless `persistent`, little is spent on a statement that the first point says nothing of."""
    try:
        problem = prepare(statement, context)
        return _decide(problem, _granted(problem, context), persistent)
    except BudgetSpent as error:
        return Undecided(str(error), spent=True)


def confirm(statement: Expr, context: Context) -> Proved | Tested | None:
    """As `decide`, for a guess that is only of use if it is right: it is given up early."""
    with work_limit(PROOF_WORK // 2):
        outcome = decide(statement, context, persistent=False)
    tick()
    return outcome if isinstance(outcome, Proved | Tested) else None


def holds(statement: Expr, context: Context, or_seems_to: bool = False) -> bool:
    """Whether algebra alone shows it, perhaps vacuously: a screen for searches, not a verdict.

    With `or_seems_to`, agreement at one point will do.
    """
    with suppress(BudgetSpent), work_limit(GUESS_WORK):
        problem = prepare(statement, context)
        statement = problem.statement
        natural = problem.context.assuming(*_granted(problem, context))
        # Most of what a search proposes is false, which one point shows faster than algebra can.
        quick = statement.op is Op.RELATION and not statement.has(Op.INTEGRAL, Op.LIMIT)
        if quick or or_seems_to:
            evidence = examine(statement, natural, Effort.GLANCE)
            if evidence.refuting or evidence.suspect or not evidence.witnessed:
                return False
            if or_seems_to and evidence.agreed:
                return True
        return by_algebra(statement, natural) is not None
    tick(0)
    return False


def _granted(problem: Problem, context: Context) -> list[Expr]:
    return natural_conditions(problem.statement, problem.context) if context.lenient else []


def _decide(problem: Problem, granted: list[Expr], persistent: bool) -> Outcome:
    """A glance and the quick provers; then a search for a counterexample; and only then SymPy."""
    statement, natural = problem.statement, problem.context.assuming(*granted)
    spent = None
    with work_limit(PROOF_WORK if persistent else GUESS_WORK):
        evidence = examine(statement, natural, Effort.GLANCE)
    for effort, provers in _STAGES:
        # A glance that finds no witness has been through the whole search, and what stops one
        # point from being evaluated will stop the others, unless it is a matter of convergence.
        hopeful = not evidence.obstacle or evidence.suspect or calculus.concerns(statement)
        if effort is Effort.SEARCH and evidence.witnessed and hopeful:
            evidence = examine(statement, natural, effort)
        if evidence.refuting and not logic.is_general_solution(statement):
            return Refuted(evidence.refuting)
        if granted and not evidence.witnessed:
            return _decide(problem, [], persistent)
        if effort is Effort.SEARCH and (counterexample := _refutation(statement, natural)):
            return Refuted(lambda: counterexample)
        # Where evaluation cannot say that the statement is true, it seldom is.
        work = PROOF_WORK if evidence.agreed else GUESS_WORK
        for prover in provers if evidence.witnessed and not evidence.suspect else ():
            try:
                if proof := _proof(prover, problem, granted, work):
                    return proof
            except BudgetSpent as error:
                spent = error
        if not (persistent or evidence.agreed):
            break
    if evidence.agreed:
        return Tested(evidence.agreed, tuple(granted))
    if spent:
        raise spent
    cause = "neither a proof nor a counterexample was found" if evidence.witnessed else NO_WITNESS
    return Undecided(evidence.obstacle or cause)


def _proof(prover: Prover, problem: Problem, granted: list[Expr], work: int) -> Proved | None:
    """A proof with as few of the granted conditions as will do."""

    def attempt(conditions: list[Expr], work: int = work) -> str | None:
        with work_limit(work):
            return prover(problem.statement, problem.context.assuming(*conditions))

    def succeeds(conditions: list[Expr]) -> str | None:
        with suppress(BudgetSpent):
            return attempt(conditions, FEWER_CONDITIONS_WORK)
        tick()
        return None

    # Most proofs need no condition, but a failed call to SymPy is too slow to make twice.
    if granted and prover is not by_sympy and (method := succeeds([])):
        needed = []
    elif method := attempt(granted):
        needed = granted
    else:
        return None
    for condition in needed:
        if succeeds(fewer := [other for other in needed if other is not condition]):
            needed = fewer
    domain = narrowed(problem.statement, problem.context.assuming(*needed))
    return Proved(method, problem.using, tuple(needed), domain)


def _refutation(statement: Expr, context: Context) -> Counterexample | None:
    """A search that time cuts short must not end as `tested`, so only a limit of size is let by."""
    try:
        with work_limit(PROOF_WORK // 2):
            if statement.op is not Op.RELATION or statement.name != "=":
                return logic.refute(statement, context)
            return calculus.refute(statement, context) if calculus.concerns(statement) else None
    except OutOfTime:
        raise
    except BudgetSpent:
        return None

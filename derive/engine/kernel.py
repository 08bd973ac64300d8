"""The one place where a statement is declared proved or refuted.

A proof counts only with a witness, and only if evaluation, which shares no code with it, has found
no counterexample.
"""

from contextlib import suppress
from functools import cache

from derive.engine import calculus, logic
from derive.engine.leniency import natural_conditions
from derive.engine.narrowing import narrowed
from derive.engine.numeric import Effort, Evidence, examine, obstacle_in
from derive.engine.prepare import Problem, prepare
from derive.engine.prove import Prover, by_algebra, by_calculus, by_sympy
from derive.engine.strays import has_stray
from derive.model.budget import BudgetSpent, tick, work_limit
from derive.model.context import Context
from derive.model.expr import Expr, Op
from derive.model.outcome import Outcome, Proved, Refuted, Tested, Undecided

PROOF_WORK = 24_000
GUESS_WORK = 2_400  # where evaluation cannot say that the statement is true, it seldom is
SCREEN_WORK = 400  # beyond this, a glance is no quicker than the proof that it might spare

NO_WITNESS = "no point was found where the assumptions hold and both sides are defined"


def decide(statement: Expr, context: Context, persistent: bool = True) -> Outcome:
    """Unless `persistent`, little is spent on a statement that the first point says nothing of."""
    try:
        problem = prepare(statement, context)
        if obstacle := _dead_end(problem):
            return Undecided(obstacle)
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
    with suppress(BudgetSpent):
        problem = prepare(statement, context)
        if _dead_end(problem):
            return False
        statement = problem.statement
        natural = problem.context.assuming(*_granted(problem, context))
        # Most of what a search proposes is false, which one point shows faster than algebra can.
        evidence = Evidence(witnessed=True)
        if or_seems_to or not statement.has(Op.INTEGRAL, Op.LIMIT):
            evidence = _glimpse(statement, natural, SCREEN_WORK * (1 + 3 * or_seems_to)) or evidence
        if or_seems_to and evidence.agreed:
            return True
        if _is_worth_proving(statement, natural, evidence):
            with work_limit(GUESS_WORK):
                return by_algebra(statement, natural) is not None
    tick(0)
    return False


def _dead_end(problem: Problem) -> str:
    """Why neither evaluation nor a proof has a chance, if that is plain from the start."""
    obstacle = obstacle_in(problem.statement)
    return obstacle if obstacle and has_stray(problem.statement, problem.context.facts) else ""


def _glimpse(statement: Expr, context: Context, work: int) -> Evidence | None:
    with suppress(BudgetSpent), work_limit(work):
        return examine(statement, context, Effort.GLANCE)
    tick(0)
    return None


def _is_worth_proving(statement: Expr, context: Context, evidence: Evidence) -> bool:
    if evidence.refuting or evidence.suspect or not evidence.witnessed:
        return False
    return evidence.agreed > 0 or not has_stray(statement, context.facts)


def _granted(problem: Problem, context: Context) -> list[Expr]:
    return natural_conditions(problem.statement, problem.context) if context.lenient else []


def _decide(problem: Problem, granted: list[Expr], persistent: bool) -> Outcome:
    """A glance and the quick provers; then a search for a counterexample; and only then SymPy."""
    statement, natural = problem.statement, problem.context.assuming(*granted)
    spent: list[BudgetSpent] = []

    def refuted() -> Refuted | None:
        is_meant = evidence.refuting and not logic.is_general_solution(statement)
        return Refuted(evidence.refuting) if evidence.refuting and is_meant else None

    def proved(*provers: Prover) -> Proved | None:
        for prover in provers if _is_worth_proving(statement, natural, evidence) else ():
            try:
                if proof := _proof(prover, problem, granted, likely=evidence.agreed > 0):
                    return proof
            except BudgetSpent as error:
                spent.append(error)
        return None

    with work_limit(PROOF_WORK if persistent else GUESS_WORK):
        evidence = examine(statement, natural, Effort.GLANCE)
    if granted and not (evidence.witnessed or evidence.refuting):
        # If the granted conditions are what stands in the way, that shows at once.
        without = _glimpse(statement, problem.context, SCREEN_WORK)
        if without and (without.witnessed or without.refuting):
            return _decide(problem, [], persistent)
    if outcome := refuted() or proved(by_algebra, by_calculus):
        return outcome
    if persistent or evidence.agreed:
        # A glance that finds no witness has been through the whole search, and what stops one
        # point from being evaluated will stop the others, unless it is a matter of convergence.
        hopeful = not evidence.obstacle or evidence.suspect or calculus.concerns(statement)
        if evidence.witnessed and hopeful:
            evidence = examine(statement, natural, Effort.SEARCH)
        work = PROOF_WORK // 4 if evidence.agreed else GUESS_WORK
        if outcome := refuted() or _refutation(statement, natural, work) or proved(by_sympy):
            return outcome
    if evidence.agreed:
        return Tested(evidence.agreed, tuple(granted))
    if spent:
        raise spent[-1]
    cause = "neither a proof nor a counterexample was found" if evidence.witnessed else NO_WITNESS
    return Undecided(evidence.obstacle or cause)


def _proof(prover: Prover, problem: Problem, granted: list[Expr], likely: bool) -> Proved | None:
    """A proof with as few of the granted conditions as will do."""

    def attempt(conditions: list[Expr], work: int) -> str | None:
        with work_limit(work):
            return prover(problem.statement, problem.context.assuming(*conditions))

    @cache
    def with_fewer(*conditions: Expr) -> str | None:
        """Without a sign, a proof has to try each, and may go on for long."""
        with suppress(BudgetSpent):
            return attempt([*conditions], GUESS_WORK // (4 if conditions else 2))
        tick()
        return None

    # Most proofs need no condition, but a failure is too slow to go through twice.
    method = with_fewer() if granted and likely and prover is not by_sympy else None
    if not (method := method or attempt(granted, PROOF_WORK if likely else GUESS_WORK)):
        return None
    needed = granted if granted and not with_fewer() else []
    for condition in needed:
        if with_fewer(*(fewer := [other for other in needed if other is not condition])):
            needed = fewer
    domain = narrowed(problem.statement, problem.context.assuming(*needed))
    return Proved(method, problem.using, tuple(needed), domain)


def _refutation(statement: Expr, context: Context, work: int) -> Refuted | None:
    """A search that time cuts short must not end as `tested`, so only a limit of size is let by."""
    found = None
    with suppress(BudgetSpent), work_limit(work):
        if statement.op is not Op.RELATION or statement.name != "=":
            found = logic.refute(statement, context)
        elif calculus.concerns(statement):
            found = calculus.refute(statement, context)
    if found is None:
        tick(0)
        return None
    return Refuted(lambda: found)

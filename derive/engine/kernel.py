"""The one place where a statement is declared proved or refuted.

A proof counts only with a witness, and only if evaluation, which shares no code with it, has found
no counterexample.
"""

from contextlib import suppress

from derive.engine import calculus, logic
from derive.engine.leniency import natural_conditions
from derive.engine.narrowing import narrowed
from derive.engine.numeric import Effort, Evidence, examine, obstacle_in
from derive.engine.prepare import Problem, prepare
from derive.engine.provers import Prover, by_algebra, by_calculus, by_sympy
from derive.engine.strays import has_stray
from derive.model.budget import BudgetSpent, tick, work_limit
from derive.model.context import Context
from derive.model.expr import Expr, Op
from derive.model.outcome import Outcome, Proved, Refuted, Tested, Undecided

PROOF_WORK = 24_000
GUESS_WORK = 2_400  # where evaluation cannot say that the statement is true, it seldom is
SCREEN_WORK = 250  # beyond this, a glance is no quicker than the proof that it might spare

_SLOW = (Op.INTEGRAL, Op.LIMIT)

NOTHING_FOUND = "neither a proof nor a counterexample was found"
NO_WITNESS = "no point was found where the assumptions hold and both sides are defined"


def decide(statement: Expr, context: Context, persistent: bool = True) -> Outcome:
    """Unless `persistent`, little is spent on a statement that the first point says nothing of."""
    try:
        problem = prepare(statement, context)
        if obstacle := _dead_end(problem):
            return Undecided(obstacle)
        work = PROOF_WORK if persistent else GUESS_WORK
        return _Trial(problem, _granted(problem, context), work).outcome(persistent)
    except BudgetSpent as error:
        return Undecided(str(error), spent=True)


def confirm(statement: Expr, context: Context) -> Proved | Tested | None:
    """As `decide`, for a guess that is only of use if it is right: it is given up early."""
    with work_limit(PROOF_WORK // 2):
        outcome = decide(statement, context, persistent=False)
    tick()
    return outcome if isinstance(outcome, Proved | Tested) else None


def prove(statement: Expr, context: Context) -> Proved | None:
    """As `confirm`, where nothing less than a proof is of use: no search is spent on it."""
    with suppress(BudgetSpent), work_limit(PROOF_WORK // 4):
        problem = prepare(statement, context)
        if not _dead_end(problem):
            trial = _Trial(problem, _granted(problem, context), GUESS_WORK)
            return trial.proof(by_algebra, by_calculus)
    tick(0)
    return None


def holds(statement: Expr, context: Context, or_seems_to: bool = False) -> bool:
    """Whether algebra alone shows it, perhaps vacuously: a screen for searches, not a verdict.

    With `or_seems_to`, agreement at one point will do.
    """
    with suppress(BudgetSpent):
        problem = prepare(statement, context)
        statement = problem.statement
        natural = problem.context.assuming(*_granted(problem, context))
        # Most of what a search proposes is false, which one point shows faster than algebra can.
        evidence = Evidence(witnessed=True)
        if has_stray(statement, natural.facts):
            work = 0 if obstacle_in(statement) else SCREEN_WORK // 4
        else:
            work = 4 * SCREEN_WORK if or_seems_to else SCREEN_WORK * (not statement.has(*_SLOW))
        if work:
            evidence = _glimpse(statement, natural, work) or evidence
        if or_seems_to and evidence.agreed:
            return True
        if _is_worth_proving(statement, natural, evidence):
            with work_limit(GUESS_WORK if evidence.agreed else GUESS_WORK // 3):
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


class _Trial:
    """A problem, with the conditions granted to it and what evaluation has said so far."""

    def __init__(self, problem: Problem, granted: list[Expr], work: int) -> None:
        self.problem, self.granted = problem, granted
        self.statement, self.context = problem.statement, problem.context.assuming(*granted)
        self.spent: BudgetSpent | None = None
        with work_limit(work):
            self.evidence = examine(self.statement, self.context, Effort.GLANCE)
            if granted and not (self.evidence.witnessed or self.evidence.refuting):
                # If the granted conditions are what stands in the way, that shows at once.
                without = _glimpse(self.statement, problem.context, GUESS_WORK // 2)
                if without and (without.witnessed or without.refuting):
                    self.granted, self.context, self.evidence = [], problem.context, without

    def outcome(self, persistent: bool) -> Outcome:
        """The quick provers; then a search for a counterexample; and only then SymPy."""
        work = PROOF_WORK if persistent else PROOF_WORK // 2
        found = self._refuted() or self.proof(by_algebra, by_calculus, work=work)
        if not found and (persistent or self.evidence.agreed):
            found = self._search() or self.proof(by_sympy, work=work)
        return found or self._unsettled()

    def proof(self, *provers: Prover, work: int = PROOF_WORK) -> Proved | None:
        if _is_worth_proving(self.statement, self.context, self.evidence):
            work = work if self.evidence.agreed else GUESS_WORK
            for prover in provers:
                try:
                    if found := _proof(prover, self.problem, self.granted, work):
                        return found
                except BudgetSpent as error:
                    self.spent = error
        return None

    def _refuted(self) -> Refuted | None:
        shown = self.evidence.refuting
        return Refuted(shown) if shown and not logic.is_general_solution(self.statement) else None

    def _search(self) -> Refuted | None:
        # A glance that finds no witness has been through the whole search, and what stops one
        # point from being evaluated will stop the others, unless it is a matter of convergence.
        statement, evidence = self.statement, self.evidence
        hopeful = not evidence.obstacle or evidence.suspect or calculus.concerns(statement)
        if evidence.witnessed and hopeful:
            self.evidence = examine(statement, self.context, Effort.SEARCH)
        work = PROOF_WORK // 4 if self.evidence.agreed else GUESS_WORK
        return self._refuted() or _refutation(statement, self.context, work)

    def _unsettled(self) -> Tested | Undecided:
        evidence = self.evidence
        if evidence.agreed:
            return Tested(evidence.agreed, tuple(self.granted))
        if self.spent:
            raise self.spent
        return Undecided(evidence.obstacle or (NOTHING_FOUND if evidence.witnessed else NO_WITNESS))


def _proof(prover: Prover, problem: Problem, granted: list[Expr], work: int) -> Proved | None:
    """A proof with as few of the granted conditions as will do."""

    def attempt(conditions: list[Expr], work: int) -> str | None:
        with work_limit(work):
            return prover(problem.statement, problem.context.assuming(*conditions))

    def with_fewer(conditions: list[Expr]) -> str | None:
        """Without a sign, a proof has to try each, and may go on for long."""
        with suppress(BudgetSpent):
            return attempt(conditions, GUESS_WORK // (4 if conditions else 2))
        tick()
        return None

    # Most proofs need no condition, but a failure is too slow to go through twice.
    is_likely = work > GUESS_WORK and prover is not by_sympy
    if granted and is_likely and (method := with_fewer([])):
        needed = []
    elif method := attempt(granted, work):
        needed = granted
    else:
        return None
    for condition in needed:
        fewer = [other for other in needed if other is not condition]
        if (fewer or not is_likely) and with_fewer(fewer):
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

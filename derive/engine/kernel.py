"""The one place where a statement is declared proved or refuted.

A proof counts only with a witness, and only once evaluation has tried to break it and failed.
"""

from contextlib import suppress

from derive.engine.conditions import conditions, continuity, is_vacuous, narrowed
from derive.engine.evaluate import Examination
from derive.engine.prepare import Problem, prepare
from derive.engine.prospects import dead_end, glimpse, is_worth_proving
from derive.engine.prove import calculus, logic
from derive.engine.prove.provers import Prover, by_algebra, by_calculus, by_sympy
from derive.expr.context import Context
from derive.expr.tree import IMPLICATIONS, Expr, Op
from derive.model.budget import BudgetSpent, tick, work_limit
from derive.model.outcome import Contradicted, Outcome, Proved, Refuted, Tested, Undecided

PROOF_WORK = 20_000
GUESS_WORK = 2_000  # where evaluation cannot say that the statement is true, it seldom is

NOTHING_FOUND = "neither a proof nor a counterexample was found"
NO_WITNESS = "no point was found where the assumptions hold and both sides are defined"
VACUOUS = "the line before may have no solution, and anything would follow from that"


def decide(statement: Expr, context: Context, persistent: bool = True) -> Outcome:
    """Unless `persistent`, little is spent on a statement that the first point says nothing of."""
    try:
        return _outcome(statement, context, PROOF_WORK if persistent else GUESS_WORK, persistent)
    except BudgetSpent as error:
        return Undecided(str(error), spent=True)


def confirm(statement: Expr, context: Context) -> Proved | Tested | None:
    """As `decide`, for a guess that is only of use if it is right: it is given up early."""
    with suppress(BudgetSpent), work_limit(3 * PROOF_WORK // 5):
        outcome = _outcome(statement, context, PROOF_WORK // 4, persistent=False)
        return outcome if isinstance(outcome, Proved | Tested) else None
    tick(0)
    return None


def prove(statement: Expr, context: Context) -> Proved | None:
    """As `confirm`, where nothing less than a proof is of use: no search is spent on it."""
    with suppress(BudgetSpent), work_limit(3 * GUESS_WORK // 2):
        problem = prepare(statement, context)
        if not dead_end(problem):
            trial = _Trial(problem, [], GUESS_WORK)
            found = trial.proof(by_algebra, by_calculus)
            return found if isinstance(found, Proved) else None
    tick(0)
    return None


def _outcome(statement: Expr, context: Context, glance: int, persistent: bool) -> Outcome:
    problem = prepare(statement, context)
    if obstacle := dead_end(problem):
        return Undecided(obstacle)
    return _Trial(problem, [], glance).outcome(min(3 * glance, PROOF_WORK), persistent)


class _Trial:
    """A problem, with the conditions granted to it and what evaluation has said so far."""

    def __init__(self, problem: Problem, granted: list[Expr], work: int) -> None:
        self.problem, self.granted = problem, granted
        self.statement, self.context = problem.statement, problem.context.assuming(*granted)
        self.spent: BudgetSpent | None = None
        with work_limit(work):
            self.examination = Examination(self.statement, self.context)
            self.evidence = self.examination.glance()
            if granted and not (self.evidence.witnessed or self.evidence.refuting):
                # If the granted conditions are what stands in the way, that shows at once.
                without = glimpse(self.statement, problem.context, GUESS_WORK // 2)
                if without and (without.witnessed or without.refuting):
                    self.granted, self.context, self.evidence = [], problem.context, without
                    self.examination = Examination(self.statement, self.context)
                    self.examination.glance()

    def outcome(self, work: int, persistent: bool) -> Outcome:
        """The quick provers; then a search for a counterexample; and only then SymPy."""
        found = self._refuted() or self.proof(by_algebra, by_calculus, work=work)
        if not found and (persistent or self.evidence.agreed):
            found = self._search() or self.proof(by_sympy, work=work)
        return found or self._unsettled()

    def proof(self, *provers: Prover, work: int = PROOF_WORK) -> Outcome | None:
        if is_worth_proving(self.statement, self.context, self.evidence):
            work = work if self.evidence.agreed else GUESS_WORK
            for prover in provers:
                try:
                    found = _proof(prover, self.problem, self.granted, work)
                except BudgetSpent as error:
                    self.spent = error
                    continue
                if found:
                    return self._checked(*found)
        return None

    def _checked(self, method: str, needed: list[Expr]) -> Outcome:
        """What a prover's word comes to."""
        problem, statement, evidence = self.problem, self.statement, self.examination.cross_check()
        if evidence.refuting:
            point = ", ".join(map(" = ".join, evidence.refuting().point.items())) or "its one point"
            raise Contradicted(f"a proof by {method} is contradicted by evaluation at {point}")
        if evidence.suspect:
            return Undecided(evidence.obstacle)
        if evidence.courtesies:
            return Tested(evidence.agreed, (*self.granted, *evidence.courtesies))
        context = problem.context.assuming(*needed)
        if statement.op in IMPLICATIONS and not evidence.agreed and is_vacuous(statement, context):
            return Undecided(VACUOUS)
        proof = object.__new__(Proved)
        vars(proof).update(
            method=method,
            using=problem.using,
            conditions=(*needed, *conditions(statement, context, problem.written[1])),
            narrowed=narrowed(statement, context),
            statement=problem.written[0],
            context=problem.written[1],
            points=evidence.agreed,
        )
        return proof

    def _refuted(self) -> Refuted | None:
        shown = self.evidence.refuting
        return Refuted(shown) if shown and not logic.is_general_solution(self.statement) else None

    def _search(self) -> Refuted | None:
        # A glance that finds no witness has been through the whole search, and what stops one
        # point from being evaluated will stop the others, unless it is a matter of convergence.
        statement, evidence = self.statement, self.evidence
        hopeful = not evidence.obstacle or evidence.suspect or calculus.concerns(statement)
        if evidence.witnessed and hopeful:
            self.evidence = self.examination.search()
        work = PROOF_WORK // 4 if self.evidence.agreed else GUESS_WORK // 2
        return self._refuted() or _refutation(statement, self.context, work)

    def _unsettled(self) -> Tested | Undecided:
        evidence = self.evidence
        if evidence.agreed:
            needs = conditions(self.statement, self.context, self.problem.written[1])
            needs += (*evidence.courtesies, *continuity(self.statement))
            return Tested(evidence.agreed, (*self.granted, *needs))
        if self.spent:
            raise self.spent
        return Undecided(evidence.obstacle or (NOTHING_FOUND if evidence.witnessed else NO_WITNESS))


def _proof(
    prover: Prover, problem: Problem, granted: list[Expr], work: int
) -> tuple[str, list[Expr]] | None:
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
    method = with_fewer([]) if granted and is_likely else None
    needed = [] if method else granted
    if not (method := method or attempt(granted, work)):
        return None
    for condition in needed:
        fewer = [other for other in needed if other is not condition]
        if (fewer or not is_likely) and with_fewer(fewer):
            needed = fewer
    return method, needed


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

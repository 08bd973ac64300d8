"""Prove inequalities between real numbers.

Handles: polynomial, radical and elementary inequalities, and those between sums, integrals and
expectations that follow termwise, by Cauchy–Schwarz or by Jensen.
Method: each of `METHODS` reduces a goal to others; short proofs are sought first, and the search
ends after a fixed number of goals.
Owes: both sides are defined.
Misses: sums of squares of high degree in several unknowns; proofs of more than a few reductions.
"""

from collections.abc import Callable

from derive.engine.logic import growth, rearranging, standard
from derive.engine.logic.goal import Goal, Plans
from derive.engine.logic.literals import SIGNS, Literal
from derive.engine.logic.setting import Setting
from derive.engine.logic.termwise import termwise
from derive.engine.numeric import Samples
from derive.model.budget import tick
from derive.model.expr import Expr

MAX_DEPTH = 5
MAX_GOALS = 40
SAMPLES = 6

METHODS: tuple[tuple[str, Callable[[Goal], Plans]], ...] = (
    ("signs of the factors", rearranging.by_factors),
    ("combining the assumptions", standard.by_facts),
    ("comparing term by term", termwise),
    ("the Cauchy–Schwarz inequality", standard.by_cauchy_schwarz),
    ("Jensen's inequality", standard.by_jensen),
    ("comparing squares", rearranging.by_squaring),
    ("completing the square", rearranging.by_discriminant),
    ("cases", rearranging.by_cases),
    ("the inequality of the means", standard.by_means),
    ("standard bounds", standard.by_bounds),
    ("induction", growth.by_induction),
    ("comparing logarithms", rearranging.by_logarithms),
    ("the sign of the derivative", growth.by_derivative),
)


def show(claim: Literal, setting: Setting) -> str | None:
    """The method that proves a claim of >, ≥, <, ≤ or ≠."""
    if setting.shows(claim):
        return "exact signs"
    if claim.signs == SIGNS["≠"]:
        either = (Literal(claim.expr, SIGNS[sign]) for sign in "><")
        return next(filter(None, (show(one, setting) for one in either)), None)
    if not claim.is_inequality or not setting.is_real(claim.expr):
        return None
    expr, signs = claim.upright()
    goal = Goal(expr, 0 not in signs, setting.where_defined(expr))
    search = _Search()
    return next(
        filter(None, (search.prove(goal, depth) for depth in range(1, MAX_DEPTH + 1))), None
    )


class _Search:
    def __init__(self) -> None:
        self._settled: dict[Goal, bool | None] = {}
        self._plans: dict[tuple[Goal, str], list[list[Goal]]] = {}
        self._expanded: set[Goal] = set()

    def prove(self, goal: Goal, depth: int, above: tuple[Expr, ...] = ()) -> str | None:
        tick()
        if (settled := self._settle(goal)) is not None:
            return "exact signs" if settled else None
        if depth == 0 or goal.expr in above:
            return None
        if goal not in self._expanded and len(self._expanded) == MAX_GOALS:
            return None
        self._expanded.add(goal)
        for name, method in METHODS:
            if (goal, name) not in self._plans:
                self._plans[goal, name] = list(method(goal))
            for plan in self._plans[goal, name]:
                if any(self._settle(part) is False for part in plan):
                    continue
                if all(self.prove(part, depth - 1, (*above, goal.expr)) for part in plan):
                    self._settled[goal] = True
                    return name
        return None

    def _settle(self, goal: Goal) -> bool | None:
        """What cheap means say. A goal that seems false somewhere is not worth pursuing."""
        if goal not in self._settled:
            claim, setting = goal.claim, goal.setting
            if setting.shows(claim):
                self._settled[goal] = True
            else:
                is_hopeless = not setting.algebra.signs(goal.expr) & claim.signs
                self._settled[goal] = False if is_hopeless or _fails_somewhere(goal) else None
        return self._settled[goal]


def _fails_somewhere(goal: Goal) -> bool:
    statement = goal.claim.statement
    return False in Samples([goal.expr], goal.setting.context, SAMPLES).values(statement)

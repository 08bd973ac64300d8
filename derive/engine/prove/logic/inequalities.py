"""Prove inequalities between real numbers.

Handles: polynomial, radical and elementary inequalities, and those between sums, integrals and
expectations that follow termwise, by Cauchy–Schwarz or by Jensen.
Method: each of `METHODS` reduces a goal to others; short proofs are sought first, and the search
ends after a fixed number of goals.
Owes: both sides are defined.
Misses: sums of squares of high degree in several unknowns; proofs of more than a few reductions.
"""

from collections.abc import Callable

from derive.engine.prove.borrowed import Samples
from derive.engine.prove.logic import growth, rearranging, standard
from derive.engine.prove.logic.goal import Goal, Plans
from derive.engine.prove.logic.literals import SIGNS, Literal
from derive.engine.prove.logic.setting import Setting
from derive.engine.prove.logic.termwise import termwise
from derive.expr.tree import Expr, Op
from derive.model.budget import tick

MAX_DEPTH = 4
MAX_GOALS = 80
MAX_GROWTH = 80  # nodes, beyond twice the size of the claim
MAX_NODES = 3000  # of all the goals together
MAX_BLIND_NODES = 300  # where nothing can be sampled, so that false goals are pursued too
SAMPLES = 6
FIRST_SAMPLES = 32  # for the claim itself: enough to reach the far ones
SAMPLING_STEPS = 2000

EXACT = "exact signs"
METHODS: tuple[tuple[str, Callable[[Goal], Plans]], ...] = (
    ("signs of the factors", rearranging.by_factors),
    ("comparing squares", rearranging.by_squaring),
    ("combining the assumptions", standard.by_facts),
    ("comparing term by term", termwise),
    ("the Cauchy–Schwarz inequality", standard.by_cauchy_schwarz),
    ("Jensen's inequality", standard.by_jensen),
    ("completing the square", rearranging.by_discriminant),
    ("cases", rearranging.by_cases),
    ("the inequality of the means", standard.by_means),
    ("standard bounds", standard.by_bounds),
    ("induction", growth.by_induction),
    ("comparing logarithms", rearranging.by_logarithms),
    ("the sign of the derivative", growth.by_derivative),
)
# These lose nothing, so they are followed to the end before anything else is tried.
_FREE = (rearranging.by_factors, rearranging.by_squaring, rearranging.by_logarithms)


def show(claim: Literal, setting: Setting) -> str | None:
    """The method that proves a claim of >, ≥, <, ≤ or ≠."""
    if setting.shows(claim):
        return EXACT
    if claim.signs == SIGNS["≠"]:
        either = (Literal(claim.expr, SIGNS[sign]) for sign in "><")
        return next(filter(None, (show(one, setting) for one in either)), None)
    if not claim.is_inequality or not setting.is_real(claim.expr):
        return None
    expr, signs = claim.upright()
    goal = Goal(expr, 0 not in signs, setting.where_defined(expr))
    search = _Search(goal)
    if search.fails_somewhere(goal, FIRST_SAMPLES):
        return None
    return next(filter(None, (search.prove(goal, d) for d in range(1, MAX_DEPTH + 1))), None)


class _Search:
    def __init__(self, root: Goal) -> None:
        self._settled: dict[Goal, bool | None] = {root: None}
        self._plans: dict[tuple[Goal, str], list[list[Goal]]] = {}
        self._samples: dict[tuple[Setting, frozenset[str]], Samples] = {}
        self._nodes_left = MAX_BLIND_NODES if root.expr.has(Op.OPERATOR) else MAX_NODES
        self._largest = root.expr.size() * 2 + MAX_GROWTH

    def prove(self, goal: Goal, depth: int, above: tuple[Expr, ...] = ()) -> str | None:
        tick()
        if (settled := self._settle(goal)) is not None:
            return EXACT if settled else None
        if depth == 0 or goal.normal in above:
            return None
        for name, method in METHODS:
            if (goal, name) not in self._plans:
                if len(self._settled) >= MAX_GOALS or self._nodes_left < 0:
                    return None
                self._plans[goal, name] = list(method(goal))
            left = depth if method in _FREE else depth - 1
            for plan in self._plans[goal, name]:
                if any(self._settle(part) is False for part in plan):
                    continue
                if all(self.prove(part, left, (*above, goal.normal)) for part in plan):
                    self._settled[goal] = True
                    return name
        return None

    def _settle(self, goal: Goal) -> bool | None:
        """What cheap means say. A goal that is swollen, or false somewhere, is not pursued."""
        if goal not in self._settled:
            self._nodes_left -= goal.expr.size()
            if self.fails_somewhere(goal) or goal.normal.size() > self._largest:
                self._settled[goal] = False
            else:
                self._settled[goal] = goal.setting.shows(goal.claim) or None
        return self._settled[goal]

    def fails_somewhere(self, goal: Goal, count: int = SAMPLES) -> bool:
        key = goal.setting, goal.expr.unknowns
        if key not in self._samples:
            self._samples[key] = Samples([goal.expr], goal.setting.context, count, SAMPLING_STEPS)
        return self._samples[key].refute(goal.claim.statement)

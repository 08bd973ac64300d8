"""Search for a point that satisfies some conditions, or show that there is none.

Handles: equations and inequalities between numbers, in any number of unknowns.
Method: rule out what the signs of the factors forbid; decide one variable exactly; otherwise split
into simpler cases, by taking each factor of an equation to be zero, solving for an atom, or undoing
a monotone function. Inequalities that remain go to the inequality prover.
Owes: nothing when no case is left open; an open case is only a candidate.
Misses: equations that are of third degree or more in each atom; all the solutions of sin x = c.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from math import prod

from derive.engine.prove.logic.blind_spots import at_zero_bases, may_hide_a_pole
from derive.engine.prove.logic.case import Case
from derive.engine.prove.logic.inequalities import show
from derive.engine.prove.logic.literals import SIGNS, Literal
from derive.engine.prove.logic.polynomials import atoms, linear
from derive.engine.prove.logic.setting import Setting
from derive.engine.prove.logic.splitting import Splitter
from derive.expr.tree import NAMES, Expr
from derive.model.budget import BudgetSpent, tick

MAX_DEPTH = 8
MAX_CASES = 200
MAX_SIGN_PATTERNS = 3000


class Tableau:
    def __init__(self, setting: Setting, real: bool, guessing: bool = False) -> None:
        """With `guessing`, cases may be left out, so that closing them all proves nothing."""
        self._setting = setting
        self._real = real
        self._algebra = setting.algebra
        self._splitter = Splitter(setting, real, guessing)
        self._visited = 0

    def closes(self, case: Case) -> bool:
        if self._is_unrelated(case):
            return False
        return next(self.open_cases(case), None) is None and self.closes_in_blind_spots(case)

    def closes_in_blind_spots(self, case: Case) -> bool:
        """Whether it has no point among those that the normal form leaves out."""
        if may_hide_a_pole(case, self._setting):
            return False
        return all(map(self.closes, at_zero_bases(case, self._setting)))

    def _is_unrelated(self, case: Case) -> bool:
        """A quick way to give up: most pairs of equations have an unknown that ties to nothing."""
        if [goal.signs for goal in case.goals] != [SIGNS["="], SIGNS["≠"]]:
            return False
        given, wanted = (
            [factor for factor, power in self._algebra.factors(goal.expr)[1:] if power > 0]
            for goal in case.goals
        )
        return bool(given and wanted) and (
            all(_has_loose_atom(factor, given) for factor in wanted)
            or any(_has_loose_atom(factor, wanted) for factor in given)
        )

    def open_cases(self, case: Case, depth: int = MAX_DEPTH) -> Iterator[Case]:
        tick()
        self._visited += 1
        if self._visited > MAX_CASES:
            raise BudgetSpent(f"the statement has more than {MAX_CASES} cases")
        points = self._on_line(case)
        if points is None:
            # A value that was put in may have brought a pole with it.
            if case.solved and not self._splitter.guessing and may_hide_a_pole(case, self._setting):
                yield case
                return
            reduced = self._reduced(case)
            if reduced is None or not self._signs_fit(reduced):
                return
            if depth and (parts := self._splitter.split(reduced)) is not None:
                for part in parts:
                    yield from self.open_cases(part, depth - 1)
                return
            case = reduced
            points = self._on_line(case)
        if points is None:
            points = [case]
        if points and (self._splitter.guessing or not self._is_contradictory(case)):
            yield from (point for point in points if self._reduced(point) is not None)

    def _on_line(self, case: Case) -> list[Case] | None:
        """With one unknown: a case for each root and each gap that meets the conditions."""
        found = self._setting.points(list(case.goals), *case.known) if self._real else None
        if found is None:
            return None
        return [case.at(point) for point in found]

    def _reduced(self, case: Case) -> Case | None:
        """In normal form, without the goals that always hold; None if one never does."""
        goals, known = [], []
        for condition in case.known:
            possible = self._algebra.signs(condition.expr)
            if not (signs := possible & condition.signs):
                return None
            if signs == SIGNS["="] and SIGNS["="] not in (possible, condition.signs):
                goals.append(Literal(self._algebra.simplified(condition.expr), signs))
            elif condition.expr.unknowns:
                known.append(condition)
        for goal in case.goals:
            possible = self._algebra.signs(goal.expr)
            if not possible & goal.signs:
                return None
            if not possible <= goal.signs:
                signs = SIGNS["="] if possible & goal.signs == SIGNS["="] else goal.signs
                goals.append(Literal(self._algebra.simplified(goal.expr), signs))
        return replace(case, goals=tuple(goals), known=tuple(known))

    def _signs_fit(self, case: Case) -> bool:
        """Whether the factors can be given signs that meet all the conditions at once."""
        if not self._real and any(one.is_inequality for one in (*case.goals, *case.known)):
            return True
        goals = [(self._algebra.factors(goal.expr), goal.signs) for goal in case.goals]
        known = [(self._algebra.factors(fact.expr), fact.signs) for fact in case.known]
        for _ in range(2):  # facts about the goals' factors, then facts about theirs
            used = {factor for factors, _ in goals for factor, _ in factors[1:]}
            goals += [k for k in known if k not in goals and any(f in used for f, _ in k[0])]
        choices = {factor: self._algebra.signs(factor) for fs, _ in goals for factor, _ in fs}
        if prod(map(len, choices.values())) > MAX_SIGN_PATTERNS:
            return True
        for pattern in product(*choices.values()):
            tick()
            sign = dict(zip(choices, pattern, strict=True))
            if all(_sign_of(factors, sign) in signs for factors, signs in goals):
                return True
        return False

    def _is_contradictory(self, case: Case) -> bool:
        if not self._real or not any(goal.is_inequality for goal in case.goals):
            return False
        for goal in reversed(case.goals):
            others = [other for other in (*case.goals, *case.known) if other is not goal]
            # An equation stays two inequalities: as a fact it would pass for an identity.
            facts = [half.statement for other in others for half in other.halves()]
            if show(goal.negated(), self._setting.assuming(*facts)):
                return True
        return False


def _has_loose_atom(factor: Expr, others: list[Expr]) -> bool:
    shared = frozenset[str]().union(*(other.unknowns for other in others))
    loose = (a for a in atoms(factor) if a.key not in shared and a.op in NAMES)
    return any(linear(factor, atom) for atom in loose)


def _sign_of(factors: list[tuple[Expr, int]], sign: dict[Expr, int]) -> int | None:
    """None where a divisor is zero."""
    if any(power < 0 and sign[factor] == 0 for factor, power in factors):
        return None
    return prod(sign[factor] ** abs(power) for factor, power in factors)

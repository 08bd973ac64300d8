"""One case of a search for a point."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from derive.engine.prove.logic.line import Solution
from derive.engine.prove.logic.literals import Literal
from derive.engine.prove.logic.polynomials import replace_value
from derive.expr.substitution import substitute
from derive.expr.tree import Expr


@dataclass(frozen=True)
class Case:
    goals: tuple[Literal, ...]  # what the point must satisfy
    known: tuple[Literal, ...] = ()  # the same, but from the facts and the domain
    solved: tuple[tuple[Expr, Expr], ...] = ()  # atoms and their values, in the order found
    is_sample: bool = False  # the last value stands for a whole interval

    def instead_of(self, goal: Literal, *others: Literal) -> Case:
        return replace(self, goals=(*others, *(g for g in self.goals if g is not goal)))

    def knowing(self, *conditions: Literal) -> Case:
        return replace(self, known=(*self.known, *conditions))

    def rewritten(self, rewrite: Callable[[Expr], Expr]) -> Case:
        goals = tuple(Literal(rewrite(expr), signs) for expr, signs in self.goals)
        known = tuple(Literal(rewrite(expr), signs) for expr, signs in self.known)
        return replace(self, goals=goals, known=known)

    def replacing(self, part: Expr, value: Expr) -> Case:
        return self.rewritten(lambda expr: replace_value(expr, part, value))

    def at(self, point: Solution) -> Case:
        """The case at a point that meets its goals. A sample must not close its whole gap."""
        x, value, is_root = point
        if value is None:
            return self
        here = self.rewritten(lambda expr: substitute(expr, {x: value})) if is_root else self
        return Case((), here.known, (*self.solved, (x, value)), not is_root)

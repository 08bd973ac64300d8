"""An inequality to prove, and a way to reduce it to others."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from derive.engine.prove.logic.literals import Literal, literal
from derive.engine.prove.logic.setting import Setting
from derive.expr.tree import Expr


class Goal(NamedTuple):
    """`expr` ≥ 0, or > 0 if `strict`, wherever it is defined."""

    expr: Expr
    strict: bool
    setting: Setting

    @property
    def claim(self) -> Literal:
        return literal(self.expr, ">" if self.strict else "≥")

    @property
    def normal(self) -> Expr:
        return self.setting.algebra.simplified(self.expr)

    def but(self, expr: Expr) -> Goal:
        return Goal(expr, self.strict, self.setting)

    def weakly(self, expr: Expr) -> Goal:
        return Goal(expr, False, self.setting)

    def strictly(self, expr: Expr) -> Goal:
        return Goal(expr, True, self.setting)


# Each list is enough on its own.
Plans = Iterator[list[Goal]]

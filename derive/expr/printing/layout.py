"""Lay an expression out in the author's order. Precedence and bracketing are decided here alone."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from derive.expr.printing.boxes import (
    COMMA,
    GAP,
    Box,
    Fenced,
    Highlighted,
    Stacked,
    joined,
    mark,
    row,
)
from derive.expr.tree import Expr, Op


class Level(IntEnum):
    """How tightly a form holds together, loosest first."""

    ARROW = auto()
    OR = auto()
    AND = auto()
    RELATION = auto()
    SUM = auto()
    SIGNED = auto()
    OPEN = auto()  # Σ, ∂/∂x, lim: would swallow a factor that followed
    QUOTIENT = auto()  # a/b on one line
    PRODUCT = auto()
    POWER = auto()
    ATOM = auto()


class Form(NamedTuple):
    box: Box
    level: Level = Level.ATOM


Rule = Callable[["Layout", Expr], Form]


class Layout(NamedTuple):
    """What every rule needs: the way to lay out a part, and to bracket it where it must be."""

    rules: dict[Op, Rule]
    linear: bool  # everything on one line, so a fraction needs a slash and perhaps brackets
    highlight: Expr | None = None

    def form(self, expr: Expr) -> Form:
        box, level = self.rules[expr.op](self, expr)
        return Form(self.marked(expr, box), level)

    def marked(self, expr: Expr, box: Box) -> Box:
        return Highlighted(box) if expr is self.highlight else box

    def box(self, expr: Expr, needs: Level = Level.ARROW) -> Box:
        return bracketed(self.form(expr), needs)

    def listed(self, exprs: Sequence[Expr]) -> Box:
        return joined([self.box(expr) for expr in exprs], COMMA)

    def arguments(self, exprs: Sequence[Expr]) -> Box:
        return Fenced("(", self.listed(exprs), ")")

    def fraction(self, top: Form, bottom: Form) -> Form:
        if not self.linear:
            return Form(Stacked(top.box, bottom.box), Level.POWER)
        slashed = row(bracketed(top, Level.PRODUCT), mark("/"), bracketed(bottom, Level.POWER))
        return Form(slashed, Level.QUOTIENT)

    def operator(self, sign: Box, body: Expr, needs: Level = Level.OPEN) -> Form:
        return Form(row(sign, GAP, self.box(body, needs)), Level.OPEN)


def bracketed(form: Form, needs: Level) -> Box:
    return form.box if form.level >= needs else Fenced("(", form.box, ")", grouping=True)

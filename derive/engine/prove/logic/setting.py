"""A context, with the cheap questions that every argument asks of it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from derive.engine.domain import requirements
from derive.engine.prove.algebra import Algebra
from derive.engine.prove.logic import line
from derive.engine.prove.logic.literals import SIGNS, Literal, certain, literal
from derive.engine.prove.logic.polynomials import linear
from derive.engine.prove.lowering.traits import is_real
from derive.expr.context import Context, Declaration, Trait
from derive.expr.substitution import fresh, substitute
from derive.expr.tree import INFINITY, UNSTATED, Expr, Op, function, relation

INFINITIES = (INFINITY, -INFINITY)


class Setting:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.algebra = Algebra(context)

    @cached_property
    def known(self) -> list[Literal]:
        return certain(self.context.facts)

    def assuming(self, *facts: Expr) -> Setting:
        new = [fact for fact in facts if fact not in self.context.facts]
        return Setting(self.context.assuming(*new)) if new else self

    def where_defined(self, *exprs: Expr) -> Setting:
        real = (expr for expr in exprs if self.is_real(expr))
        return self.assuming(*(fact for expr in real for fact in requirements(expr)))

    def is_real(self, expr: Expr) -> bool:
        return is_real(expr, self.context)

    def is_integer(self, expr: Expr) -> bool:
        if (value := expr.rational) is not None:
            return value.denominator == 1
        return self.algebra.is_zero(function("floor", expr) - expr)

    def shows(self, claim: Literal) -> bool:
        """By the signs of the normal form, or exactly if there is one unknown."""
        possible = self.algebra.signs(claim.expr)
        if possible <= claim.signs:
            return True
        if not possible & claim.signs or not self.is_real(claim.expr):
            return False
        return self.points([claim.negated()]) == []

    def holds(self, expr: Expr, sign: str) -> bool:
        return self.shows(literal(expr, sign))

    def sign(self, expr: Expr) -> int | None:
        """The sign that `expr` has throughout."""
        possible = self.algebra.signs(expr)
        certain_signs = (s for s in "><=" if possible >= SIGNS[s] and self.holds(expr, s))
        return next((min(SIGNS[sign]) for sign in certain_signs), None)

    def points(self, goals: list[Literal], *known: Literal) -> list[line.Solution] | None:
        """With one unknown: a point for each root and each gap that meets the goals."""
        keys = frozenset[str]().union(*(goal.expr.unknowns for goal in goals))
        if len(keys) != 1:
            return None
        x = next(node for goal in goals for node in goal.expr.walk() if node.key in keys)
        about = [fact for fact in (*known, *self.known) if fact.expr.unknowns == keys]
        return line.solutions(goals, about, x, self.context.has_trait(x.key, Trait.INTEGER))

    def bounds(self, x: Expr) -> Iterator[tuple[str, Expr]]:
        """What the facts say outright of x, as a sign and a bound: (">", 0)."""
        for fact in self.known:
            if x.key not in fact.expr.unknowns or not fact.is_inequality:
                continue
            expr, signs = fact.upright()
            if (parts := linear(expr, x)) and x.key not in parts[1].unknowns:
                slope, rest = parts
                if direction := self.algebra.simplified(slope).rational:
                    sign = ("≥≤" if 0 in signs else "><")[direction < 0]
                    yield sign, self.algebra.simplified(-rest / slope)

    def new_variable(
        self, stem: Expr, *near: Expr, trait: Trait | None = None
    ) -> tuple[Expr, Setting]:
        """A symbol of which nothing is known yet, and which is not in the expressions `near`."""
        used = (expr.unknowns for expr in (stem, *near, *self.context.facts))
        variable = fresh(stem.name, frozenset(self.context.declarations).union(*used))
        declaration = Declaration(traits=frozenset((trait,) if trait else ()))
        return variable, Setting(self.context.declaring({variable.key: declaration}))

    def between(self, t: Expr, low: Expr, high: Expr, closed: bool) -> Setting:
        """Let t lie between the ends, and so within whatever bounds the facts put on those."""
        facts = []
        for end, weak, strict in ((low, "≥", ">"), (high, "≤", "<")):
            if end not in INFINITIES:
                facts.append(relation(t, weak if closed else strict, end))
            for sign, bound in self.bounds(end) if end.op is Op.SYMBOL else ():
                if sign in (weak, strict):
                    facts.append(relation(t, sign if closed else strict, bound))
        return self.assuming(*facts)

    def spanning(self, t: Expr, over: Expr) -> list[Setting]:
        """Let t run over an integral's range: either way, ends included, if its order is open."""
        a, b = over.args
        if self.is_ordered(a, b):
            return [self.between(t, a, b, closed=False)]
        if self.is_ordered(b, a):
            return [self.between(t, b, a, closed=False)]
        return [self.between(t, a, b, closed=True), self.between(t, b, a, closed=True)]

    def inside(self, binder: Expr) -> tuple[Expr, Expr, Setting]:
        """A sum's or integral's body and variable, renamed, with what holds for each term."""
        body, old, over = binder.args
        discrete = binder.op in (Op.SUM, Op.PRODUCT)
        trait = Trait.INTEGER if discrete and over.op is Op.RANGE else None
        new, inner = self.new_variable(old, binder, trait=trait)
        if over.op is Op.RANGE and (discrete or self.is_ordered(*over.args)):
            inner = inner.between(new, over.args[0], over.args[1], closed=discrete)
        universals = (fact for fact in self.context.facts if fact.op is Op.FORALL)
        instances = (
            substitute(fact.args[0], {fact.args[1]: new})
            for fact in universals
            if fact.args[2] == (over if discrete else UNSTATED) and fact.args[0].name != "="
        )
        return substitute(body, {old: new}), new, inner.assuming(*instances)

    def is_ordered(self, low: Expr, high: Expr) -> bool:
        if low in INFINITIES or high in INFINITIES:
            return low == -INFINITY or high == INFINITY
        return self.holds(high - low, "≥")

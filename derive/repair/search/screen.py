"""Tell quickly, by values at a few shared points, whether a changed side could be right."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from functools import cached_property

from derive.engine.evaluate import Samples
from derive.engine.prepare import prepare
from derive.engine.prove.lowering import differentiate
from derive.engine.unfolding import Unfolder
from derive.expr.context import Context
from derive.expr.shapes import ShapeError
from derive.expr.substitution import substitute
from derive.expr.tree import TWO, Expr, Op, relation
from derive.model.step import ARROWS, Claim, Side
from derive.repair.tree import OPERATIONS, STATEMENTS, TOTALS

POINTS = 3
POINTS_FOR_AN_ORDER = 12  # an inequality holds at a point by chance half of the time


class Screen:
    """For variants of `side`, against the claim's other side as it stands."""

    def __init__(self, claim: Claim, side: Side, twin: Screen | None = None) -> None:
        """`twin` is the screen of the other side, whose points will do for an equality."""
        step, statement = claim.step, claim.step.statement
        assert statement
        problem = prepare(statement, claim.context)
        self.is_equality = step.sign == "="
        self._sign, self._on_left = step.sign, side is step.left
        self._plain = _with_room(problem.context)
        self._unfold = Unfolder(claim.context).whole  # variants share most of their parts
        self._magnitudes: dict[Expr, str | None] = {}
        # Antiderivatives have no values, but agree if their derivatives do.
        found = (node for node in problem.statement.walk() if node.op is Op.ANTIDERIVATIVE)
        self._variable = next((node.args[1] for node in found), None)
        self._own, self._other = map(self._evaluable, statement.args[:: 1 if self._on_left else -1])
        orders = any(n.op is Op.RELATION and n.name in "<≤>≥" for n in statement.walk())
        count = POINTS_FOR_AN_ORDER if orders else POINTS
        self._samples: Samples = twin._samples if twin and self.is_equality else self._drawn(count)
        self._has_value = self._samples.has_value(self._other)
        # Whether a variant that has no value may be right all the same.
        self.is_dim = statement.has(Op.UNSTATED) or not self._has_value

    def passes(self, variant: Expr) -> bool | None:
        """None if the variant has no value at any of the points."""
        try:
            new = self._evaluable(variant)
        except ShapeError:
            return False
        if not self._has_right_names(new):
            return False
        if self._sign in ARROWS:
            agreed = self._samples.agree(new, self._other)
            return agreed and self._anywhere.agree(new, self._other) is not False
        if not self._has_value:
            return None
        if self.is_equality and not (agreed := self._samples.agree(new, self._other)):
            return agreed
        if not self._samples.has_value(new):
            return None
        if self.is_equality and all(x is not None for x in self._samples.values(new)):
            return True
        return self._mends(new, self._anywhere if self.is_equality else self._samples)

    def _has_right_names(self, new: Expr) -> bool:
        """Most mismatches that are no slip fail by their names, and no variant is evaluated."""
        needed, unwanted = self._strangers
        return needed <= new.unknowns and unwanted.isdisjoint(new.unknowns)

    @cached_property
    def _strangers(self) -> tuple[set[str], set[str]]:
        """The free names that a variant must gain, and those that it must lose."""
        own, other, context = self._own, self._other, self._plain
        if not self.is_equality:
            return set(), set()
        tied = {key for key, declared in context.declarations.items() if declared.traits}
        tied = tied.union(*(fact.unknowns for fact in context.facts))
        needed = {key for key in other.unknowns - own.unknowns - tied if self._matters(key, other)}
        # A name that is written twice may yet cancel, and one under a derivative vanish.
        uses = Counter(node.key for node in own.walk() if not own.has(*OPERATIONS))
        lone = (key for key in own.unknowns - other.unknowns - tied if uses[key] == 1)
        return needed, {key for key in lone if self._matters(key, own)}

    def _matters(self, key: str, side: Expr) -> bool:
        doubled = {node: node * TWO for node in side.walk() if node.key == key}
        return self._samples.agree(side, substitute(side, doubled)) is False

    def _mends(self, new: Expr, samples: Samples) -> bool:
        """To be undefined wherever the step failed is not to mend it."""
        before, after = (samples.values(self._statement(side)) for side in (self._own, new))
        mended = [now for was, now in zip(before, after, strict=True) if was is False]
        return False not in after and (True in mended or not mended)

    def _statement(self, side: Expr) -> Expr:
        left, right = (side, self._other) if self._on_left else (self._other, side)
        return relation(left, self._sign, right)

    def agree(self, a: Expr, b: Expr) -> bool:
        try:
            return bool(self._samples.agree(self._evaluable(a), self._evaluable(b)))
        except ShapeError:
            return False

    def gap(self, variant: Expr) -> float | None:
        """At one point, a number that is zero if the variant is right."""
        if variant.op in STATEMENTS and (variant.op, variant.name) != (Op.RELATION, "="):
            return None
        try:
            new = self._evaluable(variant)
        except ShapeError:
            return None
        if not self._has_right_names(new):
            return None
        difference = new.args[0] - new.args[1] if new.op is Op.RELATION else new - self._other
        return self._samples.first(difference)

    def value(self, expr: Expr) -> float | None:
        """At one point."""
        try:
            return self._samples.first(self._evaluable(expr))
        except ShapeError:
            return None

    def magnitude(self, part: Expr) -> str | None:
        """Its size at one point, in digits that can be compared."""
        if part not in self._magnitudes:
            value, samples = None, self._anywhere if self._sign in ARROWS else self._samples
            if not part.has(Op.ANTIDERIVATIVE, *TOTALS, *STATEMENTS):
                with suppress(ShapeError):
                    value = samples.first(self._unfold(part))
            self._magnitudes[part] = None if value is None else f"{abs(value):.9e}"
        return self._magnitudes[part]

    def _drawn(self, count: int) -> Samples:
        """At a random point two equations are both false: draw where the other one holds."""
        context = self._plain.assuming(self._other) if self._sign in ARROWS else self._plain
        return Samples((self._other, self._own), context, count)

    @cached_property
    def _anywhere(self) -> Samples:
        return Samples((self._other, self._own), self._plain, POINTS_FOR_AN_ORDER)

    def _evaluable(self, expr: Expr) -> Expr:
        unfolded = self._unfold(expr)
        if self._variable and expr.op not in STATEMENTS:
            return differentiate(Expr(Op.DERIVATIVE, (unfolded, self._variable)), self._plain)
        return unfolded


def _with_room(context: Context) -> Context:
    """Matrices of size 1 would commute, and equal their transposes."""
    shapes = (declaration.shape for declaration in context.declarations.values())
    sizes = dict.fromkeys(size for shape in shapes for size in shape if size.unknowns)
    return context.assuming(*(relation(size, "≥", TWO) for size in sizes))

"""Tell quickly, by values at a few shared points, whether a changed side could be right."""

from derive.diagnosis.tree import STATEMENTS
from derive.engine.lowering import differentiate
from derive.engine.numeric import Samples
from derive.engine.prepare import prepare, unfold
from derive.model.expr import TWO, Expr, Op, relation
from derive.model.shapes import ShapeError
from derive.model.step import ARROWS, Claim, Side

POINTS = 3
POINTS_FOR_AN_ORDER = 12  # an inequality holds at a point by chance half of the time


class Screen:
    """For variants of `side`, against the claim's other side as it stands."""

    def __init__(self, claim: Claim, side: Side) -> None:
        step, statement = claim.step, claim.step.statement
        assert statement
        problem = prepare(statement, claim.context)
        self.is_equality = step.sign == "="
        self._sign, self._on_left = step.sign, side is step.left
        self._written, self._plain = claim.context, problem.context
        # Antiderivatives have no values, but agree if their derivatives do.
        found = (node for node in problem.statement.walk() if node.op is Op.ANTIDERIVATIVE)
        self._variable = next((node.args[1] for node in found), None)
        self._needs_unfolding = problem.statement != statement or any(
            node.key for node in statement.walk() if node.args
        )
        own, self._other = map(self._evaluable, statement.args[:: 1 if self._on_left else -1])
        orders = any(n.op is Op.RELATION and n.name in "<≤>≥" for n in statement.walk())
        count = POINTS_FOR_AN_ORDER if orders else POINTS
        # Matrices of size 1 would commute, and equal their transposes.
        shapes = (declaration.shape for declaration in problem.context.declarations.values())
        sizes = dict.fromkeys(size for shape in shapes for size in shape if size.unknowns)
        roomy = problem.context.assuming(*(relation(size, "≥", TWO) for size in sizes))
        self._samples = [Samples((self._other, own), roomy, count)]
        if step.sign in ARROWS:
            # At a random point two equations are both false: try where the other one holds.
            solved = roomy.assuming(self._other)
            self._samples.insert(0, Samples((self._other, own), solved, POINTS + 1))
        # Whether a variant that has no value may be right all the same.
        self.is_dim = statement.has(Op.UNSTATED) or not len(self._samples[0])

    def passes(self, variant: Expr) -> bool | None:
        """None if the variant has no value at any of the points."""
        try:
            new = self._evaluable(variant)
        except ShapeError:
            return False
        if not (self.is_equality or self._sign in ARROWS):
            left, right = (new, self._other) if self._on_left else (self._other, new)
            truths = set(self._samples[0].values(relation(left, self._sign, right))) - {None}
            return all(truths) if truths else None
        if any(samples.agree(new, self._other) is False for samples in self._samples):
            return False
        return any(value is not None for value in self._samples[0].values(new)) or None

    def agree(self, a: Expr, b: Expr) -> bool:
        try:
            return bool(self._samples[-1].agree(self._evaluable(a), self._evaluable(b)))
        except ShapeError:
            return False

    def gap(self, variant: Expr) -> float | None:
        """At one point, a number that is zero if the variant is right."""
        if variant.op in STATEMENTS:
            variant = next((n for n in variant.walk() if n.op is Op.RELATION), variant)
            if variant.name != "=":
                return None
        try:
            new = self._evaluable(variant)
        except ShapeError:
            return None
        difference = new.args[0] - new.args[1] if new.op is Op.RELATION else new - self._other
        return next(iter(self._samples[0].floats(difference)), None)

    def _evaluable(self, expr: Expr) -> Expr:
        unfolded = unfold(expr, self._written) if self._needs_unfolding else expr
        if self._variable and expr.op not in STATEMENTS:
            return differentiate(Expr(Op.DERIVATIVE, (unfolded, self._variable)), self._plain)
        return unfolded

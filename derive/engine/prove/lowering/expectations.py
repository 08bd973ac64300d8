"""The rules for expectations that go beyond linearity.

Handles: taking out what is known, the tower rule, and stated independence, of a family too.
Method: `Algebra` expands each expectation into those of products; the rules then apply to these.
Owes: each expectation exists.
Misses: three or more members of an independent family in one product; measures named in a
    subscript, which may be over some of the variables only.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from derive.engine.prove.algebra import Algebra
from derive.engine.prove.lowering.build import delta, times
from derive.engine.prove.lowering.independence import Independence, family_of
from derive.engine.prove.lowering.monomials import monomials
from derive.engine.prove.lowering.parts import unconditional
from derive.engine.prove.lowering.polynomial import spelling
from derive.engine.prove.lowering.traits import is_real
from derive.expr.context import Context
from derive.expr.shapes import Shapes
from derive.expr.substitution import substitute
from derive.expr.tree import BINDERS, ONE, ZERO, Expr, Op, add, multiply, number, relation

_STATEMENTS = (Op.RELATION, Op.AND, Op.OR, Op.NOT, Op.IMPLIES, Op.IFF, Op.FORALL)
_EVENTS = (*_STATEMENTS, Op.OPERATOR, Op.POW)  # Y > 0, A ∩ B and Aᶜ: a mean given one is a number


def spread_facts(statement: Expr, shapes: Shapes) -> Iterator[Expr]:
    """For an inequality: each variance is not negative, and two of them bound their covariance."""
    if statement.name == "=" or not statement.has(Op.VARIANCE):
        return
    found = [
        part
        for part in unconditional(statement)
        if part.op is Op.VARIANCE
        and not part.has(Op.PLUS_MINUS)
        and shapes.is_scalar(part)
        and is_real(part, shapes.context)
    ]
    yield from (relation(variance, "≥", ZERO) for variance in found)
    for a, b in combinations(found, 2) if statement.has(Op.COVARIANCE) else ():
        if (a.name, a.args[1:]) == (b.name, b.args[1:]):
            yield relation(Expr(Op.COVARIANCE, (a.args[0], *b.args), a.name) ** 2, "≤", a * b)


def with_parameters(expr: Expr, context: Context, bound: tuple[Expr, ...] = ()) -> Expr:
    """The θ of 𝔼_θ, or of X ∼ 𝒩(θ, 1), as a condition of the mean, so that ∫dθ sees it."""
    if not expr.has(Op.EXPECTATION):
        return expr
    inner = (*bound, expr.args[1]) if expr.op in BINDERS else bound
    args = [with_parameters(arg, context, inner) for arg in expr.args]
    if expr.op is Op.EXPECTATION:
        laws = [fact.args[1] for fact in context.facts if fact.name == "∼"]
        args += (x for x in bound if x.name in expr.name or any(x.key in d.unknowns for d in laws))
    return expr.with_args(args)


class Expectations:
    def __init__(self, goal: Expr, context: Context) -> None:
        self.shapes = Shapes(context)
        self.independence = Independence([goal], context)
        self.algebra = Algebra(replace(context, facts=()))

    def apply_to(self, expr: Expr) -> bool:
        means = [node for node in expr.walk() if node.op is Op.EXPECTATION]
        return bool(means) and (
            bool(self.independence.statements) or any(len(mean.args) > 1 for mean in means)
        )

    def rewrite(self, expr: Expr) -> Expr:
        if not expr.has(Op.EXPECTATION):
            return expr
        if expr.op in _STATEMENTS:
            return expr.with_args(map(self.rewrite, expr.args))
        expanded = self.algebra.simplified(expr.transform(self._mean))
        return expanded.transform(self._mean)

    def _mean(self, node: Expr) -> Expr:
        if node.op is not Op.EXPECTATION or node.name:
            return node
        body, *conditions = node.args
        return self._of(body, tuple(sorted(set(conditions), key=spelling)))

    def _of(self, body: Expr, given: tuple[Expr, ...]) -> Expr:
        values = {c.args[0]: c.args[1] for c in given if c.name == "=" and c.args[0].key}
        if body.has(Op.EXPECTATION, Op.PROBABILITY):  # the conditions do not reach inside those
            values = {}
        return add(
            times(
                number(weight),
                self._of_product([f if k == 1 else f**k for f, k in term.scalars], given),
            )
            for term, weight in monomials(substitute(body, values), self.shapes)
        )

    def _is_known(self, expr: Expr, given: tuple[Expr, ...]) -> bool:
        return expr in given or _are_among(self.independence.randoms(expr), given)

    def _of_product(self, factors: list[Expr], given: tuple[Expr, ...]) -> Expr:
        known = [factor for factor in factors if self._is_known(factor, given)]
        rest = [factor for factor in factors if factor not in known]
        if known or not rest:
            return times(*known, self._of_product(rest, given) if rest else ONE)
        if (whole := self._tower(rest, given)) is not None:
            return whole
        randoms = self.independence.randoms
        sources = [quantity for part in given for quantity in self.independence.sources(part)]
        if given and self.independence.separates(randoms(multiply(rest)), sources):
            given = ()
        if given:
            return Expr(Op.EXPECTATION, (multiply(rest), *given))
        return multiply(map(self._of_group, self.independence.groups(rest, randoms)))

    def _tower(self, factors: list[Expr], given: tuple[Expr, ...]) -> Expr | None:
        """E[Y·E[X | Z] | W] is E[YX | W], if Z settles both Y and W."""
        sources = self.independence.sources
        for inner in factors:
            finer = inner.args[1:]
            others = [factor for factor in factors if factor is not inner]
            if (
                (inner.op, inner.name) == (Op.EXPECTATION, "")
                and not any(condition.op in _EVENTS for condition in finer)
                and all(self._is_known(other, finer) for other in others)
                and all(part in finer or _are_among(sources(part), finer) for part in given)
            ):
                return self._of(times(inner.args[0], *others), given)
        return None

    def _of_group(self, factors: list[Expr]) -> Expr:
        """Two members of an independent family are independent, unless they are the same one."""
        body, randoms = multiply(factors), self.independence.randoms
        members = randoms(body)
        families = set(map(family_of, members))
        sides = [multiply(f for f in factors if randoms(f) == [member]) for member in members]
        if (
            len(members) != 2
            or len(families) != 1
            or not families <= self.independence.families
            or any(len(randoms(factor)) > 1 for factor in factors)
            or any(len(member.args) != 1 + (member.op is Op.ENTRY) for member in members)
        ):
            return Expr(Op.EXPECTATION, (body,))
        first, second = members
        same = delta(first.args[-1], second.args[-1])
        together = Expr(Op.EXPECTATION, (substitute(body, {second: first}),))
        apart = multiply(Expr(Op.EXPECTATION, (side,)) for side in sides)
        return same * together + (ONE - same) * apart


def _are_among(quantities: list[Expr], given: tuple[Expr, ...]) -> bool:
    return all(q in given or (q.op is Op.ENTRY and q.args[0] in given) for q in quantities)

"""Replace the integrals, limits, bars and series in an expression by their values."""

from __future__ import annotations

from typing import NamedTuple

from derive.engine.domain import requirements
from derive.engine.prove.borrowed import estimate_agrees
from derive.engine.prove.calculus import integrals, series
from derive.engine.prove.calculus.limits import BOTH, limit, runaway
from derive.engine.prove.calculus.oracle import suggestion
from derive.engine.prove.calculus.primitives import primitive
from derive.engine.prove.calculus.problems import is_open, is_series
from derive.engine.prove.calculus.swapping import swapped
from derive.engine.prove.calculus.values import is_finite, negative, slope, total
from derive.engine.prove.logic.continuity import is_continuous, is_defined
from derive.engine.prove.logic.literals import NotComparison, cases, certain
from derive.engine.prove.logic.polynomials import atoms, linear
from derive.engine.prove.logic.setting import INFINITIES, Setting
from derive.expr.context import Trait
from derive.expr.substitution import substitute
from derive.expr.tree import BINDERS, INFINITY, ONE, ZERO, Expr, Op, add, multiply, relation

MAX_WRITTEN_OUT = 12

_SIDES = {"+": (1,), "-": (-1,), "": BOTH}
_NEAR = 1000  # a limit's variable may be taken to be this large, or this many times nearer than 1
_ARITHMETIC = frozenset((Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW, Op.ROOT, Op.FUNCTION))


class Evaluator(NamedTuple):
    setting: Setting
    with_sympy: bool

    def side(self, expr: Expr) -> Expr:
        """A whole side, which may come out as ±∞ or as having no value."""
        result = self.within(expr)
        nodes = [atom for atom in atoms(result) if is_open(atom)]
        if len(nodes) == 1 and (parts := linear(result, nodes[0])):
            value, sign = self.value(nodes[0]), self.setting.sign(parts[0])
            if value is not None and not is_finite(value) and sign:
                return value if sign > 0 else negative(value)
        return result

    def within(self, expr: Expr) -> Expr:
        """Only finite values are put in."""
        if expr.op in _ARITHMETIC:
            return expr.with_args([self.within(arg) for arg in expr.args])
        if expr.op not in BINDERS:
            return expr
        value = self.value(expr)
        return value if value is not None and is_finite(value) else expr

    def value(self, node: Expr) -> Expr | None:
        if node.op not in BINDERS or self.setting.context.shape(node.args[1].key) != (ONE, ONE):
            return None
        if node.op is Op.LIMIT:
            value = self._limit(node)
        elif node.op in (Op.AT, Op.FORALL) or node.args[2].op is not Op.RANGE:
            return None
        elif node.op is Op.BETWEEN:
            return self._bar(node)
        elif node.op is Op.INTEGRAL:
            value = self._integral(node)
        else:
            value = self._series(node)
        is_finite_sum = node.op in (Op.SUM, Op.PRODUCT) and not is_series(node)
        return value if value is not None or is_finite_sum else self._suggested(node)

    def _inside(self, setting: Setting) -> Evaluator:
        return Evaluator(setting, self.with_sympy)

    def _integral(self, node: Expr) -> Expr | None:
        value = self._in_order(node)
        if value is None and (other := swapped(node, self.setting)):
            return self._in_order(other)
        return value

    def _in_order(self, node: Expr) -> Expr | None:
        body, x, inside = self.setting.inside(node)
        body = self._inside(inside).within(body)
        low, high = (self.within(end) for end in node.args[2].args)
        if is_open(body):
            return None
        # SymPy is asked once: for the value if that can be trusted, else for an antiderivative.
        find = primitive if self.with_sympy and self._is_uniform(node) else self.primitive
        return integrals.integral(body, x, low, high, self.setting, find)

    def primitive(self, body: Expr, x: Expr, setting: Setting) -> Expr | None:
        found = primitive(body, x, setting)
        if found is not None or not self.with_sympy:
            return found
        found = suggestion(Expr(Op.ANTIDERIVATIVE, (body, x)), setting)
        found = found and _piece(found, setting)
        if found is None or is_open(found) or not setting.is_real(found):
            return None
        return found if setting.algebra.is_zero(slope(found, x, setting) - body) else None

    def _bar(self, node: Expr) -> Expr | None:
        body, x, (low, high) = *node.args[:2], node.args[2].args
        top, bottom = self._at_end(body, x, high, low), self._at_end(body, x, low, high)
        return total([top, bottom and negative(bottom)])

    def _at_end(self, body: Expr, x: Expr, end: Expr, other: Expr) -> Expr | None:
        """The value there, or if need be the limit from the side of the other end."""
        value = None if end in INFINITIES else substitute(body, {x: end})
        if value and is_defined(value, self.setting):
            return value
        is_ordered = self.setting.is_ordered
        sides = (1,) if is_ordered(end, other) else (-1,) if is_ordered(other, end) else BOTH
        return limit(body, x, end, sides, self.setting) or value

    def _series(self, node: Expr) -> Expr | None:
        low, high = node.args[2].args
        length = self.setting.algebra.simplified(high - low + 1).rational
        if length is not None and length.denominator == 1 and length <= MAX_WRITTEN_OUT:
            points = (self.setting.algebra.simplified(low + k) for k in range(int(length)))
            parts = (self.within(substitute(node.args[0], {node.args[1]: k})) for k in points)
            return add(parts) if node.op is Op.SUM else multiply(parts)
        body, k, inside = self.setting.inside(node)
        closed = self._inside(inside).within(body) if is_open(body) else body
        setting = self.setting.new_variable(node.args[1], node, trait=Trait.INTEGER)[1]
        if low in INFINITIES or is_open(closed):
            return None
        if node.op is Op.PRODUCT:
            value = series.product(closed, k, low, setting) if high == INFINITY else None
        else:
            value = series.total(closed, k, low, high, setting)
        if value is None and closed != body and high != INFINITY:
            return node.with_args((closed, k, node.args[2]))
        return value

    def _limit(self, node: Expr) -> Expr | None:
        body, x, point = node.args
        if not self.setting.is_real(x):
            return _in_the_plane(node, self.setting)
        t, setting = self.setting.new_variable(x, node)
        body, sides = substitute(body, {x: t}), _SIDES[node.name]
        if (riemann := _riemann_integral(body, t, point, setting)) is not None:
            return self.value(riemann)
        if body.has(Op.INTEGRAL, Op.BETWEEN, Op.LIMIT, Op.SUM, Op.PRODUCT):
            # The normal form reads √t as √|t|, which has a value on both sides.
            sides = tuple(s for s in sides if _may_lie_on(s, body, t, point, setting)) or sides
            near = setting.assuming(*_nearness(t, point, sides, body))
            body = near.algebra.simplified(self._inside(near).within(body))
        value = limit(body, t, point, sides, setting)
        # An unknown function need not be continuous, unless the limit is its derivative.
        is_unknown = any(n.op is Op.CALL and t.key in n.unknowns for n in body.walk())
        return None if value and is_unknown and not value.has(Op.DERIVATIVE) else value

    def _is_uniform(self, node: Expr) -> bool:
        """SymPy answers for typical parameters, and an estimate tries only a few of them."""
        if node.op not in (Op.INTEGRAL, Op.SUM):
            return node.op is Op.LIMIT and not node.unknowns and self.setting.is_real(node.args[1])
        (body, x, inside), (low, high) = self.setting.inside(node), node.args[2].args
        if not node.unknowns or node.op is Op.SUM:
            return not node.unknowns or is_continuous(body, x, inside)
        if not self.setting.is_ordered(low, high) or not is_continuous(body, x, inside):
            return False
        ends = ((low, 1), (high, -1))
        return all(runaway(body, x, end, side, self.setting) == 0 for end, side in ends)

    def _suggested(self, node: Expr) -> Expr | None:
        if not self.with_sympy or not self._is_uniform(node):
            return None
        found = suggestion(node, self.setting)
        found = found and _piece(found, self.setting)
        if found is None or is_open(found) or INFINITY in found.walk():
            return None
        is_sound = found.unknowns <= node.unknowns and is_defined(found, self.setting)
        return found if is_sound and estimate_agrees(node, found, self.setting.context) else None


def _in_the_plane(node: Expr, setting: Setting) -> Expr | None:
    """A complex variable comes from every direction, so only cancelling will do."""
    body, x, point = node.args
    t, setting = setting.new_variable(x, node, trait=Trait.COMPLEX)
    body = setting.algebra.simplified(substitute(body, {x: t}))
    there = setting.assuming(relation(t, "=", point))
    is_plain = point not in INFINITIES and is_continuous(body, t, there)
    return substitute(body, {t: point}) if is_plain else None


def _piece(expr: Expr, setting: Setting) -> Expr | None:
    """SymPy gives the usual case first."""
    if expr.op is not Op.CASES:
        parts = [part for arg in expr.args if (part := _piece(arg, setting)) is not None]
        return expr.with_args(parts) if len(parts) == len(expr.args) else None
    value, condition = expr.args[:2]
    try:
        applies = any(all(map(setting.shows, way)) for way in cases(condition))
    except NotComparison:
        return None
    return _piece(value, setting) if applies else None


def _nearness(t: Expr, point: Expr, sides: tuple[int, ...], body: Expr) -> list[Expr]:
    """What holds of a variable once it is close enough to its limit."""
    if point in INFINITIES:
        ends = (end for n in body.walk() if n.op is Op.RANGE for end in n.args)
        fixed = [e for e in ends if e not in INFINITIES and e.unknowns <= body.unknowns - {t.key}]
        sign, far = (">", ONE * _NEAR) if point == INFINITY else ("<", -ONE * _NEAR)
        return [relation(t, sign, end) for end in (far, *fixed)]
    above = point + ONE / _NEAR if 1 in sides else point
    below = point - ONE / _NEAR if -1 in sides else point
    return [relation(t, "<", above), relation(t, ">", below), relation(t, "≠", point)]


def _may_lie_on(side: int, body: Expr, t: Expr, point: Expr, setting: Setting) -> bool:
    needs = certain(requirements(body)) if setting.is_real(body) else []
    near = setting.assuming(*_nearness(t, point, (side,), body))
    return not any(need.is_inequality and near.shows(need.negated()) for need in needs)


def _riemann_integral(body: Expr, n: Expr, point: Expr, setting: Setting) -> Expr | None:
    """∫₀¹ g, if the body is Σ g(k/n)/n over n terms, give or take one."""
    sums = [atom for atom in atoms(body) if atom.op is Op.SUM and atom.args[2].op is Op.RANGE]
    if point != INFINITY or len(sums) != 1 or (parts := linear(body, sums[0])) is None:
        return None
    (term, k, over), tidy = sums[0].args, setting.algebra.simplified
    low, high = over.args
    if parts[1] != ZERO or tidy(low) not in (ZERO, ONE) or tidy(n - high) not in (ZERO, ONE):
        return None
    x, inside = setting.new_variable(k, body)
    inside = inside.between(x, ZERO, ONE, closed=True).assuming(relation(n, ">", ZERO))
    g = inside.algebra.simplified(n * parts[0] * substitute(term, {k: n * x}))
    if n.key in g.unknowns or not is_continuous(g, x, inside):
        return None
    return Expr(Op.INTEGRAL, (g, x, Expr(Op.RANGE, (ZERO, ONE))))

"""How an expression depends on a variable: the side conditions of the rules for derivatives."""

from functools import cached_property

from derive.engine.prove.algebra import Algebra
from derive.engine.prove.lowering.build import with_body
from derive.engine.prove.lowering.parts import (
    CHANCE,
    divisor,
    is_endless,
    nonzero,
    random_keys,
    steps,
    written_factors,
)
from derive.expr.context import Context
from derive.expr.functions import about
from derive.expr.tree import ZERO, Expr, Op, relation

_ISOLATING = frozenset(("=", "≠", "sign", "kronecker"))
_PRODUCTS = (Op.MUL, Op.DIV, Op.NEG)


def _tames(node: Expr) -> bool:
    """Whether it can turn a pole into a jump: u/|u| and atan(1/u)."""
    if node.op is Op.POW:
        return (power := node.args[1].rational) is None or power.denominator > 1
    return node.op is Op.ROOT or about(node).levels_off


def _is_about_a_law(fact: Expr) -> bool:
    is_drawn = any(node.op is Op.RELATION and node.name == "∼" for node in fact.walk())
    return is_drawn or fact.has(*CHANCE)


class Dependence:
    def __init__(self, head: Expr, context: Context) -> None:
        self.head = head
        self.context = context

    @cached_property
    def _algebra(self) -> Algebra:
        return Algebra(self.context)

    def moves(self, expr: Expr) -> bool:
        return self.head.key in expr.unknowns or self._moves_a_measure(expr)

    def passes_into_sum(self, total: Expr) -> bool:
        """Whether a sum, or a product, may be differentiated term by term."""
        body, index, domain = total.args
        if self.moves(domain) or self._may_hide_divergence(total):
            return False
        return not is_endless(domain) or self._is_power_series(body, index)

    def passes_into_integral(self, total: Expr) -> bool:
        """Whether Leibniz's rule holds."""
        body, variable, domain = total.args
        # An end may move across a point at which the body has a value all of its own.
        tests = (node.name for step in steps(body) for node in step.walk())
        if self.moves(domain) and (domain.op is not Op.RANGE or not _ISOLATING.isdisjoint(tests)):
            return False
        is_unsteady = self._may_stop_converging(total) or self._may_hide_divergence(total)
        return not is_unsteady and not self._jumps(total, variable.unknowns)

    def passes_into_mean(self, mean: Expr) -> bool:
        random = random_keys(mean, self.context)
        if self.head.key in random or self._moves_a_measure(mean):
            return False
        return not any(map(self.moves, mean.args[1:])) and not self._jumps(mean, random)

    def _moves_a_measure(self, expr: Expr) -> bool:
        """A measure's parameters are in its name, as in p_θ, or in a fact such as X ∼ 𝒩(θ, 1)."""
        return expr.has(*CHANCE) and (
            any(node.op in CHANCE and self.head.name in node.name for node in expr.walk())
            or any(
                self.head.key in fact.unknowns and _is_about_a_law(fact)
                for fact in self.context.facts
            )
        )

    def _may_vanish(self, expr: Expr) -> bool:
        return 0 in self._algebra.signs(expr)

    def _jumps(self, total: Expr, varying: frozenset[str]) -> bool:
        """Whether the body of an integral or a mean over `varying` has a jump that moves.

        The derivative of its total is then not the total of its derivative.
        """
        body = total.args[0]
        if any(map(self.moves, steps(body))):
            return True
        mixed = [node for node in body.walk() if node.unknowns & varying and self.moves(node)]
        bottoms = (bottom for bottom in map(divisor, mixed) if bottom and bottom in mixed)
        poles = (with_body(total, Expr(Op.INDICATOR, (relation(b, "=", ZERO),))) for b in bottoms)
        return any(map(_tames, mixed)) and any(self._algebra.signs(p) != {0} for p in poles)

    def _may_stop_converging(self, integral: Expr) -> bool:
        """Differentiating sin(ax) brings out an x, which only a decaying factor makes up for."""
        nodes = list(integral.args[0].walk())
        waves = any(node.name in ("sin", "cos") and self.moves(node) for node in nodes)
        decays = any(node.name in ("exp", "e") or node.op is Op.CALL for node in nodes)
        return waves and not decays and is_endless(integral.args[2])

    def _may_hide_divergence(self, total: Expr) -> bool:
        """At a = 0, only its a³ gives a³·exp(−a²t) a total, so it does not converge uniformly."""
        body, t, domain = total.args
        moving = [factor for factor in written_factors(body) if self.moves(factor)]
        scales = [factor for factor in moving if t.key not in factor.unknowns]
        if scales == moving or not scales:
            return False
        poles = (part for part in nonzero(body) if t.key in part.unknowns)
        is_improper = is_endless(domain) or (
            total.op is Op.INTEGRAL and any(map(self._may_vanish, poles))
        )
        return is_improper and any(map(self._may_vanish, scales))

    def _is_power_series(self, term: Expr, index: Expr) -> bool:
        """Whether the variable meets the index only as u(x)^f(k), or exp(u(x) f(k))."""
        if term.op in _PRODUCTS:
            return all(self._is_power_series(arg, index) for arg in term.args)
        if term.op is Op.POW or (term.op is Op.FUNCTION and term.name == "exp"):
            return all(self._separates(arg, index) for arg in term.args)
        return self._separates(term, index)

    def _separates(self, term: Expr, index: Expr) -> bool:
        if term.op in _PRODUCTS:
            return all(self._separates(arg, index) for arg in term.args)
        return not (self.moves(term) and index.key in term.unknowns)

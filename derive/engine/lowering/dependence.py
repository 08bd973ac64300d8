"""How an expression depends on a variable: the side conditions of the rules for derivatives."""

from derive.model.context import Context
from derive.model.expr import Expr, Op

_JUMPING = frozenset(("sign", "floor", "ceil", "mod", "arg", "kronecker"))
_MEASURES = (Op.EXPECTATION, Op.PROBABILITY)
_PRODUCTS = (Op.MUL, Op.DIV, Op.NEG)


def _is_about_a_law(fact: Expr) -> bool:
    is_drawn = any(node.op is Op.RELATION and node.name == "∼" for node in fact.walk())
    return is_drawn or fact.has(*_MEASURES, Op.VARIANCE, Op.COVARIANCE)


class Dependence:
    def __init__(self, head: Expr, context: Context) -> None:
        self.head = head
        self.context = context

    def moves(self, expr: Expr) -> bool:
        return self.head.key in expr.unknowns or self.moves_a_measure(expr)

    def moves_a_measure(self, expr: Expr) -> bool:
        """A measure's parameters are in its name, as in p_θ, or in a fact such as X ∼ 𝒩(θ, 1)."""
        return expr.has(*_MEASURES) and (
            any(node.op in _MEASURES and self.head.name in node.name for node in expr.walk())
            or any(
                self.head.key in fact.unknowns and _is_about_a_law(fact)
                for fact in self.context.facts
            )
        )

    def jumps(self, body: Expr) -> bool:
        """Then the derivative of its integral is not the integral of its derivative."""
        return any(
            any(map(self.moves, node.args[1::2] if node.op is Op.CASES else node.args))
            for node in body.walk()
            if node.op in (Op.CASES, Op.INDICATOR)
            or (node.op is Op.FUNCTION and node.name in _JUMPING)
        )

    def may_stop_converging(self, integral: Expr) -> bool:
        """Differentiating sin(ax) brings out an x, which only a decaying factor makes up for."""
        nodes = list(integral.args[0].walk())
        waves = any(node.name in ("sin", "cos") and self.moves(node) for node in nodes)
        decays = any(node.name in ("exp", "e") or node.op is Op.CALL for node in nodes)
        return waves and not decays and any(n.name in ("∞", "ℝ") for n in integral.args[2].walk())

    def is_power_series(self, term: Expr, index: Expr) -> bool:
        """Whether the variable meets the index only as u(x)^f(k), or exp(u(x) f(k))."""
        if term.op in _PRODUCTS:
            return all(self.is_power_series(arg, index) for arg in term.args)
        if term.op is Op.POW or (term.op is Op.FUNCTION and term.name == "exp"):
            return all(self._separates(arg, index) for arg in term.args)
        return self._separates(term, index)

    def _separates(self, term: Expr, index: Expr) -> bool:
        if term.op in _PRODUCTS:
            return all(self._separates(arg, index) for arg in term.args)
        return not (self.moves(term) and index.key in term.unknowns)
